"""The second half of a lookup: from candidate assemblies to the clustered templates of each region, and their votes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from qsdb.scoring.graph import Graph
from qsdb.structure.composition import oligomeric_state
from qsdb.structure.contacts import Interface, find_contacts
from qsdb.structure.model import IDENTITY, Chain
from qsdb.templates.candidates import Findings
from qsdb.templates.geometry import cluster_geometries, score_table
from qsdb.templates.matching import Match, match_assembly
from qsdb.templates.query import Query
from qsdb.templates.regions import Region
from qsdb.templates.votes import count_votes

_POPULARITY = 0.05  # enough to put trypsin before the two halves that a few entries have, and insulin before proinsulin

MATCH_SCHEMA = pl.Schema(
    {
        "identity": pl.Float64,
        "coverage": pl.Float64,  # of the region
        "e_value": pl.Float64,
        "chain_count": pl.Int64,
        "other_chains": pl.Int64,
        "oligomeric_state": pl.String,
        "stoichiometry": pl.String,
        "chains": pl.String,
    }
)


class Matched(NamedTuple):
    """The templates of a region, the closest in sequence first."""

    region: Region
    templates: pl.DataFrame  # MATCH_SCHEMA, and what is stored on each
    matches: list[Match]

    @property
    def precedence(self) -> tuple[Any, ...]:
        """The least is the best covered: it has the most sequences, then the most residues under a close template."""
        covered = (self.templates["coverage"].to_numpy() * np.sqrt(self.templates["identity"].to_numpy())).max()
        covered *= self.templates["entry_id"].n_unique() ** _POPULARITY
        places = [(each.index, each.span) for each in self.region.segments]
        return -len(self.region.indexes), -covered * sum(span.length for _, span in places), places


@dataclass(frozen=True, eq=False)
class Lookup:
    """The templates of one region."""

    region: Region = field(repr=False)
    templates: pl.DataFrame  # as in Matched, with geometries and votes
    matches: list[Match] = field(repr=False)  # one for each of those rows

    @property
    def query(self) -> Query:
        return self.region.query

    def scores_to(self, match: Match) -> np.ndarray:
        """Each template's QS-score to another assembly, in the region's numbering."""
        return score_table([each.graph for each in self.matches], [match.graph])[:, 0]


class Answer(NamedTuple):
    findings: Findings
    lookups: list[Lookup]  # one for each region with a template, the best covered first

    @property
    def entry_ids(self) -> set[str]:
        return {key for lookup in self.lookups for key in lookup.templates["entry_id"].to_list()}


def match_region(
    region: Region, assemblies: pl.DataFrame, graphs: Mapping[str, Graph], fusions: Mapping[str, Sequence[Chain]]
) -> Matched:
    """Those of the assemblies that are templates.

    `graphs` are by assembly id. `fusions` has the chains of each entry that holds one of the hits' `fused_sequences`.
    """
    found = []
    known = assemblies.select("assembly_id", "entry_id", "is_author", "resolution")
    for index, row in enumerate(known.iter_rows(named=True)):
        graph, contacts = graphs[row["assembly_id"]], own_contacts(fusions.get(row["entry_id"], ()))
        if match := match_assembly(graph, region.query.sequences, region.hits, contacts):
            facts = _describe(region, match, graph)
            found.append((_closest_first(row | facts), index, facts, match))
    found.sort(key=lambda item: item[0])
    own = pl.DataFrame([facts for _, _, facts, _ in found], MATCH_SCHEMA)
    stored = assemblies[[index for _, index, _, _ in found]] if found else assemblies.clear()
    return Matched(region, own.hstack(stored), [match for *_, match in found])


def look_up(matched: Matched, threshold: float) -> Lookup:
    """Cut the templates into geometries at a QS-score of `threshold`, and let them vote."""
    region, templates, matches = matched
    geometries = _geometries(templates["stoichiometry"].to_list(), matches, threshold)
    return Lookup(region, count_votes(templates.hstack([pl.Series("geometry", geometries)])), matches)


def own_contacts(chains: Sequence[Chain]) -> Callable[[int], Interface]:
    """Each chain's contacts with itself, found when they are first asked for."""
    return cache(lambda k: Interface(k, k, IDENTITY, *find_contacts(chains[k], chains[k], IDENTITY)))


def _describe(region: Region, match: Match, graph: Graph) -> dict[str, Any]:
    hits, types = [unit.hit for unit in match.best_subunits], match.graph.types
    aligned = sum(hit.aligned for hit in hits)
    copies = [[unit.copy_id for unit in match.subunits if unit.query_index == k] for k in range(len(hits))]
    kept = set(match.graph.copy_ids)
    others = (chain for chain, name in zip(graph.copies.tolist(), graph.copy_ids, strict=True) if name not in kept)
    return {
        "identity": sum(hit.identical for hit in hits) / aligned,
        "coverage": aligned / sum(len(hit.mapping) for hit in hits),
        "e_value": max(hit.e_value for hit in hits),
        "chain_count": len(types),
        "other_chains": sum(graph.members[chain].is_protein for chain in others),
        "oligomeric_state": oligomeric_state(types),
        "stoichiometry": region.stoichiometry(types, is_helical=match.graph.is_helical),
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
