"""The template lookup: from query sequences to clustered templates and their consensus."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date
from functools import cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from qsdb import sql
from qsdb.evolution.alignment import Alignment
from qsdb.scoring.graph import Graph
from qsdb.store.connection import DEFAULT_THRESHOLD, Database
from qsdb.store.loading import load_chains, load_graphs
from qsdb.store.rows import Row, sequence_id
from qsdb.structure.composition import oligomeric_state, stoichiometry
from qsdb.structure.contacts import Interface, find_contacts
from qsdb.templates.geometry import cluster_geometries, score_table
from qsdb.templates.hits import E_VALUE, Hits, find_hits
from qsdb.templates.matching import Match, match_assembly
from qsdb.templates.prefilter import Library, make_library

MIN_COVERAGE = 0.25
CLOSENESS = 8  # a template's voice grows e-fold with every 1/8 of identity

_BATCH = 32  # queries that share their reads of the database
_MATCH_COLUMNS = {
    "family": pl.Int64,
    "position": pl.Int64,
    "assembly_id": pl.String,
    "identity": pl.Float64,
    "coverage": pl.Float64,
    "e_value": pl.Float64,
    "chain_count": pl.Int64,
    "other_chains": pl.Int64,
    "oligomeric_state": pl.String,
    "stoichiometry": pl.String,
    "chains": pl.String,
    "geometry": pl.Int64,
}

_libraries: WeakKeyDictionary[Database, Library] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Query:
    sequences: tuple[str, ...]  # distinct; they are A, B... in stoichiometries
    name: str = "query"
    alignments: tuple[Alignment | None, ...] = ()  # if any, one for each sequence, with a column for each residue
    excluded: frozenset[str] = frozenset()  # entry ids


@dataclass(frozen=True)
class Limits:
    max_identity: float = 1.0  # of every query sequence to every chain
    min_identity: float = 0.0
    min_coverage: float = MIN_COVERAGE  # of every query sequence
    e_value: float = E_VALUE
    released_before: date | None = None
    threshold: float = DEFAULT_THRESHOLD


@dataclass(frozen=True, eq=False)
class Lookup:
    query: Query
    templates: pl.DataFrame  # the closest in sequence first
    matches: list[Match]  # one for each of those rows
    hits: list[Hits] = field(repr=False)  # of each query sequence, whatever the limits on identity, date and entries

    def scores_to(self, match: Match) -> np.ndarray:
        """Each template's QS-score to another assembly, in the query's numbering."""
        return score_table([each.graph for each in self.matches], [match.graph])[:, 0]


def find_templates(
    database: Database, queries: Sequence[Query], limits: Limits | None = None, *, jobs: int | None = 1
) -> Iterator[Lookup]:
    """One lookup for each query, in order."""
    limits = limits or Limits()
    for start in range(0, len(queries), _BATCH):
        batch = queries[start : start + _BATCH]
        yield from _look_up(database, batch, search_queries(database, batch, limits, jobs), limits)


def search_queries(database: Database, queries: Sequence[Query], limits: Limits, jobs: int | None) -> list[list[Hits]]:
    """The hits of each sequence of each query."""
    search = partial(_search, _library(database), limits)
    with ThreadPoolExecutor(jobs or os.cpu_count()) as pool:
        pending = [[pool.submit(search, query, k) for k in range(len(query.sequences))] for query in queries]
    return [[each.result() for each in hits] for hits in pending]


def match_stored(database: Database, lookup: Lookup, assembly_id: str) -> Match | None:
    """Any stored assembly, even one that the limits left out, as a template of the lookup's query."""
    graph = load_graphs(database.connection, [assembly_id])[assembly_id]
    return _match(database, database.resolve(assembly_id)[0], graph, lookup.query, lookup.hits)


def assemblies_with(database: Database, hits: Iterable[Hits], limits: Limits) -> pl.DataFrame:
    """The assemblies, released in time, that hold any of the sequences found."""
    ids = {sequence_id(sequence) for found in hits for sequence in found}
    stored = database.sql(sql.text("queries/templates/candidates"), {"ids": sorted(ids) or [""]})
    return stored.filter(pl.col("release_date") < limits.released_before) if limits.released_before else stored


def _library(database: Database) -> Library:
    """The stored sequences, read once for each open database."""
    if database not in _libraries:
        found = database.connection.execute("select sequence from sequences where is_identified").fetchnumpy()
        _libraries[database] = make_library(found["sequence"].tolist())
    return _libraries[database]


