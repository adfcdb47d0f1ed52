"""A crystal as a periodic graph: the asymmetric unit's chain copies, and their contacts with symmetry mates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import gemmi
import numpy as np

from qsdb.errors import InputError
from qsdb.kernels import kernel
from qsdb.structure.contacts import CONTACT_CUTOFF, InterfaceFinder
from qsdb.structure.mixed_contacts import MixedFinder, others_first
from qsdb.structure.model import IDENTITY, Chain, Crystal
from qsdb.structure.operators import apply, are_rigid, check_copies, compose, invert

# Å. Strict NCS holds only roughly across a crystal's own axes, while distinct placements lie much further apart.
TOLERANCE = 2.0
MIN_ATOM_VOLUME = 6.0  # Å³ of cell for each heavy atom; packed protein needs 17, so this allows a mate's overlap
MAX_MATES = 200_000
MAX_UNIT_COPIES = 5_000


@dataclass(frozen=True, eq=False)
class Lattice:
    """N copies make the asymmetric unit. Each of E edges joins one of them to a symmetry mate of another, or itself."""

    chains: np.ndarray  # (N,): index in Structure.chains
    operators: np.ndarray  # (N, 3, 4): identity, or NCS
    edges: np.ndarray  # (E, 3): the copy that stays, the copy that moves, index in the finder's interfaces
    symmetries: np.ndarray  # (E, 3, 4): how it moves, in fractional coordinates
    fractionalizer: np.ndarray  # (3, 4)

    def keeping(self, interfaces: list[int]) -> "Lattice":
        """With only the edges of some interfaces, in rising order, which are numbered anew."""
        is_kept = np.isin(self.edges[:, 2], interfaces)
        edges = self.edges[is_kept]
        edges[:, 2] = np.searchsorted(interfaces, edges[:, 2])
        return replace(self, edges=edges, symmetries=self.symmetries[is_kept])


def find_lattice(chains: Sequence[Chain], crystal: Crystal | None, finder: InterfaceFinder) -> Lattice:
    """Add a crystal's interfaces between proteins to those that `finder` knows; with no crystal, the deposited ones."""
    proteins = np.array([index for index, chain in enumerate(chains) if chain.kind == "protein"], np.int64)
    return _lattice(proteins, len(proteins), crystal, finder)


def find_mixed_lattice(crystal: Crystal | None, finder: MixedFinder) -> Lattice:
    """The same for the mixed interfaces. Every chain with atoms is in its asymmetric unit."""
    return _lattice(*others_first(finder.chains, np.arange(len(finder.chains))), crystal, finder)


def unit_operators(crystal: Crystal | None) -> np.ndarray:
    """Those that make the asymmetric unit of the deposited atoms, the identity first."""
    return np.concatenate([IDENTITY[None], crystal.ncs]) if crystal else IDENTITY[None]


def placed_spheres(spheres: np.ndarray, operators: np.ndarray) -> np.ndarray:
    """(N, 4) spheres, each moved by its operator."""
    return np.column_stack([apply_each(operators, spheres[:, :3]), spheres[:, 3]])


