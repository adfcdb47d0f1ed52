"""The most likely closed assemblies of a crystal, given each interface's log-odds of being biological.

As in EPPIC (Bliven et al. 2018), a choice of interfaces is valid if it treats equivalent interfaces alike and joins
chains into finite pieces. The best valid choice has the highest sum of log-odds. Pieces are then joined further where
they bury much between them: that is how dimers make a tetramer, through contacts that are each too weak alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import gemmi
import numpy as np

from qsdb.components import components
from qsdb.interface.companions import name_copies
from qsdb.interface.features import equivalent_residues
from qsdb.interface.lattice import Lattice, as_operation, cartesian
from qsdb.interface.recurrence import group_signatures, signature
from qsdb.structure.contacts import Interface
from qsdb.structure.model import Assembly, Chain
from qsdb.structure.operators import compose

EQUIVALENT = 0.5  # share of contacts that two interfaces of one crystal have in common
MAX_TRIALS = 300  # of choices, after the greedy one

# What the crystal as a whole adds to an interface's log-odds. A weight is for each factor of e.
SHIFT = -0.3
LARGE_AREA = 800.0  # Å²
LARGE_WEIGHT = 6.0  # for its area beyond that: large crystal contacts are far rarer in lattices than in training
REPEAT_WEIGHT = 1.5  # for the times that it forms independently in the asymmetric unit
LACKING_WEIGHT = -3.0  # for the share of its proteins' chains that do without it
JOIN_WEIGHT = 3.0  # for all that two oligomers bury between them, beyond its own area and LARGE_AREA
MIN_JOIN_ODDS = -5.0

_Mate = tuple[int, gemmi.Op]  # a copy of the asymmetric unit, and the crystal's operation on it
_Choice = frozenset[int]  # classes of equivalent interfaces


@dataclass(frozen=True, eq=False)
class Prediction:
    assembly: Assembly
    interfaces: list[int]  # those chosen to hold it together
    confidence: float  # the probability of the least certain call that would change its size


def assemble(
    chains: Sequence[Chain], interfaces: Sequence[Interface], lattice: Lattice, areas: np.ndarray, log_odds: np.ndarray
) -> list[Prediction]:
    """One assembly for each piece of the asymmetric unit, the largest first."""
    proteins = _proteins(chains, np.unique(lattice.chains).tolist())
    classes = _equivalence_classes(chains, interfaces, proteins)
    graph = _Graph(lattice, classes, areas)
    odds = {}
    log_odds = log_odds + SHIFT + LARGE_WEIGHT * np.log(np.maximum(areas / LARGE_AREA, 1))
    for group in np.unique(classes[lattice.edges[:, 2]]).tolist():
        members = np.flatnonzero(classes == group).tolist()
        having = {index for k in members for index in (interfaces[k].chain_a, interfaces[k].chain_b)}
        own = {proteins[index] for index in having}
        lacking = 1 - len(having) / sum(protein in own for protein in proteins.values())
        odds[group] = float(log_odds[members].mean() + REPEAT_WEIGHT * np.log(len(members)) + LACKING_WEIGHT * lacking)
    chosen = _best_choice(graph, odds)
    while (joins := _joins(graph, chosen, odds)) and max(joins.values()) > 0:
        best = max(joins, key=joins.__getitem__)
        chosen = chosen | {best}
        odds[best] = joins[best]
    pieces = graph.pieces(chosen) or []
    certainty = _certainty(graph, chosen, odds | joins)
    pieces.sort(key=lambda piece: -sum(len(chains[lattice.chains[copy]].cb) for copy, _ in piece))
    predictions = []
    for number, piece in enumerate(pieces, 1):
        copies = [copy for copy, _ in piece]
        own = np.unique(lattice.edges[np.isin(lattice.edges[:, 0], copies), 2]).tolist()
        assembly = _as_assembly(str(number), piece, chains, lattice)
        confidence = float(1 / (1 + np.exp(-certainty[copies].min())))
        predictions.append(Prediction(assembly, [index for index in own if classes[index] in chosen], confidence))
    return predictions


class _Graph:
    """A lattice in exact arithmetic."""

    def __init__(self, lattice: Lattice, classes: np.ndarray, areas: np.ndarray) -> None:
        self.size = len(lattice.chains)
        self.areas = areas
        self.links: list[list[tuple[int, gemmi.Op, int, float]]] = [[] for _ in range(self.size)]
        for (stays, moves, index), symmetry in zip(lattice.edges.tolist(), lattice.symmetries, strict=True):
            operation = as_operation(symmetry)
            about = int(classes[index]), float(areas[index])
            for copy, partner, step in ((stays, moves, operation), (moves, stays, operation.inverse())):
                if not any(link[:2] == (partner, step) for link in self.links[copy]):
                    self.links[copy].append((partner, step, *about))

    def pieces(self, chosen: _Choice) -> list[list[_Mate]] | None:
        """The distinct assemblies that the chosen classes make, or None if one of them has no end."""
        pieces = []
        placed = set[int]()
        for start in range(self.size):
            if start in placed:
                continue
            piece = [(start, gemmi.Op())]
            shifts = {(start, str(gemmi.Op().rot)): [0, 0, 0]}
            for copy, operation in piece:
                for partner, moved in ((p, operation.combine(s)) for p, s, c, _ in self.links[copy] if c in chosen):
                    key = partner, str(moved.rot)
                    if key not in shifts:
                        shifts[key] = moved.tran
                        piece.append((partner, moved))
                    elif shifts[key] != moved.tran:  # the piece holds a lattice translation
                        return None
            pieces.append(piece)
            placed.update(copy for copy, _ in piece)
        return pieces

    def sizes(self, pieces: list[list[_Mate]]) -> np.ndarray:
        """For each copy, the size of its piece."""
        sizes = np.empty(self.size, int)
        for piece in pieces:
            sizes[[copy for copy, _ in piece]] = len(piece)
        return sizes

    def contacts(self, piece: list[_Mate]) -> Iterator[tuple[int, int, int, float]]:
        """Both ways round, each pair of a piece's members that touch, with the interface's class and area."""
        places = {member: place for place, member in enumerate(piece)}
        for place, (copy, operation) in enumerate(piece):
            for partner, step, group, area in self.links[copy]:
                if (other := places.get((partner, operation.combine(step)))) is not None:
                    yield place, other, group, area


def _proteins(chains: Sequence[Chain], indexes: list[int]) -> dict[int, int]:
    """For each of some chains, the first of them that is the same protein."""
    firsts: dict[int, int] = {}
    for index in indexes:
        same = (k for k in dict.fromkeys(firsts.values()) if equivalent_residues(chains[index], chains[k]))
        firsts[index] = next(same, index)
    return firsts


def _equivalence_classes(
    chains: Sequence[Chain], interfaces: Sequence[Interface], proteins: dict[int, int]
) -> np.ndarray:
    """For each interface, the first that makes the same contacts between the same proteins."""
    kinds = defaultdict(list)
    for index, each in enumerate(interfaces):
        pair = proteins[each.chain_a], proteins[each.chain_b]
        sequences = chains[each.chain_a].sequence, chains[each.chain_b].sequence
        contacts = signature(each, sequences, (chains[pair[0]].sequence, chains[pair[1]].sequence))
        kinds[frozenset(pair)].append((index, contacts))
    classes = np.arange(len(interfaces))
    for members in kinds.values():
        indexes, signatures = zip(*members, strict=True)
        classes[list(indexes)] = np.take(indexes, group_signatures(signatures, EQUIVALENT))
    return classes


def _best_choice(graph: _Graph, odds: dict[int, float]) -> _Choice:
    """Branch and bound over the likely classes, the likeliest first, so that the first answer is the greedy one."""
    likely = sorted((group for group in odds if odds[group] > 0), key=lambda group: -odds[group])
    if graph.pieces(frozenset(likely)):
        return frozenset(likely)
    best = frozenset[int]()
    best_score = 0.0
    stack = [(0, best, 0.0)]
    for _ in range(len(likely) + MAX_TRIALS):
        if not stack:
            break
        depth, chosen, score = stack.pop()
        if score > best_score:
            best, best_score = chosen, score
        if score + sum(odds[group] for group in likely[depth:]) > best_score:
            stack.append((depth + 1, chosen, score))
            if graph.pieces(more := chosen | {likely[depth]}):
                stack.append((depth + 1, more, score + odds[likely[depth]]))
    return best


def _joins(graph: _Graph, chosen: _Choice, odds: dict[int, float]) -> dict[int, float]:
    """The log-odds of each class that would join pieces into a larger, finite one."""
    sizes = graph.sizes(graph.pieces(chosen) or [])
    joins = {}
    for group in sorted(odds.keys() - chosen, key=lambda group: -odds[group])[:MAX_TRIALS]:
        pieces = graph.pieces(chosen | {group}) if odds[group] > MIN_JOIN_ODDS else None
        grown = [piece for piece in pieces or () if sizes[[copy for copy, _ in piece]].max() < len(piece)]
        if grown:
            area = np.mean([_joint_area(graph, piece, chosen) for piece in grown])
            joins[group] = odds[group] + JOIN_WEIGHT * float(np.log(max(area / max(LARGE_AREA, graph.areas[group]), 1)))
    return joins


def _joint_area(graph: _Graph, piece: list[_Mate], chosen: _Choice) -> float:
    """The most that any two of a piece's parts bury between them; the chosen classes make the parts."""
    contacts = list(graph.contacts(piece))
    parts = components(np.array([(one, other) for one, other, group, _ in contacts if group in chosen]), len(piece))
    between: dict[tuple[int, int], float] = defaultdict(float)
    for one, other, _, area in contacts:
        between[parts[one], parts[other]] += area * (parts[one] != parts[other])
    return max(between.values())


