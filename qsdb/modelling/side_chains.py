"""Choosing a rotamer for every side chain that the template does not give."""

import numpy as np
from scipy.spatial import KDTree

from qsdb.kernels import kernel
from qsdb.modelling.backbone import carbonyl_oxygens
from qsdb.modelling.draft import Draft, Origin
from qsdb.modelling.geometry import dihedrals, frames, unit
from qsdb.modelling.residues import C_O, CA_C_O, RADII, shape
from qsdb.structure.model import ATOM_NAMES, CA, CB, C, N, O
from qsdb.structure.operators import apply

_SWEEPS = 4
_REACH = 12.0  # Å between the Cβ atoms of residues whose side chains may meet
_HINT = 1.2  # reward for each of chi1 and chi2 that stays as in the template
_REPULSION, _ATTRACTION = 4.0, 0.04
_SG, _OXT = ATOM_NAMES.index("SG"), ATOM_NAMES.index("OXT")
# The atoms that can end chi1 and chi2 in a template residue of any type.
_GAMMA, _DELTA = (
    [ATOM_NAMES.index(name) for name in names.split()] for names in ("CG CG1 OG OG1 SG", "CD CD1 ND1 OD1 SD")
)


def build_side_chains(draft: Draft) -> None:
    """Give each incomplete residue the rotamer that fits best among the others, sweeping until few change."""
    _complete_carbonyls(draft)
    xyz, is_placed = draft.xyz, draft.origins != Origin.LEFT_OUT
    axes, hints = frames(xyz[:, N], xyz[:, CA], xyz[:, C]), _template_chis(draft)
    counts = np.zeros(len(xyz), np.int64)
    slots = np.full((len(xyz), 14), -1)  # each residue's atoms, the backbone first
    rotamers, priors, order = [np.empty((0, 10, 3))], [np.empty(0)], [np.empty(0, np.int64)]
    for code in np.unique(draft.types).tolist():
        kind, rows = shape(code), np.flatnonzero((draft.types == code) & is_placed)
        slots[rows, : CB + len(kind.side_chain)] = [*range(CB), *kind.side_chain]
        rows = rows[np.isnan(xyz[rows][:, kind.side_chain, 0]).any(axis=1)]
        if not len(rows):
            continue
        placed = np.zeros((len(rows), len(kind.rotamers), 10, 3))
        placed[:, :, : len(kind.side_chain)] = kind.rotamers @ axes[rows, None] + xyz[rows, None, None, CA]
        depth = min(2, len(kind.chis))
        agrees = np.cos(kind.rotamer_chis[:, :depth] - hints[rows, None, :depth]) > 0.75
        priors.append((kind.rotamer_energies - _HINT * agrees.cumprod(axis=2).sum(axis=2)).ravel())
        rotamers.append(placed.reshape(-1, 10, 3))
        xyz[rows, CB:_OXT] = np.nan
        xyz[rows, CB], counts[rows] = placed[:, 0, 0], len(kind.rotamers)
        if len(kind.rotamers) == 1:
            xyz[rows[:, None], kind.side_chain] = placed[:, 0, : len(kind.side_chain)]
        order.append(rows)
    rows = np.concatenate(order)
    _pack(xyz, slots, rows, np.cumsum([0, *counts[rows]]), np.concatenate(rotamers), np.concatenate(priors),
          *_neighbours(draft, rows))  # fmt: skip


def _complete_carbonyls(draft: Draft) -> None:
    """Add the O atoms that the template lacks, and OXT where a chain is built to its end."""
    xyz = draft.xyz
    rows = np.flatnonzero(np.isnan(xyz[:, O, 0]) & (draft.origins != Origin.LEFT_OUT))
    inner, last = rows[draft.is_bonded[rows]], rows[~draft.is_bonded[rows]]
    xyz[inner, O] = carbonyl_oxygens(xyz[inner, CA], xyz[inner, C], xyz[inner + 1, N])
    along = unit(xyz[last, C] - xyz[last, CA])
    across = unit(np.cross(along, xyz[last, N] - xyz[last, CA]))
    xyz[last, O] = xyz[last, C] + C_O * (across * np.sin(CA_C_O) - along * np.cos(CA_C_O))
    ends = draft.starts[1:] - 1
    xyz[ends, _OXT] = carbonyl_oxygens(xyz[ends, CA], xyz[ends, C], xyz[ends, O])


