"""A template lookup in a database: each step loads what the next needs, and hands it down."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import polars as pl

from qsdb.scoring.graph import Graph
from qsdb.store.connection import Database
from qsdb.store.loading import load_chains
from qsdb.store.template_graphs import load_template_graphs
from qsdb.store.templates import load_candidates, load_details, load_library, load_partners
from qsdb.structure.model import Chain
from qsdb.templates.candidates import Candidates, Findings, longest_partner, make_findings, search_queries, with_motifs
from qsdb.templates.description import Described, describe, shortlist_templates
from qsdb.templates.hits import Hits
from qsdb.templates.lookup import Answer, Lookup, look_up, match_region, own_contacts
from qsdb.templates.matching import Match, fused_sequences, held_together, match_assembly
from qsdb.templates.predict import Prediction, predict
from qsdb.templates.query import Limits, Query
from qsdb.templates.ranker import Ranker
from qsdb.templates.regions import Region, cut_query, find_regions, make_region, shared_assemblies

BATCH = 64  # queries that are searched for at once
_BATCH_ASSEMBLIES = 5_000  # among the candidates of the queries that share their reads; one query may have more


def answer_batches(
    database: Database, queries: Sequence[Query], limits: Limits, *, jobs: int | None = 1
) -> Iterator[list[Answer]]:
    """An answer for each query, in order, in batches that fit in memory."""
    for first in range(0, len(queries), BATCH):
        batch = queries[first : first + BATCH]
        yield from answer_hits(database, batch, search_queries(load_library(database), batch, limits, jobs), limits)


def answer_hits(
    database: Database, queries: Sequence[Query], hits: Sequence[list[Hits]], limits: Limits
) -> Iterator[list[Answer]]:
    """The same, from the point where the sequences have been searched for."""
    candidates, found = _find_candidates(database, queries, hits, limits)
    start, size = 0, 0
    for end, findings in enumerate(found, 1):
        size += sum(map(len, findings.holders.values()))
        if size >= _BATCH_ASSEMBLIES or end == len(found):
            yield _answer(database, candidates.assemblies, found[start:end], limits)
            start, size = end, 0


def find_templates(
    database: Database, queries: Sequence[Query], limits: Limits | None = None, *, jobs: int | None = 1
) -> Iterator[Answer]:
    """The answers one by one."""
    for batch in answer_batches(database, queries, limits or Limits(), jobs=jobs):
        yield from batch


def match_stored(database: Database, lookups: Sequence[Lookup], assembly_ids: Sequence[str]) -> list[Match | None]:
    """For each lookup a stored assembly, even one that the limits left out, as a template of its region."""
    graphs = load_template_graphs(database, pl.DataFrame({"assembly_id": assembly_ids, "has_other_polymers": True}))
    matches = []
    for lookup, assembly_id in zip(lookups, assembly_ids, strict=True):
        chains: Sequence[Chain] = ()
        if fused_sequences(hits := lookup.region.hits):
            (chains,) = load_chains(database.connection, [database.resolve(assembly_id)[0]]).values()
        matches.append(match_assembly(graphs[assembly_id], lookup.query.sequences, hits, own_contacts(chains)))
    return matches


def describe_templates(database: Database, lookups: Sequence[Lookup]) -> Iterator[Described]:
    """The ranker's features of each."""
    chosen = [shortlist_templates(lookup) for lookup in lookups]
    details = load_details(database, [shortlist for _, shortlist in chosen])
    return (describe(*each, own) for each, own in zip(chosen, details, strict=True))


def rank_templates(database: Database, lookups: Sequence[Lookup], ranker: Ranker) -> list[Prediction]:
    """What the models say of each."""
    return predict(ranker, lookups, describe_templates(database, lookups))


def _find_candidates(
    database: Database, queries: Sequence[Query], hits: Sequence[list[Hits]], limits: Limits
) -> tuple[Candidates, list[Findings]]:
    hits = list(hits)

    def load() -> tuple[Candidates, list[Findings]]:
        sequences = (stored for own in hits for found in own for stored in found)
        candidates = load_candidates(database, sequences, limits.released_before)
        return candidates, [make_findings(candidates, *each, limits) for each in zip(queries, hits, strict=True)]

    candidates, found = load()
    if not (complexes := [k for k, query in enumerate(queries) if len(query.sequences) > 1]):
        return candidates, found
    bounds = {longest_partner(queries[k]) for k in complexes}
    ids = {key for k in complexes for own in found[k].holders.values() for key in own}
    partners = load_partners(database, ids, None if None in bounds else bounds.pop())
    for k in complexes:
        beside = [
            {other for stored in own for key in found[k].holders.get(stored, ()) for other in partners[key]}
            for own in hits[k]
        ]
        hits[k] = with_motifs(queries[k], hits[k], beside, limits)
    return load()


class _Reader:
    """The graphs and chains that some queries have needed so far."""

    def __init__(self, database: Database, assemblies: pl.DataFrame) -> None:
        self.database = database
        self.assemblies = assemblies
        self.entry_ids: Mapping[str, str] = dict(assemblies["assembly_id", "entry_id"].iter_rows())
        self.graphs: dict[str, Graph] = {}
        self.chains: dict[str, Sequence[Chain]] = {}

    def rows(self, assembly_ids: Iterable[str]) -> pl.DataFrame:
        return self.assemblies.filter(pl.col("assembly_id").is_in(list(assembly_ids)))

    def read_graphs(self, assembly_ids: set[str]) -> None:
        self.graphs |= load_template_graphs(self.database, self.rows(assembly_ids - self.graphs.keys()))

    def read_fusions(self, findings: Findings, region: Region) -> None:
        fused = (key for stored in fused_sequences(region.hits) for key in findings.holders.get(stored, ()))
        if entry_ids := {self.entry_ids[key] for key in fused} - self.chains.keys():
            self.chains |= load_chains(self.database.connection, entry_ids)

    def pieces(self, region: Region, assembly_id: str) -> list[set[int]]:
        chains = self.chains.get(self.entry_ids[assembly_id], ())
        return held_together(self.graphs[assembly_id], region.hits, own_contacts(chains))


def _answer(database: Database, assemblies: pl.DataFrame, found: Sequence[Findings], limits: Limits) -> list[Answer]:
    reader = _Reader(database, assemblies)
    segments = [cut_query(findings) for findings in found]
    shared = [shared_assemblies(*each) for each in zip(found, segments, strict=True)]
    reader.read_graphs({key for groups in shared for keys in groups.values() for key in keys})
    plans = []
    for findings, own, groups in zip(found, segments, shared, strict=True):
        for group in groups:
            reader.read_fusions(findings, make_region(findings.query, group))
        regions = find_regions(findings, own, groups, reader.pieces)
        plans.append({region: findings.eligible(region.hits, limits) for region in regions})
    reader.read_graphs({key for plan in plans for keys in plan.values() for key in keys})
    answers = []
    for findings, plan in zip(found, plans, strict=True):
        matched = []
        for region, keys in plan.items():
            reader.read_fusions(findings, region)
            matched.append(match_region(region, reader.rows(keys), reader.graphs, reader.chains))
        ordered = sorted((each for each in matched if each.matches), key=lambda each: each.precedence)
        answers.append(Answer(findings, [look_up(each, limits.threshold) for each in ordered]))
    return answers
