"""The second half of a lookup: from candidate assemblies to clustered templates and their consensus."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from qsdb.scoring.graph import Graph
from qsdb.structure.composition import oligomeric_state, stoichiometry
from qsdb.structure.contacts import Interface, find_contacts
from qsdb.structure.model import IDENTITY, Chain
from qsdb.templates.geometry import cluster_geometries, score_table
from qsdb.templates.hits import Hits
from qsdb.templates.matching import Match, match_assembly
from qsdb.templates.query import Query
from qsdb.templates.votes import count_votes

COLUMNS = (
    *("assembly_id", "identity", "coverage", "chain_count", "oligomeric_state", "stoichiometry", "geometry"),
    *("consensus_state", "consensus_stoichiometry", "consensus_geometry", "predicted_qs"),
    *("support", "stoichiometry_support", "entries", "crystal_forms", "sequence_clusters"),
    *("e_value", "chains", "other_chains", "assembly_stoichiometry", "symmetry", "is_author"),
    *("entry_id", "cluster_id", "crystal_form", "method", "resolution", "release_date", "title"),
)

_MATCH_SCHEMA = pl.Schema(
    {
        "identity": pl.Float64,
        "coverage": pl.Float64,
        "e_value": pl.Float64,
        "chain_count": pl.Int64,
        "other_chains": pl.Int64,
        "oligomeric_state": pl.String,
        "stoichiometry": pl.String,
        "chains": pl.String,
    }
)


@dataclass(frozen=True, eq=False)
class Lookup:
    query: Query
    templates: pl.DataFrame  # COLUMNS, the closest in sequence first; `predicted_qs` is the ranker's to fill
    matches: list[Match]  # one for each of those rows
    hits: list[Hits] = field(repr=False)  # of each query sequence, whatever the limits on identity, date and entries

    def scores_to(self, match: Match) -> np.ndarray:
        """Each template's QS-score to another assembly, in the query's numbering."""
        return score_table([each.graph for each in self.matches], [match.graph])[:, 0]


def look_up(
    query: Query,
    hits: list[Hits],
    assemblies: pl.DataFrame,
    graphs: Mapping[str, Graph],
    fusions: Mapping[str, Sequence[Chain]],
    threshold: float,
) -> Lookup:
    """Those of the assemblies that are templates, in geometries cut at a QS-score of `threshold`.

    `graphs` are by assembly id. `fusions` has the chains of each entry that holds one of the hits' `fused_sequences`.
    """
    found = []
    for index, row in enumerate(assemblies.iter_rows(named=True)):
        if match := match_query(query, hits, graphs[row["assembly_id"]], fusions.get(row["entry_id"], ())):
            facts = _describe(match, row["assembly_chain_count"])
            found.append((_closest_first(row | facts), index, facts, match))
    found.sort(key=lambda item: item[0])
    matches = [match for *_, match in found]
    own = pl.DataFrame([facts for _, _, facts, _ in found], _MATCH_SCHEMA)
    templates = own.hstack(assemblies.select(pl.all().gather([index for _, index, _, _ in found]))).with_columns(
        geometry=_geometries(own["stoichiometry"].to_list(), matches, threshold),
        predicted_qs=pl.lit(None, pl.Float64),
    )
    return Lookup(query, count_votes(templates).select(COLUMNS), matches, hits)


def match_query(query: Query, hits: list[Hits], graph: Graph, chains: Sequence[Chain]) -> Match | None:
    """One assembly as a template. Its entry's `chains` are read only where one of them fuses query sequences."""

    @cache
    def own_contacts(index: int) -> Interface:
        return Interface(index, index, IDENTITY, *find_contacts(chains[index], chains[index], IDENTITY))

    return match_assembly(graph, query.sequences, hits, own_contacts)


def _describe(match: Match, assembly_chain_count: int) -> dict[str, Any]:
    hits, types = match.best_hits(), match.graph.types
    aligned = sum(hit.aligned for hit in hits)
    copies = [[unit.copy_id for unit in match.subunits if unit.query_index == k] for k in range(len(hits))]
    return {
        "identity": sum(hit.identical for hit in hits) / aligned,
        "coverage": aligned / sum(len(hit.mapping) for hit in hits),
        "e_value": max(hit.e_value for hit in hits),
        "chain_count": len(types),
        "other_chains": assembly_chain_count - len(set(match.graph.copy_ids)),
        "oligomeric_state": oligomeric_state(types),
        "stoichiometry": stoichiometry(types, is_helical=match.graph.is_helical),
        "chains": " ".join(map(",".join, copies)),
    }


def _closest_first(row: Mapping[str, Any]) -> tuple[Any, ...]:
    likeness = round(row["identity"] * row["coverage"], 2)
    return -likeness, row["other_chains"], not row["is_author"], row["resolution"] or 99, row["assembly_id"]


def _geometries(stoichiometries: Sequence[str], matches: Sequence[Match], threshold: float) -> np.ndarray:
    """For each template, the row of the first with its stoichiometry and its geometry."""
    groups = defaultdict(list)
    for row, label in enumerate(stoichiometries):
        groups[label].append(row)
    geometries = np.empty(len(matches), np.int64)
    for rows in groups.values():
        geometries[rows] = np.array(rows)[cluster_geometries([matches[k].graph for k in rows], threshold)]
    return geometries
