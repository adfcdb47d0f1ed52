"""Statistics of any subset of the entries."""

from collections.abc import Sequence
from contextlib import closing

import polars as pl

from qsdb.errors import InputError
from qsdb.store.connection import Database
from qsdb.store.selection import Selection, select
from qsdb.store.states import require_states

CATEGORIES = ("year", "method", "taxon")


def heterogeneity(
    database: Database, thresholds: Sequence[float], selection: Selection, by: str | None = None
) -> pl.DataFrame:
    """The rows of `heterogeneity`, `heterogeneity_of` or `heterogeneity_by` at each threshold."""
    if by is not None and by.lower() not in CATEGORIES:
        raise InputError(f"statistics are by {', '.join(CATEGORIES[:-1])} or {CATEGORIES[-1]}, not by {by!r}")
    if not (by or selection.is_selective):
        return database.stats(thresholds)
    require_states(database)
    entries = chosen_entries(database, selection) if selection.is_selective else None
    query = "from heterogeneity_by(?, ?, entry_ids := ?::varchar[])" if by else "from heterogeneity_of(?, ?::varchar[])"
    return pl.concat(database.sql(query, [each, *([by.lower()] if by else []), entries]) for each in thresholds)


def chosen_entries(database: Database, selection: Selection) -> list[str]:
    with closing(database.connection.cursor()) as cursor:  # whose temporary tables are its own
        cursor.execute("use qsdb")
        select(database, cursor, selection)
        return [entry_id for (entry_id,) in cursor.sql("from selected_entries").fetchall()]


def describe_heterogeneity(row: dict[str, float]) -> str:
    """The two figures of a row of `heterogeneity`, and how they differ."""
    sentences = []
    if row["sequence_clusters"]:
        sentences.append(
            f"Of the sequence clusters with two or more oligomers ({row['sequence_clusters']:,}), "
            f"{row['fraction']:.0%} hold more than one quaternary structure at a QS-score of {row['threshold']:g}."
        )
    if row.get("complexes"):
        sentences.append(
            f"Of the complexes that two or more entries support ({row['complexes']:,}), "
            f"{row['supported_fraction']:.0%} have several supported states."
        )
    if len(sentences) > 1:
        sentences.append(
            "The first figure counts every deposited oligomer of a construct, lattice contacts too; the second counts "
            "each entry's best assembly, monomers too, across a protein's constructs."
        )
    return " ".join(sentences) or "No protein is stored twice, so there is nothing to compare."
