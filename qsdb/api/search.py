"""The stored assemblies most like a structure."""

import logging
from datetime import date

import polars as pl

from qsdb.api.score import load_graph
from qsdb.api.templates import check_limit, make_limits
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.store.connection import Database, as_database
from qsdb.store.labels import with_labels
from qsdb.store.loading import load_graphs
from qsdb.store.templates import load_candidates, load_library
from qsdb.templates.candidates import search_queries
from qsdb.templates.similar import SCORE_SCHEMA, score_rows, structure_query, with_identities

_BATCH_CHAINS = 4_000  # of the assemblies in memory at once

logger = logging.getLogger("qsdb")


def search(
    structure: PathLike,
    *,
    db: Database | PathLike | None = None,
    min_score: float = 0.0,
    max_identity: float = 1.0,
    released_before: date | str | None = None,
    limit: int | None = None,
    jobs: int | None = None,
) -> pl.DataFrame:
    """Every stored assembly with a chain homologous to one of the structure's, by falling `qs_global`.

    The scores and the `mapping`, from the structure's chains to the assembly's, are those that `qsdb.score` gives
    with `proteins_only`.
    `limit` keeps only so many rows.
    """
    if not 0 <= min_score <= 1:
        raise InputError(f"--min-score is a QS-score from 0 to 1, not {min_score:g}")
    check_limit(limit)
    limits = make_limits(max_identity, released_before=released_before)
    database = as_database(db)
    reference = load_graph(structure, db=database)
    query = structure_query(reference)
    (hits,) = search_queries(load_library(database), [query], limits, jobs)
    candidates = load_candidates(database, (sequence for found in hits for sequence in found), limits.released_before)
    stored = with_identities(candidates, query, hits).filter(pl.col("closest") <= max_identity)
    scores = []
    batch_number = pl.col("assembly_chain_count").cum_sum() // _BATCH_CHAINS
    for _, batch in stored.sort("entry_id", "assembly_id").group_by(batch_number):
        scores += score_rows(reference, load_graphs(database.connection, batch["assembly_id"]))
    rows = pl.DataFrame(scores, SCORE_SCHEMA, orient="row").join(stored, on="assembly_id")
    kept = rows.filter(pl.col("qs_global") >= min_score)
    if not len(rows):
        within = " within the limits on identity and date" if max_identity < 1 or released_before else ""
        logger.warning("no stored assembly%s has a chain homologous to one of %s", within, structure)
    elif not len(kept):
        logger.warning("none of the %d homologous assemblies scores %g or more", len(rows), min_score)
    ranked = kept.sort(-pl.col("qs_global"), -pl.col("identity") * pl.col("coverage"), "assembly_id")
    shown = ranked.slice(0, limit).select(
        *("assembly_id", "qs_global", "qs_best", "mapping", "identity", "coverage"),
        pl.col("assembly_chain_count").alias("chain_count"),
        pl.col("assembly_stoichiometry").alias("stoichiometry"),
        *("symmetry", "is_author", "entry_id", "cluster_id", "method", "resolution", "release_date", "title"),
    )
    return with_labels(database, shown)