def _certainty(graph: _Graph, chosen: _Choice, odds: dict[int, float]) -> np.ndarray:
    """For each copy, the least absolute log-odds of a call whose reversal would change the size of its piece."""
    certainty = np.full(graph.size, np.inf)
    sizes = graph.sizes(graph.pieces(chosen) or [])
    for group in sorted(odds, key=lambda group: abs(odds[group]))[:MAX_TRIALS]:
        if abs(odds[group]) < certainty.max() and (other := graph.pieces(chosen ^ {group})):
            is_changed = graph.sizes(other) != sizes
            certainty[is_changed] = np.minimum(certainty[is_changed], abs(odds[group]))
    return certainty


def _as_assembly(name: str, piece: list[_Mate], chains: Sequence[Chain], lattice: Lattice) -> Assembly:
    piece = sorted(piece, key=lambda member: (member[1] != gemmi.Op(), member[1].triplet(), member[0]))
    copies = [copy for copy, _ in piece]
    symmetries = np.array([operation.float_seitz()[:3] for _, operation in piece], float)
    operators = compose(cartesian(symmetries, lattice.fractionalizer), lattice.operators[copies])
    copy_ids = name_copies(chains[index] for index in lattice.chains[copies].tolist())
    return Assembly(name, lattice.chains[copies].astype(np.int32), operators, copy_ids, is_software=True)
