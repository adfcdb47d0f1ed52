"""The TARGET and MODEL sets of Bertoni et al. 2017, drawn from a database.

A model here is the target threaded on a template: its aligned residues at the template's Cβ positions.
"""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from qsdb.components import components
from qsdb.evolution.alignment import Alignment
from qsdb.evolution.search import Settings, batch_search
from qsdb.files import PathLike
from qsdb.interface.surface import SURFACE_SHARE
from qsdb.learning.ranker.network import Example
from qsdb.structure.composition import oligomeric_state
from qsdb.templates.candidates import Findings
from qsdb.templates.description import Described
from qsdb.templates.footprints import make_footprints
from qsdb.templates.lookup import Answer
from qsdb.templates.query import Query
from qsdb.templates.sites import Details, Shortlist, make_sites

REDUNDANT_IDENTITY, REDUNDANT_COVERAGE = 0.3, 0.6
ALIGNMENT_E_VALUE = 1e-5
MIN_COVERAGE = 0.25  # of each sequence of a target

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


def sample_targets(targets: pl.DataFrame, limit: int, seed: int = 0) -> pl.DataFrame:
    """Past `limit`, a seeded sample in the same order."""
    return targets[np.sort(np.random.default_rng(seed).permutation(len(targets))[:limit])]


def search_alignments(targets: pl.DataFrame, sequence_db: PathLike, jobs: int | None) -> dict[str, Alignment]:
    sequences = sorted(set(targets["sequences"].explode()))
    logger.info("Searching %s for homologues of %s sequences", sequence_db, f"{len(sequences):,}")
    settings = Settings(sequence_db, e_value=ALIGNMENT_E_VALUE, rounds=1, threads=jobs or os.cpu_count() or 1)
    return dict(zip(sequences, batch_search(sequences, settings), strict=True))


def target_queries(targets: pl.DataFrame, alignments: Mapping[str, Alignment] | None) -> list[Query]:
    """Each is named after its target, and leaves out the target's own entry."""
    return [
        Query(
            tuple(sequences),
            target_id,
            alignments=tuple(alignments[sequence] for sequence in sequences) if alignments else (),
            excluded=frozenset([entry_id]),
        )
        for target_id, entry_id, sequences in targets["target_id", "entry_id", "sequences"].rows()
    ]


def is_of_whole_target(answer: Answer) -> bool:
    """Whether the best-covered region has a fair part of each of the target's sequences, and no more chains."""
    sequences = answer.findings.query.sequences
    segments = answer.lookups[0].region.segments if answer.lookups else ()
    covered = [each.index for each in segments if each.span.length >= MIN_COVERAGE * len(sequences[each.index])]
    return len(segments) == len(sequences) and covered == list(range(len(sequences)))


def make_case(
    findings: Findings, described: Described, coevolution: np.ndarray, native: Shortlist, details: Details
) -> Case:
    """`native` is the target's own assembly as a match of its lookup, and `details` what is stored on it."""
    lookup, query = native.lookup, native.lookup.query
    models = lookup.templates.select("assembly_id", qs=lookup.scores_to(native.matches[0]))[described.rows]
    truth = make_footprints(query.sequences, make_sites(native, details))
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
        for hits in findings.hits
    ]
    models = models.with_columns(coevolution=coevolution)
    state, sequences = oligomeric_state(native.matches[0].graph.types), findings.query.sequences
    return Case(query.name, state, sequences, bool(query.alignments), described, models, examples, homologues)


def relate_targets(cases: Sequence[Case]) -> pl.DataFrame:
    """`family` and `weight` of each `target_id`, from the first case of each.

    A family is all that detectable homology links. Targets of one state at 30% identity share a weight of 1, which
    gives the mean over every choice of the paper's one representative.
    """
    firsts = list({case.target_id: case for case in reversed(cases)}.values())[::-1]
    relatives = find_relatives([case.sequences for case in firsts], [set().union(*case.homologues) for case in firsts])
    leaders = np.arange(len(firsts))
    for index, (case, related) in enumerate(zip(firsts, relatives, strict=True)):
        is_leader = (other < index and leaders[other] == other for other in related)
        alike = (k for k, leads in zip(related, is_leader, strict=True) if leads and _is_redundant(case, firsts[k]))
        leaders[index] = next(alike, index)
    return pl.DataFrame(
        {
            "target_id": [case.target_id for case in firsts],
            "family": families_of(relatives),
            "weight": 1 / np.bincount(leaders)[leaders],
        }
    )


def find_relatives(sequences: Sequence[Sequence[str]], homologues: Sequence[Iterable[str]]) -> list[list[int]]:
    """For each target, those with a sequence among the homologues that its search found."""
    owners = defaultdict(list)
    for index, own in enumerate(sequences):
        for sequence in own:
            owners[sequence].append(index)
    return [sorted({other for sequence in found for other in owners.get(sequence, ())}) for found in homologues]


def families_of(relatives: Sequence[Sequence[int]]) -> np.ndarray:
    links = [(index, other) for index, related in enumerate(relatives) for other in related]
    return components(np.array(links), len(relatives))


def _is_redundant(case: Case, other: Case) -> bool:
    is_same_kind = case.state == other.state and len(case.sequences) == len(other.sequences)
    return is_same_kind and all(any(map(found.get, other.sequences)) for found in case.homologues)
