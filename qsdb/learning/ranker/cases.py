"""The TARGET and MODEL sets of Bertoni et al. 2017, drawn from a database.

A model here is the target threaded on a template: its aligned residues at the template's Cβ positions.
"""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from qsdb import sql
from qsdb.components import components
from qsdb.evolution.alignment import Alignment
from qsdb.interface.surface import SURFACE_SHARE
from qsdb.learning.ranker.coevolution import coevolution_agreements
from qsdb.store.connection import Database
from qsdb.store.templates import Limits, Lookup, Query, find_templates, match_stored
from qsdb.templates.description import Described, describe, lattices
from qsdb.templates.footprints import make_footprints
from qsdb.templates.predictor import Example
from qsdb.templates.ranker import MAX_IDENTITY
from qsdb.templates.sites import load_sites

REDUNDANT_IDENTITY, REDUNDANT_COVERAGE = 0.3, 0.6

logger = logging.getLogger("qsdb")


@dataclass(frozen=True, eq=False)
class Case:
    """One lookup for one target."""

    target_id: str
    state: str
    sequences: tuple[str, ...]
    has_msa: bool
    described: Described
    models: pl.DataFrame  # for each described template: assembly_id, qs, coevolution
    examples: list[Example]  # the target's own chains, for the predictor
    homologues: list[dict[str, bool]]  # of each sequence, and whether they are close enough to be redundant


def draw_targets(database: Database, *, limit: int, seed: int = 0) -> pl.DataFrame:
    """`target_id`, `entry_id`, `state` and `sequences`, the best resolved first; past `limit`, a seeded sample."""
    targets = database.sql(sql.text("queries/ranking/targets"))
    return targets[np.sort(np.random.default_rng(seed).permutation(len(targets))[:limit])]


def collect_cases(
    database: Database,
    targets: pl.DataFrame,
    alignments: Mapping[str, Alignment] | None = None,
    *,
    jobs: int | None = 1,
) -> list[Case]:
    """Look up each target without its own entry and its close variants. Those with no template are dropped."""
    rows = targets.rows(named=True)
    queries = [
        Query(
            tuple(row["sequences"]),
            row["target_id"],
            alignments=tuple(alignments[sequence] for sequence in row["sequences"]) if alignments else (),
            excluded=frozenset([row["entry_id"]]),
        )
        for row in rows
    ]
    lookups = find_templates(database, queries, Limits(max_identity=MAX_IDENTITY), jobs=jobs)
    cases = []
    for number, (row, lookup) in enumerate(zip(rows, lookups, strict=True), 1):
        if len(lookup.templates) and (case := _case(database, row["entry_id"], row["state"], lookup)):
            cases.append(case)
        if number % 250 == 0:
            logger.info("Looked up %s of %s targets", f"{number:,}", f"{len(rows):,}")
    return cases


def _case(database: Database, entry_id: str, state: str, lookup: Lookup) -> Case | None:
    query, native = lookup.query, match_stored(database, lookup, lookup.query.name)
    if native is None:
        return None
    described = describe(database, lookup)
    models = lookup.templates.select("assembly_id", qs=lookup.scores_to(native))[described.rows]
    own = pl.DataFrame({"assembly_id": [query.name], "entry_id": [entry_id]})
    truth = make_footprints(query.sequences, load_sites(database, own, [native], lattices(lookup.templates))[0])
    examples = []
    for part, profile in zip(truth.parts, described.profiles, strict=True):
        seen = np.flatnonzero(truth.is_observed[0, part])
        examples.append(
            Example(profile, seen, truth.states[0, part][seen], truth.exposures[0, part][seen] > SURFACE_SHARE)
        )
    homologues = [
        {
            sequence: hit.identity >= REDUNDANT_IDENTITY and hit.coverage >= REDUNDANT_COVERAGE
            for sequence, (hit, *_) in hits.items()
        }
        for hits in lookup.hits
    ]
    models = models.with_columns(coevolution=coevolution_agreements(database, lookup, described.rows))
    return Case(query.name, state, query.sequences, bool(query.alignments), described, models, examples, homologues)


def relate_targets(cases: Sequence[Case]) -> pl.DataFrame:
    """`family` and `weight` of each `target_id`, from the first case of each.

    A family is all that detectable homology links. Targets of one state at 30% identity share a weight of 1, which
    gives the mean over every choice of the paper's one representative.
    """
    firsts = list({case.target_id: case for case in reversed(cases)}.values())[::-1]
    owners = defaultdict(list)
    for index, case in enumerate(firsts):
        for sequence in case.sequences:
            owners[sequence].append(index)
    links, leaders = [], np.arange(len(firsts))
    for index, case in enumerate(firsts):
        related = sorted(
            {other for found in case.homologues for sequence in found for other in owners.get(sequence, ())}
        )
        links += [(index, other) for other in (index, *related)]
        is_leader = (other < index and leaders[other] == other for other in related)
        alike = (k for k, leads in zip(related, is_leader, strict=True) if leads and _is_redundant(case, firsts[k]))
        leaders[index] = next(alike, index)
    return pl.DataFrame(
        {
            "target_id": [case.target_id for case in firsts],
            "family": components(np.array(links), len(firsts)),
            "weight": 1 / np.bincount(leaders)[leaders],
        }
    )


def _is_redundant(case: Case, other: Case) -> bool:
    is_same_kind = case.state == other.state and len(case.sequences) == len(other.sequences)
    return is_same_kind and all(any(map(found.get, other.sequences)) for found in case.homologues)
