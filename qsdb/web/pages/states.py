"""A protein or a complex: its states side by side, and what sets them apart."""

from typing import Any

import polars as pl
from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from qsdb.api.state_pictures import example_of, largest, shown_states, support_of
from qsdb.store.browsing import listing
from qsdb.store.states import find_complexes, is_state_id, load_states
from qsdb.web.pages.clusters import matrix_of, scores
from qsdb.web.site import database
from qsdb.web.tables import Table, command, of_listing, page

MAX_VIEWERS = 4  # each has a WebGL context of its own

pages = Blueprint("states", __name__)


@pages.get("/protein/<path:text>")
def protein(text: str) -> ResponseReturnValue:
    return _states_page(text, "Protein")


@pages.get("/complex/<id>")
def complex(id: str) -> ResponseReturnValue:
    return _states_page(_complex_of(id), "Complex")


@pages.get("/state/<id>")
def state(id: str) -> ResponseReturnValue:
    return redirect(url_for(".complex", id=_complex_of(id), state=id.lower()))


def _complex_of(id: str) -> str:
    found = find_complexes(database(), id) if is_state_id(id) else None
    return found[0] if found else abort(404, f"{id} is not the id of a complex or a state. Search for its protein.")


def _states_page(text: str, kind: str) -> ResponseReturnValue:
    title, rows = load_states(database(), text)
    listed = shown_states(rows)
    complex_id = listed[0]["complex_id"]
    own = rows.filter(complex_id=complex_id)
    wanted = own.filter(state_id=request.args.get("state", "")).to_dicts()
    shown = listed[:MAX_VIEWERS]
    if wanted and wanted[0] not in shown:
        shown = [*listed[: MAX_VIEWERS - 1], *wanted]
    ids = [each["state_id"] for each in [*listed, *wanted]]
    tables = {
        "states": Table(rows, command("states", text, "--format", "csv")),
        "relations": of_listing(listing(database(), "relations", states=ids)),
        "factors": of_listing(listing(database(), "states/factors", ids=ids)),
        "proteins": of_listing(listing(database(), "complex_proteins", complex=complex_id)),
        "assemblies": of_listing(listing(database(), "complex_assemblies", complex=complex_id)),
    }
    context = {
        "title": title,
        "kind": kind,
        "own": own,
        "labels": dict(own["state_id", "label"].rows()),
        "shown": shown,
        "further": [each for each in listed if each not in shown],
        "others": _other_complexes(rows, complex_id),
        "reference": example_of(largest(shown)),
        "example_of": example_of,
        "support_of": support_of,
    }
    return page("states.html", tables, **context, **_with_matrix(complex_id, tables))


def _other_complexes(rows: pl.DataFrame, complex_id: str) -> list[dict[str, Any]]:
    """The first state of each, with the count of its `supported` ones."""
    others = rows.filter(pl.col("complex_id") != complex_id)
    counted = others.with_columns(supported=pl.col("is_supported").sum().over("complex_id"))
    return counted.unique("complex_id", keep="first", maintain_order=True).to_dicts()


def _with_matrix(complex_id: str, tables: dict[str, Table]) -> dict[str, Any]:
    """That of the sequence cluster that was asked for, or else of the largest; its scores join the tables."""
    clusters = listing(database(), "complex_clusters", complex=complex_id).rows.filter(pl.col("oligomer_count") > 1)
    if not len(clusters):
        return {}
    ids = clusters["cluster_id"].to_list()
    chosen = request.args["cluster"] if request.args.get("cluster") in ids else ids[0]
    tables["scores"] = scores(chosen)
    return {"clusters": clusters.to_dicts(), "matrix": matrix_of(chosen, tables["assemblies"].rows)}
