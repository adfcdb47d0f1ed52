"""Semi-global pairwise alignment: BLOSUM62 or NUC.4.4, gap open 11, extend 1, end gaps free.

A gap of k residues costs 11 + (k - 1). Only the diagonals that an optimal alignment can reach are filled, so
near-identical sequences cost little more than their length.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from qsdb.errors import InputError
from qsdb.kernels import kernel
from qsdb.sequence.alphabet import BLOSUM62, UNKNOWN, encode
from qsdb.sequence.bases import BASE_SCORES, BASES, FIRST_BASE, encode_bases

GAP_OPEN = 11
MAX_LENGTH = 20_000

_SCORES = np.full((FIRST_BASE + len(BASES), FIRST_BASE + len(BASES)), -1, np.int32)
_SCORES[:UNKNOWN, :UNKNOWN] = BLOSUM62[:UNKNOWN, :UNKNOWN]
_SCORES[FIRST_BASE:, FIRST_BASE:] = BASE_SCORES
_LOWEST_SELF_SCORE = 4
_OUTSIDE = -(2**28)


@dataclass(frozen=True, eq=False)
class PairwiseAlignment:
    """`mapping[i]` is the position in the second sequence of the first's position i, or -1."""

    mapping: np.ndarray  # (len(first),) int32
    score: int
    aligned: int  # pairs of known residues
    identical: int

    @property
    def identity(self) -> float:
        return self.identical / self.aligned if self.aligned else 0.0


@lru_cache(maxsize=4096)
def align(first: str, second: str, *, is_nucleic: bool = False) -> PairwiseAlignment:
    """The best alignment, which is the same whichever sequence comes first. Unknown residues match nothing."""
    check_length(max(len(first), len(second)))
    codes_of = encode_bases if is_nucleic else encode
    mapping, score, identical = align_codes(codes_of(first), codes_of(second))
    mapping.flags.writeable = False
    return PairwiseAlignment(mapping, score, int(np.count_nonzero(mapping >= 0)), identical)


def check_length(length: int) -> None:
    if length > MAX_LENGTH:
        raise InputError(f"a sequence of {length:,} residues is over the limit of {MAX_LENGTH:,}")


@kernel
def align_codes(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, int, int]:
    """`align` for encoded sequences: the mapping, the score and the number of identical pairs."""
    is_swapped = _comes_before(second, first)
    a, b = (second, first) if is_swapped else (first, second)
    low, high = _reachable_diagonals(a, b, _best_ungapped_score(a, b))
    pairs, score = _trace(a, b, _fill(a, b, low, high), low, high)
    mapping = np.full(len(first), -1, np.int32)
    identical = 0
    for i, j in enumerate(pairs):
        if j >= 0 and a[i] != UNKNOWN and b[j] != UNKNOWN:
            identical += a[i] == b[j]
            if is_swapped:
                mapping[j] = i
            else:
                mapping[i] = j
    return mapping, score, identical


@kernel
def _comes_before(a: np.ndarray, b: np.ndarray) -> bool:
    if len(a) != len(b):
        return len(a) < len(b)
    for i in range(len(a)):
        if a[i] != b[i]:
            return a[i] < b[i]
    return False


@kernel
def _best_ungapped_score(a: np.ndarray, b: np.ndarray) -> int:
    """A lower bound on the score, from the diagonal on which the most words of three residues agree."""
    last_seen = np.full(4096, -1, np.int32)
    votes = np.zeros(len(a) + len(b) + 1, np.int32)
    for j in range(len(b) - 2):
        last_seen[(b[j] * 441 + b[j + 1] * 21 + b[j + 2]) & 4095] = j
    for i in range(len(a) - 2):
        j = last_seen[(a[i] * 441 + a[i + 1] * 21 + a[i + 2]) & 4095]
        if j >= 0:
            votes[j - i + len(a)] += 1
    diagonal = int(votes.argmax()) - len(a)
    score = 0
    for i in range(max(0, -diagonal), min(len(a), len(b) - diagonal)):
        score += _SCORES[a[i], b[i + diagonal]]
    return max(score, 0)


