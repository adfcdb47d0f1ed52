"""Screw symmetry, and whether it makes a filament or a short spiral."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qsdb.structure.contacts import CONTACT_CUTOFF, DISTANCE_UNIT, InterfaceFinder
from qsdb.structure.landmarks import nearest_copies
from qsdb.structure.model import Chain
from qsdb.structure.operators import apply, compose, superpose

FILAMENT_REPEATS = 10  # from this many, any screw is a piece of a filament

_TOLERANCE = 3.0  # Å RMSD over a copy's landmarks
_MIN_RISE = 1.0  # Å a step
_MIN_TWIST = 5.0  # degrees; a step that turns less has no axis of its own
_MIN_CARRIED = 0.6  # of the copies, which a step must lay on others
_NEAR_STEPS = 4  # neighbours to which a step may lead
_FAR_STEPS = 12  # in a filament, where the next subunit may lie across the axis
_MAX_CONTINUED = 2000  # copies; a repeat that needs more to clear its own height is far too flat a screw
_CLASH = 3.0  # Å between Cβ atoms
_MAX_CLASHES = 0.1  # for each residue
_SECOND_BOND = 0.2  # of the contacts that a repeat makes with its closest


class Screw(NamedTuple):
    operator: np.ndarray  # (3, 4)
    axis: np.ndarray  # (3,)
    rise: float  # Å
    image: np.ndarray  # (K,): the copy on which it lays each, or -1
    is_near: bool


def find_screw(
    chains: Sequence[Chain], copies: np.ndarray, operators: np.ndarray, types: np.ndarray, points: np.ndarray
) -> tuple[bool, bool]:
    """Whether an assembly with these landmarks has screw symmetry, and whether it is a piece of a filament."""
    has_screw = False
    is_long = np.bincount(types).min() >= FILAMENT_REPEATS
    for screw in _screws(points, types):
        has_screw |= screw.is_near
        if (screw.is_near and is_long) or _continues_as_filament(chains, copies, operators, screw):
            return True, True
    return has_screw, False


def _screws(points: np.ndarray, types: np.ndarray) -> Iterator[Screw]:
    """The steps from the most central copy to a neighbour that rise along their axis and carry most copies along."""
    rarest = np.flatnonzero(types == types.max())
    centres = points[rarest].mean(axis=1)
    middle = np.argmin(((centres - points.mean(axis=(0, 1))) ** 2).sum(axis=1))
    neighbours = np.argsort(((centres - centres[middle]) ** 2).sum(axis=1))[1 : 1 + _FAR_STEPS]
    for rank, neighbour in enumerate(neighbours):
        origin, target = rarest[middle], rarest[neighbour]
        moved = apply(superpose(points[origin], points[target]), points)
        image, _ = nearest_copies(moved, points, types, origin, target, _TOLERANCE, len(points))
        is_carried = image >= 0
        if _MIN_CARRIED * len(points) <= np.count_nonzero(is_carried) < len(points):
            before, after = points[is_carried].reshape(-1, 3), points[image[is_carried]].reshape(-1, 3)
            step, axis, rise = _fit_step(before, after)
            if rise >= _MIN_RISE:
                yield Screw(step, axis, rise, image, rank < _NEAR_STEPS)


def _fit_step(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The operator that lays (N, 3) points on others, its axis and its rise. Near a translation, that is the axis."""
    step = superpose(before, after)
    shift = (after - before).mean(axis=0)
    is_straight = np.trace(step[:, :3]) > 1 + 2 * math.cos(math.radians(_MIN_TWIST))
    if is_straight or 3 * np.mean((after - before - shift) ** 2) < (_TOLERANCE / 2) ** 2:
        axis = shift / max(np.linalg.norm(shift), 1)
    else:
        axis = np.linalg.svd(step[:, :3] - np.eye(3))[2][2]
    return step, axis, abs(float(shift @ axis))


def _continues_as_filament(chains: Sequence[Chain], copies: np.ndarray, operators: np.ndarray, screw: Screw) -> bool:
    """Whether the screw can go on without a clash, and then bonds each repeat to two others ahead of it.

    A spiral ring or a collagen runs into itself. A string of subunits, as any crystal has, bonds only to the next.
    """
    repeat = np.setdiff1d(np.arange(len(copies)), screw.image)
    if not len(repeat):
        return False
    heights = np.concatenate([apply(operators[k], chains[copies[k]].cb) @ screw.axis for k in repeat])
    reach = math.ceil((np.ptp(heights) + CONTACT_CUTOFF) / screw.rise)
    if reach * len(repeat) > _MAX_CONTINUED:
        return False
    placed = [operators[repeat]]
    for _ in range(reach):
        placed.append(compose(screw.operator, placed[-1]))
    finder = InterfaceFinder(chains)
    edges = finder.edges(np.tile(copies[repeat], len(placed)), np.concatenate(placed), anchors=len(repeat))
    contacts = np.zeros(len(placed) + 1)  # by the number of steps between two repeats
    clashes = 0
    for a, b, index in edges.tolist():
        if steps := max(a, b) // len(repeat):
            distances = finder.interfaces[index].distances
            contacts[steps] += len(distances)
            clashes += int(np.count_nonzero(distances < _CLASH / DISTANCE_UNIT))
    second, most = np.sort(contacts)[-2:]
    return bool(clashes <= _MAX_CLASHES * len(heights) and second > _SECOND_BOND * most)
