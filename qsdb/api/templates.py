"""The homologous assemblies of a sequence, a complex or a batch of them."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from qsdb.api.lookup_batches import ranked_templates
from qsdb.api.queries import Sequences, read_queries
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.store.connection import DEFAULT_THRESHOLD, Database, as_database, check_threshold
from qsdb.templates.hits import E_VALUE
from qsdb.templates.query import Limits
from qsdb.templates.summary import likely_structures


def templates(
    sequences: Sequences,
    *,
    db: Database | PathLike | None = None,
    msa: PathLike | Sequence[PathLike] = (),
    batch: bool = False,
    max_identity: float = 1.0,
    min_identity: float = 0.0,
    min_coverage: float = 0.0,
    e_value: float = E_VALUE,
    released_before: date | str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    ranker: PathLike | None = None,
    summary: bool = False,
    limit: int | None = None,
    jobs: int | None = None,
) -> pl.DataFrame:
    """One row per template of each `region` of the query: the best covered region first, and its best template first.

    `sequences` is a FASTA file, its text, a sequence, a UniProt accession that the database knows, or a list of them.
    Together they are one complex, whose sequences are A, B... in `stoichiometry`. With `batch`, or if records
    separate their own chains by colons, each record is a query of its own, named in the column `query`.
    A sequence that one of the `msa` files is an alignment of is searched by its profile. `ranker` is a folder
    that `qsdb.train_ranker` wrote, to use in place of the shipped model. `summary` keeps only the best template of
    each structure, the likeliest first, and `limit` only so many rows of each query.
    """
    check_limit(limit)
    limits = make_limits(max_identity, min_identity, min_coverage, e_value, released_before, threshold)
    database = as_database(db)
    queries = read_queries(sequences, database, batch=batch, msa=msa)
    return pl.concat(
        (shortened(rows, summary, limit) for rows in ranked_templates(database, queries, limits, ranker, jobs)),
        rechunk=True,
    )


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise InputError(f"--limit is a number of rows, 1 or more, not {limit}")


def shortened(rows: pl.DataFrame, summary: bool, limit: int | None) -> pl.DataFrame:
    """One query's rows. Its regions take turns to fill the `limit`, so that a low one hides as few as it can."""
    if summary:
        rows = likely_structures(rows)
    if limit is None:
        return rows
    return rows.filter(pl.int_range(pl.len()).over("region").rank("ordinal") <= limit)


def make_limits(
    max_identity: float = 1.0,
    min_identity: float = 0.0,
    min_coverage: float = 0.0,
    e_value: float = E_VALUE,
    released_before: date | str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Limits:
    fractions = {"max-identity": max_identity, "min-identity": min_identity, "min-coverage": min_coverage}
    for name, value in fractions.items():
        if not 0 <= value <= 1:
            raise InputError(f"--{name} is a fraction from 0 to 1, such as 0.95, not {value:g}")
    if min_identity > max_identity:
        raise InputError(f"--min-identity {min_identity:g} is above --max-identity {max_identity:g}")
    if not e_value > 0:
        raise InputError(f"--e-value must be above 0, not {e_value:g}")
    if isinstance(released_before, str):
        try:
            released_before = date.fromisoformat(released_before)
        except ValueError:
            raise InputError(f"--released-before is a date such as 2018-04-30, not {released_before!r}") from None
    return Limits(max_identity, min_identity, min_coverage, e_value, released_before, check_threshold(threshold))