def _search(sequences: Library, limits: Limits, query: Query, index: int) -> Hits:
    profile = None
    if query.alignments and (alignment := query.alignments[index]):
        from qsdb.evolution.search import build_profile

        profile = build_profile(alignment)
    found = find_hits(query.sequences[index], sequences, profile=profile, e_value=limits.e_value)
    kept = {
        sequence: [hit for hit in parts if hit.coverage >= limits.min_coverage and hit.identity >= limits.min_identity]
        for sequence, parts in found.items()
    }
    return {sequence: parts for sequence, parts in kept.items() if parts}


def _look_up(database: Database, queries: Sequence[Query], hits: list[list[Hits]], limits: Limits) -> Iterator[Lookup]:
    stored = assemblies_with(database, (found for each in hits for found in each), limits)
    rows = {row["assembly_id"]: row for row in stored.iter_rows(named=True)}
    holders = defaultdict(set)
    for assembly_id, row in rows.items():
        for each in row["sequence_ids"]:
            holders[each].add(assembly_id)
    eligible = [
        [rows[key] for key in _eligible(each, holders, limits) if rows[key]["entry_id"] not in query.excluded]
        for query, each in zip(queries, hits, strict=True)
    ]
    graphs = load_graphs(database.connection, (row["assembly_id"] for each in eligible for row in each))
    described, matches = [], []
    for family, query in enumerate(queries):
        found = [
            (_describe(row, match) | {"family": family}, match)
            for row in eligible[family]
            if (match := _match(database, row["entry_id"], graphs[row["assembly_id"]], query, hits[family]))
        ]
        found.sort(key=lambda item: _closest_first(item[0], rows[item[0]["assembly_id"]]))
        matches.append([match for _, match in found])
        described += _clustered([row for row, _ in found], matches[-1], limits.threshold)
    frame = pl.DataFrame(described, pl.Schema(_MATCH_COLUMNS)).join(stored.drop("sequence_ids"), on="assembly_id")
    database.connection.register("found_templates", frame.with_columns(composition="stoichiometry"))
    templates = database.sql(sql.text("queries/templates/consensus"), {"closeness": CLOSENESS})
    database.connection.unregister("found_templates")
    for family, query in enumerate(queries):
        yield Lookup(query, templates.filter(family=family).drop("family"), matches[family], hits[family])


def _eligible(hits: list[Hits], holders: dict[str, set[str]], limits: Limits) -> set[str]:
    """The assemblies with a homologue of every query sequence, and none too close."""
    having, too_close = [], set()
    for found in hits:
        having.append({key for sequence in found for key in holders[sequence_id(sequence)]})
        for sequence, parts in found.items():
            if any(hit.identity > limits.max_identity for hit in parts):
                too_close |= holders[sequence_id(sequence)]
    return set.intersection(*having) - too_close


def _match(database: Database, entry_id: str, graph: Graph, query: Query, hits: list[Hits]) -> Match | None:
    @cache
    def own_contacts(index: int) -> Interface:
        chain, operator = load_chains(database.connection, [entry_id])[entry_id][index], np.eye(3, 4)
        return Interface(index, index, operator, *find_contacts(chain, chain, operator))

    return match_assembly(graph, query.sequences, hits, own_contacts)


def _describe(row: Row, match: Match) -> dict[str, Any]:
    hits, types = match.best_hits(), match.graph.types
    aligned = sum(hit.aligned for hit in hits)
    copies = [[unit.copy_id for unit in match.subunits if unit.query_index == k] for k in range(len(hits))]
    return {
        "assembly_id": row["assembly_id"],
        "identity": sum(hit.identical for hit in hits) / aligned,
        "coverage": aligned / sum(len(hit.mapping) for hit in hits),
        "e_value": max(hit.e_value for hit in hits),
        "chain_count": len(types),
        "other_chains": row["assembly_chain_count"] - len(set(match.graph.copy_ids)),
        "oligomeric_state": oligomeric_state(types),
        "stoichiometry": stoichiometry(types, is_helical=match.graph.is_helical),
        "chains": " ".join(map(",".join, copies)),
    }


def _closest_first(template: Row, row: Row) -> tuple[Any, ...]:
    likeness = round(template["identity"] * template["coverage"], 2)
    return -likeness, template["other_chains"], not row["is_author"], row["resolution"] or 99, row["assembly_id"]


def _clustered(rows: list[dict[str, Any]], matches: list[Match], threshold: float) -> list[dict[str, Any]]:
    groups = defaultdict(list)
    for position, row in enumerate(rows):
        groups[row["stoichiometry"]].append(position)
    geometries: dict[int, int] = {}
    for positions in groups.values():
        leaders = cluster_geometries([matches[k].graph for k in positions], threshold)
        geometries |= {k: positions[leader] for k, leader in zip(positions, leaders.tolist(), strict=True)}
    return [row | {"position": k, "geometry": geometries[k]} for k, row in enumerate(rows)]
