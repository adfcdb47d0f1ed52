"""An assembly as a graph: chain copies are nodes, and each edge points to a distinct interface."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from qsdb.errors import InputError
from qsdb.kernels import kernel
from qsdb.structure.model import Chain
from qsdb.structure.operators import invert

CONTACT_CUTOFF = 12.0
DISTANCE_UNIT = 0.001  # Å
TOLERANCE = 0.25  # Å by which two placements of a chain may differ and be one, beyond what rounded rotations explain

MAX_NEIGHBOUR_PAIRS = 5_000_000
MAX_PLACEMENTS = 10_000  # of one chain around another

# Columns of a placement: a (3, 4) operator for the second chain, its slack, and the next placement of the same chains.
_SLACK, _NEXT, _WIDTH = 12, 13, 14


@dataclass(frozen=True, eq=False)
class Interface:
    """Two deposited chains in contact: the first where it stands, the second moved by `operator`."""

    chain_a: int  # index in Structure.chains; never above chain_b
    chain_b: int
    operator: np.ndarray  # (3, 4)
    positions_a: np.ndarray  # (N,) uint16: index in the first chain's sequence; contacts are sorted by it
    positions_b: np.ndarray  # (N,) uint16
    distances: np.ndarray  # (N,) uint16, in DISTANCE_UNIT


def find_contacts(first: Chain, second: Chain, operator: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Residue pairs whose Cβ atoms lie under 12 Å apart once `second` is moved, as `Interface` holds them."""
    found = _contacts(first.cb, first.positions, second.cb, second.positions, np.ascontiguousarray(operator))
    return found[0], found[1], found[2]


class InterfaceFinder:
    """Collects an entry's distinct interfaces, computing each once however many assemblies and copies share it.

    An interface's key is its two chains and their relative operator, which is equal to its inverse.
    """

    def __init__(self, chains: Sequence[Chain], known: Iterable[Interface] = ()) -> None:
        self.chains = chains
        self.interfaces = list(known)
        self._spheres = np.array([_bounding_sphere(chain.cb) for chain in chains])
        self._pairs = np.array([(each.chain_a, each.chain_b) for each in self.interfaces], np.int64).reshape(-1, 2)
        self._placements = np.zeros((len(self.interfaces), _WIDTH))
        for placement, each in zip(self._placements, self.interfaces, strict=True):
            placement[:12] = each.operator.ravel()
            placement[_SLACK] = _slack(each.operator, self._spheres[each.chain_b])
        self._interface_of = list(range(len(self.interfaces)))  # for each placement; -1 where the chains do not touch

    def edges(
        self, chains: np.ndarray, operators: np.ndarray, *, anchors: int | None = None, tolerance: float = TOLERANCE
    ) -> np.ndarray:
        """The pairs of copies in contact, as int32 rows: copy of `chain_a`, copy of `chain_b`, index in `interfaces`.

        Copy k is deposited chain `chains[k]` moved by `operators[k]`. With `anchors`, only pairs that hold one of
        that many first copies are looked at.
        """
        if len(chains) < 2:
            return np.empty((0, 3), np.int32)
        chains, operators = chains.astype(np.int64), np.ascontiguousarray(operators)
        near = _near_copies(chains, operators, self._spheres, len(chains) if anchors is None else anchors)
        edges, pairs, placements = _place(
            near, chains, operators, invert(operators), self._spheres, self._pairs, self._placements, tolerance
        )
        if len(near) > MAX_NEIGHBOUR_PAIRS or len(edges) < len(near):
            raise InputError("its chain copies are packed more densely, or less regularly, than the limits allow")
        for (a, b), placement in zip(pairs[len(self._pairs) :].tolist(), placements[len(self._pairs) :], strict=True):
            operator = placement[:12].reshape(3, 4).copy()
            contacts = find_contacts(self.chains[a], self.chains[b], operator)
            self._interface_of.append(len(self.interfaces) if len(contacts[0]) else -1)
            if len(contacts[0]):
                self.interfaces.append(Interface(a, b, operator, *contacts))
        self._pairs, self._placements = pairs, placements
        edges[:, 2] = np.array(self._interface_of, np.int32)[edges[:, 2]]
        return edges[edges[:, 2] >= 0]


