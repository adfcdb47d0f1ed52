"""The closed assemblies that a crystal could hold.

As in EPPIC (Bliven et al. 2018), a candidate treats equivalent interfaces alike, and parts the whole crystal into
finite pieces. The search starts from single chains and adds a class of links at a time. It takes the strongest first,
and then goes back over the closest decisions, so that a small crystal's list is complete and a large one's is bounded.
"""

import heapq
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import gemmi
import numpy as np

from qsdb.interface.crystal_graph import CrystalGraph, Shape
from qsdb.kernels import kernel

MIN_STRENGTH = 100.0  # Å², under which a joint is not tried
BRANCHES = 6  # the strongest joints of a candidate that are listed
MAX_CLASSES = 200  # the strongest that are tried on a candidate
DETOURS = 16  # candidates that are extended beside the greedy ones
MAX_EXTENDED = 400

_DIGITS = 3 ** np.arange(9)


class Edges(NamedTuple):
    """A graph's edges, for the kernels."""

    starts: np.ndarray  # (N + 1,): copy n has the edges starts[n]:starts[n + 1]
    partners: np.ndarray  # (E,)
    turns: np.ndarray  # (E, R): an edge's rotation, after each of the space group's R
    shifts: np.ndarray  # (E, R, 3): its translation, after each of them


@dataclass(frozen=True, eq=False)
class Candidates:
    """K ways to part a crystal. The first is single chains; each other adds one joint to an earlier one."""

    graph: CrystalGraph
    inside: np.ndarray  # (K, E): whether an edge lies within a piece
    pieces: np.ndarray  # (K, N): the first copy of each copy's piece
    orders: np.ndarray  # (K, N): how many mates of each copy its piece holds
    parents: np.ndarray  # (K,): the strongest other candidate that lies within it; 0 for the first

    def __len__(self) -> int:
        return len(self.parents)

    def piece_sums(self, values: np.ndarray) -> np.ndarray:
        """(K, N): for each copy, the sum over its piece of a value that each copy has."""
        places = self.pieces + self.pieces.shape[1] * np.arange(len(self))[:, None]
        return np.bincount(places.ravel(), (self.orders * values).ravel())[places]

    @cached_property
    def sizes(self) -> np.ndarray:
        """(K, N): the chains of each copy's piece."""
        return self.piece_sums(np.ones(1))

    @cached_property
    def residues(self) -> np.ndarray:
        return self.piece_sums(self.graph.lengths)

    @cached_property
    def leads(self) -> np.ndarray:
        """(K,): the first copy of the largest piece."""
        return self.residues.argmax(axis=1)

    @cached_property
    def is_complete(self) -> np.ndarray:
        """(K,): whether the largest piece has every protein of the crystal."""
        return self.largest.counts.min(axis=1) > 0

    @cached_property
    def largest(self) -> Shape:
        """Of each candidate's largest piece."""
        return self.shapes(self.leads)

    def counts(self, rows: np.ndarray, copies: np.ndarray) -> np.ndarray:
        """For some candidates and a copy in each, how many of each protein its piece has."""
        is_member = self.pieces[rows] == self.pieces[rows, copies][:, None]
        return is_member * self.orders[rows] @ np.eye(len(self.graph.unit_counts))[self.graph.proteins]

    def edges(self, row: int, copy: int) -> np.ndarray:
        """Those within the piece of a copy."""
        pieces = self.pieces[row]
        return np.flatnonzero(self.inside[row] & (pieces[self.graph.edges[:, 0]] == pieces[copy]))

    def links(self, row: int, copy: int) -> list[int]:
        return np.unique(self.graph.edges[self.edges(row, copy), 2]).tolist()

    def shape(self, row: int, copy: int) -> Shape:
        counts, areas = self._shapes(np.array([row]), np.array([copy]))
        return Shape(counts[0], areas[0])

    def shapes(self, copies: np.ndarray | int) -> Shape:
        """In each candidate, that of the piece of a copy, or of one for each."""
        return self._shapes(np.arange(len(self)), np.broadcast_to(copies, len(self)))

    def members(self, row: int, copy: int) -> tuple[np.ndarray, np.ndarray]:
        """The copies that make the piece of a copy, and the (3, 4) symmetry of each, as in `CrystalGraph`."""
        places = _close(self.inside[row], *_edges(self.graph))[3]
        copies, turns = np.nonzero(places[:, :, 3] & (self.pieces[row] == self.pieces[row, copy])[:, None])
        rotations = _rotations(self.graph.space_group)[turns]
        return copies, np.concatenate([rotations, places[copies, turns, :3, None]], axis=2)

    def _shapes(self, rows: np.ndarray, copies: np.ndarray) -> Shape:
        graph, size = self.graph, (len(rows), self.graph.class_count)
        is_member = self.pieces[rows] == self.pieces[rows, copies][:, None]
        places, edges = np.nonzero(self.inside[rows] & is_member[:, graph.edges[:, 0]])
        areas = np.bincount(places * size[1] + graph.edge_classes[edges], graph.edge_measures[edges, 0], np.prod(size))
        return Shape(self.counts(rows, copies), areas.reshape(size) * self.orders[rows, copies][:, None] / 2)