@kernel
def _reachable_diagonals(a: np.ndarray, b: np.ndarray, lower_bound: int) -> tuple[int, int]:
    """The range of j - i within which an alignment can score `lower_bound` or more.

    No residue scores more than it does against itself, and leaving the main diagonals leaves residues unpaired.
    """
    n, m = len(a), len(b)
    spare_a, spare_b = _unpaired_at_most(a, lower_bound), _unpaired_at_most(b, lower_bound)
    return max(-spare_a, m - n - spare_b, -n), min(m - n + spare_a, spare_b, m)


@kernel
def _unpaired_at_most(sequence: np.ndarray, score: int) -> int:
    ceiling = 0
    for code in sequence:
        ceiling += max(int(_SCORES[code, code]), _LOWEST_SELF_SCORE)
    return (ceiling - score) // _LOWEST_SELF_SCORE


@kernel
def _fill(a: np.ndarray, b: np.ndarray, low: int, high: int) -> np.ndarray:
    """Best scores of prefixes. Cell (i, j) is at [i, j - max(0, i + low) + 1], between two guard columns."""
    n, m = len(a), len(b)
    highest = 0
    for i in range(n):
        highest = max(highest, int(a[i]))
    profile = np.empty((highest + 1, m), np.int32)
    for code in range(highest + 1):
        for j in range(m):
            profile[code, j] = _SCORES[code, b[j]]
    best = np.empty((n + 1, min(high - low, m) + 3), np.int32)
    best[0] = _OUTSIDE
    best[0, 1 : high + 2] = 0
    vertical = np.full(m + 1, _OUTSIDE, np.int32)
    scratch = np.empty((2, m + 1), np.int32)
    for i in range(1, n + 1):
        origin = max(0, i + low)
        stop = min(m, i + high) + 1
        start, above = max(origin, 1), max(0, i - 1 + low)
        best[i, 0] = best[i, stop - origin + 1] = _OUTSIDE
        best[i, 1] = 0  # the free end gap, unless the band has left column 0 and overwrites it
        row = best[i, start - origin + 1 : stop - origin + 1]
        diagonal, up = best[i - 1, start - above :], best[i - 1, start - above + 1 :]
        scores = profile[a[i - 1], start - 1 :]
        gaps = vertical[start:]
        for k in range(len(row)):
            gap = max(np.int32(gaps[k] - 1), np.int32(up[k] - GAP_OPEN))
            gaps[k] = gap
            row[k] = max(np.int32(diagonal[k] + scores[k]), gap)
        _add_gaps_from_left(best[i, start - origin : stop - origin + 1], scratch)
    return best


@kernel(inline="always")
def _add_gaps_from_left(row: np.ndarray, scratch: np.ndarray) -> None:
    """Raise each cell to what a gap from any earlier one gives. Unlike a running maximum, doubling vectorises."""
    size = np.uint64(len(row) - 1)
    side = 0
    reach = np.uint64(1)
    for k in range(size):
        scratch[0, k] = row[k] - GAP_OPEN
    while reach < size:
        for k in range(reach):
            scratch[1 - side, k] = scratch[side, k]
        for k in range(size - reach):
            scratch[1 - side, k + reach] = max(scratch[side, k + reach], np.int32(scratch[side, k] - np.int32(reach)))
        side, reach = 1 - side, reach + reach
    for k in range(size):
        row[k + np.uint64(1)] = max(row[k + np.uint64(1)], scratch[side, k])


@kernel
def _trace(a: np.ndarray, b: np.ndarray, best: np.ndarray, low: int, high: int) -> tuple[np.ndarray, int]:
    def cell(i: int, j: int) -> int:
        if i < 0 or j < 0 or not low <= j - i <= high:
            return _OUTSIDE
        return best[i, j - max(0, i + low) + 1]

    n, m = len(a), len(b)
    score, i, j = 0, 0, 0
    for back in range(max(n, m)):
        for end_i, end_j in ((n, m - back), (n - back, m)):
            if cell(end_i, end_j) > score:
                score, i, j = cell(end_i, end_j), end_i, end_j
    pairs = np.full(n, -1, np.int32)
    while i > 0 and j > 0:
        here = cell(i, j)
        if here == cell(i - 1, j - 1) + _SCORES[a[i - 1], b[j - 1]]:
            i, j = i - 1, j - 1
            pairs[i] = j
            continue
        for length in range(1, max(i, j) + 1):
            if here == cell(i - length, j) - GAP_OPEN - length + 1:
                i -= length
                break
            if here == cell(i, j - length) - GAP_OPEN - length + 1:
                j -= length
                break
    return pairs, score
