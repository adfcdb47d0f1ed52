"""Solvent-accessible surface by Shrake and Rupley's method, with each atom's 256 points as the bits of four words.

A neighbour hides a cap of an atom's sphere. The caps are tabulated by direction and size, so that a neighbour costs
one look-up, and a chain's masks are kept, so that an interface costs only its own atoms.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from qsdb.interface import bases
from qsdb.interface.atoms import CHEMISTRY, RADII, REFERENCE_AREAS
from qsdb.kernels import kernel
from qsdb.sequence.alphabet import UNKNOWN
from qsdb.structure.model import Chain, O
from qsdb.structure.operators import apply, compose

PROBE = 1.4
POINTS = 256
SURFACE_SHARE = 0.25  # of the reference area, above which a residue is on the surface in both papers

CORE, SURFACE, INTERFACE = range(3)  # Bertoni's regions

_WORDS = POINTS // 64
_POINT_AREA = 4 * np.pi / POINTS  # on a unit sphere
_SIDE = 40  # of the square onto which directions are unfolded
_LEVELS = 64  # of a cap's cosine
_MAX_CELLS = 128  # along an axis
_FEW = 500  # atoms, which are quicker to scan than to sort into cells


@dataclass(frozen=True, eq=False)
class Surface:
    """A chain on its own, with R residues and A atoms. Areas are in Å²."""

    chain: Chain
    frame: np.ndarray  # (3, 4): from deposited coordinates to the chain's own, in which the points are laid out
    xyz: np.ndarray  # (A, 3) float32, in that frame
    radii: np.ndarray  # (A,) float32, probe included
    chemistry: np.ndarray  # (A,) uint8: the flags of `atoms`
    hidden: np.ndarray  # (A, 4) uint64: the points that other atoms cover
    atom_areas: np.ndarray  # (A,)
    residue_areas: np.ndarray  # (R,)

    @cached_property
    def relative_areas(self) -> np.ndarray:
        """(R,): each residue's area over that of its type in Ala-X-Ala, or its like for a nucleotide."""
        if self.chain.nucleotides:
            return self.residue_areas / bases.REFERENCE_AREAS[bases.base_types(self.chain)]
        return self.residue_areas / REFERENCE_AREAS[self.chain.residue_types]

    @cached_property
    def is_surface(self) -> np.ndarray:
        """(R,) bool: over 25% accessible."""
        return self.relative_areas > SURFACE_SHARE

    @cached_property
    def can_pair(self) -> np.ndarray:
        """(R,) bool: the surface residues of a known type with a whole backbone, of which contact pairs are made."""
        chain = self.chain
        has_backbone = chain.atom_names.take(chain.atom_starts[:-1] + O, mode="clip") == O  # atoms are in a fixed order
        return self.is_surface & has_backbone & (chain.residue_types != UNKNOWN)


def chain_surface(chain: Chain) -> Surface:
    """The accessible surface of a chain's heavy atoms."""
    if chain.nucleotides:
        radii, chemistry = bases.nucleotide_atoms(chain)
    else:
        types = chain.residue_types[chain.atom_residues]
        radii, chemistry = RADII[types, chain.atom_names], CHEMISTRY[types, chain.atom_names]
    frame = _own_frame(chain.cb)
    xyz = apply(frame, chain.xyz).astype(np.float32)
    radii = radii + np.float32(PROBE)
    hidden = hidden_points(xyz, radii, xyz, radii)
    areas = open_areas(hidden, radii)
    return Surface(chain, frame, xyz, radii, chemistry, hidden, areas, by_residue(chain, areas))


def buried_areas(surface: Surface, partners: Iterable[tuple[Surface, np.ndarray]]) -> np.ndarray:
    """(R,): the area that each residue loses to all its partners together, each a chain and its relative operator."""
    hidden = surface.hidden.copy()
    for partner, operator in partners:
        moved = apply(compose(surface.frame, operator), partner.chain.xyz).astype(np.float32)
        hidden |= hidden_points(surface.xyz, surface.radii, moved, partner.radii)
    return by_residue(surface.chain, surface.atom_areas - open_areas(hidden, surface.radii))


