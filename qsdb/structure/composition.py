"""Chain types, and the oligomeric state and stoichiometry that follow from them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from string import ascii_uppercase

import numpy as np

from qsdb.sequence.align import align

TYPE_IDENTITY = 0.95
TYPE_COVERAGE = 0.8
MIN_KNOWN_RESIDUES = 10  # a chain with fewer is of no known protein


def is_unidentified(sequence: str) -> bool:
    return "X" in sequence.upper() and len(sequence) - sequence.upper().count("X") < MIN_KNOWN_RESIDUES


def chain_types(sequences: Sequence[str], *, is_nucleic: bool = False) -> np.ndarray:
    """A type for each chain copy, from 0 for the most numerous. Chains join by single linkage, in any order."""
    groups = {sequence: {sequence} for sequence in sequences}
    for first, second in combinations(groups, 2):
        if groups[first] is not groups[second] and _is_same_type(first, second, is_nucleic):
            joined = groups[first] | groups[second]
            groups.update(dict.fromkeys(joined, joined))
    names = {sequence: min(group) for sequence, group in groups.items()}
    counts = dict.fromkeys(names.values(), 0)
    for sequence in sequences:
        counts[names[sequence]] += 1
    ranks = {name: rank for rank, name in enumerate(sorted(counts, key=lambda name: (-counts[name], name)))}
    return np.array([ranks[names[sequence]] for sequence in sequences], np.int32)


def oligomeric_state(types: np.ndarray) -> str:
    return "mono" if len(types) == 1 else "hetero" if types.any() else "homo"


def stoichiometry(types: np.ndarray, *, is_helical: bool = False) -> str:
    """`A2B2`, or `An` for a helix. After Z, letters start again with a prime."""
    return "".join(
        type_letter(rank) + ("n" if is_helical else str(count) if count > 1 else "")
        for rank, count in enumerate(np.bincount(types).tolist())
    )


def type_letter(rank: int) -> str:
    return ascii_uppercase[rank % 26] + "'" * (rank // 26)


def _is_same_type(first: str, second: str, is_nucleic: bool) -> bool:
    shorter, longer = sorted(len(sequence) - sequence.upper().count("X") for sequence in (first, second))
    if first.islower() != second.islower() or shorter < TYPE_COVERAGE * longer:
        return False
    if shorter < MIN_KNOWN_RESIDUES and (is_unidentified(first) or is_unidentified(second)):
        return False
    if len(_words(first) & _words(second)) < min(len(_words(first)), len(_words(second))) / 4:
        return False  # chains of one type share over half of their words; this spares a ribosome its alignments
    # With no keyword, the search for symmetry finds a protein's alignment in the cache.
    alignment = align(first, second, is_nucleic=True) if is_nucleic else align(first, second)
    return alignment.identity >= TYPE_IDENTITY and alignment.aligned >= TYPE_COVERAGE * longer


@lru_cache(maxsize=512)
def _words(sequence: str) -> frozenset[str]:
    return frozenset(sequence[k : k + 4] for k in range(len(sequence) - 3))