def find_candidates(graph: CrystalGraph) -> Candidates:
    edges, strengths = _edges(graph), graph.edge_strengths
    classes = graph.edge_classes.astype(np.int64)
    by_strength = np.argsort(-np.bincount(classes, strengths, graph.class_count), kind="stable")
    found = [_close(np.zeros(len(classes), bool), *edges)[:3]]
    numbers = {found[0][0].tobytes(): 0}
    waiting, extended = [(0.0, 0)], set[int]()
    detours = 0
    while waiting and detours < DETOURS and len(extended) < MAX_EXTENDED:
        regret, parent = heapq.heappop(waiting)
        if parent in extended:
            continue
        extended.add(parent)
        detours += regret > 0
        inside, pieces, orders = found[parent]
        gains = _gains(inside, _piece_count(pieces, orders), by_strength, classes, strengths, *edges)
        best = np.argsort(-gains, kind="stable")[:BRANCHES]
        for group in best[gains[best] >= MIN_STRENGTH].tolist():
            closed = _close(inside | (classes == group), *edges)[:3]
            child = numbers.setdefault(closed[0].tobytes(), len(found))
            if child == len(found):
                found.append(closed)
            heapq.heappush(waiting, (regret + 1 - gains[group] / gains[best[0]], child))
    inside, pieces, orders = map(np.array, zip(*found, strict=True))
    order = np.lexsort([inside.sum(axis=1), (inside @ strengths).round(3)])
    return Candidates(graph, inside[order], pieces[order], orders[order], _last_subsets(inside[order]))


@cache
def _rotations(space_group: str) -> np.ndarray:
    """(R, 3, 3) in fractional coordinates, the identity first."""
    return np.array([each.rot for each in gemmi.SpaceGroup(space_group).operations().sym_ops]) // gemmi.Op.DEN


def _edges(graph: CrystalGraph) -> Edges:
    rotations = _rotations(graph.space_group)
    products = rotations @ graph.symmetries[:, None]
    codes = products[..., :3].reshape(len(products), len(rotations), 9) @ _DIGITS
    turns = (codes[:, :, None] == rotations.reshape(-1, 9) @ _DIGITS).argmax(axis=2)
    starts = graph.edges[:, 0].searchsorted(np.arange(len(graph.chains) + 1))
    return Edges(starts, graph.edges[:, 1].astype(np.int64), turns, np.ascontiguousarray(products[..., 3]))


@kernel
def _last_subsets(sets: np.ndarray) -> np.ndarray:
    """For each row, the last before it that has nothing which it lacks; 0 for the first, which is empty."""
    found = np.zeros(len(sets), np.int64)
    for row in range(len(sets)):
        for other in range(row - 1, 0, -1):
            for column in range(sets.shape[1]):
                if sets[other, column] and not sets[row, column]:
                    break
            else:
                found[row] = other
                break
    return found


@kernel
def _piece_count(pieces: np.ndarray, orders: np.ndarray) -> float:
    """Pieces for each asymmetric unit."""
    count = 0.0
    for copy in range(len(pieces)):
        if pieces[copy] == copy:
            count += 1 / orders[copy]
    return count


@kernel
def _gains(
    inside: np.ndarray,
    piece_count: float,
    by_strength: np.ndarray,
    classes: np.ndarray,
    strengths: np.ndarray,
    starts: np.ndarray,
    partners: np.ndarray,
    turns: np.ndarray,
    shifts: np.ndarray,
) -> np.ndarray:
    """For each class, the strength that it adds for each piece that it joins on; 0 if a piece would have no end."""
    gains = np.zeros(len(by_strength))
    chosen = np.empty(len(inside), np.bool_)
    tried = 0
    for group in by_strength:
        is_new = False
        for edge in range(len(inside)):
            chosen[edge] = inside[edge] or classes[edge] == group
            is_new |= chosen[edge] != inside[edge]
        tried += is_new
        if is_new and tried <= MAX_CLASSES:
            closed, pieces, orders, _ = _close(chosen, starts, partners, turns, shifts)
            if len(closed):
                for edge in range(len(inside)):
                    if closed[edge] and not inside[edge]:
                        gains[group] += strengths[edge] / 2
                gains[group] /= piece_count - _piece_count(pieces, orders)
    return gains


@kernel
def _close(
    chosen: np.ndarray, starts: np.ndarray, partners: np.ndarray, turns: np.ndarray, shifts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`inside`, `pieces` and `orders` for some chosen edges; `inside` is empty if a piece has no end.

    Last come (N, R, 4) places: for a copy under a rotation, its translation, and 1 if its piece holds it.
    """
    size, rotations = len(starts) - 1, turns.shape[1]
    pieces, orders = np.full(size, -1, np.int32), np.zeros(size, np.int32)
    places = np.zeros((size, rotations, 4), np.int64)
    queue = np.empty(size * rotations, np.int64)
    inside = np.zeros(len(chosen), np.bool_)
    for first in range(size):
        if pieces[first] >= 0:
            continue
        places[first, 0, 3] = 1
        queue[0] = first * rotations
        done, reached = 0, 1
        while done < reached:
            copy, turn = divmod(queue[done], rotations)
            done += 1
            pieces[copy] = first
            orders[copy] += 1
            for edge in range(starts[copy], starts[copy + 1]):
                if not chosen[edge]:
                    continue
                partner, turned = partners[edge], turns[edge, turn]
                for axis in range(3):
                    shift = places[copy, turn, axis] + shifts[edge, turn, axis]
                    if places[partner, turned, 3] and places[partner, turned, axis] != shift:
                        return np.zeros(0, np.bool_), pieces, orders, places  # it holds a lattice translation
                    places[partner, turned, axis] = shift
                if not places[partner, turned, 3]:
                    places[partner, turned, 3] = 1
                    queue[reached] = partner * rotations + turned
                    reached += 1
        for member in range(reached):
            copy, turn = divmod(queue[member], rotations)
            for edge in range(starts[copy], starts[copy + 1]):
                partner, turned = partners[edge], turns[edge, turn]
                is_inside = pieces[partner] == first and places[partner, turned, 3] == 1
                for axis in range(3):
                    is_inside &= places[partner, turned, axis] == places[copy, turn, axis] + shifts[edge, turn, axis]
                inside[edge] = is_inside
    return inside, pieces, orders, places