def regions(residue_types: np.ndarray, areas: np.ndarray, buried: np.ndarray) -> np.ndarray:
    """(R,) uint8: CORE, SURFACE or INTERFACE as in Bertoni 2017, from residues' areas alone and the parts buried.

    An interface residue loses over 25% of its reference area and is left with under 25%.
    """
    quarter = SURFACE_SHARE * REFERENCE_AREAS[residue_types]
    is_interface = (buried > quarter) & (areas - buried < quarter)
    return np.select([is_interface, areas > quarter], [INTERFACE, SURFACE], CORE).astype(np.uint8)


def by_residue(chain: Chain, values: np.ndarray) -> np.ndarray:
    return np.bincount(chain.atom_residues, values, len(chain.positions))


def hidden_points(xyz: np.ndarray, radii: np.ndarray, others: np.ndarray, other_radii: np.ndarray) -> np.ndarray:
    """(A, 4) uint64: the points of each sphere that lie inside any of the others. A sphere does not hide itself."""
    if not (len(xyz) and len(others)):
        return np.zeros((len(xyz), _WORDS), np.uint64)
    return _hidden_points(xyz, radii, others, other_radii, _caps())


def lost_areas(surface: Surface, atoms: np.ndarray, others: np.ndarray, other_radii: np.ndarray) -> np.ndarray:
    """The area that each of `atoms` loses to other spheres, which are given in the chain's own frame."""
    return _lost_areas(surface.xyz, surface.radii, surface.hidden, atoms, others, other_radii, _caps())


@kernel
def _lost_areas(
    xyz: np.ndarray,
    radii: np.ndarray,
    hidden: np.ndarray,
    atoms: np.ndarray,
    others: np.ndarray,
    other_radii: np.ndarray,
    caps: np.ndarray,
) -> np.ndarray:
    areas = np.zeros(len(atoms))
    exposed = np.empty(len(atoms), np.int64)
    count = 0
    own_xyz, own_radii = np.empty((len(atoms), 3), np.float32), np.empty(len(atoms), np.float32)
    for k, atom in enumerate(atoms):
        if ~(hidden[atom, 0] & hidden[atom, 1] & hidden[atom, 2] & hidden[atom, 3]):
            for axis in range(3):
                own_xyz[count, axis] = xyz[atom, axis]
            exposed[count] = k
            own_radii[count] = radii[atom]
            count += 1
    if count and len(others):
        covered = _hidden_points(own_xyz[:count], own_radii[:count], others, other_radii, caps)
        for row, k in enumerate(exposed[:count]):
            for word in range(_WORDS):
                areas[k] += count_bits(covered[row, word] & ~hidden[atoms[k], word])
            areas[k] *= _POINT_AREA * own_radii[row] ** 2
    return areas


