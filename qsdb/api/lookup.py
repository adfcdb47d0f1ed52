"""A template lookup in a database: each step loads what the next needs, and hands it down."""

from collections.abc import Iterator, Sequence

import numpy as np

from qsdb.files import PathLike
from qsdb.store.connection import Database
from qsdb.store.loading import load_chains, load_graphs
from qsdb.store.templates import load_candidates, load_details, load_library
from qsdb.templates.candidates import eligible, search_queries
from qsdb.templates.description import Described, describe, shortlist_templates
from qsdb.templates.lookup import Lookup, look_up, match_query
from qsdb.templates.matching import Match, fused_sequences
from qsdb.templates.predict import predicted_scores
from qsdb.templates.query import Limits, Query
from qsdb.templates.ranker import load_ranker

_BATCH = 32  # queries that share their reads of the database


def find_templates(
    database: Database, queries: Sequence[Query], limits: Limits | None = None, *, jobs: int | None = 1
) -> Iterator[Lookup]:
    """One lookup for each query, in order."""
    for start in range(0, len(queries), _BATCH):
        yield from _look_up_batch(database, queries[start : start + _BATCH], limits or Limits(), jobs)


def match_stored(database: Database, lookup: Lookup, assembly_id: str) -> Match | None:
    """Any stored assembly, even one that the limits left out, as a template of the lookup's query."""
    graph = load_graphs(database.connection, [assembly_id])[assembly_id]
    entry_id = database.resolve(assembly_id)[0]
    chains = load_chains(database.connection, [entry_id])[entry_id] if fused_sequences(lookup.hits) else ()
    return match_query(lookup.query, lookup.hits, graph, chains)


def describe_templates(database: Database, lookup: Lookup) -> Described:
    """The ranker's features of a lookup that has templates."""
    rows, shortlist = shortlist_templates(lookup)
    return describe(rows, shortlist, load_details(database, shortlist))


def predict_qs(database: Database, lookup: Lookup, *, ranker: PathLike | None = None) -> np.ndarray:
    """One value for each template, by the ranker in a folder or else the shipped one."""
    return predicted_scores(load_ranker(ranker), lookup, describe_templates(database, lookup))


def _look_up_batch(database: Database, queries: Sequence[Query], limits: Limits, jobs: int | None) -> Iterator[Lookup]:
    hits = search_queries(load_library(database), queries, limits, jobs)
    sequences = (sequence for own in hits for found in own for sequence in found)
    candidates = load_candidates(database, sequences, limits.released_before)
    chosen = [eligible(candidates, query, own, limits) for query, own in zip(queries, hits, strict=True)]
    graphs = load_graphs(database.connection, (key for assemblies in chosen for key in assemblies["assembly_id"]))
    for query, own, assemblies in zip(queries, hits, chosen, strict=True):
        fused = {key for sequence in fused_sequences(own) for key in candidates.holders[sequence]}
        entry_ids = [entry_id for key, entry_id in assemblies["assembly_id", "entry_id"].iter_rows() if key in fused]
        fusions = load_chains(database.connection, entry_ids) if entry_ids else {}
        yield look_up(query, own, assemblies, graphs, fusions, limits.threshold)
