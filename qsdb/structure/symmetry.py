"""The point group of an assembly, or its screw symmetry, from a few landmarks on each chain copy."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qsdb.structure.helices import find_screw
from qsdb.structure.landmarks import landmarks, nearest_copies
from qsdb.structure.model import Chain
from qsdb.structure.operators import best_rotation

HELICAL = "H"

# Å RMSD over the landmarks. A small assembly gets less than the larger ones, down to CLOSE.
CLOSE = 3.0
TOLERANCE = 5.0
_MAX_RELATIVE = 0.4  # of the landmarks' radius of gyration

_FIRST_MATCH = 15.0  # Å; a rotation fitted to one chain may misplace distant ones by this much


class Symmetry(NamedTuple):
    name: str  # `C1`, `Cn`, `Dn`, `T`, `O`, `I` or `H`
    order: int = 1  # the number of its rotations; 1 for a screw
    is_filament: bool = False
    deviation: float = 0.0  # Å RMSD of its worst generator


def find_symmetry(chains: Sequence[Chain], copies: np.ndarray, operators: np.ndarray, types: np.ndarray) -> Symmetry:
    """The symmetry of copies k = `chains[copies[k]]` moved by `operators[k]`.

    Only chains of one type stand for each other, so haemoglobin is C2. A close screw comes before a loose point group.
    """
    counts = np.bincount(types).tolist()
    if math.gcd(*counts) == 1 and min(counts) < 3:
        return Symmetry("C1")
    points = landmarks(chains, copies, operators, types)
    found = point_group(points, types, TOLERANCE)
    close = found if found.deviation <= CLOSE or min(counts) < 3 else point_group(points, types, CLOSE)
    if min(counts) >= 3 * close.order and close.name[0] in "CD":
        has_screw, is_filament = find_screw(chains, copies, operators, types, points)
        if has_screw:
            return Symmetry(HELICAL, is_filament=is_filament)
    return found if found.order > close.order else close


def point_group(points: np.ndarray, kinds: np.ndarray, tolerance: float) -> Symmetry:
    """The rotations that lay each copy's (K, 8, 3) landmarks on those of another of its kind. Kinds count from 0."""
    counts = np.bincount(kinds).tolist()
    if math.gcd(*counts) == 1:
        return Symmetry("C1")
    points = points - points.mean(axis=(0, 1))
    gyration = math.sqrt(3 * np.vdot(points, points) / points.size)
    rarest = np.flatnonzero(kinds == len(counts) - 1 - counts[::-1].index(min(counts)))
    group, deviation = _rotations(points, kinds, rarest, min(tolerance, max(_MAX_RELATIVE * gyration, CLOSE)))
    return Symmetry(_group_name(group, rarest[0]), len(group), deviation=deviation)


def _rotations(
    points: np.ndarray, kinds: np.ndarray, candidates: np.ndarray, tolerance: float
) -> tuple[list[np.ndarray], float]:
    """The permutations of copies that rotations about the origin make, and the RMSD of the worst generator."""
    origin = int(candidates[0])
    flat = points.reshape(-1, 3)
    group = {origin: np.arange(len(points))}  # by where each takes `origin`
    generators: list[np.ndarray] = []
    worst = 0.0
    # Stacked layers nearly change places with no turn at all. A true rotation turns by twice this, or more.
    max_trace = 1 + 2 * math.cos(math.pi / len(candidates))
    radii = np.sqrt((points[candidates] ** 2).sum(axis=2))
    for target in candidates[np.abs(radii - radii[0]).mean(axis=1) < 2 * tolerance].tolist():
        if target in group:
            continue
        rotation = best_rotation(points[origin], points[target])
        image, squared = nearest_copies(
            (flat @ rotation.T).reshape(points.shape), points, kinds, origin, target, _FIRST_MATCH, 0
        )
        if image.min() < 0 or (image == group[origin]).any():  # no chain can lie on an axis
            continue
        if squared > CLOSE**2:
            goal = points[image].reshape(-1, 3)
            rotation = best_rotation(flat, goal)
            squared = 3 * np.mean((flat @ rotation.T - goal) ** 2)
        if squared > tolerance**2 or rotation.trace() > max_trace:
            continue
        if larger := _generated([*generators, image], origin):
            group = larger
            generators.append(image)
            worst = max(worst, squared)
    return list(group.values()), math.sqrt(worst)


def _generated(generators: list[np.ndarray], origin: int) -> dict[int, np.ndarray] | None:
    """The group that permutations generate; None if it is no group of rotations, in which none but one fixes a copy."""
    queue = [np.arange(len(generators[0]))]
    group = {int(origin): queue[0]}
    for element in queue:
        for generator in generators:
            product = generator[element]
            known = group.setdefault(int(product[origin]), product)
            if known is product:
                queue.append(product)
            elif known.tobytes() != product.tobytes():
                return None
    return group


def _group_name(group: list[np.ndarray], origin: int) -> str:
    highest = 1
    for element in group:
        order = 1
        copy = element[origin]
        while copy != origin:
            order += 1
            copy = element[copy]
        highest = max(highest, order)
    cubic = {(12, 3): "T", (24, 4): "O", (60, 5): "I"}
    return cubic.get((len(group), highest), f"D{highest}" if len(group) == 2 * highest else f"C{highest}")
