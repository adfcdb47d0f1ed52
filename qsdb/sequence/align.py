"""Semi-global pairwise alignment: BLOSUM62 or NUC.4.4, gap open 11, extend 1, end gaps free.

A gap of k residues costs 11 + (k - 1). Only the diagonals that an optimal alignment can reach are filled, so
near-identical sequences cost little more than their length.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qsdb.errors import InputError
from qsdb.kernels import kernel
from qsdb.sequence.alphabet import BLOSUM62, UNKNOWN, encode
from qsdb.sequence.bases import BASE_SCORES, BASES, FIRST_BASE, encode_bases

GAP_OPEN = 11
MAX_LENGTH = 20_000
WORDS = 8192

SCORES = np.full((FIRST_BASE + len(BASES), FIRST_BASE + len(BASES)), -1, np.int32)
SCORES[:UNKNOWN, :UNKNOWN] = BLOSUM62[:UNKNOWN, :UNKNOWN]
SCORES[FIRST_BASE:, FIRST_BASE:] = BASE_SCORES
_CODES = len(SCORES)
_FLAT_SCORES = SCORES.ravel()
_LOWEST_SELF_SCORE = 4
_CEILINGS = np.maximum(SCORES.diagonal(), _LOWEST_SELF_SCORE)
_OUTSIDE = -(2**28)
_FIRST_TWO = np.array([[0, 1]])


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


class Alignments(NamedTuple):
    """Those of P pairs of sequences."""

    mappings: np.ndarray  # int32: as in PairwiseAlignment, end to end
    scores: np.ndarray  # (P,)
    identical: np.ndarray  # (P,)


@lru_cache(maxsize=4096)
def align(first: str, second: str, *, is_nucleic: bool = False) -> PairwiseAlignment:
    """The best alignment, which is the same whichever sequence comes first. Unknown residues match nothing."""
    check_length(max(len(first), len(second)))
    codes = (encode_bases if is_nucleic else encode)(first + second)
    mapping, scores, identical = align_pairs(codes, np.array([0, len(first), len(codes)]), _FIRST_TWO)
    mapping.flags.writeable = False
    return PairwiseAlignment(mapping, scores.item(), int(np.count_nonzero(mapping >= 0)), identical.item())


def check_length(length: int) -> None:
    if length > MAX_LENGTH:
        raise InputError(f"a sequence of {length:,} residues is over the limit of {MAX_LENGTH:,}")


def align_pairs(codes: np.ndarray, starts: np.ndarray, pairs: np.ndarray) -> Alignments:
    """`align` for (P, 2) pairs of encoded sequences, of which the k-th is `codes[starts[k]:starts[k + 1]]`."""
    return Alignments(*_align_pairs(codes, starts, pairs))


@kernel
def _align_pairs(codes: np.ndarray, starts: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = np.int64(0)
    for row in range(len(pairs)):
        size += starts[pairs[row, 0] + 1] - starts[pairs[row, 0]]
    mappings = np.empty(size, np.int32)
    for k in range(size):
        mappings[k] = -1
    scores = np.empty(len(pairs), np.int32)
    identical = np.empty(len(pairs), np.int32)
    done = 0
    for row in range(len(pairs)):
        a = codes[starts[pairs[row, 0]] : starts[pairs[row, 0] + 1]]
        b = codes[starts[pairs[row, 1]] : starts[pairs[row, 1] + 1]]
        mapping = mappings[done : done + len(a)]
        done += len(a)
        is_swapped = _comes_before(b, a)
        if is_swapped:
            a, b = b, a
        low, high = _reachable_diagonals(a, b, _best_ungapped_score(a, b))
        scores[row], identical[row] = _trace(a, b, _fill(a, b, low, high), low, high, mapping, is_swapped)
    return mappings, scores, identical


@kernel
def _comes_before(a: np.ndarray, b: np.ndarray) -> bool:
    if len(a) != len(b):
        return len(a) < len(b)
    for i in range(len(a)):
        if a[i] != b[i]:
            return a[i] < b[i]
    return False


@kernel
def word_at(sequence: np.ndarray, start: int) -> int:
    """The three residues from `start`, as a number under WORDS. Few words share one."""
    return (sequence[start] * 441 + sequence[start + 1] * 21 + sequence[start + 2]) & (WORDS - 1)


@kernel
def _best_ungapped_score(a: np.ndarray, b: np.ndarray) -> int:
    """A lower bound on the score, from the diagonal on which the most words of three residues agree."""
    last_seen = np.empty(WORDS, np.int32)
    for word in range(WORDS):
        last_seen[word] = -1
    votes = np.empty(len(a) + len(b) + 1, np.int32)
    for k in range(len(votes)):
        votes[k] = 0
    for j in range(len(b) - 2):
        last_seen[word_at(b, j)] = j
    most = diagonal = 0
    for i in range(len(a) - 2):
        j = last_seen[word_at(a, i)]
        if j >= 0:
            votes[j - i + len(a)] += 1
            if votes[j - i + len(a)] > most:
                most += 1
                diagonal = j - i
    score = 0
    for i in range(max(0, -diagonal), min(len(a), len(b) - diagonal)):
        score += SCORES[a[i], b[i + diagonal]]
    return max(0, score)


@kernel
def _reachable_diagonals(a: np.ndarray, b: np.ndarray, lower_bound: int) -> tuple[int, int]:
    """The range of j - i within which an alignment can score `lower_bound` or more.

    No residue scores more than it does against itself, and leaving the main diagonals leaves residues unpaired.
    """
    n, m = len(a), len(b)
    spare_a, spare_b = _unpaired_at_most(a, lower_bound), _unpaired_at_most(b, lower_bound)
    return -min(min(spare_a, n - m + spare_b), n), min(min(m - n + spare_a, spare_b), m)


@kernel
def _unpaired_at_most(sequence: np.ndarray, score: int) -> int:
    ceiling = 0
    for i in range(len(sequence)):
        ceiling += _CEILINGS[sequence[i]]
    return (ceiling - score) // _LOWEST_SELF_SCORE


@kernel
def _fill(a: np.ndarray, b: np.ndarray, low: int, high: int) -> np.ndarray:
    """Best scores of prefixes, by antidiagonal, since its cells do not depend on each other. Each has two guards."""
    n, m = len(a), len(b)
    width = min((high - low) // 2, n) + 3
    best = np.empty((n + m + 1) * width, np.int32)
    # By row, and then by column from the last: the best gap that ends there, and where the residue's scores are.
    gaps = np.empty(n + m + 2, np.int32)
    places = np.empty(n + m + 2, np.int32)
    for k in range(n + m + 2):
        gaps[k] = _OUTSIDE
    for i in range(n):
        places[i + 1] = a[i] * _CODES
    for j in range(m):
        places[n + m - j] = b[j]
    before = last = 0  # where row 0 would be, on the two antidiagonals before
    for total in range(n + m + 1):
        top, bottom = _top_row(total, m, high), min(min(n, total), (total - low) // 2)
        origin = total * width + 1 - top
        best[origin + top - 1] = best[origin + bottom + 1] = _OUTSIDE
        if top <= bottom:  # free end gaps, unless overwritten
            best[origin + top] = best[origin + bottom] = 0
        start = max(1, top)
        # Unsigned offsets spare the loops a test for negative indexes, and so let them vectorise.
        size = np.uint64(max(0, min(bottom, total - 1) + 1 - start))
        row, column = np.uint64(start), np.uint64(n + 1 + m - total + start)
        here, left = np.uint64(origin + start), np.uint64(last + start)
        up, diagonal = np.uint64(last + start - 1), np.uint64(before + start - 1)
        for k in range(size):
            best[here + k] = best[diagonal + k] + _FLAT_SCORES[np.uint32(places[row + k] + places[column + k])]
        for k in range(size):
            across = max(np.int32(gaps[row + k] - 1), np.int32(best[left + k] - GAP_OPEN))
            down = max(np.int32(gaps[column + k] - 1), np.int32(best[up + k] - GAP_OPEN))
            gaps[row + k], gaps[column + k] = across, down
            best[here + k] = max(best[here + k], max(across, down))
        before, last = last, origin
    return best


@kernel
def _top_row(total: int, m: int, high: int) -> int:
    """The first row that the antidiagonal i + j = `total` has in the band."""
    return max(0, max(total - m, (total - high + 1) // 2))


@kernel
def _cell(best: np.ndarray, band: tuple[int, int, int, int], i: int, j: int) -> int:
    low, high, width, m = band
    if i < 0 or j < 0 or j - i < low or j - i > high:
        return _OUTSIDE
    return best[(i + j) * width + 1 + i - _top_row(i + j, m, high)]


@kernel
def _trace(
    a: np.ndarray, b: np.ndarray, best: np.ndarray, low: int, high: int, mapping: np.ndarray, is_swapped: bool
) -> tuple[int, int]:
    """Fill the `mapping` from a to b, or from b to a. The score, and the number of identical pairs."""
    n, m = len(a), len(b)
    band = low, high, len(best) // (n + m + 1), m
    score = identical = i = j = 0 * n  # a literal would compile `_cell` a second time
    for end in range(2 * max(n, m)):  # by turns along the last row and the last column
        end_i, end_j = n - end // 2 * (end % 2), m - end // 2 * (1 - end % 2)
        here = _cell(best, band, end_i, end_j)
        if here > score:
            score, i, j = here, end_i, end_j
    while i > 0 and j > 0:
        here = _cell(best, band, i, j)
        if here == _cell(best, band, i - 1, j - 1) + SCORES[a[i - 1], b[j - 1]]:
            i -= 1
            j -= 1
            if a[i] != UNKNOWN and b[j] != UNKNOWN:
                identical += a[i] == b[j]
                mapping[j if is_swapped else i] = i if is_swapped else j
            continue
        for length in range(1, max(i, j) + 1):
            if here == _cell(best, band, i - length, j) - GAP_OPEN - length + 1:
                i -= length
                break
            if here == _cell(best, band, i, j - length) - GAP_OPEN - length + 1:
                j -= length
                break
    return score, identical
