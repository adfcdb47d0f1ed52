"""Which chains of two assemblies may be paired, and how their residues then correspond."""

from typing import NamedTuple

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.packed import NUCLEOTIDES, Sequences
from qsdb.sequence.align import align_codes
from qsdb.sequence.alphabet import UNKNOWN
from qsdb.structure.model import MIN_LENGTH

# Floors that an alignment must reach for its chains to be paired.
MIN_IDENTITY = 0.2
MIN_SCORE = 25  # between two sequences that are both under MIN_LENGTH, less in proportion ...
MIN_SHORT_SCORE = 10  # ... down to this
MIN_OVERLAP = 0.5  # of the shorter sequence's known residues, or ...
AMPLE_OVERLAP = 100  # ... this many residues

_MIN_CONTAINED = 4  # known residues of a short sequence, which needs no score if the other holds them all
_SAME = 2**30  # the score of a sequence against itself, which nothing beats


class Correspondence(NamedTuple):
    """How the residues of S sequences pair."""

    scores: np.ndarray  # (S, S) int32: higher for a better match, and 0 where two sequences may not pair
    starts: np.ndarray  # (S, S): where the first sequence's map begins in `maps`
    maps: np.ndarray  # int16: for each position of the first sequence, that in the second or -1


@kernel
def align_needed(sequences: Sequences, graphs: np.ndarray, forms: np.ndarray, pairs: np.ndarray) -> Correspondence:
    """Align, once each, the sequences that meet in one of the (P, 2) pairs of graphs."""
    codes, bounds, alphabets = sequences
    count = len(alphabets)
    scores = np.zeros((count, count), np.int32)
    starts = np.zeros((count, count), np.int64)
    is_done = np.zeros((count, count), np.bool_)
    size = np.int64(0)  # a literal would compile `_with_maps` a second time
    for form in forms:
        size = max(size, form.length)
    maps = np.empty(size, np.int16)
    for position in range(size):  # every sequence's map onto itself
        maps[position] = position
    for pair in range(len(pairs)):
        first, second = graphs[pairs[pair, 0]], graphs[pairs[pair, 1]]
        for i in range(first.form_start, first.form_stop):
            for j in range(second.form_start, second.form_stop):
                x, y = forms[i].sequence, forms[j].sequence
                if x == y:
                    scores[x, y] = _SAME
                if x == y or is_done[x, y] or alphabets[x] != alphabets[y]:
                    continue
                is_done[x, y] = is_done[y, x] = True
                a, b = codes[bounds[x] : bounds[x + 1]], codes[bounds[y] : bounds[y + 1]]
                mapping, score = _align(a, b, alphabets[x] == NUCLEOTIDES)
                if score:
                    scores[x, y] = scores[y, x] = score
                    starts[x, y] = size
                    starts[y, x] = size + forms[i].length
                    maps = _with_maps(maps, size, mapping, forms[j].length)
                    size += forms[i].length + forms[j].length
    return Correspondence(scores, starts, maps)


@kernel
def _align(a: np.ndarray, b: np.ndarray, is_nucleic: bool) -> tuple[np.ndarray, int]:
    """The map from `a` to `b`, and its score, which is 0 below the floors."""
    mapping, score, identical = align_codes(a, b)
    aligned = known_a = known_b = 0
    for i in range(len(a)):
        aligned += mapping[i] >= 0
        known_a += a[i] != UNKNOWN
    for j in range(len(b)):
        known_b += b[j] != UNKNOWN
    is_long = aligned >= min(MIN_OVERLAP * min(known_a, known_b), AMPLE_OVERLAP)
    is_strong = score >= MIN_SCORE
    if min(len(a), len(b)) < MIN_LENGTH:
        is_contained = identical == min(known_a, known_b) and identical >= _MIN_CONTAINED
        is_strong |= is_contained or score >= max(MIN_SCORE * max(known_a, known_b) / MIN_LENGTH, MIN_SHORT_SCORE)
    if is_nucleic or min(len(a), len(b)) < MIN_LENGTH:
        _pair_unknown(a, b, mapping)
    return mapping, score if is_long and is_strong and identical >= MIN_IDENTITY * aligned else 0


