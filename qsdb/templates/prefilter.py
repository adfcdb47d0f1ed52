"""The best ungapped segment between a profile and each of many sequences.

This is the idea of HMMER's first filter, on sequences that need not be converted for HMMER one by one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qsdb.sequence.alphabet import LETTERS, UNKNOWN
from qsdb.templates.diagonals import STRIDE, best_sums

UNITS_PER_BIT = 3
PASS_RATE = 0.1  # of unrelated sequences, at most
PASSED = 1500  # unrelated sequences, at most: in a larger library a hit must be stronger anyway
KARLIN_K = 0.13

# Unlike `encode`, this makes the lower-case residues of a D-protein unknown.
_CODES = bytes(LETTERS.index(chr(byte)) if chr(byte) in LETTERS else UNKNOWN for byte in range(256))


class Library(NamedTuple):
    sequences: Sequence[str]
    codes: np.ndarray  # end to end, each followed by a stride of unknowns for the scan to run into
    starts: np.ndarray
    lengths: np.ndarray


def make_library(sequences: Sequence[str]) -> Library:
    text = ("X" * STRIDE).join([*sequences, ""])
    lengths = np.fromiter(map(len, sequences), np.int64)
    starts = np.cumsum(lengths + STRIDE) - (lengths + STRIDE)
    return Library(sequences, np.frombuffer(text.encode().translate(_CODES), np.uint8), starts, lengths)


def candidates(bits: np.ndarray, library: Library, among: np.ndarray) -> np.ndarray:
    """Of some indexes, those of the sequences whose best segment against (L, 20) log-odds is unlikely by chance."""
    rate = min(PASS_RATE, PASSED / max(len(library.lengths), 1))
    part = library._replace(starts=library.starts[among], lengths=library.lengths[among])
    needed = np.log2(KARLIN_K * len(bits) * part.lengths.clip(1) / rate)
    scores = np.rint(bits * UNITS_PER_BIT).clip(-100, 100).astype(np.int8)
    return among[best_segments(scores, part) >= needed * UNITS_PER_BIT]


def best_segments(scores: np.ndarray, library: Library) -> np.ndarray:
    """For each sequence, the highest sum of (L, 20) int8 scores along a diagonal, up to 255. Unknowns score -1."""
    by_type = np.vstack([scores.T, np.full(len(scores), -1, np.int8)])
    return best_sums(by_type, library.codes, library.starts, library.lengths)
