"""The best ungapped segment between a profile and each of many sequences.

This is the idea of HMMER's first filter, on sequences that need not be converted for HMMER one by one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qsdb.kernels import kernel
from qsdb.sequence.alphabet import LETTERS, UNKNOWN

LANES = 64  # diagonals in the widest vector register
UNITS_PER_BIT = 3
PASS_RATE = 0.1  # of unrelated sequences, at most
PASSED = 1500  # unrelated sequences, at most: in a larger library a hit must be stronger anyway
KARLIN_K = 0.13

_FLOOR, _CEILING = -128, 127  # sums saturate in a byte, whose lowest value stands for 0
_STRIDE = 8  # residues that a sum passes while it is in a register
# Unlike `encode`, this makes the lower-case residues of a D-protein unknown.
_CODES = bytes(LETTERS.index(chr(byte)) if chr(byte) in LETTERS else UNKNOWN for byte in range(256))


class Library(NamedTuple):
    sequences: Sequence[str]
    codes: np.ndarray  # end to end, each followed by a stride of unknowns for the scan to run into
    starts: np.ndarray
    lengths: np.ndarray


def make_library(sequences: Sequence[str]) -> Library:
    text = ("X" * _STRIDE).join([*sequences, ""])
    lengths = np.fromiter(map(len, sequences), np.int64)
    starts = np.cumsum(lengths + _STRIDE) - (lengths + _STRIDE)
    return Library(sequences, np.frombuffer(text.encode().translate(_CODES), np.uint8), starts, lengths)


def candidates(bits: np.ndarray, library: Library) -> np.ndarray:
    """The indexes of the sequences whose best segment against (L, 20) log-odds is unlikely by chance."""
    rate = min(PASS_RATE, PASSED / max(len(library.lengths), 1))
    needed = np.log2(KARLIN_K * len(bits) * library.lengths.clip(1) / rate)
    scores = np.rint(bits * UNITS_PER_BIT).clip(-100, 100).astype(np.int8)
    return np.flatnonzero(best_segments(scores, library) >= needed * UNITS_PER_BIT)


def best_segments(scores: np.ndarray, library: Library) -> np.ndarray:
    """For each sequence, the highest sum of (L, 20) int8 scores along a diagonal, up to 255. Unknowns score -1."""
    # The profile is closed into a ring, so that every diagonal runs the whole length of a sequence.
    # Two columns of the lowest score keep a segment from passing the join.
    period = -(-(len(scores) + 2) // LANES) * LANES
    ring = np.full((UNKNOWN + 1, period), _FLOOR, np.int8)
    ring[:, : len(scores)] = -1
    ring[:UNKNOWN, : len(scores)] = scores.T
    return _scan(np.hstack([ring, ring]).ravel(), period, library.codes, library.starts, library.lengths)


@kernel(nogil=True)
def _scan(ring: np.ndarray, period: int, codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`ring` has a row of two periods for each residue type. The loop over diagonals compiles to vector code."""
    found = np.zeros(len(starts), np.int64)
    sums = np.empty(period, np.int8)
    for sequence in range(len(starts)):
        sums[:] = _FLOOR
        best = np.int8(_FLOOR)
        column = 0
        for first in range(starts[sequence], starts[sequence] + lengths[sequence], _STRIDE):
            rows = _four_rows(codes, first, column, 2 * period) + _four_rows(codes, first + 4, column + 4, 2 * period)
            for diagonal in range(np.uint64(period)):
                total = peak = sums[diagonal]
                for step in range(_STRIDE):
                    total = np.int8(min(max(total + ring[rows[step] + diagonal], _FLOOR), _CEILING))
                    peak = max(peak, total)
                sums[diagonal] = total
                best = max(best, peak)
            column = column + _STRIDE if column + _STRIDE < period else 0
        found[sequence] = best - _FLOOR
    return found


@kernel(inline="always")
def _four_rows(codes: np.ndarray, first: int, column: int, width: int) -> tuple[np.uint64, ...]:
    """Where their scores start in the ring. A tuple stays in registers, and unsigned indexes need no test for sign."""
    return (
        np.uint64(codes[np.uint64(first)] * width + column),
        np.uint64(codes[np.uint64(first + 1)] * width + column + 1),
        np.uint64(codes[np.uint64(first + 2)] * width + column + 2),
        np.uint64(codes[np.uint64(first + 3)] * width + column + 3),
    )
