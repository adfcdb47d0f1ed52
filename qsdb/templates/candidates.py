"""The first half of a lookup: from queries to the stored assemblies that may be their templates."""

import os
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from qsdb.templates.hits import Hits, find_hits, with_repeats
from qsdb.templates.motifs import MAX_MOTIF, find_motifs
from qsdb.templates.prefilter import Library
from qsdb.templates.query import Limits, Query, is_peptide


class Candidates(NamedTuple):
    """The stored assemblies that hold any of some sequences."""

    assemblies: pl.DataFrame  # one row each, with what is stored on it and on its entry
    holders: Mapping[str, Sequence[str]]  # the ids of those in which each sequence is a protein
    peptide_holders: Mapping[str, Sequence[str]]  # and of those in which it is a peptide


@dataclass(frozen=True, eq=False)
class Findings:
    """What the search found for one query."""

    query: Query
    hits: list[Hits]  # of each sequence, whatever the limits on identity, date and entries
    holders: Mapping[str, Sequence[str]]  # the assemblies within those limits, of each stored sequence that has any
    proteins: Collection[str]  # those of the sequences that are more than a peptide in one of them

    def eligible(self, hits: Sequence[Hits], limits: Limits) -> set[str]:
        """The assemblies with a chain among each of these hits, and none too close."""
        having = [{key for stored in found for key in self.holders.get(stored, ())} for found in hits]
        return set.intersection(*having) - _too_close(self.holders, hits, limits)


def search_queries(library: Library, queries: Sequence[Query], limits: Limits, jobs: int | None) -> list[list[Hits]]:
    """The hits of each sequence of each query."""
    jobs = jobs or os.cpu_count() or 1
    threads = max(jobs // max(sum(len(query.sequences) for query in queries), 1), 1)  # for each sequence
    pool = ThreadPoolExecutor(jobs)
    try:
        pending = [
            [pool.submit(_search, library, limits, query, k, threads) for k in range(len(query.sequences))]
            for query in queries
        ]
        return [[each.result() for each in hits] for hits in pending]
    finally:
        pool.shutdown(cancel_futures=True)


def with_motifs(query: Query, hits: list[Hits], beside: Sequence[Collection[str]], limits: Limits) -> list[Hits]:
    """Add peptides and motifs. `beside` has, for each sequence, the stored ones in the assemblies of its homologues."""
    extended = []
    for index, sequence in enumerate(query.sequences):
        partners = set().union(*beside[:index], *beside[index + 1 :]) - hits[index].keys()
        extended.append(hits[index] | _within(find_motifs(sequence, sorted(partners)), limits))
    return extended


def longest_partner(query: Query) -> int | None:
    """The length of the longest stored sequence in which `with_motifs` can find anything, if there is a bound."""
    return None if min(map(len, query.sequences)) <= MAX_MOTIF else MAX_MOTIF


def make_findings(candidates: Candidates, query: Query, hits: list[Hits], limits: Limits) -> Findings:
    """A peptide is a template only as the partner of another sequence."""
    held = {stored: [*candidates.holders[stored]] for found in hits for stored in found}
    if len(query.sequences) > 1:
        for stored, own in held.items():
            own += candidates.peptide_holders[stored]
    barred = _too_close(held, hits, limits)
    if query.excluded:
        barred.update(candidates.assemblies.filter(pl.col("entry_id").is_in(query.excluded))["assembly_id"])
    holders = {stored: kept for stored, own in held.items() if (kept := [key for key in own if key not in barred])}
    proteins = {stored for stored in holders if not barred.issuperset(candidates.holders[stored])}
    return Findings(query, hits, holders, proteins)


def why_no_templates(findings: Findings, limits: Limits) -> str:
    query = findings.query
    start, them = f"{query.name} has no templates", "it" if len(query.sequences) == 1 else "any of its sequences"
    if any(findings.hits):
        is_limited = limits.max_identity < 1 or limits.released_before or query.excluded
        within = " within the limits on identity and date" if is_limited else ""
        return f"{start}: no assembly{within} holds a protein that is homologous to {them}"
    share = f"{limits.min_coverage:.0%} or more of " if limits.min_coverage else ""
    floor = f" at {limits.min_identity:.0%} identity" if limits.min_identity else ""
    return f"{start}: no stored chain is homologous to {share}{them}{floor}; --msa finds more distant homologues"


def _too_close(holders: Mapping[str, Sequence[str]], hits: Sequence[Hits], limits: Limits) -> set[str]:
    return {
        key
        for found in hits
        for stored, parts in found.items()
        if any(hit.identity > limits.max_identity for hit in parts)
        for key in holders.get(stored, ())
    }


def _search(library: Library, limits: Limits, query: Query, index: int, threads: int) -> Hits:
    sequence, profile = query.sequences[index], None
    if is_peptide(sequence):
        return {}
    if query.alignments and (alignment := query.alignments[index]):
        from qsdb.evolution.search import build_profile

        profile = build_profile(alignment)
    found = find_hits(sequence, library, profile=profile, e_value=limits.e_value, threads=threads)
    return _within(with_repeats(sequence, found, len(library.sequences), limits.e_value), limits)


def _within(hits: Hits, limits: Limits) -> Hits:
    kept = {
        stored: [hit for hit in parts if hit.coverage >= limits.min_coverage and hit.identity >= limits.min_identity]
        for stored, parts in hits.items()
    }
    return {stored: parts for stored, parts in kept.items() if parts}
