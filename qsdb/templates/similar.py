"""Stored assemblies beside a structure: how alike their sequences are, and their QS-scores."""

from collections.abc import Mapping

import polars as pl

from qsdb.scoring.graph import Graph
from qsdb.scoring.qs import score_against
from qsdb.structure.composition import is_unidentified
from qsdb.templates.candidates import Candidates
from qsdb.templates.hits import Hits
from qsdb.templates.query import Query

SCORE_SCHEMA = pl.Schema(
    {"assembly_id": pl.String, "qs_global": pl.Float64, "qs_best": pl.Float64, "mapping": pl.String}
)

_HIT_SCHEMA = {"assembly_id": str, "index": int, "bits": float, "identical": int, "aligned": int, "closest": float}


def structure_query(graph: Graph) -> Query:
    """One sequence of each chain type finds all there is to find. A chain of unknown residues finds nothing."""
    members = {kind: graph.members[copy] for kind, copy in zip(graph.types.tolist(), graph.copies, strict=True)}
    return Query(tuple(member.sequence for member in members.values() if not is_unidentified(member.sequence)))


def with_identities(candidates: Candidates, query: Query, hits: list[Hits]) -> pl.DataFrame:
    """The assemblies with `identity` and `coverage`, from the best hit of each query sequence, and `closest`.

    That is the highest identity of any hit.
    """
    rows = [
        (assembly_id, index, hit.bits, hit.identical, hit.aligned, hit.identity)
        for index, found in enumerate(hits)
        for sequence, holders in candidates.holders.items()
        for hit in found.get(sequence, [])[:1]
        for assembly_id in holders
    ]
    pairs = pl.DataFrame(rows, _HIT_SCHEMA, orient="row").sort("bits", maintain_order=True)
    best = pairs.group_by("assembly_id", "index").agg(pl.col("identical", "aligned").last(), pl.max("closest"))
    length = max(sum(map(len, query.sequences)), 1)
    totals = best.group_by("assembly_id").agg(
        pl.max("closest"), identity=pl.sum("identical") / pl.sum("aligned"), coverage=pl.sum("aligned") / length
    )
    return candidates.assemblies.join(totals, on="assembly_id")


def score_rows(reference: Graph, graphs: Mapping[str, Graph]) -> list[tuple[str, float, float, str]]:
    """A row of SCORE_SCHEMA for each assembly. Its mapping leads from the reference's chains to its own."""
    rows = []
    for assembly_id, found in zip(graphs, score_against(reference, list(graphs.values())), strict=True):
        partners = {own: other for other, own in found.mapping.items()}
        mapping = " ".join(f"{own}:{partners[own]}" for own in reference.copy_ids if own in partners)
        rows.append((assembly_id, found.qs_global, found.qs_best, mapping))
    return rows