@kernel
def _pair_unknown(a: np.ndarray, b: np.ndarray, mapping: np.ndarray) -> None:
    """Extend the map along its diagonals, over unknown residues: unnatural ones, or damaged bases."""
    is_taken = np.zeros(len(b), np.bool_)
    for j in mapping:
        if j >= 0:
            is_taken[j] = True
    for step in (1, -1):
        for k in range(1, len(a)):
            i = k if step > 0 else len(a) - 1 - k
            j = mapping[i - step] + step
            is_open = mapping[i] < 0 and mapping[i - step] >= 0 and 0 <= j < len(b) and not is_taken[j]
            if is_open and (a[i] == UNKNOWN or b[j] == UNKNOWN):
                mapping[i] = j
                is_taken[j] = True


@kernel
def _with_maps(maps: np.ndarray, size: int, mapping: np.ndarray, other_length: int) -> np.ndarray:
    """The first `size` of `maps`, followed by `mapping` and its inverse; in a larger array if need be."""
    inverse = size + len(mapping)
    if inverse + other_length > len(maps):
        larger = np.empty(2 * (inverse + other_length), np.int16)
        for k in range(size):
            larger[k] = maps[k]
        maps = larger
    for j in range(other_length):
        maps[inverse + j] = -1
    for i in range(len(mapping)):
        maps[size + i] = mapping[i]
        if mapping[i] >= 0:
            maps[inverse + mapping[i]] = i
    return maps


def pair_by_position(sequences: Sequences) -> Correspondence:
    """The n-th residue of every sequence with the n-th of every other. The nearer in length, the better the match."""
    lengths = np.diff(sequences.starts)
    longest = lengths.max()
    scores = (1 + longest - np.abs(lengths[:, None] - lengths)).astype(np.int32)
    scores[~_are_of_a_kind(sequences)] = 0
    np.fill_diagonal(scores, _SAME)
    positions = np.arange(longest, dtype=np.int16)
    maps = np.where(positions < lengths[:, None], positions, np.int16(-1))  # a row for each second sequence
    return Correspondence(scores, np.tile(np.arange(len(lengths)) * longest, (len(lengths), 1)), maps.ravel())


def filled_by_position(aligned: Correspondence, sequences: Sequences) -> Correspondence:
    """`aligned`, with equally long sequences that do not align paired by position."""
    lengths = np.diff(sequences.starts)
    is_filled = (aligned.scores == 0) & (lengths[:, None] == lengths) & _are_of_a_kind(sequences)
    # Their maps start at 0 already, where `align_needed` puts the map of each position onto itself.
    return aligned._replace(scores=aligned.scores + is_filled)


def _are_of_a_kind(sequences: Sequences) -> np.ndarray:
    """(S, S) bool: both are nucleic acids, or neither is."""
    is_nucleic = sequences.alphabets == NUCLEOTIDES
    return is_nucleic[:, None] == is_nucleic


@kernel
def pair_forms(first: np.ndarray, second: np.ndarray, residues: Correspondence) -> np.ndarray:
    """(len(first), len(second)): where two forms' map starts; -1 unless the type of one best matches the other's."""
    types = 0
    for x in first:
        types = max(types, x.chain_type + 1)
    for y in second:
        types = max(types, y.chain_type + 1)
    scores = np.zeros((types + 1, types + 1), np.int32)  # by type; the last row and column hold the maxima
    for x in first:
        for y in second:
            for row, column in ((x.chain_type, y.chain_type), (x.chain_type, types), (types, y.chain_type)):
                scores[row, column] = max(scores[row, column], residues.scores[x.sequence, y.sequence])
    pairing = np.empty((len(first), len(second)), np.int64)
    for i, x in enumerate(first):
        for j, y in enumerate(second):
            is_best = scores[x.chain_type, y.chain_type] >= min(
                scores[x.chain_type, types], scores[types, y.chain_type]
            )
            is_paired = is_best and residues.scores[x.sequence, y.sequence] > 0
            pairing[i, j] = residues.starts[x.sequence, y.sequence] if is_paired else -1
    return pairing
