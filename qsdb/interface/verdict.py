"""What a crystal's candidates and their probabilities come to: answers, and a verdict on each deposited assembly."""

from dataclasses import dataclass

import numpy as np

from qsdb.components import components
from qsdb.interface.assembler import Assembler
from qsdb.interface.candidates import Candidates
from qsdb.interface.crystal_graph import Record, StoredCrystal
from qsdb.interface.records import Hypotheses
from qsdb.structure.composition import stoichiometry

MIN_PROBABILITY = 0.01  # of a runner-up
MAX_ANSWERS = 6


@dataclass(frozen=True, eq=False)
class Answer:
    """The candidates whose largest assembly is the same."""

    row: int  # the likeliest of them
    is_member: np.ndarray  # (K,)
    probability: float


@dataclass(frozen=True, eq=False)
class Verdict:
    hypotheses: Hypotheses
    posteriors: np.ndarray  # (H,)
    alone: np.ndarray  # (K,): the candidates' probabilities before the records are heard
    record: int | None  # the best of the records, or None if an assembly that is not deposited is better
    answer: Answer | None  # that assembly

    @property
    def record_probabilities(self) -> np.ndarray:
        return np.minimum(self.hypotheses.holds @ self.posteriors, 1)

    @property
    def counts(self) -> np.ndarray:
        """Of each protein in the best assembly."""
        found = self.hypotheses.found
        if self.answer:
            return found.largest.counts[self.answer.row].astype(int)
        record = self.hypotheses.records[self.record or 0]
        return found.graph.shape(record.chains, record.edges[:, 2]).counts

    @property
    def stoichiometry(self) -> str:
        return stoichiometry_of(self.counts)

    @property
    def links(self) -> list[int]:
        """Those within the best assembly."""
        found = self.hypotheses.found
        if self.answer:
            return found.links(self.answer.row, found.leads[self.answer.row])
        return np.unique(self.hypotheses.records[self.record or 0].edges[:, 2]).tolist()

    @property
    def reason(self) -> str:
        hypotheses, found = self.hypotheses, self.hypotheses.found
        if self.record is None:
            if not hypotheses.claims:
                return "from the lattice; no assembly is declared"
            return "the lattice outweighs every deposited assembly"
        record = hypotheses.records[self.record]
        if not (record.is_author or record.is_software):
            return "from the lattice; it is the chains as they stand"
        source = "the authors'" if record.is_author else "software's"
        is_named = hypotheses.leads[self.record, : len(found)]
        if not is_named.any():
            return f"{source}; it is none of the lattice's closed assemblies"
        if self.alone @ is_named >= 0.5:
            return f"{source}, and the lattice agrees"
        favourite = rank_answers(found, self.alone)[0]
        if is_named[favourite.row]:
            return f"{source}, and the lattice leans to it"
        counts = found.largest.counts[favourite.row]
        other = "another " if (counts == self.counts).all() else ""
        return f"{source}, though the lattice leans to {other}{stoichiometry_of(counts)}"

    @property
    def confidence(self) -> float:
        return self.answer.probability if self.answer else float(self.record_probabilities[self.record])


def stoichiometry_of(counts: np.ndarray) -> str:
    return stoichiometry(np.repeat(np.arange(len(counts)), np.sort(counts)[::-1].astype(int)))


def rank_answers(found: Candidates, probabilities: np.ndarray) -> list[Answer]:
    """The likeliest first, and then the runners-up."""
    answers: list[Answer] = []
    is_left = np.ones(len(found), bool)
    while is_left.any() and len(answers) < MAX_ANSWERS and (not answers or probabilities @ is_left >= MIN_PROBABILITY):
        row = int(np.where(is_left, probabilities, -1).argmax())
        is_member = is_left & found.shape(row, found.leads[row]).is_like(found.largest)
        answers.append(Answer(row, is_member, min(float(probabilities @ is_member), 1.0)))
        is_left &= ~is_member
    first, *rest = sorted(answers, key=lambda each: -each.probability)
    return [first, *(each for each in rest if each.probability >= MIN_PROBABILITY)]


def judge(crystal: StoredCrystal, model: Assembler) -> Verdict:
    hypotheses = Hypotheses.of(crystal)
    return hear_records(hypotheses, model.probabilities(hypotheses.found, crystal.log_odds, crystal.recurrence), model)


def hear_records(hypotheses: Hypotheses, probabilities: np.ndarray, model: Assembler) -> Verdict:
    found, records = hypotheses.found, hypotheses.records
    posteriors = hypotheses.posteriors(probabilities, model.rate)
    leading = (hypotheses.leads @ posteriors).round(9).tolist()
    best = max(range(len(records)), key=lambda index: (leading[index], records[index].is_author), default=None)
    others = np.where(hypotheses.leads.any(axis=0), 0, posteriors)[: len(found)]
    to_beat = -1.0 if best is None else leading[best]
    if others.sum() > to_beat and (answer := rank_answers(found, others)[0]).probability > to_beat:
        return Verdict(hypotheses, posteriors, probabilities, None, answer)
    return Verdict(hypotheses, posteriors, probabilities, best, None)


def link_probabilities(found: Candidates, probabilities: np.ndarray) -> np.ndarray:
    """(L,): that a link lies within an assembly."""
    links = np.zeros(len(found.graph.classes))
    np.maximum.at(links, found.graph.edges[:, 2], np.minimum(probabilities @ found.inside, 1))
    return links


def weakest_interface(record: Record, probabilities: np.ndarray) -> int | None:
    """The least likely of those that a record needs, if it is joined by the likeliest first."""
    size = record.edges[:, :2].max(initial=0) + 1
    own = probabilities[record.edges[:, 2]]
    pieces = components(record.edges[:, :2], size).max()
    for least in np.unique(own)[::-1]:
        if components(record.edges[own >= least, :2], size).max() == pieces:
            return int(record.edges[own == least, 2].min())
    return None


def missed_interface(crystal: StoredCrystal, record: Record, probabilities: np.ndarray) -> int | None:
    """The likeliest of its chains' that a record lacks and some candidate has."""
    graph = crystal.graph
    chances = np.zeros(len(probabilities))
    links = graph.edges[np.isin(graph.chains[graph.edges[:, 0]], record.chains), 2]
    chances[links] = probabilities[links]
    chances[record.edges[:, 2]] = 0
    chances = chances[: len(crystal.log_odds)]
    return int(chances.argmax()) if chances.any() else None


def deciding_link(found: Candidates, row: int, other: int) -> int | None:
    """The strongest link that the largest assembly of one of two candidates has, and the other candidate lacks."""
    graph = found.graph
    edges = np.concatenate([found.edges(each, found.leads[each]) for each in (row, other)])
    edges = edges[found.inside[row, edges] != found.inside[other, edges]]
    return int(graph.edges[edges[graph.edge_strengths[edges].argmax()], 2]) if len(edges) else None
