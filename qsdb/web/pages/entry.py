"""An entry: its assemblies and the interfaces of its lattice."""

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from qsdb.api.reasons import with_reasons
from qsdb.store.browsing import listing
from qsdb.web.site import database
from qsdb.web.tables import of_listing, page

pages = Blueprint("entry", __name__)


@pages.get("/entry/<path:id>")
def entry(id: str) -> ResponseReturnValue:
    found = database().find_entry(id)
    if found is None:
        abort(404, f"The database has no entry {id}. If you have its file, upload it, or add it with `qsdb build`.")
    entry_id, part = found
    if entry_id != id:
        separator = ":" if part in ("asu", "best") else "-"
        return redirect(url_for(".entry", id=entry_id, show=part and f"{entry_id}{separator}{part}"))
    facts = listing(database(), "entry", entry=id).rows.row(0, named=True)
    names = ("chains", "assemblies", "interfaces")
    tables = {name: of_listing(listing(database(), f"entry_{name}", entry=id)) for name in names}
    interfaces = with_reasons(database(), id, tables["interfaces"].rows)
    best = facts["assembly_id"] or (facts["stoichiometry"] and f"{id}:best")
    choices = [best, *tables["assemblies"].rows["assembly_id"], *interfaces["interface_id"], f"{id}:asu"]
    wanted = request.args.get("show") or next(filter(None, choices))
    known = {each.lower(): each for each in choices if each} | {f"{id}:best".lower(): best}
    shown = wanted if wanted in choices else known.get(wanted.lower())
    if shown is None:
        abort(404, f"{id} has no assembly or interface {wanted}. Search for {id} to see those that it has.")
    return page("entry.html", tables, entry=facts, best=best, shown=shown, interfaces=interfaces)
