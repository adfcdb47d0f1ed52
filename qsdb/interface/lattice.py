"""A crystal as a periodic graph: the asymmetric unit's chain copies, and their contacts with symmetry mates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import gemmi
import numpy as np

from qsdb.errors import InputError
from qsdb.kernels import kernel
from qsdb.structure.contacts import CONTACT_CUTOFF, InterfaceFinder
from qsdb.structure.model import IDENTITY, Chain, Crystal
from qsdb.structure.operators import are_rigid, check_copies, compose, invert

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


def find_lattice(chains: Sequence[Chain], crystal: Crystal | None, finder: InterfaceFinder) -> Lattice:
    """Add a crystal's interfaces to those that `finder` knows; with no crystal, those between the deposited chains."""
    proteins = np.array([index for index, chain in enumerate(chains) if chain.kind == "protein"], np.int64)
    ncs = np.concatenate([IDENTITY[None], crystal.ncs]) if crystal else IDENTITY[None]
    if len(ncs) * len(proteins) > MAX_UNIT_COPIES:
        raise InputError(f"its asymmetric unit has over {MAX_UNIT_COPIES:,} chains, which is the limit")
    if not are_rigid(ncs):
        raise InputError("one of its NCS operators is not a rigid motion")
    members, operators = np.tile(proteins, len(ncs)), np.repeat(ncs, len(proteins), axis=0)
    sources, symmetries = np.arange(len(members)), np.repeat(IDENTITY[None], len(members), axis=0)
    fractionalizer, placed = IDENTITY, operators
    if crystal and len(members):
        fractionalizer = crystal.fractionalizer
        mates, moves = _mates([chains[index] for index in proteins], ncs, crystal)
        sources, symmetries = np.concatenate([sources, mates]), np.concatenate([symmetries, moves])
        placed = np.concatenate([operators, compose(cartesian(moves, fractionalizer), operators[mates])])
    edges = finder.edges(members[sources], placed, anchors=len(members), tolerance=TOLERANCE)
    stays, moved = edges[:, :2].min(axis=1), edges[:, :2].max(axis=1)
    return Lattice(
        members, operators, np.column_stack([stays, sources[moved], edges[:, 2]]), symmetries[moved], fractionalizer
    )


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


def _mates(chains: Sequence[Chain], ncs: np.ndarray, crystal: Crystal) -> tuple[np.ndarray, np.ndarray]:
    """The symmetry mates that may touch the asymmetric unit: the copy that each is made from, and its operator."""
    symmetries, fractionalizer = _symmetries(crystal.space_group), crystal.fractionalizer
    atoms = sum(len(chain.xyz) for chain in chains) * len(ncs) * len(symmetries)
    if not 0 < abs(np.linalg.det(fractionalizer[:, :3])) * atoms * MIN_ATOM_VOLUME < 1:
        raise InputError("its unit cell is too small to hold its atoms")
    centres = np.array([chain.cb.mean(axis=0) for chain in chains])
    radii = [np.sqrt(((chain.cb - at) ** 2).sum(axis=1).max()) for chain, at in zip(chains, centres, strict=True)]
    to_fractions = compose(fractionalizer, ncs)
    fractions = (centres @ to_fractions[:, :, :3].transpose(0, 2, 1) + to_fractions[:, None, :, 3]).reshape(-1, 3)
    images = fractions @ symmetries[:, :, :3].transpose(0, 2, 1) + symmetries[:, None, :, 3]
    reaches = np.tile(radii, len(ncs)) + CONTACT_CUTOFF / 2
    per_angstrom = np.linalg.norm(fractionalizer[:, :3], axis=1)
    if np.prod(4 * reaches.max() * per_angstrom + 1) > MAX_MATES:
        raise InputError("its chains span more unit cells than the limits allow")
    found = _near_images(fractions, images, reaches, np.linalg.inv(fractionalizer[:, :3]), per_angstrom)
    check_copies(len(found))
    moves = symmetries[found[:, 0]]
    moves[:, :, 3] += found[:, 2:]
    return found[:, 1], moves


@kernel
def _near_images(
    centres: np.ndarray, images: np.ndarray, reaches: np.ndarray, cell: np.ndarray, per_angstrom: np.ndarray
) -> np.ndarray:
    """Rows of symmetry operation, copy and three whole translations that bring its sphere to one of the unit's."""
    found, count = np.empty((MAX_MATES, 5), np.int64), 0
    low, high = np.empty(3, np.int64), np.empty(3, np.int64)
    for symmetry in range(len(images)):
        for copy in range(len(centres)):
            first = count
            for anchor in range(len(centres)):
                reach = reaches[copy] + reaches[anchor]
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
