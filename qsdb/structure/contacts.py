"""An assembly as a graph: chain copies are nodes, and each edge points to a distinct interface."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from qsdb.kernels import kernel
from qsdb.structure.model import Assembly, Chain
from qsdb.structure.operators import invert
from qsdb.structure.placements import (
    Copies,
    Placements,
    bounding_sphere,
    moved,
    place_neighbours,
    rounding_slack,
    squared_distance,
)

CONTACT_CUTOFF = 12.0
DISTANCE_UNIT = 0.001  # Å
TOLERANCE = 0.25  # Å by which two placements of a chain may differ and be one, beyond what rounded rotations explain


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
        self.spheres = np.array([self._sphere(chain) for chain in chains])
        self._placements = Placements(
            chains=np.array([(each.chain_a, each.chain_b) for each in self.interfaces], np.int64).reshape(-1, 2),
            operators=np.array([each.operator for each in self.interfaces]).reshape(-1, 3, 4),
            slacks=np.array([rounding_slack(each.operator, self.spheres[each.chain_b]) for each in self.interfaces]),
        )
        self._interface_of = list(range(len(self.interfaces)))  # for each placement; -1 where the chains do not touch

    def assembly_edges(self, assembly: Assembly) -> tuple[np.ndarray, np.ndarray]:
        """The (K,) copies of an assembly that count, and their (E, 3) `edges`, whose ends are indexes in those K."""
        copies = np.flatnonzero([self.chains[index].kind == "protein" for index in assembly.chains.tolist()])
        return copies, self.edges(assembly.chains[copies], assembly.operators[copies])

    def edges(
        self, chains: np.ndarray, operators: np.ndarray, *, anchors: int | None = None, tolerance: float = TOLERANCE
    ) -> np.ndarray:
        """The pairs of copies in contact, as int32 rows: copy of `chain_a`, copy of `chain_b`, index in `interfaces`.

        Copy k is deposited chain `chains[k]` moved by `operators[k]`. With `anchors`, only pairs that hold one of
        that many first copies are looked at.
        """
        if len(chains) < 2:
            return np.empty((0, 3), np.int32)
        operators = np.ascontiguousarray(operators)
        edges, self._placements = place_neighbours(
            Copies(chains.astype(np.int64), operators, invert(operators)),
            self.spheres,
            self._placements,
            anchors=len(chains) if anchors is None else anchors,
            cutoff=CONTACT_CUTOFF,
            tolerance=tolerance,
        )
        new = slice(len(self._interface_of), None)
        for (a, b), operator in zip(
            self._placements.chains[new].tolist(), self._placements.operators[new], strict=True
        ):
            found = Interface(a, b, operator.copy(), *find_contacts(self.chains[a], self.chains[b], operator))
            is_kept = self._touches(found)
            self._interface_of.append(len(self.interfaces) if is_kept else -1)
            if is_kept:
                self.interfaces.append(found)
        edges[:, 2] = np.array(self._interface_of, np.int32)[edges[:, 2]]
        return edges[edges[:, 2] >= 0]

    def _sphere(self, chain: Chain) -> np.ndarray:
        return bounding_sphere(chain.cb)

    def _touches(self, interface: Interface) -> bool:
        return len(interface.distances) > 0


@kernel
def _contacts(
    first: np.ndarray, positions_a: np.ndarray, second: np.ndarray, positions_b: np.ndarray, operator: np.ndarray
) -> np.ndarray:
    """(3, N) uint16: the two positions and the distance of each contact."""
    sphere = bounding_sphere(first)
    near = np.empty((3, len(second)))  # the second chain's points that can reach the first, an axis to a row
    near_positions = np.empty(len(second), np.int32)
    size = 0
    for j in range(len(second)):
        for axis in range(3):
            near[axis, size] = moved(operator, second[j], axis)
        near_positions[size] = positions_b[j]
        size += squared_distance(near[:, size], sphere) < (sphere[3] + CONTACT_CUTOFF) ** 2
    found = np.empty((3, 4096 + size), np.uint16)
    count = 0
    squared = np.empty(size)
    xs, ys, zs = near[0], near[1], near[2]
    for i in range(len(first)):
        x, y, z = first[i, 0], first[i, 1], first[i, 2]
        hits = 0  # counted first, in a loop that vectorises, since most residues have none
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
