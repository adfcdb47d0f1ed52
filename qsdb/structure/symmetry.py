"""The point group of an assembly, or its screw symmetry, from a few landmarks on each chain copy."""

import math
from collections.abc import Sequence

import numpy as np

from qsdb.kernels import kernel
from qsdb.sequence.align import align
from qsdb.structure.model import Chain
from qsdb.structure.operators import apply, best_rotation, superpose

HELICAL = "H"
TOLERANCE = 3.0  # Å RMSD over the landmarks

_LANDMARKS = 8
_FIRST_MATCH = 15.0  # Å; a rotation fitted to one chain may misplace distant ones by this much
_MIN_RISE = 1.0  # Å a subunit
_SCREW_CANDIDATES = 4


def find_symmetry(chains: Sequence[Chain], copies: np.ndarray, operators: np.ndarray, types: np.ndarray) -> str:
    """`C1`, `Cn`, `Dn`, `T`, `O`, `I` or `H` for copy k = `chains[copies[k]]` moved by `operators[k]`.

    Only chains of one type stand for each other, so haemoglobin is C2.
    """
    counts = np.bincount(types).tolist()
    if math.gcd(*counts) == 1 and min(counts) < 3:
        return "C1"
    points = _landmarks(chains, copies, operators, types)
    points -= points.mean(axis=(0, 1))
    rarest = np.flatnonzero(types == len(counts) - 1)
    group = _rotations(points, types, rarest) if math.gcd(*counts) > 1 else [np.arange(len(types))]
    name = _group_name(group, rarest[0])
    may_be_helix = len(rarest) >= 3 * len(group) and name[0] in "CD"
    return HELICAL if may_be_helix and _has_screw(points, types, rarest) else name


def _landmarks(chains: Sequence[Chain], copies: np.ndarray, operators: np.ndarray, types: np.ndarray) -> np.ndarray:
    """(K, 8, 3): centroids of eight stretches of the residues that all chains of a type have."""
    deposited = np.empty((len(chains), _LANDMARKS, 3))
    members: dict[int, list[int]] = {}
    for index, kind in dict(zip(copies.tolist(), types.tolist(), strict=True)).items():
        members.setdefault(kind, []).append(index)
    for indexes in members.values():
        reference = min(chains[index].sequence for index in indexes)
        numbered = [
            chain.positions
            if chain.sequence == reference
            else align(chain.sequence, reference).mapping[chain.positions]
            for chain in (chains[index] for index in indexes)
        ]
        is_common = np.bincount(np.concatenate(numbered) + 1) == len(indexes)
        is_common[0] = False
        if np.count_nonzero(is_common) < _LANDMARKS:
            is_common[:] = True
        for index, positions in zip(indexes, numbered, strict=True):
            deposited[index] = _stretch_centroids(chains[index].cb[is_common[positions + 1]])
    return deposited[copies] @ operators[:, :, :3].transpose(0, 2, 1) + operators[:, None, :, 3]


@kernel
def _stretch_centroids(points: np.ndarray) -> np.ndarray:
    centroids = np.zeros((_LANDMARKS, 3))
    for k in range(_LANDMARKS):
        start = k * len(points) // _LANDMARKS
        stop = max((k + 1) * len(points) // _LANDMARKS, start + 1)
        for i in range(start, stop):
            for axis in range(3):
                centroids[k, axis] += points[i, axis] / (stop - start)
    return centroids


def _rotations(points: np.ndarray, types: np.ndarray, candidates: np.ndarray) -> list[np.ndarray]:
    """The permutations of copies that rotations about the origin make."""
    origin, flat = candidates[0], points.reshape(-1, 3)
    group = {int(origin): np.arange(len(points))}  # by where each takes `origin`
    generators: list[np.ndarray] = []
    radii = np.sqrt((points[candidates] ** 2).sum(axis=2))
    for target in candidates[np.abs(radii - radii[0]).mean(axis=1) < 2 * TOLERANCE].tolist():
        if target in group:
            continue
        rotation = best_rotation(points[origin], points[target])
        image, squared = _nearest(points @ rotation.T, points, types, _FIRST_MATCH, 0)
        if image.min() < 0 or image[origin] != target or np.bincount(image).max() > 1:
            continue
        if squared > TOLERANCE**2:
            goal = points[image].reshape(-1, 3)
            squared = 3 * np.mean((flat @ best_rotation(flat, goal).T - goal) ** 2)
        if squared <= TOLERANCE**2 and (larger := _generated([*generators, image], origin)):
            group = larger
            generators.append(image)
    return list(group.values())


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
        order, copy = 1, element[origin]
        while copy != origin:
            order, copy = order + 1, element[copy]
        highest = max(highest, order)
    cubic = {(12, 3): "T", (24, 4): "O", (60, 5): "I"}
    return cubic.get((len(group), highest), f"D{highest}" if len(group) == 2 * highest else f"C{highest}")


def _has_screw(points: np.ndarray, types: np.ndarray, candidates: np.ndarray) -> bool:
    """Whether a step from the most central copy to a neighbour rises along its axis and carries most copies along."""
    centers = points[candidates].mean(axis=1)
    middle = np.argmin((centers**2).sum(axis=1))
    for neighbour in np.argsort(((centers - centers[middle]) ** 2).sum(axis=1))[1 : 1 + _SCREW_CANDIDATES]:
        step = superpose(points[candidates[middle]], points[candidates[neighbour]])
        shift = centers[neighbour] - centers[middle]
        is_translation = np.trace(step[:, :3]) > 1 + 2 * math.cos(math.radians(5))
        axis = shift / max(np.linalg.norm(shift), 1) if is_translation else np.linalg.svd(step[:, :3] - np.eye(3))[2][2]
        if abs(shift @ axis) >= _MIN_RISE:
            image, _ = _nearest(apply(step, points), points, types, TOLERANCE, len(points))
            if 0.6 * len(points) <= np.count_nonzero(image >= 0) < len(points):
                return True
    return False


@kernel
def _nearest(
    moved: np.ndarray, points: np.ndarray, types: np.ndarray, limit: float, misses: int
) -> tuple[np.ndarray, float]:
    """For each moved copy, the nearest of its type within `limit` Å RMSD or -1, and the mean squared deviation.

    It gives up after `misses` copies without a partner.
    """
    image, total = np.full(len(points), -1), 0.0
    for i in range(len(points)):
        best = _LANDMARKS * limit**2
        for j in range(len(points)):
            if types[i] == types[j]:
                squared = 0.0
                for k in range(_LANDMARKS):
                    for axis in range(3):
                        squared += (moved[i, k, axis] - points[j, k, axis]) ** 2
                    if squared >= best:
                        break
                if squared < best:
                    best, image[i] = squared, j
        total += best
        misses -= image[i] < 0
        if misses < 0:
            break
    return image, total / (_LANDMARKS * len(points))
