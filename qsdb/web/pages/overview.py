"""The whole database: its heterogeneity, for any subset, and its ranked lists."""

import io
import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

import polars as pl
from flask import Blueprint, Response, abort
from flask.typing import ResponseReturnValue

from qsdb.api.states import states, stats
from qsdb.errors import InputError
from qsdb.plots.overview import STEPS, heterogeneity_figure, subsets_figure
from qsdb.store.browsing import filtered_entries, listing
from qsdb.store.connection import Database
from qsdb.store.selection import make_selection
from qsdb.store.subsets import CATEGORIES, describe_heterogeneity
from qsdb.web import arguments
from qsdb.web.jobs import Job, Result
from qsdb.web.site import database, database_stamp, revalidated, site
from qsdb.web.tables import Table, command, of_listing, page

pages = Blueprint("overview", __name__)

_FILTERS = ("organism", "method", "since", "until")
_drawing = threading.Lock()  # matplotlib draws on one thread at a time


class Ranking(NamedTuple):
    heading: str
    text: str
    columns: dict[str, str]
    load: Callable[[Database, float, dict[str, Any]], Table]  # at a threshold, with the filters


def _states(opened: Database, _: float, filters: dict[str, Any]) -> Table:
    return Table(states(**filters, db=opened), _command("states", filters))


def _listed(opened: Database, name: str, filters: dict[str, Any], **parameters: float) -> Table:
    entries = filtered_entries(opened, make_selection(opened, **filters))
    return of_listing(listing(opened, name, entry_ids=entries, **parameters))


RANKINGS = {
    "states": Ranking(
        "Several states",
        "Complexes with two or more supported states. Those whose second state is best attested come first.",
        {"complex": "Complex", "entry_count": "Entries", "states": "States", "relations": "Relations"}
        | {"associations": "Associated with", "examples": "Examples"},
        _states,
    ),
    "clusters": Ranking(
        "Heterogeneous clusters",
        "Sequence clusters by their supported states, with their QS clusters at the threshold.",
        {"cluster": "Sequence cluster", "supported_states": "Supported states", "qs_clusters": "QS clusters"}
        | {"entries": "Entries", "compositions": "Compositions"},
        lambda opened, cut, filters: _listed(opened, "report/heterogeneous_clusters", filters, threshold=cut),
    ),
    "doubtful": Ranking(
        "Doubtful assemblies",
        "The authors' assemblies that are more likely wrong than right, by their lattices and by other crystals.",
        {"assembly_id": "Assembly", "composition": "Deposited", "best_stoichiometry": "Best", "doubt": "Doubt"}
        | {"reason": "Reason", "title": "Title"},
        lambda opened, _, filters: _listed(opened, "doubtful", filters),
    ),
    "stoichiometries": Ranking(
        "Stoichiometries",
        "The commonest, each counted once in a sequence cluster.",
        {"label": "Stoichiometry", "sequence_clusters": "Sequence clusters"},
        lambda opened, _, filters: _listed(opened, "report/stoichiometries", filters),
    ),
    "changes": Ranking(
        "Last update",
        "What the last build added, revised and removed, whatever the filters.",
        {"entry_id": "Entry", "assembly_id": "Assembly", "change": "Change", "novelty": "Novelty"}
        | {"composition": "Composition", "state": "State", "title": "Title"},
        lambda opened, *_: Table(opened.changes(), command("changes", "--format", "csv")),
    ),
}


@pages.get("/database")
def overview() -> ResponseReturnValue:
    opened, options, name = database(), _options(), arguments.text("list") or "states"
    if name not in RANKINGS:
        abort(404, f"There is no list {name}. The lists are: {', '.join(RANKINGS)}.")
    threshold = options["threshold"]
    tables = {"heterogeneity": _counted(options | {"by": None})}
    if options["by"]:
        tables["subsets"] = _counted(options)
    filters = {each: options[each] for each in _FILTERS}
    key = (name, threshold, *filters.values())
    tables[name] = _finished(key, "Ranking", lambda: RANKINGS[name].load(opened, threshold, filters))
    is_subset = any(value is not None for value in filters.values())
    whole = tables["heterogeneity"].rows.row(0, named=True)
    rows = tables[name].rows
    context = {
        "whole": whole,
        "lead": describe_heterogeneity(whole),
        "options": options,
        "is_subset": is_subset,
        # A subset's curve clusters it again at every threshold, and so waits to be asked for.
        "has_plot": bool(options["by"] or not is_subset or arguments.text("curve")),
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
    options = _options()
    if options["by"]:
        rows, draw = _counted(options).rows, partial(subsets_figure, is_timeline=options["by"].lower() == "year")
    else:
        rows = stats(STEPS, **{name: options[name] for name in _FILTERS}, db=database())
        draw = partial(heterogeneity_figure, threshold=options["threshold"])
    with _drawing:
        draw(rows).savefig(stream := io.BytesIO(), format="svg")
    return Response(stream.getvalue(), mimetype="image/svg+xml")


def _options() -> dict[str, Any]:
    """Those of `stats`."""
    words = {name: arguments.text(name) for name in ("organism", "method", "by")}
    return {"threshold": arguments.threshold(), **words, **{name: arguments.year(name) for name in ("since", "until")}}


def _counted(options: dict[str, Any]) -> Table:
    opened = database()
    try:
        rows = _finished(tuple(options.items()), "Comparing the chosen entries", lambda: stats(**options, db=opened))
    except InputError as error:
        raise InputError(f"{error}. Go back, and change the filters") from None
    return Table(rows, _command("stats", options))


def _command(name: str, options: dict[str, Any]) -> str:
    given = (word for option, value in options.items() if value is not None for word in (f"--{option}", value))
    return command(name, *given, "--format", "csv")


def _finished(key: Hashable, step: str, work: Callable[[], Result]) -> Result:
    def run(job: Job[Result]) -> Result:
        job.steps.append(step)
        return work()

    return site().jobs.finished((database_stamp(), key), "Counting", run).result