@kernel
def open_areas(hidden: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """(A,): the area of the points that are not hidden."""
    areas = np.empty(len(radii))
    for atom in range(len(radii)):
        count = POINTS
        for word in range(_WORDS):
            count -= count_bits(hidden[atom, word])
        areas[atom] = count * _POINT_AREA * radii[atom] ** 2
    return areas


@kernel
def _own_frame(points: np.ndarray) -> np.ndarray:
    """A frame that moves with a chain, so that its areas do not depend on how a file happens to orient it.

    Its x axis is the way that the chain runs, and its y axis the way that it bends.
    """
    frame, centre = np.zeros((3, 4)), np.zeros(3)
    for point in points:
        for axis in range(3):
            centre[axis] += point[axis] / len(points)
    x, y, z = frame[0], frame[1], frame[2]
    for k, point in enumerate(points):
        place = 2 * k / max(len(points) - 1, 1) - 1
        for axis in range(3):
            x[axis] += (point[axis] - centre[axis]) * place
            y[axis] += (point[axis] - centre[axis]) * place**2
    _make_unit(x, z)
    _make_unit(y, x)
    for i in range(3):
        z[i] = x[(i + 1) % 3] * y[(i + 2) % 3] - x[(i + 2) % 3] * y[(i + 1) % 3]
    for row in frame:
        row[3] = -(row[0] * centre[0] + row[1] * centre[1] + row[2] * centre[2])
    return frame


@kernel
def _make_unit(vector: np.ndarray, normal: np.ndarray) -> None:
    """Keep the part that is square to a unit `normal`. With none, as in a straight chain, any such direction does."""
    for fallback in range(3):
        along = vector[0] * normal[0] + vector[1] * normal[1] + vector[2] * normal[2]
        for axis in range(3):
            vector[axis] -= along * normal[axis]
        length = np.sqrt(vector[0] ** 2 + vector[1] ** 2 + vector[2] ** 2)
        for axis in range(3):
            vector[axis] = vector[axis] / length if length > 1e-6 else axis == fallback
        if length > 1e-6:
            return


@kernel
def count_bits(word: np.uint64) -> int:
    count = 0
    while word:  # the compiler knows this loop as one instruction
        word &= word - np.uint64(1)
        count += 1
    return count


@cache
def _caps() -> np.ndarray:
    """(directions × levels, 4) uint64: the points of a Fibonacci sphere inside each cap."""
    heights = 1 - (2 * np.arange(POINTS) + 1) / POINTS
    turns = np.arange(POINTS) * np.pi * (3 - 5**0.5)
    rings = np.sqrt(1 - heights**2)
    points = np.array([rings * np.cos(turns), rings * np.sin(turns), heights])
    u, v = (np.indices((_SIDE, _SIDE)).reshape(2, -1) + 0.5) * 2 / _SIDE - 1
    z = 1 - abs(u) - abs(v)  # an octahedron, with its lower half folded out into the square's corners
    directions = np.column_stack([u + np.sign(u) * np.minimum(z, 0), v + np.sign(v) * np.minimum(z, 0), z])
    cosines = directions @ points / np.linalg.norm(directions, axis=1, keepdims=True)
    levels = ((cosines + 1) * (_LEVELS - 1) / 2).astype(np.uint8)
    inside = levels[:, None, :] >= np.arange(_LEVELS, dtype=np.uint8)[:, None]
    return np.packbits(inside, axis=2).view(np.uint64).reshape(-1, _WORDS)


@kernel
def _sort_into_cells(xyz: np.ndarray, low: np.ndarray, scale: np.ndarray, shape: np.ndarray) -> tuple:
    """Atoms in order of their cell, and where each cell starts. Those outside the grid come last."""
    total = shape[0] * shape[1] * shape[2]
    cells = np.empty(len(xyz), np.int32)
    starts = np.zeros(total + 3, np.int32)
    for atom in range(len(xyz)):
        cell, is_inside = 0, True
        for axis in range(3):
            place = (xyz[atom, axis] - low[axis]) * scale[axis]
            is_inside &= 0 <= place < shape[axis]
            cell = cell * shape[axis] + int(place)
        cells[atom] = cell if is_inside else total
        starts[cells[atom] + 2] += 1
    for cell in range(2, total + 3):
        starts[cell] += starts[cell - 1]
    order = np.empty(len(xyz), np.int32)
    for atom in range(len(xyz)):
        order[starts[cells[atom] + 1]] = atom
        starts[cells[atom] + 1] += 1
    return order, starts


@kernel(fastmath=True, error_model="numpy")
def _hidden_points(
    xyz: np.ndarray, radii: np.ndarray, others: np.ndarray, other_radii: np.ndarray, caps: np.ndarray
) -> np.ndarray:
    low, scale, shape = np.empty(3), np.empty(3), np.empty(3, np.int64)
    reach = _largest(radii) + _largest(other_radii)
    for axis in range(3):
        least = most = xyz[0, axis]
        for atom in range(len(xyz)):
            least = min(least, xyz[atom, axis])
            most = max(most, xyz[atom, axis])
        size = max(reach, (most - least) * (1.05 if len(others) < _FEW else 1 / _MAX_CELLS))
        low[axis], scale[axis] = least - 1.01 * size, 1 / size  # an empty cell on each side
        shape[axis] = int((most - low[axis]) / size + 0.01) + 2
    order, starts = _sort_into_cells(xyz, low, scale, shape)
    other_order, other_starts = _sort_into_cells(others, low, scale, shape)
    hidden = np.zeros((len(xyz), _WORDS), np.uint64)
    around, near = np.empty((4, len(others)), np.float32), np.empty((4, len(others)), np.float32)
    is_near, picked = np.empty(len(others), np.uint8), np.empty(len(others) + 1, np.uint32)
    for cell in range(shape[0] * shape[1] * shape[2]):
        if starts[cell] == starts[cell + 1]:
            continue
        size = 0
        for column in range(9):
            middle = cell + ((column // 3 - 1) * shape[1] + column % 3 - 1) * shape[2]
            for other in other_order[other_starts[middle - 1] : other_starts[middle + 2]]:
                for axis in range(3):
                    around[axis, size] = others[other, axis]
                around[3, size] = other_radii[other]
                size += 1
        for atom in order[starts[cell] : starts[cell + 1] if size else 0]:
            x, y, z, radius = xyz[atom, 0], xyz[atom, 1], xyz[atom, 2], radii[atom]
            for k in range(size):
                squared = (around[0, k] - x) ** 2 + (around[1, k] - y) ** 2 + (around[2, k] - z) ** 2
                is_near[k] = (squared < (around[3, k] + radius) ** 2) & (squared > np.float32(1e-6))
            count = np.uint64(0)
            for k in range(size):
                picked[count] = k
                count += is_near[k]
            for k in range(np.int64(count)):
                for axis in range(4):
                    near[axis, k] = around[axis, picked[k]]
            for k in range(np.int64(count)):
                picked[k] = _cap_row(near[0, k] - x, near[1, k] - y, near[2, k] - z, radius, near[3, k])
            a = b = c = d = np.uint64(0)
            for row in picked[:count]:
                a, b, c, d = a | caps[row, 0], b | caps[row, 1], c | caps[row, 2], d | caps[row, 3]
            hidden[atom, 0], hidden[atom, 1], hidden[atom, 2], hidden[atom, 3] = a, b, c, d
    return hidden


@kernel
def _largest(values: np.ndarray) -> float:
    largest = 0.0
    for value in values:
        largest = max(largest, value)
    return largest


@kernel(inline="always")
def _cap_row(x: np.float32, y: np.float32, z: np.float32, radius: np.float32, other: np.float32) -> np.int32:
    """The row in `_caps` for a sphere of radius `other` at (x, y, z) from the centre of one of `radius`."""
    zero, one = np.float32(0), np.float32(1)
    squared, norm = x * x + y * y + z * z, one / (abs(x) + abs(y) + abs(z))
    cosine = (squared + radius * radius - other * other) / ((radius + radius) * np.sqrt(squared))
    fold = max(-z * norm, zero)
    half = np.float32(_SIDE / 2 - 1e-3)
    u = np.int32((x * norm + np.copysign(fold, x) + one) * half)
    v = np.int32((y * norm + np.copysign(fold, y) + one) * half)
    level = np.int32((min(max(cosine, -one), one) + one) * np.float32((_LEVELS - 1) / 2) + np.float32(0.5))
    return np.int32((u * _SIDE + v) * _LEVELS + level)
