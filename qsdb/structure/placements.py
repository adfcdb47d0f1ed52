"""The distinct ways in which one deposited chain lies beside another, among the copies of an assembly or lattice.

A sphere is four numbers: the centre of a chain's Cβ atoms, and the radius that holds them.
"""

from typing import NamedTuple

import numpy as np

from qsdb.errors import InputError
from qsdb.kernels import kernel

MAX_NEIGHBOUR_PAIRS = 5_000_000
MAX_PLACEMENTS = 10_000  # of one chain around another

_MAX_BUCKETS = 2**20


class Placements(NamedTuple):
    """P placements: the first chain where it stands, and the second moved by an operator."""

    chains: np.ndarray  # (P, 2) int64
    operators: np.ndarray  # (P, 3, 4)
    slacks: np.ndarray  # (P,): Å by which the rounding of rotations may have moved the second chain


class Copies(NamedTuple):
    """K chain copies."""

    chains: np.ndarray  # (K,) int64: index in the spheres
    operators: np.ndarray  # (K, 3, 4)
    inverses: np.ndarray  # (K, 3, 4)


def place_neighbours(
    copies: Copies, spheres: np.ndarray, known: Placements, *, anchors: int, cutoff: float, tolerance: float
) -> tuple[np.ndarray, Placements]:
    """Pairs of copies whose spheres come within `cutoff` Å, and the `known` placements followed by their new ones.

    The pairs are (N, 3) int32: two copies, of which one is among the first `anchors`, and their placement.
    """
    pairs = _near_copies(copies.chains, copies.operators, spheres, anchors, cutoff)
    if len(pairs) <= MAX_NEIGHBOUR_PAIRS:
        count = len(known.slacks)
        room = count + len(pairs)
        placements = Placements(np.empty((room, 2), np.int64), np.empty((room, 3, 4)), np.empty(room))
        for column, values in zip(placements, known, strict=True):
            column[:count] = values
        count = _place(pairs, copies, spheres, placements, count, tolerance)
        if count >= 0:
            return pairs, Placements(*(column[:count].copy() for column in placements))
    raise InputError("its chain copies are packed more densely, or less regularly, than the limits allow")


@kernel
def bounding_sphere(points: np.ndarray) -> np.ndarray:
    sphere = np.zeros(4)
    for point in points:
        for axis in range(3):
            sphere[axis] += point[axis] / len(points)
    for point in points:
        sphere[3] = max(sphere[3], squared_distance(point, sphere))
    sphere[3] **= 0.5
    return sphere


@kernel(inline="always")
def squared_distance(a: np.ndarray, b: np.ndarray) -> float:
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2


@kernel(inline="always")
def moved(operator: np.ndarray, point: np.ndarray, axis: int) -> float:
    """One coordinate of a moved point."""
    return (
        operator[axis, 0] * point[0] + operator[axis, 1] * point[1] + operator[axis, 2] * point[2] + operator[axis, 3]
    )


@kernel
def rounding_slack(operator: np.ndarray, sphere: np.ndarray) -> float:
    """How far the rounding of a rotation, seen in its lack of orthogonality, may have moved a chain."""
    error = 0.0
    for i in range(3):
        for j in range(3):
            dot = operator[0, i] * operator[0, j] + operator[1, i] * operator[1, j] + operator[2, i] * operator[2, j]
            error = max(error, abs(dot - (i == j)))
    return min(2.0, 2 * error * ((sphere[0] ** 2 + sphere[1] ** 2 + sphere[2] ** 2) ** 0.5 + sphere[3]))


@kernel
def _near_copies(
    chains: np.ndarray, operators: np.ndarray, spheres: np.ndarray, anchors: int, cutoff: float
) -> np.ndarray:
    """(N, 3): two copies, the lower chain first, and room for their placement. It stops one pair past the limit."""
    placed = np.empty((len(chains), 4))
    for k, chain in enumerate(chains):
        for axis in range(3):
            placed[k, axis] = moved(operators[k], spheres[chain], axis)
        placed[k, 3] = spheres[chain, 3] * 1.01 + cutoff / 2
    pairs = np.empty((min(anchors * len(chains), MAX_NEIGHBOUR_PAIRS + 1), 3), np.int32)
    count = 0
    for i in range(anchors):
        x, y, z, radius = placed[i]
        for j in range(i + 1, len(chains)):
            squared = (x - placed[j, 0]) ** 2 + (y - placed[j, 1]) ** 2 + (z - placed[j, 2]) ** 2
            if squared < (radius + placed[j, 3]) ** 2:
                pairs[count, 0], pairs[count, 1] = (i, j) if chains[i] <= chains[j] else (j, i)
                count += 1
                if count > MAX_NEIGHBOUR_PAIRS:
                    return pairs
    return pairs[:count]


@kernel
def _place(
    pairs: np.ndarray, copies: Copies, spheres: np.ndarray, placements: Placements, count: int, tolerance: float
) -> int:
    """Give each pair its placement, adding new ones after the first `count`. The new count, or -1 past the limit."""
    # Placements are chained in buckets by their two chains, the latest first.
    latest = np.full(min(len(spheres) ** 2, _MAX_BUCKETS), -1, np.int32)
    earlier = np.empty(len(placements.slacks), np.int32)
    for k in range(count):
        bucket = (placements.chains[k, 0] * len(spheres) + placements.chains[k, 1]) % len(latest)
        earlier[k] = latest[bucket]
        latest[bucket] = k
    for row in range(len(pairs)):
        i, j = pairs[row, 0], pairs[row, 1]
        a, b = copies.chains[i], copies.chains[j]
        bucket = (a * len(spheres) + b) % len(latest)
        sphere = spheres[b]
        slack = max(rounding_slack(copies.operators[i], sphere), rounding_slack(copies.operators[j], sphere))
        relative = placements.operators[count]  # drafted in the first free row
        found = -1
        for turn in range(2 if a == b else 1):  # a chain beside itself may be known from the other copy's side
            if turn:
                i, j = j, i
            _compose(copies.inverses[i], copies.operators[j], relative)
            found = latest[bucket]
            seen = 0
            while found >= 0:
                if placements.chains[found, 0] == a and placements.chains[found, 1] == b:
                    reach = tolerance + slack + placements.slacks[found]
                    if _is_near(relative, placements.operators[found], sphere, reach):
                        break
                found = earlier[found]
                seen += 1
            if seen > MAX_PLACEMENTS:
                return -1
            if found >= 0:
                break
        if found < 0:
            found = count
            count += 1
            placements.chains[found, 0], placements.chains[found, 1] = a, b
            placements.slacks[found] = slack
            earlier[found] = latest[bucket]
            latest[bucket] = found
        pairs[row, 0], pairs[row, 1], pairs[row, 2] = i, j, found
    return count


@kernel(inline="always")
def _compose(outer: np.ndarray, inner: np.ndarray, product: np.ndarray) -> None:
    for row in range(3):
        for column in range(4):
            product[row, column] = moved(outer, inner[:, column], row) - (column < 3) * outer[row, 3]


@kernel(inline="always")
def _is_near(operator: np.ndarray, other: np.ndarray, sphere: np.ndarray, reach: float) -> bool:
    """Whether two operators put a chain's centre, and its rim, within `reach` of each other."""
    shift = turn = 0.0
    for row in range(3):
        along = operator[row, 3] - other[row, 3]
        for column in range(3):
            difference = operator[row, column] - other[row, column]
            along += difference * sphere[column]
            turn += difference**2
        shift += along**2
        if shift > reach**2:
            return False
    return shift + turn * sphere[3] ** 2 / 2 <= reach**2