def _template_chis(draft: Draft) -> np.ndarray:
    """Chi1 and chi2 (R, 2) of the template residue, or NaN."""
    source = np.where((draft.origins == Origin.TEMPLATE)[:, None, None], draft.template_xyz, np.nan)
    gamma, delta = (np.fmax.reduce(source[:, atoms], axis=1) for atoms in (_GAMMA, _DELTA))  # at most one is present
    n, ca, cb = source[:, N], source[:, CA], source[:, CB]
    return np.column_stack([dihedrals(n, ca, cb, gamma), dihedrals(ca, cb, gamma, delta)])


def _neighbours(draft: Draft, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each of `rows`, a range of (residue, copy) pairs within reach; and the copies' operators."""
    centres = np.where(np.isnan(draft.xyz[:, CB]), draft.xyz[:, CA], draft.xyz[:, CB])
    points, pairs = [], []
    for number, (each, operator) in enumerate(draft.copies()):
        residues = np.flatnonzero(~np.isnan(centres[draft.span(each), 0])) + draft.starts[each]
        points.append(apply(operator, centres[residues]))
        pairs.append(np.column_stack([residues, np.full(len(residues), number)]))
    near = KDTree(centres[rows]).sparse_distance_matrix(KDTree(np.concatenate(points)), _REACH, output_type="ndarray")
    near = near[np.lexsort((near["j"], near["i"]))]
    found = np.concatenate(pairs)[near["j"]]
    is_other = (found[:, 0] != rows[near["i"]]) | (found[:, 1] >= len(draft.placements))
    starts = np.searchsorted(near["i"][is_other], np.arange(len(rows) + 1))
    return starts, found[is_other], np.array([operator for _, operator in draft.copies()])


@kernel
def _pack(
    xyz: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
    rotamer_starts: np.ndarray,
    rotamers: np.ndarray,
    priors: np.ndarray,
    neighbour_starts: np.ndarray,
    neighbours: np.ndarray,
    operators: np.ndarray,
) -> None:
    for _ in range(_SWEEPS):
        for index, row in enumerate(rows):
            if rotamer_starts[index + 1] - rotamer_starts[index] == 1:
                continue
            around = np.empty((4, 14 * (neighbour_starts[index + 1] - neighbour_starts[index])), np.float32)
            size = 0
            for pair in range(neighbour_starts[index], neighbour_starts[index + 1]):
                other, operator = neighbours[pair, 0], operators[neighbours[pair, 1]]
                for atom in slots[other]:
                    if atom >= 0 and not np.isnan(xyz[other, atom, 0]):
                        squared = 0.0
                        for axis in range(3):
                            value = operator[axis, 3]
                            for column in range(3):
                                value += operator[axis, column] * xyz[other, atom, column]
                            around[axis, size] = value
                            squared += (value - xyz[row, CB, axis]) ** 2
                        # Two cysteines may bond, so their sulphurs come as close as that.
                        around[3, size] = 0.3 if atom == _SG and slots[row, CB + 1] == _SG else RADII[atom]
                        size += squared < 100
            best, lowest = -1, np.inf
            for rotamer in range(rotamer_starts[index], rotamer_starts[index + 1]):
                energy = priors[rotamer]
                for k in range(1, 10):
                    if slots[row, CB + k] >= 0:
                        energy += _atom_energy(rotamers[rotamer, k], RADII[slots[row, CB + k]], around, size)
                if energy < lowest:
                    best, lowest = rotamer, energy
            for k in range(10):
                for axis in range(3 * (slots[row, CB + k] >= 0)):
                    xyz[row, slots[row, CB + k], axis] = rotamers[best, k, axis]


@kernel(fastmath=True)
def _atom_energy(point: np.ndarray, radius: float, around: np.ndarray, size: int) -> np.floating:
    """Overlaps cost their square, and each atom in van der Waals contact earns a little."""
    x, y, z, own = np.float32(point[0]), np.float32(point[1]), np.float32(point[2]), np.float32(radius)
    overlaps = contacts = zero = np.float32(0)
    for j in range(size):
        gap = np.sqrt((around[0, j] - x) ** 2 + (around[1, j] - y) ** 2 + (around[2, j] - z) ** 2) - own - around[3, j]
        overlaps += min(gap, zero) ** 2
        contacts += np.float32(gap < np.float32(1.2))
    return _REPULSION * overlaps - _ATTRACTION * contacts