def apply_each(operators: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    return np.einsum("nij,nj->ni", operators[:, :, :3], xyz) + operators[:, :, 3]


def find_mates(
    spheres: np.ndarray, anchors: np.ndarray, crystal: Crystal, cutoff: float
) -> tuple[np.ndarray, np.ndarray]:
    """The mates of `spheres` within `cutoff` Å of an anchor sphere: the index of each, and its fractional operator."""
    symmetries, fractionalizer = _symmetries(crystal.space_group), crystal.fractionalizer
    fractions = apply(fractionalizer, spheres[:, :3])
    images = fractions @ symmetries[:, :, :3].transpose(0, 2, 1) + symmetries[:, None, :, 3]
    reaches, anchor_reaches = spheres[:, 3] + cutoff / 2, anchors[:, 3] + cutoff / 2
    per_angstrom = np.linalg.norm(fractionalizer[:, :3], axis=1)
    if np.prod(2 * (reaches.max() + anchor_reaches.max()) * per_angstrom + 1) > MAX_MATES:
        raise InputError("its chains span more unit cells than the limits allow")
    centres, cell = apply(fractionalizer, anchors[:, :3]), np.linalg.inv(fractionalizer[:, :3])
    found = _near_images(centres, anchor_reaches, images, reaches, cell, per_angstrom)
    moves = symmetries[found[:, 0]]
    moves[:, :, 3] += found[:, 2:]
    return found[:, 1], moves


def cartesian(symmetries: np.ndarray, fractionalizer: np.ndarray) -> np.ndarray:
    return compose(invert(fractionalizer), compose(symmetries, fractionalizer))


def operator_names(operators: np.ndarray, crystal: Crystal | None) -> list[str]:
    """Each operator as a crystallographer writes it (`-x+1,y,-z`), or else as its rows in Å (`1 0 0 5.2; ...`)."""
    fractionalizer = crystal.fractionalizer if crystal else IDENTITY
    steps = compose(fractionalizer, compose(operators, invert(fractionalizer))) * gemmi.Op.DEN
    whole = steps.round()
    is_exact = (np.abs(steps - whole).max(axis=(1, 2)) < 0.2) & ~(whole[:, :, :3] % gemmi.Op.DEN).any(axis=(1, 2))
    if crystal is None:
        is_exact &= (whole == IDENTITY * gemmi.Op.DEN).all(axis=(1, 2))
    return [
        as_operation(rounded).triplet()
        if has_triplet
        else "; ".join(" ".join(f"{value:g}" for value in row) for row in operator.round(4) + 0.0)
        for operator, rounded, has_triplet in zip(operators, whole / gemmi.Op.DEN, is_exact, strict=True)
    ]


def as_operation(symmetry: np.ndarray) -> gemmi.Op:
    """A fractional (3, 4) operator in exact integers."""
    operation, rows = gemmi.Op(), np.rint(symmetry * gemmi.Op.DEN).astype(int).tolist()
    operation.rot, operation.tran = [row[:3] for row in rows], [row[3] for row in rows]
    return operation


@cache
def _symmetries(space_group: str) -> np.ndarray:
    """(G, 3, 4) in fractional coordinates, the identity first."""
    return np.array([operation.float_seitz()[:3] for operation in gemmi.SpaceGroup(space_group).operations()], float)


def _lattice(deposited: np.ndarray, wanted: int, crystal: Crystal | None, finder: InterfaceFinder) -> Lattice:
    """The lattice of some deposited chains, with the interfaces that hold one of the first `wanted` of them."""
    ncs = unit_operators(crystal)
    if len(ncs) * len(deposited) > MAX_UNIT_COPIES:
        raise InputError(f"its asymmetric unit has over {MAX_UNIT_COPIES:,} chains, which is the limit")
    if not are_rigid(ncs):
        raise InputError("one of its NCS operators is not a rigid motion")
    parts = np.split(deposited, [wanted])
    members = np.concatenate([np.tile(part, len(ncs)) for part in parts])
    operators = np.concatenate([np.repeat(ncs, len(part), axis=0) for part in parts])
    anchors = wanted * len(ncs)
    sources, symmetries = np.arange(len(members)), np.repeat(IDENTITY[None], len(members), axis=0)
    fractionalizer, placed = IDENTITY, operators
    if crystal and anchors:
        fractionalizer = crystal.fractionalizer
        _check_volume([finder.chains[index] for index in deposited], crystal)
        spheres = placed_spheres(finder.spheres[members], operators)
        mates, moves = find_mates(spheres, spheres[:anchors], crystal, CONTACT_CUTOFF)
        check_copies(len(mates))
        sources, symmetries = np.concatenate([sources, mates]), np.concatenate([symmetries, moves])
        placed = np.concatenate([operators, compose(cartesian(moves, fractionalizer), operators[mates])])
    edges = finder.edges(members[sources], placed, anchors=anchors, tolerance=TOLERANCE)
    stays, moved = edges[:, :2].min(axis=1), edges[:, :2].max(axis=1)
    return Lattice(
        members, operators, np.column_stack([stays, sources[moved], edges[:, 2]]), symmetries[moved], fractionalizer
    )


def _check_volume(chains: Sequence[Chain], crystal: Crystal) -> None:
    """Only proteins are summed, since several other chains may take turns at one site."""
    atoms = sum(len(chain.xyz) for chain in chains if chain.kind == "protein") or max(len(each.xyz) for each in chains)
    atoms *= (len(crystal.ncs) + 1) * len(_symmetries(crystal.space_group))
    if not 0 < abs(np.linalg.det(crystal.fractionalizer[:, :3])) * atoms * MIN_ATOM_VOLUME < 1:
        raise InputError("its unit cell is too small to hold its atoms")


@kernel
def _near_images(
    centres: np.ndarray,
    anchor_reaches: np.ndarray,
    images: np.ndarray,
    reaches: np.ndarray,
    cell: np.ndarray,
    per_angstrom: np.ndarray,
) -> np.ndarray:
    """Rows of symmetry operation, copy and three whole translations that bring its sphere to an anchor's."""
    found, count = np.empty((MAX_MATES, 5), np.int64), 0
    low, high = np.empty(3, np.int64), np.empty(3, np.int64)
    for symmetry in range(len(images)):
        for copy in range(len(reaches)):
            first = count
            for anchor in range(len(centres)):
                reach = reaches[copy] + anchor_reaches[anchor]
                for axis in range(3):
                    gap = centres[anchor, axis] - images[symmetry, copy, axis]
                    low[axis] = np.ceil(gap - reach * per_angstrom[axis])
                    high[axis] = np.floor(gap + reach * per_angstrom[axis]) + 1
                for a in range(low[0], high[0]):
                    for b in range(low[1], high[1]):
                        for c in range(low[2], high[2]):
                            u = images[symmetry, copy, 0] + a - centres[anchor, 0]
                            v = images[symmetry, copy, 1] + b - centres[anchor, 1]
                            w = images[symmetry, copy, 2] + c - centres[anchor, 2]
                            squared = 0.0
                            for axis in range(3):
                                squared += (cell[axis, 0] * u + cell[axis, 1] * v + cell[axis, 2] * w) ** 2
                            is_new = squared < reach**2 and (symmetry | a | b | c) != 0 and count < MAX_MATES
                            for row in range(first, count if is_new else first):
                                is_new &= found[row, 2] != a or found[row, 3] != b or found[row, 4] != c
                            if is_new:
                                for column, value in enumerate((symmetry, copy, a, b, c)):
                                    found[count, column] = value
                                count += 1
    return found[:count].copy()
