"""Which chains of two assemblies may be paired, and how their residues then correspond."""

from typing import NamedTuple

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.packing import FORMS, SEQUENCE, TYPE, Packed
from qsdb.sequence.align import align_codes
from qsdb.sequence.alphabet import UNKNOWN

# Floors that an alignment must reach for its chains to be paired.
MIN_IDENTITY = 0.2
MIN_SCORE = 25
MIN_OVERLAP = 0.5  # of the shorter sequence's known residues, or ...
AMPLE_OVERLAP = 100  # ... this many residues

_SAME = 2**30  # the score of a sequence against itself, which nothing beats


class Alignments(NamedTuple):
    scores: np.ndarray  # (S, S), 0 where two sequences fall below the floors
    starts: np.ndarray  # (S, S): where the map from the first sequence's positions to the second's starts
    maps: np.ndarray


@kernel
def align_needed(packed: Packed, pairs: np.ndarray) -> Alignments:
    """Align, once each, the sequences that meet in some pair of graphs."""
    count, lengths = len(packed.is_mirrored), packed.code_starts[1:] - packed.code_starts[:-1]
    scores, starts = np.zeros((count, count), np.int32), np.zeros((count, count), np.int64)
    is_done = np.zeros((count, count), np.bool_)
    size = lengths.max() if count else 0
    maps = np.arange(size).astype(np.int16)  # every sequence's map onto itself
    for first, second in pairs:
        for x in packed.forms[packed.graphs[first, FORMS] : packed.graphs[first + 1, FORMS], SEQUENCE]:
            for y in packed.forms[packed.graphs[second, FORMS] : packed.graphs[second + 1, FORMS], SEQUENCE]:
                if x == y:
                    scores[x, y] = _SAME
                if x == y or is_done[x, y] or packed.is_mirrored[x] != packed.is_mirrored[y]:
                    continue
                is_done[x, y] = is_done[y, x] = True
                a, b = (
                    packed.codes[packed.code_starts[x] :][: lengths[x]],
                    packed.codes[packed.code_starts[y] :][: lengths[y]],
                )
                mapping, score, identical = align_codes(a, b)
                aligned, known = (
                    np.count_nonzero(mapping >= 0),
                    min(np.count_nonzero(a != UNKNOWN), np.count_nonzero(b != UNKNOWN)),
                )
                if (
                    score < MIN_SCORE
                    or identical < MIN_IDENTITY * aligned
                    or aligned < min(MIN_OVERLAP * known, AMPLE_OVERLAP)
                ):
                    continue
                while size + len(a) + len(b) > len(maps):
                    maps = np.concatenate((maps, maps))
                scores[x, y] = scores[y, x] = score
                starts[x, y], starts[y, x], size = size, size + len(a), size + len(a) + len(b)
                maps[starts[y, x] : size] = -1
                for i, j in enumerate(mapping):
                    maps[starts[x, y] + i] = j
                    if j >= 0:
                        maps[starts[y, x] + j] = i
    return Alignments(scores, starts, maps)


@kernel
def pair_forms(first: np.ndarray, second: np.ndarray, alignments: Alignments) -> np.ndarray:
    """For each two forms, where their map starts; -1 unless the type of one is the best match of the other's."""
    size = max(first[:, TYPE].max(), second[:, TYPE].max()) + 1
    scores = np.zeros((size + 1, size + 1), np.int32)  # by type; the last row and column hold the maxima
    for x, type_x in first:
        for y, type_y in second:
            for row, column in ((type_x, type_y), (type_x, size), (size, type_y)):
                scores[row, column] = max(scores[row, column], alignments.scores[x, y])
    pairing = np.full((len(first), len(second)), -1)
    for i, (x, type_x) in enumerate(first):
        for j, (y, type_y) in enumerate(second):
            if alignments.scores[x, y] and scores[type_x, type_y] >= min(scores[type_x, size], scores[size, type_y]):
                pairing[i, j] = alignments.starts[x, y]
    return pairing
