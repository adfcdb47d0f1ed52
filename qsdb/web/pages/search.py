"""The first page, and what the search box leads to."""

import re

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from qsdb.api.states import states
from qsdb.store.browsing import listing
from qsdb.store.proteins import AmbiguousName, find_protein, is_pdb_style, is_protein, suggest_names
from qsdb.store.states import is_state_id
from qsdb.web import arguments
from qsdb.web.site import database
from qsdb.web.tables import Table, command, page

FEATURED = 8  # complexes

_LONGEST_NAME = 200  # characters
_CLUSTER_ID = re.compile(r"c[0-9a-f]{13}")
# Residues as they are pasted: perhaps in numbered blocks, with colons between chains and a star at the end.
_RESIDUES = re.compile(r"[A-Za-z0-9:*\s-]+")
_BLOCK = re.compile(r"[A-Za-z]{20}|[A-Za-z]{10}[\s0-9]+[A-Za-z]{10}\b")

pages = Blueprint("search", __name__)


@pages.get("/")
def home() -> str:
    featured = states(db=database()).head(FEATURED)
    own = listing(database(), "supported_states", complexes=featured["complex_id"].to_list() or [""]).rows
    counts = listing(database(), "counts").rows.row(0, named=True)
    commonest = listing(database(), "commonest").rows.to_dicts()
    return render_template("home.html", featured=featured.to_dicts(), states=own, counts=counts, commonest=commonest)


@pages.get("/search")
def search() -> ResponseReturnValue:
    text = arguments.text("q")
    if text is None:
        return redirect(url_for(".home"))
    if text.startswith(">") or len(text) > _LONGEST_NAME:
        return redirect(url_for("sequence.sequence", q=text))
    if database().find_entry(text):
        return redirect(url_for("entry.entry", id=text))
    if is_state_id(text):
        return redirect(url_for("states.state" if text[0] in "qQ" else "states.complex", id=text.lower()))
    if _CLUSTER_ID.fullmatch(text.lower()):
        return redirect(url_for("clusters.cluster", id=text.lower()))
    if is_protein(database(), name := " ".join(text.split())):
        return _found(name)
    if _RESIDUES.fullmatch(text) and _BLOCK.search(text):
        return redirect(url_for("sequence.sequence", q=text))
    near = suggest_names(database(), text)
    return render_template("not_found.html", query=text, near=near, is_id=is_pdb_style(text)), 404


def _found(name: str) -> ResponseReturnValue:
    try:
        find_protein(database(), name)
    except AmbiguousName as error:
        return page("choices.html", {"proteins": Table(error.choices, command("show", name))}, query=name)
    return redirect(url_for("states.protein", text=name))
