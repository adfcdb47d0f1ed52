"""A crystal's candidates in the light of its deposited assemblies.

The authors, and software that differs from them, are each a witness. A witness names the true assembly, or errs in one
of four ways: it gives the asymmetric unit, a single chain, a larger part of the truth, or another plausible candidate.
Bayes' rule does the rest.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qsdb.interface.candidates import Candidates, find_candidates
from qsdb.interface.crystal_graph import Record, StoredCrystal
from qsdb.interface.joints import MAX_LOG_ODDS
from qsdb.learning.linear import probability

WITNESSES = ("authors and software", "authors", "software")
OUTCOMES = ("right", "asymmetric unit", "single chain", "part", "other")
UNLISTED = ("candidates", "unlisted")  # the rate at which a true assembly is no candidate, as a filament is not


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """H of them: a crystal's K candidates, and then those of its R records that hold together and are none."""

    found: Candidates
    records: Sequence[Record]
    leads: np.ndarray  # (R, H): whether a record is the largest assembly
    holds: np.ndarray  # (R, H): whether it is that, or the assembly of its own chains
    is_part: np.ndarray  # (R, H): whether it has several chains, and is a part of the largest
    credences: np.ndarray  # (H - K,): the probability of the best interface of each that is no candidate

    @staticmethod
    def of(crystal: StoredCrystal) -> "Hypotheses":
        graph, records = crystal.graph, crystal.records
        found = find_candidates(graph)
        leads, holds, is_part = np.zeros((3, len(records), len(found)), bool)
        unlisted: dict[tuple, list[int]] = {}
        for index, record in enumerate(records):
            shape = graph.shape(record.chains, record.edges[:, 2])
            leads[index] = shape.is_like(found.largest)
            holds[index] = leads[index] | shape.is_like(found.shapes(graph.copies_of(record.chains[:1])))
            is_part[index] = shape.is_part_of(found.largest) & (len(record.chains) > 1)
            if (record.is_connected or record.is_held) and not holds[index].any():
                unlisted.setdefault(tuple(shape.counts.tolist()), []).append(index)
        extra = np.zeros((len(records), len(unlisted)), bool)
        credences = np.zeros(len(unlisted))
        for column, indexes in enumerate(unlisted.values()):
            extra[indexes, column] = True
            record = records[indexes[0]]
            log_odds = crystal.log_odds[record.edges[:, 2]].max(initial=-MAX_LOG_ODDS)
            credences[column] = 1 if record.is_held else probability(log_odds)
        is_part = np.hstack([is_part, np.zeros_like(extra)])
        return Hypotheses(found, records, np.hstack([leads, extra]), np.hstack([holds, extra]), is_part, credences)

    def priors(self, probabilities: np.ndarray, unlisted_rate: float) -> np.ndarray:
        """(H,) from the candidates' own."""
        priors = np.concatenate([probabilities, unlisted_rate * self.credences])
        return priors / priors.sum()

    @cached_property
    def claims(self) -> dict[str, list[int]]:
        """The records of each witness that has any."""
        authors = [index for index, each in enumerate(self.records) if each.is_author]
        software = [index for index, each in enumerate(self.records) if each.is_software and not each.is_author]
        is_confirmed = all(self.records[index].is_software for index in authors)
        named = {WITNESSES[0] if is_confirmed else WITNESSES[1]: authors, WITNESSES[2]: software}
        return {witness: indexes for witness, indexes in named.items() if indexes}

    def testimony(self, priors: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        """Each witness, and (5, H): the chance of its claim for each of OUTCOMES, if each hypothesis is true."""
        plausible = np.sqrt(priors) / np.sqrt(priors).sum()
        for witness, indexes in self.claims.items():
            is_named = self.leads[indexes].any(axis=0)
            own = [self.records[index] for index in indexes]
            is_unit = any(each.is_unmoved and len(each.chains) == len(self.found.graph.chains) for each in own)
            is_single = all(len(each.chains) == 1 for each in own)
            if is_named.any():
                mistaken = ~is_named * (plausible @ is_named) / np.maximum(1 - plausible, 1e-9)
                # An assembly of one or two chains has no such part, and is named whole.
                is_part = self.is_part[indexes].any(axis=0) | is_named & all(len(each.chains) <= 2 for each in own)
                yield witness, np.array(np.broadcast_arrays(is_named, is_unit, is_single, is_part, mistaken), float)

    def posteriors(self, probabilities: np.ndarray, rate: Mapping[tuple[str, str], float]) -> np.ndarray:
        priors = posteriors = self.priors(probabilities, rate[UNLISTED])
        for witness, chances in self.testimony(priors):
            posteriors = posteriors * ([rate[witness, outcome] for outcome in OUTCOMES] @ chances)
        return posteriors / posteriors.sum()
