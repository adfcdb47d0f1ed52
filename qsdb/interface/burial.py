"""What two chains bury of each other, and the bonds between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qsdb.errors import InputError
from qsdb.interface.atoms import ACCEPTOR, ANION, CATION, DONOR, HYDROPHOBIC, RING
from qsdb.interface.surface import Surface, lost_areas
from qsdb.kernels import kernel
from qsdb.structure.operators import compose, invert

CONTACT_DISTANCE = 5.5  # Å between heavy atoms
MIN_BURIED = 0.1  # Å² that make an atom part of an interface
CORE_SHARE = 0.95  # of a surface residue's area, buried
NEAR = 9.0  # Å from the partner, within which atoms are looked at
MAX_ATOM_PAIRS = 5_000_000
_BLOCK = 16  # distances, which are ruled out in one step

# What holds a pair of residues together, as bits. CONTACT_PAIR marks those that meet Fukasawa's definition.
HYDROGEN_BOND, SALT_BRIDGE, HYDROPHOBIC_CONTACT, AROMATIC, PI_CATION, CONTACT_PAIR = (1 << bit for bit in range(6))


@dataclass(frozen=True, eq=False)
class Side:
    """One chain's part of an interface: its N atoms near the partner, and its R residues."""

    surface: Surface
    atoms: np.ndarray  # (N,) int32, rising: index in the chain
    xyz: np.ndarray  # (N, 3) float32, in the first chain's own frame
    partner_xyz: np.ndarray  # the partner's near atoms, in this chain's own frame
    partner_radii: np.ndarray
    atom_buried: np.ndarray  # (N,) Å²
    buried: np.ndarray  # (R,) Å²

    @cached_property
    def is_core(self) -> np.ndarray:
        """(R,) bool: Fukasawa's core, the surface residues that lose over 95% of their area."""
        return self.surface.is_surface & (self.buried > CORE_SHARE * self.surface.residue_areas)

    def area_if_grown(self, growth: float) -> float:
        """The area that this side would lose if the partner's atoms were larger by `growth` Å."""
        atoms, radii = (
            self.atoms if growth > 0 else self.atoms[self.atom_buried > 0],
            self.partner_radii + np.float32(growth),
        )
        return float(lost_areas(self.surface, atoms, self.partner_xyz, radii).sum())


@dataclass(frozen=True, eq=False)
class Burial:
    """Two chains in contact, with M pairs of atoms and P pairs of residues under 5.5 Å apart."""

    first: Side
    second: Side
    operator: np.ndarray  # (3, 4): moves the second chain
    centre: np.ndarray  # (3,): of the second chain, in the first's own frame, which is centred on the first
    area: float  # half of the surface buried
    atom_pairs: np.ndarray  # (M, 2) int32: index in `first.atoms`, and in `second.atoms`
    atom_distances: np.ndarray  # (M,) float32
    atom_bonds: np.ndarray  # (M,) uint8
    residue_pairs: np.ndarray  # (P, 2) int32, sorted: observed residue of each chain, from 0 to R
    residue_bonds: np.ndarray  # (P,) uint8

    @property
    def overlap(self) -> float:
        """Pairs of atoms under 2 Å apart, for the interface's size."""
        return np.count_nonzero(self.atom_distances < 2) / (self.area + 500)

    @property
    def contact_pairs(self) -> np.ndarray:
        """Fukasawa's contact pairs: whole surface residues that touch through atoms which both lose area."""
        return self.residue_pairs[self.residue_bonds & CONTACT_PAIR > 0]


def bury(first: Surface, second: Surface, operator: np.ndarray) -> Burial:
    """The interface of `first` with `second` moved by `operator`. Chains that do not touch give an area of 0."""
    placement, back = _between_frames(first.frame, operator, second.frame)
    moved = _moved(placement, second.xyz)
    atoms_a, atoms_b, pairs, distances = _near_atoms(first.xyz, moved)
    if len(pairs) > MAX_ATOM_PAIRS:
        raise InputError(f"two chains have over {MAX_ATOM_PAIRS:,} pairs of atoms in contact, which is the limit")
    xyz_a, xyz_b = first.xyz[atoms_a], moved[atoms_b]
    # Each chain's points stay in its own frame, so the partner is brought there.
    side_a = _side(first, atoms_a, xyz_a, xyz_b, second.radii[atoms_b])
    side_b = _side(second, atoms_b, xyz_b, _moved(back, xyz_a), first.radii[atoms_a])
    bonds = _bonds(pairs, distances, _describe(side_a, first.xyz), _describe(side_b, moved))
    area = float(side_a.atom_buried.sum() + side_b.atom_buried.sum()) / 2
    return Burial(side_a, side_b, operator, placement[:, 3], area, pairs, distances, *bonds)