@kernel
def count_components(size: int, edges: np.ndarray) -> int:
    """The number of connected pieces in a graph of `size` nodes."""
    parents = np.arange(size)
    for edge in edges:
        a, b = edge[0], edge[1]
        while parents[a] != a:
            parents[a] = a = parents[parents[a]]
        while parents[b] != b:
            parents[b] = b = parents[parents[b]]
        if a != b:
            parents[max(a, b)] = min(a, b)
            size -= 1
    return size


@kernel
def _bounding_sphere(points: np.ndarray) -> np.ndarray:
    sphere = np.zeros(4)
    for point in points:
        for axis in range(3):
            sphere[axis] += point[axis] / len(points)
    for point in points:
        sphere[3] = max(sphere[3], _squared_distance(point, sphere))
    sphere[3] **= 0.5
    return sphere


@kernel(inline="always")
def _squared_distance(a: np.ndarray, b: np.ndarray) -> float:
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2


@kernel(inline="always")
def _moved(operator: np.ndarray, point: np.ndarray, axis: int) -> float:
    return (
        operator[axis, 0] * point[0] + operator[axis, 1] * point[1] + operator[axis, 2] * point[2] + operator[axis, 3]
    )


@kernel
def _near_copies(chains: np.ndarray, operators: np.ndarray, spheres: np.ndarray, anchors: int) -> np.ndarray:
    """Pairs of copies whose bounding spheres come within the cutoff, the lower chain first."""
    placed = np.empty((len(chains), 4))
    for k, chain in enumerate(chains):
        for axis in range(3):
            placed[k, axis] = _moved(operators[k], spheres[chain], axis)
        placed[k, 3] = spheres[chain, 3] * 1.01 + CONTACT_CUTOFF / 2
    near = np.empty((min(anchors * len(chains), MAX_NEIGHBOUR_PAIRS + 1), 2), np.int32)
    count = 0
    for i in range(anchors):
        x, y, z, reach = placed[i]
        for j in range(i + 1, len(chains)):
            if (x - placed[j, 0]) ** 2 + (y - placed[j, 1]) ** 2 + (z - placed[j, 2]) ** 2 < (
                reach + placed[j, 3]
            ) ** 2:
                near[count, 0], near[count, 1] = (i, j) if chains[i] <= chains[j] else (j, i)
                count += 1
                if count > MAX_NEIGHBOUR_PAIRS:
                    return near
    return near[:count]


@kernel
def _slack(operator: np.ndarray, sphere: np.ndarray) -> float:
    """How far the rounding of a rotation, seen in its lack of orthogonality, may have moved a chain."""
    error = 0.0
    for i in range(3):
        for j in range(3):
            dot = operator[0, i] * operator[0, j] + operator[1, i] * operator[1, j] + operator[2, i] * operator[2, j]
            error = max(error, abs(dot - (i == j)))
    return min(2.0, 2 * error * ((sphere[0] ** 2 + sphere[1] ** 2 + sphere[2] ** 2) ** 0.5 + sphere[3]))


