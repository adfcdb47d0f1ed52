"""Heterogeneity: its statistics, and the states of a protein."""

from collections.abc import Iterable

import polars as pl

from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.outputs import check_unused
from qsdb.store.connection import DEFAULT_THRESHOLD, Database, as_database, check_thresholds
from qsdb.store.selection import make_selection
from qsdb.store.states import load_states, ranked_complexes
from qsdb.store.subsets import chosen_entries, heterogeneity


def states(
    protein: str | None = None,
    *,
    organism: str | int | None = None,
    method: str | None = None,
    since: int | None = None,
    until: int | None = None,
    db: Database | PathLike | None = None,
) -> pl.DataFrame:
    """One row per state of an accession, a name, an entry, a complex or a state, with its `relations` and `factors`.

    A protein's states are counted among its own entries. With no protein, there is one row per complex that has
    several supported states, the best attested first.

    With `organism`, `method`, `since` or `until`, as in `stats`, only those entries count and give support. The
    factors, and the `evidence` that ranks complexes, are still the whole database's.
    """
    database = as_database(db)
    selection = make_selection(database, organism=organism, method=method, since=since, until=until)
    entries = chosen_entries(database, selection) if selection.is_selective else None
    return ranked_complexes(database, entries) if protein is None else load_states(database, protein, entries).rows


def stats(
    threshold: float | Iterable[float] = DEFAULT_THRESHOLD,
    *,
    by: str | None = None,
    ids: str | Iterable[str] | None = None,
    ids_from: PathLike | None = None,
    query: str | None = None,
    organism: str | int | None = None,
    method: str | None = None,
    since: int | None = None,
    until: int | None = None,
    plot: PathLike | None = None,
    db: Database | PathLike | None = None,
    overwrite: bool = False,
) -> pl.DataFrame:
    """The rows of `heterogeneity(t)` at each threshold; `by` year, method or taxon, those of `heterogeneity_by`.

    `ids`, `ids_from`, `query`, `organism`, `method` and the years `since` and `until` choose a subset of the entries,
    as for `export`, and the linkage is redone on it. `plot` is a .png, .svg or .pdf to draw it in.
    """
    database, thresholds = as_database(db), check_thresholds(threshold)
    if plot is not None:
        check_unused(plot, overwrite=overwrite)
        if len(thresholds) > 1:
            raise InputError("a plot is of one threshold; give only one")
    selection = make_selection(
        database, ids=ids, ids_from=ids_from, query=query, organism=organism, method=method, since=since, until=until
    )
    rows = heterogeneity(database, thresholds, selection, by)
    if plot is not None:
        from qsdb.plots.overview import STEPS, heterogeneity_figure, subsets_figure
        from qsdb.plots.saving import save

        if by:
            figure = subsets_figure(rows, is_timeline=by.lower() == "year")
        else:
            figure = heterogeneity_figure(heterogeneity(database, STEPS, selection), thresholds[0])
        save(figure, plot, overwrite=overwrite)
    return rows
