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
PASS_RATE = 0.1  # of unrelated sequences

_KARLIN_K = 0.13
_FLOOR, _CEILING = -128, 127  # sums saturate in a byte, whose lowest value stands for 0
_STRIDE = 8  # residues that a sum passes while it is in a register
# Unlike `encode`, this makes the lower-case residues of a D-protein unknown.
_CODES = bytes(LETTERS.index(chr(byte)) if chr(byte) in LETTERS else UNKNOWN for byte in range(256))


class Library(NamedTuple):
    sequences: Sequence[str]
    codes: np.ndarray  # end to end
    starts: np.ndarray  # one more than sequences


def make_library(sequences: Sequence[str]) -> Library:
    codes = np.frombuffer("".join(sequences).encode().translate(_CODES), np.uint8)
    return Library(sequences, codes, np.cumsum([0, *map(len, sequences)]))


def candidates(bits: np.ndarray, library: Library) -> np.ndarray:
    """The indexes of the sequences whose best segment against (L, 20) log-odds is unlikely by chance."""
    needed = np.log2(_KARLIN_K * len(bits) * np.diff(library.starts).clip(1) / PASS_RATE)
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
    return _scan(np.hstack([ring, ring]).ravel(), period, library.codes, library.starts)


@kernel(nogil=True)
def _scan(ring: np.ndarray, period: int, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """`ring` has a row of two periods for each residue type. The loop over diagonals compiles to vector code."""
    found = np.zeros(len(starts) - 1, np.int64)
    sums, peaks = np.empty(period, np.int8), np.empty(period, np.int8)
    for sequence in range(len(found)):
        sums[:] = _FLOOR
        peaks[:] = _FLOOR
        own = codes[starts[sequence] : starts[sequence + 1]]
        column = 0
        for first in range(0, len(own), _STRIDE):
            rows = _rows(own, first, column, period) + _rows(own, first + 4, column + 4, period)
            for diagonal in range(np.uint64(period)):
                total, peak = sums[diagonal], peaks[diagonal]
                for step in range(_STRIDE):
                    total = np.int8(min(max(total + ring[rows[step] + diagonal], _FLOOR), _CEILING))
                    peak = max(peak, total)
                sums[diagonal], peaks[diagonal] = total, peak
            column = column + _STRIDE if column + _STRIDE < period else 0
        best = peaks[0]
        for diagonal in range(period):
            best = max(best, peaks[diagonal])
        found[sequence] = best - _FLOOR
    return found


@kernel(inline="always")
def _rows(codes: np.ndarray, first: int, column: int, period: int) -> tuple[np.uint64, ...]:
    """Where in the ring four residues' scores start. A tuple stays in registers, as an array would not."""
    return (
        _row(codes, first, column, period),
        _row(codes, first + 1, column + 1, period),
        _row(codes, first + 2, column + 2, period),
        _row(codes, first + 3, column + 3, period),
    )


@kernel(inline="always")
def _row(codes: np.ndarray, residue: int, column: int, period: int) -> np.uint64:
    """Unsigned indexes spare numba its test for negative ones."""
    code = codes[np.uint64(residue)] if residue < len(codes) else UNKNOWN
    return np.uint64(code * 2 * period + column)
