"""A few equivalent points on each chain copy, which are all that the search for symmetry moves."""

from collections.abc import Sequence

import numpy as np

from qsdb.kernels import kernel
from qsdb.sequence.align import align
from qsdb.structure.model import Chain

LANDMARKS = 8

_SURE_IDENTITY = 0.5  # from which an alignment needs no better partner
_TAKEN, _RESERVED = -1, -2  # in place of a kind


def landmarks(chains: Sequence[Chain], copies: np.ndarray, operators: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """(K, 8, 3): centroids of eight stretches of the residues that all chains of a kind have.

    Copy k is `chains[copies[k]]` moved by `operators[k]`, and is of kind `kinds[k]`.
    """
    deposited = np.empty((len(chains), LANDMARKS, 3))
    members: dict[int, list[int]] = {}
    for index, kind in dict(zip(copies.tolist(), kinds.tolist(), strict=True)).items():
        members.setdefault(kind, []).append(index)
    for indexes in members.values():
        numberings = _common_numbering({chains[index].sequence for index in indexes})
        numbered = [numberings[chains[index].sequence][chains[index].positions] for index in indexes]
        is_common = np.bincount(np.concatenate(numbered) + 1) == len(indexes)
        is_common[0] = False
        if np.count_nonzero(is_common) < LANDMARKS:
            is_common[:] = True
        for index, positions in zip(indexes, numbered, strict=True):
            deposited[index] = _stretch_centroids(chains[index].cb[is_common[positions + 1]])
    return deposited[copies] @ operators[:, :, :3].transpose(0, 2, 1) + operators[:, None, :, 3]


def _common_numbering(sequences: set[str]) -> dict[str, np.ndarray]:
    """Each sequence's positions in the first, or -1. They join by their best alignments, as distant ones go astray."""
    first, *others = sorted(sequences)
    numberings = {first: np.arange(len(first))}
    partners = dict.fromkeys(others, first)  # each waiting sequence's best match among the numbered
    while partners:
        new = max(partners, key=lambda sequence: align(sequence, partners[sequence]).score)
        known = partners.pop(new)
        mapping = align(new, known).mapping
        numberings[new] = np.where(mapping >= 0, numberings[known][mapping], -1)
        for sequence, partner in partners.items():
            alignment = align(sequence, partner)
            if alignment.identity < _SURE_IDENTITY and align(sequence, new).score > alignment.score:
                partners[sequence] = new
    return numberings


@kernel
def _stretch_centroids(points: np.ndarray) -> np.ndarray:
    centroids = np.zeros((LANDMARKS, 3))
    for k in range(LANDMARKS):
        start = k * len(points) // LANDMARKS
        stop = max((k + 1) * len(points) // LANDMARKS, start + 1)
        for i in range(start, stop):
            for axis in range(3):
                centroids[k, axis] += points[i, axis] / (stop - start)
    return centroids


@kernel
def nearest_copies(
    moved: np.ndarray, points: np.ndarray, kinds: np.ndarray, origin: int, target: int, limit: float, misses: int
) -> tuple[np.ndarray, float]:
    """For each moved copy, the nearest free one of its kind within `limit` Å RMSD, or -1; and their mean square.

    Copy `origin` can go only to `target`. It gives up after `misses` copies without a partner.
    """
    image = np.full(len(points), -1)
    offered = kinds.copy()
    offered[target] = _RESERVED
    total = 0.0
    for i in range(len(points)):
        wanted = _RESERVED if i == origin else kinds[i]
        best = LANDMARKS * limit**2
        for j in range(len(points)):
            if offered[j] == wanted:
                squared = 0.0
                for k in range(LANDMARKS):
                    for axis in range(3):
                        squared += (moved[i, k, axis] - points[j, k, axis]) ** 2
                    if squared >= best:
                        break
                if squared < best:
                    best = squared
                    image[i] = j
        total += best
        if image[i] >= 0:
            offered[image[i]] = _TAKEN
        elif misses:
            misses -= 1
        else:
            break
    return image, total / (LANDMARKS * len(points))
