"""The first half of a lookup: from queries to the stored assemblies that may be their templates."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import polars as pl

from qsdb.templates.hits import Hits, find_hits
from qsdb.templates.prefilter import Library
from qsdb.templates.query import Limits, Query


class Candidates(NamedTuple):
    """The stored assemblies that hold any of some sequences."""

    assemblies: pl.DataFrame  # one row each, with what is stored on it and on its entry
    holders: Mapping[str, Sequence[str]]  # the ids of those that hold each sequence


def search_queries(library: Library, queries: Sequence[Query], limits: Limits, jobs: int | None) -> list[list[Hits]]:
    """The hits of each sequence of each query."""
    with ThreadPoolExecutor(jobs or os.cpu_count()) as pool:
        pending = [
            [pool.submit(_search, library, limits, query, k) for k in range(len(query.sequences))] for query in queries
        ]
    return [[each.result() for each in hits] for hits in pending]


def eligible(candidates: Candidates, query: Query, hits: list[Hits], limits: Limits) -> pl.DataFrame:
    """The assemblies with a homologue of every query sequence, and none too close, of entries that are not excluded."""
    having: list[set[str]] = []
    too_close: set[str] = set()
    for found in hits:
        having.append({key for sequence in found for key in candidates.holders[sequence]})
        for sequence, parts in found.items():
            if any(hit.identity > limits.max_identity for hit in parts):
                too_close.update(candidates.holders[sequence])
    kept = set.intersection(*having) - too_close
    return candidates.assemblies.filter(pl.col("assembly_id").is_in(kept), ~pl.col("entry_id").is_in(query.excluded))


def _search(library: Library, limits: Limits, query: Query, index: int) -> Hits:
    profile = None
    if query.alignments and (alignment := query.alignments[index]):
        from qsdb.evolution.search import build_profile

        profile = build_profile(alignment)
    found = find_hits(query.sequences[index], library, profile=profile, e_value=limits.e_value)
    kept = {
        sequence: [hit for hit in parts if hit.coverage >= limits.min_coverage and hit.identity >= limits.min_identity]
        for sequence, parts in found.items()
    }
    return {sequence: parts for sequence, parts in kept.items() if parts}
