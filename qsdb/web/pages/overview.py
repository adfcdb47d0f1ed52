"""The whole database: its heterogeneity, for any subset, and its ranked lists."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from flask import Blueprint, Response, abort
from flask.typing import ResponseReturnValue

from qsdb.api.states import states, stats
from qsdb.errors import InputError
from qsdb.store.browsing import listing
from qsdb.store.connection import Database
from qsdb.store.subsets import CATEGORIES, describe_heterogeneity
from qsdb.web import arguments
from qsdb.web.jobs import Job
from qsdb.web.site import database, database_stamp, revalidated, site
from qsdb.web.tables import Table, command, of_listing, page

pages = Blueprint("overview", __name__)

_drawing = threading.Lock()  # matplotlib draws on one thread at a time


class Ranking(NamedTuple):
    heading: str
    text: str
    columns: dict[str, str]
    load: Callable[[Database, float], Table]


RANKINGS = {
    "states": Ranking(
        "Several states",
        "Complexes with two or more supported states. Those whose second state is best attested come first.",
        {"complex": "Complex", "entry_count": "Entries", "states": "States", "relations": "Relations"}
        | {"associations": "Associated with", "examples": "Examples"},
        lambda opened, _: Table(states(db=opened), command("states", "--format", "csv")),
    ),
    "clusters": Ranking(
        "Heterogeneous clusters",
        "Sequence clusters by their supported states, with their QS clusters at the threshold.",
        {"cluster": "Sequence cluster", "supported_states": "Supported states", "qs_clusters": "QS clusters"}
        | {"entries": "Entries", "compositions": "Compositions"},
        lambda opened, threshold: of_listing(listing(opened, "report/heterogeneous_clusters", threshold=threshold)),
    ),
    "doubtful": Ranking(
        "Doubtful assemblies",
        "The authors' assemblies that are more likely wrong than right, by their lattices and by other crystals.",
        {"assembly_id": "Assembly", "composition": "Deposited", "best_stoichiometry": "Best", "doubt": "Doubt"}
        | {"reason": "Reason", "title": "Title"},
        lambda opened, _: of_listing(listing(opened, "doubtful")),
    ),
    "stoichiometries": Ranking(
        "Stoichiometries",
        "The commonest, each counted once in a sequence cluster.",
        {"label": "Stoichiometry", "sequence_clusters": "Sequence clusters"},
        lambda opened, _: of_listing(listing(opened, "report/stoichiometries")),
    ),
    "changes": Ranking(
        "Last update",
        "What the last build added, revised and removed.",
        {"entry_id": "Entry", "assembly_id": "Assembly", "change": "Change", "novelty": "Novelty"}
        | {"composition": "Composition", "state": "State", "title": "Title"},
        lambda opened, _: Table(opened.changes(), command("changes", "--format", "csv")),
    ),
}


@pages.get("/database")
def overview() -> ResponseReturnValue:
    opened, options, name = database(), _options(), arguments.text("list") or "states"
    if name not in RANKINGS:
        abort(404, f"There is no list {name}. The lists are: {', '.join(RANKINGS)}.")
    key = database_stamp(), name, *options.values()
    tables = site().jobs.finished(key, "Counting", lambda job: _count(job, opened, options, name)).result
    whole = tables["heterogeneity"].rows.row(0, named=True)
    rows = tables[name].rows
    context = {
        "whole": whole,
        "lead": describe_heterogeneity(whole),
        "options": options,
        "categories": CATEGORIES,
        "methods": listing(opened, "methods").rows["method"].to_list(),
        "counts": listing(opened, "counts").rows.row(0, named=True),
        "listed": rows.with_columns(complex="name", cluster="name") if "name" in rows.columns else rows,
    }
    if options["by"]:
        context["compared"] = tables["subsets"].rows.filter(pl.col("sequence_clusters") + pl.col("complexes") > 0)
    return page("overview.html", tables, rankings=RANKINGS, name=name, file=opened.path.name, **context)


@pages.get("/database/plot")
@revalidated
def plot() -> Response:
    with _drawing, tempfile.TemporaryDirectory() as folder:
        stats(**_options(), plot=Path(folder, "plot.svg"), db=database())
        return Response(Path(folder, "plot.svg").read_bytes(), mimetype="image/svg+xml")


def _options() -> dict[str, Any]:
    """Those of `stats`."""
    words = {name: arguments.text(name) for name in ("organism", "method", "by")}
    return {"threshold": arguments.threshold(), **words, **{name: arguments.year(name) for name in ("since", "until")}}


def _count(job: Job[dict[str, Table]], opened: Database, options: dict[str, Any], name: str) -> dict[str, Table]:
    job.steps.append("Clustering the chosen entries")
    tables = {"heterogeneity": _stats(opened, options | {"by": None})}
    if options["by"]:
        job.steps.append(f"Counting by {options['by']}")
        tables["subsets"] = _stats(opened, options)
    job.steps.append("Ranking")
    return tables | {name: RANKINGS[name].load(opened, options["threshold"])}


def _stats(opened: Database, options: dict[str, Any]) -> Table:
    try:
        rows = stats(**options, db=opened)
    except InputError as error:
        raise InputError(f"{error}. Go back, and change the filters") from None
    given = (word for name, value in options.items() if value is not None for word in (f"--{name}", value))
    return Table(rows, command("stats", *given, "--format", "csv"))
