"""A crystal's likeliest assemblies, from the crystal alone, and how they compare with its deposited ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qsdb.interface.assembler import Assembler
from qsdb.interface.candidates import Candidates, find_candidates
from qsdb.interface.companions import name_copies
from qsdb.interface.crystal_graph import STEPS, CrystalGraph, Shape
from qsdb.interface.lattice import TOLERANCE, Lattice, cartesian
from qsdb.interface.verdict import Answer, deciding_link, rank_answers, stoichiometry_of
from qsdb.structure.contacts import Interface, InterfaceFinder
from qsdb.structure.model import IDENTITY, Assembly, Chain, Structure
from qsdb.structure.operators import compose


@dataclass(frozen=True, eq=False)
class Prediction:
    assembly: Assembly
    shape: Shape
    links: list[int]  # those within it; the first ones of a graph are its interfaces
    confidence: float


@dataclass(frozen=True, eq=False)
class Ranking:
    """A crystal's candidates, and the answers that they come to, the likeliest first."""

    found: Candidates
    probabilities: np.ndarray
    answers: list[Answer]

    @staticmethod
    def of(graph: CrystalGraph, log_odds: np.ndarray, model: Assembler) -> "Ranking":
        found = find_candidates(graph)
        probabilities = model.probabilities(found, log_odds)
        return Ranking(found, probabilities, rank_answers(found, probabilities))

    def predictions(self, place: int, chains: Sequence[Chain], lattice: Lattice) -> list[Prediction]:
        """For the answer at a place, one for each piece of the asymmetric unit, the largest first."""
        found, answer = self.found, self.answers[place]
        row = answer.row
        firsts = np.unique(found.pieces[row])
        predictions = []
        for number, copy in enumerate(firsts[np.argsort(-found.residues[row, firsts], kind="stable")].tolist(), 1):
            shape = found.shape(row, copy)
            confidence = answer.probability
            if number > 1:
                is_there = shape.is_like(found.largest) | shape.is_like(found.shapes(copy))
                confidence = min(float(self.probabilities @ is_there), 1.0)
            assembly = _as_assembly(str(number), *found.members(row, copy), chains, lattice)
            predictions.append(Prediction(assembly, shape, found.links(row, copy), confidence))
        return predictions

    def runners_up(self) -> list[str]:
        """As `A4 0.12`."""
        counts = self.found.largest.counts
        return [f"{stoichiometry_of(counts[each.row])} {each.probability:.2f}" for each in self.answers[1:]]

    def deciding_link(self, place: int) -> int | None:
        """What tells the answer at a place from the likeliest candidate that differs from it."""
        answer = self.answers[place]
        others = np.where(answer.is_member, -1, self.probabilities)
        return None if answer.is_member.all() else deciding_link(self.found, answer.row, int(others.argmax()))


def deposited_shapes(structure: Structure, interfaces: Sequence[Interface], graph: CrystalGraph) -> dict[str, Shape]:
    """By name, those of the assemblies with a protein that the file declares."""
    finder, shapes = InterfaceFinder(structure.chains, interfaces), {}
    for assembly in structure.assemblies:
        is_protein = np.isin(assembly.chains, graph.chains)
        if is_protein.any() and (assembly.is_author or assembly.is_software):
            chains = assembly.chains[is_protein]
            indexes = finder.edges(chains, assembly.operators[is_protein], tolerance=TOLERANCE)[:, 2]
            shapes[assembly.name] = graph.shape(chains, indexes[indexes < len(interfaces)])
    return shapes


def compare(shape: Shape, deposited: dict[str, Shape]) -> str | None:
    """As `same as 1, 2; part of 3`."""
    names: dict[str, list[str]] = {"same as": [], "part of": [], "contains": [], "differs from": []}
    for name, other in deposited.items():
        if shape.is_like(other):
            relation = "same as"
        elif shape.is_part_of(other):
            relation = "part of"
        else:
            relation = "contains" if other.is_part_of(shape) else "differs from"
        names[relation].append(name)
    return "; ".join(f"{relation} {', '.join(own)}" for relation, own in names.items() if own) or None


def _as_assembly(
    name: str, copies: np.ndarray, steps: np.ndarray, chains: Sequence[Chain], lattice: Lattice
) -> Assembly:
    order = np.lexsort([copies, *steps.reshape(-1, 12).T, (steps != IDENTITY).any(axis=(1, 2))])
    copies, symmetries = copies[order], steps[order] / [1, 1, 1, STEPS]
    operators = compose(cartesian(symmetries, lattice.fractionalizer), lattice.operators[copies])
    copy_ids = name_copies(chains[index] for index in lattice.chains[copies].tolist())
    return Assembly(name, lattice.chains[copies].astype(np.int32), operators, copy_ids, is_software=True)
