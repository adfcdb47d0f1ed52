"""The point group that appears when homologous chains are taken as alike, and a few odd chains are set aside."""

import math
from collections.abc import Sequence

import numpy as np

from qsdb.components import components
from qsdb.sequence.align import align
from qsdb.structure.landmarks import landmarks
from qsdb.structure.model import Chain
from qsdb.structure.symmetry import Symmetry, point_group

# These floors can be low, since the chains must then also lie on each other.
MIN_SCORE = 30  # of the alignment of two homologues
MIN_COVERAGE = 0.5  # of the observed residues of the longer

MAX_ODD_CHAINS = 1 / 3
MAX_ODD_RESIDUES = 1 / 2

TOLERANCE = 7.0  # Å RMSD over the landmarks: homologues differ more than copies do


def find_pseudo_symmetry(
    chains: Sequence[Chain],
    copies: np.ndarray,
    operators: np.ndarray,
    types: np.ndarray,
    edges: np.ndarray,
    symmetry: Symmetry,
) -> str | None:
    """The highest such group, if it is above `symmetry`. The (E, 2) `edges` are the copies that touch."""
    if len(copies) < 2 * symmetry.order or symmetry.name == "I":
        return None
    families = _families(chains, copies, types, edges)
    best = symmetry
    for is_kept in _cores(families, [len(chains[index].cb) for index in copies.tolist()]):
        # What is symmetric once its odd chains are gone needs no homologues: F1-ATPase is C3, and not C6.
        choices = [families] if is_kept.all() or families is types else [types, families]
        for labels in choices:
            _, kinds, counts = np.unique(labels[is_kept], return_inverse=True, return_counts=True)
            if math.gcd(*counts.tolist()) > best.order:
                points = landmarks(chains, copies[is_kept], operators[is_kept], kinds)
                found = point_group(points, kinds.astype(types.dtype), TOLERANCE)
                if found.order > best.order:
                    best = found
                    break
    return None if best is symmetry else best.name


def _families(chains: Sequence[Chain], copies: np.ndarray, types: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(K,): a family for each copy; `types` itself if no two are homologous.

    A family starts from two types that touch, which spares a ribosome most alignments.
    """
    examples = {kind: chains[index] for kind, index in zip(types.tolist(), copies.tolist(), strict=True)}
    touching = {(min(a, b), max(a, b)) for a, b in types[edges].tolist() if a != b}
    members = {kind for a, b in touching if _are_homologous(examples[a], examples[b]) for kind in (a, b)}
    if not members:
        return types
    pairs = {(min(a, b), max(a, b)) for a in members for b in examples if a != b}
    links = [(a, b) for a, b in pairs if _are_homologous(examples[a], examples[b])]
    return components(np.array(links), len(examples))[types]


def _are_homologous(first: Chain, second: Chain) -> bool:
    shorter, longer = sorted((len(first.cb), len(second.cb)))
    if shorter < MIN_COVERAGE * longer or first.sequence.islower() != second.sequence.islower():
        return False
    alignment = align(first.sequence, second.sequence)
    return alignment.score >= MIN_SCORE and alignment.aligned >= MIN_COVERAGE * longer


def _cores(families: np.ndarray, sizes: list[int]) -> list[np.ndarray]:
    """(K,) bool for each set of copies that may be symmetric: the families whose counts some number divides."""
    counts = np.bincount(families).tolist()
    residues = np.bincount(families, sizes).tolist()
    cores = {}
    for order in range(2, max(counts) + 1):
        odd = tuple(family for family, count in enumerate(counts) if count % order)
        is_few = sum(counts[family] for family in odd) <= MAX_ODD_CHAINS * len(sizes)
        if is_few and odd not in cores and sum(residues[family] for family in odd) < MAX_ODD_RESIDUES * sum(sizes):
            cores[odd] = (np.array(counts) % order == 0)[families]
    return list(cores.values())
