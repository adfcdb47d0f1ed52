"""The stored assemblies most like a structure."""

import logging
from datetime import date

import polars as pl

from qsdb.api.score import load_graph
from qsdb.api.templates import make_limits
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.scoring.graph import Graph
from qsdb.scoring.qs import score_against
from qsdb.store.connection import Database, as_database
from qsdb.store.loading import load_graphs
from qsdb.store.rows import sequence_id
from qsdb.store.templates import Query, assemblies_with, search_queries
from qsdb.structure.composition import is_unidentified
from qsdb.templates.hits import Hits

_BATCH_CHAINS = 4_000  # of the assemblies in memory at once

logger = logging.getLogger("qsdb")


def search(
    structure: PathLike,
    *,
    db: Database | PathLike | None = None,
    min_score: float = 0.0,
    max_identity: float = 1.0,
    released_before: date | str | None = None,
    jobs: int | None = None,
) -> pl.DataFrame:
    """Every stored assembly with a chain homologous to one of the structure's, by falling `qs_global`.

    The scores and the `mapping`, from the structure's chains to the assembly's, are those that `qsdb.score` gives.
    """
    if not 0 <= min_score <= 1:
        raise InputError(f"--min-score is a QS-score from 0 to 1, not {min_score:g}")
    limits = make_limits(max_identity, min_coverage=0, released_before=released_before)
    database = as_database(db)
    reference = load_graph(structure, db=database)
    # One sequence of each chain type finds all there is to find. A chain of unknown residues finds nothing.
    members = dict(zip(reference.types.tolist(), map(reference.members.__getitem__, reference.copies), strict=True))
    query = Query(tuple(member.sequence for member in members.values() if not is_unidentified(member.sequence)))
    (hits,) = search_queries(database, [query], limits, jobs)
    stored = _with_identities(assemblies_with(database, hits, limits), hits, sum(map(len, query.sequences)))
    stored = stored.filter(pl.col("closest") <= max_identity).sort("entry_id", "assembly_id")
    batches = stored.group_by(pl.col("assembly_chain_count").cum_sum() // _BATCH_CHAINS)
    scores = [row for _, batch in batches for row in _scores(database, reference, batch["assembly_id"].to_list())]
    schema = {"assembly_id": pl.String, "qs_global": pl.Float64, "qs_best": pl.Float64, "mapping": pl.String}
    rows = pl.DataFrame(scores, pl.Schema(schema), orient="row").join(stored, on="assembly_id")
    kept = rows.filter(pl.col("qs_global") >= min_score)
    if not len(rows):
        within = " within the limits on identity and date" if max_identity < 1 or released_before else ""
        logger.warning("no stored assembly%s has a chain homologous to one of %s", within, structure)
    elif not len(kept):
        logger.warning("none of the %d homologous assemblies scores %g or more", len(rows), min_score)
    return kept.sort(-pl.col("qs_global"), -pl.col("identity") * pl.col("coverage"), "assembly_id").select(
        *("assembly_id", "qs_global", "qs_best", "mapping", "identity", "coverage"),
        pl.col("assembly_chain_count").alias("chain_count"),
        pl.col("assembly_stoichiometry").alias("stoichiometry"),
        *("symmetry", "is_author", "entry_id", "cluster_id", "method", "resolution", "release_date", "title"),
    )


def _with_identities(stored: pl.DataFrame, hits: list[Hits], length: int) -> pl.DataFrame:
    """Add identity and coverage, from the best hit of each query sequence, and the identity of the closest hit."""
    rows = [
        (index, sequence_id(sequence), parts[0].bits, parts[0].identical, parts[0].aligned, parts[0].identity)
        for index, found in enumerate(hits)
        for sequence, parts in found.items()
    ]
    schema = {"index": int, "sequence_ids": str, "bits": float, "identical": int, "aligned": int, "closest": float}
    pairs = stored.select("assembly_id", "sequence_ids").explode("sequence_ids")
    pairs = pairs.join(pl.DataFrame(rows, schema, orient="row"), on="sequence_ids").sort("bits", "sequence_ids")
    best = pairs.group_by("assembly_id", "index").agg(pl.col("identical", "aligned").last(), pl.max("closest"))
    totals = best.group_by("assembly_id").agg(
        pl.max("closest"), identity=pl.sum("identical") / pl.sum("aligned"), coverage=pl.sum("aligned") / max(length, 1)
    )
    return stored.join(totals, on="assembly_id")


def _scores(database: Database, reference: Graph, assembly_ids: list[str]) -> list[tuple[str, float, float, str]]:
    graphs, rows = load_graphs(database.connection, assembly_ids), []
    for assembly_id, found in zip(graphs, score_against(reference, list(graphs.values())), strict=True):
        partners = {own: other for other, own in found.mapping.items()}
        mapping = " ".join(f"{own}:{partners[own]}" for own in reference.copy_ids if own in partners)
        rows.append((assembly_id, found.qs_global, found.qs_best, mapping))
    return rows