@kernel
def _place(
    near: np.ndarray,
    chains: np.ndarray,
    operators: np.ndarray,
    inverses: np.ndarray,
    spheres: np.ndarray,
    known_pairs: np.ndarray,
    known: np.ndarray,
    tolerance: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each near pair of copies its placement, adding those not yet known. Past a limit, no edges come back."""
    edges = np.empty((len(near), 3), np.int32)
    count = len(known)
    pairs, placements = np.empty((count + len(near), 2), np.int64), np.empty((count + len(near), _WIDTH))
    if len(near) > MAX_NEIGHBOUR_PAIRS:
        return edges[:0], known_pairs, known
    latest = np.full(min(len(spheres) ** 2, 2**20), -1, np.int32)  # by a hash of the two chains
    for k in range(count):
        pairs[k, 0], pairs[k, 1] = known_pairs[k, 0], known_pairs[k, 1]
        for column in range(_NEXT):
            placements[k, column] = known[k, column]
        key = (pairs[k, 0] * len(spheres) + pairs[k, 1]) % len(latest)
        placements[k, _NEXT], latest[key] = latest[key], k
    relative = np.empty((3, 4))
    for row in range(len(near)):
        i, j = near[row, 0], near[row, 1]
        a, b = chains[i], chains[j]
        key, sphere, found, slack = (a * len(spheres) + b) % len(latest), spheres[b], -1, 0.0
        for turn in range(2 if a == b else 1):
            if turn:
                i, j = j, i
            for r in range(3):
                for c in range(4):
                    relative[r, c] = _moved(inverses[i], operators[j, :, c], r) - (c < 3) * inverses[i, r, 3]
            slack = max(_slack(operators[i], sphere), _slack(operators[j], sphere))
            found, seen = latest[key], 0
            while found >= 0:
                reach = tolerance + slack + placements[found, _SLACK]
                if (
                    pairs[found, 0] == a
                    and pairs[found, 1] == b
                    and _is_near(relative, placements[found], sphere, reach)
                ):
                    break
                found, seen = int(placements[found, _NEXT]), seen + 1
            if seen > MAX_PLACEMENTS:
                return edges[:0], known_pairs, known
            if found >= 0:
                break
        if found < 0:
            found, count = count, count + 1
            pairs[found, 0], pairs[found, 1] = a, b
            for column in range(12):
                placements[found, column] = relative[column // 4, column % 4]
            placements[found, _SLACK], placements[found, _NEXT], latest[key] = slack, latest[key], found
        edges[row, 0], edges[row, 1], edges[row, 2] = i, j, found
    return edges, pairs[:count].copy(), placements[:count].copy()


@kernel(inline="always")
def _is_near(operator: np.ndarray, placement: np.ndarray, sphere: np.ndarray, reach: float) -> bool:
    """Whether two operators put a chain's centre, and its rim, within `reach` of each other."""
    shift = turn = 0.0
    for r in range(3):
        along = operator[r, 3] - placement[4 * r + 3]
        for c in range(3):
            difference = operator[r, c] - placement[4 * r + c]
            along += difference * sphere[c]
            turn += difference**2
        shift += along**2
        if shift > reach**2:
            return False
    return shift + turn * sphere[3] ** 2 / 2 <= reach**2


@kernel
def _contacts(
    first: np.ndarray, positions_a: np.ndarray, second: np.ndarray, positions_b: np.ndarray, operator: np.ndarray
) -> np.ndarray:
    sphere = _bounding_sphere(first)
    near, near_positions, size = np.empty((3, len(second))), np.empty(len(second), np.int32), 0
    for j in range(len(second)):
        for axis in range(3):
            near[axis, size] = _moved(operator, second[j], axis)
        near_positions[size] = positions_b[j]
        size += _squared_distance(near[:, size], sphere) < (sphere[3] + CONTACT_CUTOFF) ** 2
    found, count = np.empty((3, 4096 + size), np.uint16), 0
    squared, xs, ys, zs = np.empty(size), near[0], near[1], near[2]
    for i in range(len(first)):
        x, y, z = first[i, 0], first[i, 1], first[i, 2]
        hits = 0
        for j in range(size):
            squared[j] = (xs[j] - x) ** 2 + (ys[j] - y) ** 2 + (zs[j] - z) ** 2
            hits += squared[j] < CONTACT_CUTOFF**2
        if not hits:
            continue
        if count + hits > found.shape[1]:
            found = np.concatenate((found, found), axis=1)
        for j in range(size):
            if squared[j] < CONTACT_CUTOFF**2:
                found[0, count], found[1, count] = positions_a[i], near_positions[j]
                found[2, count] = int(squared[j] ** 0.5 / DISTANCE_UNIT + 0.5)
                count += 1
    return found[:, :count].copy()