def _side(surface: Surface, atoms: np.ndarray, xyz: np.ndarray, partner: np.ndarray, radii: np.ndarray) -> Side:
    buried = lost_areas(surface, atoms, partner, radii)
    chain = surface.chain
    by_residue = np.bincount(chain.atom_residues[atoms], buried, len(chain.positions))
    return Side(surface, atoms, xyz, partner, radii, buried, by_residue)


def _describe(side: Side, xyz: np.ndarray) -> tuple[np.ndarray, ...]:
    """What `_bonds` needs of a side."""
    surface, chain = side.surface, side.surface.chain
    return (
        side.atoms,
        chain.atom_residues,
        chain.atom_starts,
        xyz,
        surface.chemistry,
        side.atom_buried,
        surface.can_pair,
    )


def _between_frames(first: np.ndarray, operator: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The operator that takes the second chain's own frame to the first's, and its inverse."""
    forth = compose(compose(first, operator), invert(second))
    return forth, invert(forth)


@kernel
def _moved(operator: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    moved = np.empty_like(xyz)
    for atom in range(len(xyz)):
        for axis in range(3):
            row = operator[axis]
            moved[atom, axis] = row[0] * xyz[atom, 0] + row[1] * xyz[atom, 1] + row[2] * xyz[atom, 2] + row[3]
    return moved


@kernel
def _in_reach(xyz: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The atoms in or beside a cell that holds one of the others. The grid wraps around, which only adds a few."""
    rows = np.zeros((32, 32), np.uint32)  # a bit for each cell along z
    for other in range(len(others)):
        x, y, z = _cell(others[other, 0]), _cell(others[other, 1]), _cell(others[other, 2])
        rows[x, y] |= (1 << z) | (1 << ((z + 1) & 31)) | (1 << ((z - 1) & 31))
    wide = np.zeros((32, 32), np.uint32)
    for x in range(32):
        for y in range(32):
            for step in range(9 if rows[x, y] else 0):
                wide[(x + step // 3 - 1) & 31, (y + step % 3 - 1) & 31] |= rows[x, y]
    found = np.empty(len(xyz) + 1, np.int32)
    count = 0
    for atom in range(len(xyz)):
        found[count] = atom
        count += (np.int64(wide[_cell(xyz[atom, 0]), _cell(xyz[atom, 1])]) >> _cell(xyz[atom, 2])) & 1
    return found[:count]


@kernel(inline="always")
def _cell(coordinate: float) -> int:
    return int(np.floor(coordinate * (1 / NEAR))) & 31


@kernel(fastmath=True)
def _near_atoms(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each chain's atoms within NEAR of the other, and the pairs of them in contact with their distances."""
    atoms_a, atoms_b = _in_reach(first, second), _in_reach(second, first)
    size = len(atoms_b)
    xs, ys, zs = np.empty(size, np.float32), np.empty(size, np.float32), np.empty(size, np.float32)
    for j, atom in enumerate(atoms_b):
        xs[j], ys[j], zs[j] = second[atom, 0], second[atom, 1], second[atom, 2]
    near, touching = np.float32(NEAR**2), np.float32(CONTACT_DISTANCE**2)
    squared = np.full(size + _BLOCK, near, np.float32)
    is_near = np.zeros(size, np.int32)
    capacity = min(len(atoms_a) * size, MAX_ATOM_PAIRS + size) + 1  # pages that are never written cost nothing
    pairs, distances = np.empty((capacity, 2), np.int32), np.empty(capacity, np.float32)
    kept = count = 0
    for atom in atoms_a:
        x, y, z = first[atom, 0], first[atom, 1], first[atom, 2]
        any_near = any_touching = False
        for j in range(size):
            own = (xs[j] - x) ** 2 + (ys[j] - y) ** 2 + (zs[j] - z) ** 2
            squared[j] = own
            is_near[j] |= own < near
            any_near |= own < near
            any_touching |= own < touching
        for start in range(0, size if any_touching and count <= MAX_ATOM_PAIRS else 0, _BLOCK):
            has_pairs = False
            for j in range(np.uint64(start), np.uint64(start + _BLOCK)):
                has_pairs |= squared[j] < touching
            for j in range(np.uint64(start), np.uint64(start + _BLOCK * has_pairs)):
                if squared[j] < touching:
                    pairs[count, 0] = kept
                    pairs[count, 1] = j
                    distances[count] = np.sqrt(squared[j])
                    count += 1
        atoms_a[kept] = atom
        kept += any_near
    kept_b = 0
    for j in range(size):
        atoms_b[kept_b] = atoms_b[j]
        is_near[j], kept_b = kept_b, kept_b + is_near[j]
    for pair in range(count):
        pairs[pair, 1] = is_near[pairs[pair, 1]]
    return atoms_a[:kept], atoms_b[:kept_b], pairs[:count].copy(), distances[:count].copy()


@kernel
def _bonds(pairs: np.ndarray, distances: np.ndarray, first: tuple, second: tuple) -> tuple:
    """The bonds of each pair of atoms; then the pairs of residues, and theirs."""
    atoms_a, residues_a, starts_a, xyz_a, chemistry_a, buried_a, can_pair_a = first
    atoms_b, residues_b, starts_b, xyz_b, chemistry_b, buried_b, can_pair_b = second
    bonds = np.zeros(len(pairs), np.uint8)
    residue_pairs, residue_bonds = np.empty((len(pairs), 2), np.int32), np.empty(len(pairs), np.uint8)
    partners = np.full(len(can_pair_b), -1, np.int16)  # the bonds of one residue with each of the others
    count = 0
    for k in range(len(pairs)):
        i = atoms_a[pairs[k, 0]]
        j = atoms_b[pairs[k, 1]]
        distance = distances[k]
        a = residues_a[i]
        b = residues_b[j]
        kind_a = chemistry_a[i]
        kind_b = chemistry_b[j]
        if distance <= 3.5 and _match(kind_a, kind_b, DONOR, ACCEPTOR):
            faces = _faces(xyz_a, i, starts_a[a], starts_a[a + 1], xyz_b[j])
            bonds[k] |= HYDROGEN_BOND * (faces and _faces(xyz_b, j, starts_b[b], starts_b[b + 1], xyz_a[i]))
        bonds[k] |= SALT_BRIDGE * (distance <= 4.0 and _match(kind_a, kind_b, CATION, ANION))
        bonds[k] |= HYDROPHOBIC_CONTACT * (distance <= 4.5 and kind_a & kind_b & HYDROPHOBIC > 0)
        if distance <= 4.5 and (kind_a & kind_b & RING or _match(kind_a, kind_b, RING, CATION)):
            ring_a = _ring(xyz_a, chemistry_a, starts_a[a], starts_a[a + 1], i)
            ring_b = _ring(xyz_b, chemistry_b, starts_b[b], starts_b[b + 1], j)
            squared = along = 0.0
            for axis in range(3):
                step = ring_a[0, axis] - ring_b[0, axis]
                squared, along = squared + step**2, along + step * (ring_a[1, axis] + ring_b[1, axis])
            if squared <= 6.0**2:  # a cation has no normal, and must lie within 45° of the ring's
                bonds[k] |= AROMATIC if kind_a & kind_b & RING else PI_CATION * (2 * along**2 >= squared)
        is_buried = min(buried_a[pairs[k, 0]], buried_b[pairs[k, 1]]) >= MIN_BURIED
        partners[b] = max(partners[b], 0) | bonds[k] | CONTACT_PAIR * (is_buried and can_pair_a[a] and can_pair_b[b])
        if k + 1 == len(pairs) or residues_a[atoms_a[pairs[k + 1, 0]]] != a:
            for b in range(len(partners)):
                if partners[b] >= 0:
                    residue_pairs[count, 0] = a
                    residue_pairs[count, 1] = b
                    residue_bonds[count] = partners[b]
                    partners[b] = -1
                    count += 1
    return bonds, residue_pairs[:count], residue_bonds[:count]


@kernel(inline="always")
def _match(kind_a: int, kind_b: int, one: int, other: int) -> bool:
    return bool(kind_a & one and kind_b & other) or bool(kind_a & other and kind_b & one)


@kernel
def _faces(xyz: np.ndarray, atom: int, start: int, stop: int, partner: np.ndarray) -> bool:
    """Whether the partner lies 90° or more from each of the atom's bonds within its residue."""
    for other in range(start, stop):
        squared = dot = 0.0
        for axis in range(3):
            step = xyz[other, axis] - xyz[atom, axis]
            squared, dot = squared + step**2, dot + step * (partner[axis] - xyz[atom, axis])
        if squared < 1.7**2 and dot > 0:
            return False
    return True


@kernel
def _ring(xyz: np.ndarray, chemistry: np.ndarray, start: int, stop: int, atom: int) -> np.ndarray:
    """The centre and unit normal of the ring that `atom` is in; for any other atom, its place and no normal."""
    members = [other for other in range(start, stop) if chemistry[other] & chemistry[atom] & RING] or [atom]
    ring = np.zeros((2, 3))
    length = 1e-12
    p, q, r = xyz[members[0]], xyz[members[len(members) // 3]], xyz[members[-1]]
    for x in range(3):
        y, z = (x + 1) % 3, (x + 2) % 3
        for member in members:
            ring[0, x] += xyz[member, x] / len(members)
        ring[1, x] = (q[y] - p[y]) * (r[z] - p[z]) - (q[z] - p[z]) * (r[y] - p[y])
        length += ring[1, x] ** 2
    for x in range(3):
        ring[1, x] /= length**0.5
    return ring
