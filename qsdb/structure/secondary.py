"""Secondary structure from backbone hydrogen bonds (Kabsch & Sander 1983), in three states."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.sequence.alphabet import LETTERS
from qsdb.structure.model import CA, C, Chain, N, O

COIL, HELIX, STRAND = range(3)  # HELIX stands for DSSP's H, G and I, and STRAND for its E and B

_BOND_ENERGY = -0.5  # kcal/mol
_PROLINE = LETTERS.index("P")
_REACH = 9.0  # Å between Cα atoms


def secondary_structure(chain: Chain) -> np.ndarray:
    """(R,) uint8, for the chain on its own: a strand that pairs only with another chain is coil."""
    xyz = np.full((4, 3, len(chain.positions)), 1e6, np.float32)
    is_backbone = chain.atom_names <= O
    xyz[chain.atom_names[is_backbone], :, chain.atom_residues[is_backbone]] = chain.xyz[is_backbone]
    return _assign(_acceptors(xyz, chain.residue_types), chain.positions)


@kernel(fastmath=True, error_model="numpy")
def _acceptors(xyz: np.ndarray, types: np.ndarray) -> np.ndarray:
    """(R, 2): the residues whose C=O bind each N-H best, or -1. `xyz` is (atom, axis, R), absent atoms far away."""

    def distance(x: float, y: float, z: float, atom: int, residue: int) -> float:
        point = xyz[atom, :, residue]
        return np.sqrt((point[0] - x) ** 2 + (point[1] - y) ** 2 + (point[2] - z) ** 2) + 1e-3

    size = len(types)
    acceptors = np.full((size, 2), -1)
    squared = np.empty(size, np.float32)
    xs, ys, zs = xyz[CA, 0], xyz[CA, 1], xyz[CA, 2]
    for i in range(1, size):
        x, y, z = xyz[N, 0, i], xyz[N, 1, i], xyz[N, 2, i]
        if types[i] == _PROLINE or x > 1e5 or distance(x, y, z, C, i - 1) > 2.5:
            continue
        length = distance(xyz[O, 0, i - 1], xyz[O, 1, i - 1], xyz[O, 2, i - 1], C, i - 1)
        hx = x + (xyz[C, 0, i - 1] - xyz[O, 0, i - 1]) / length
        hy = y + (xyz[C, 1, i - 1] - xyz[O, 1, i - 1]) / length
        hz = z + (xyz[C, 2, i - 1] - xyz[O, 2, i - 1]) / length
        for j in range(size):
            squared[j] = (xs[j] - xs[i]) ** 2 + (ys[j] - ys[i]) ** 2 + (zs[j] - zs[i]) ** 2
        best = second = _BOND_ENERGY
        for j in range(size):
            if squared[j] < _REACH**2 and j != i and j != i - 1 and xyz[O, 0, j] < 1e5:
                energy = 1 / distance(x, y, z, O, j) + 1 / distance(hx, hy, hz, C, j)
                energy = 27.888 * (energy - 1 / distance(hx, hy, hz, O, j) - 1 / distance(x, y, z, C, j))
                if energy < best:
                    best, second = energy, best
                    acceptors[i, 0], acceptors[i, 1] = j, acceptors[i, 0]
                elif energy < second:
                    second, acceptors[i, 1] = energy, j
    return acceptors


@kernel
def _assign(acceptors: np.ndarray, positions: np.ndarray) -> np.ndarray:
    size = len(positions)

    def binds(carbonyl: int, amide: int) -> bool:
        return carbonyl >= 0 and amide < size and (acceptors[amide, 0] == carbonyl or acceptors[amide, 1] == carbonyl)

    states = np.zeros(size, np.uint8)
    for amide in range(size):
        for carbonyl in acceptors[amide]:
            # Each kind of bridge has a bond that ends at one of its residues or just after it.
            for i, j in ((carbonyl + 1, amide), (carbonyl, amide), (carbonyl + 1, amide - 1)):
                if carbonyl >= 0 and abs(i - j) > 2 and min(i, j) > 0 and max(i, j) < size - 1:
                    is_parallel = binds(i - 1, j) and binds(j, i + 1)
                    if is_parallel or binds(i, j) and binds(j, i) or binds(i - 1, j + 1) and binds(j - 1, i + 1):
                        states[i] = states[j] = STRAND
    for turn in (4, 3, 5):
        for i in range(1, size - turn):
            is_whole = positions[i + turn] - positions[i - 1] == turn + 1
            if is_whole and binds(i - 1, i - 1 + turn) and binds(i, i + turn):
                for k in range(i, i + turn):
                    if turn == 4 or states[k] == COIL:
                        states[k] = HELIX
    return states
