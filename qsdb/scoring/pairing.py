"""Which chains of two assemblies may be paired, and how their residues then correspond."""

import itertools
from typing import NamedTuple

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.packed import NUCLEOTIDES, Packed, Row, Sequences
from qsdb.scoring.problem import Problems
from qsdb.sequence.align import SCORES, WORDS, align_pairs, word_at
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
_DONE = -1  # in place of a ceiling

# What a residue scores at most, and the least of it that is lost unless it meets its like.
_MOST = np.maximum(SCORES.diagonal(), 0)
_LOSS = _MOST - np.maximum(np.where(np.eye(len(SCORES), dtype=np.bool_), 0, SCORES).max(axis=1), 0)


class Correspondence(NamedTuple):
    """How the residues of S sequences pair."""

    scores: np.ndarray  # (S, S) int32: higher for a better match, and 0 where two sequences may not pair
    starts: np.ndarray  # (S, S): where the first sequence's map begins in `maps`
    maps: np.ndarray  # int16: for each position of the first sequence, that in the second or -1


def align_needed(packed: Packed, sequences: Sequences, pairs: np.ndarray) -> Correspondence:
    """Align, once each, the sequences that meet in one of the (P, 2) pairs of graphs and could be best matches there.

    The likeliest go first, and their scores rule out most of the rest: ribosomes need one alignment a chain, if any.
    """
    codes, bounds, alphabets = sequences
    count = len(alphabets)
    scores, starts = np.zeros((count, count), np.int32), np.zeros((count, count), np.int64)
    scores.ravel()[:: count + 1] = _SAME
    maps = np.arange(packed.forms["length"].max(initial=0), dtype=np.int16)  # every sequence's map onto itself
    ceilings = np.zeros((count, count), np.int32)
    for turn in itertools.count() if count > 1 else ():
        wanted = _wanted(packed.graphs, packed.forms, pairs, *sequences, scores, ceilings, turn == 0)
        if len(wanted):
            size = len(maps)
            maps = np.concatenate([maps, np.full((bounds[wanted + 1] - bounds[wanted]).sum(), -1, np.int16)])
            _record(*sequences, wanted, *align_pairs(codes, bounds, wanted), scores, starts, maps, size)
        elif turn:
            break
    return Correspondence(scores, starts, maps)


@kernel
def _wanted(
    graphs: np.ndarray,
    forms: np.ndarray,
    pairs: np.ndarray,
    codes: np.ndarray,
    bounds: np.ndarray,
    alphabets: np.ndarray,
    scores: np.ndarray,
    ceilings: np.ndarray,
    only_likeliest: bool,
) -> np.ndarray:
    """(N, 2): the next sequences to align. `ceilings` keeps 1 + the most that two could score, once that is known."""
    words = np.zeros(len(alphabets) * WORDS // 32, np.uint32)  # a bit for each word of each sequence
    for x in range(len(alphabets)):
        for k in range(bounds[x], bounds[x + 1] - 2):
            bit = x * WORDS + word_at(codes, k)
            words[bit >> 5] |= 1 << (bit & 31)
    wanted = np.empty((len(alphabets) ** 2, 2), np.int64)
    count = 0
    for pair in range(len(pairs)):
        first, second = graphs[pairs[pair, 0]], graphs[pairs[pair, 1]]
        matches = _type_scores(forms, first, second, scores)
        for j in range(second.form_start, second.form_stop):
            y, column = forms[j].sequence, forms[j].chain_type
            highest = 0
            for i in range(first.form_start, first.form_stop):
                x, row = forms[i].sequence, forms[i].chain_type
                bar = matches[-1, column] if only_likeliest else min(matches[row, -1], matches[-1, column])
                is_best = matches[row, column] >= bar and not only_likeliest
                if x == y or alphabets[x] != alphabets[y] or ceilings[x, y] == _DONE or (bar == _SAME and not is_best):
                    continue
                if not (ceilings[x, y] or is_best):
                    ceilings[x, y] = ceilings[y, x] = 1 + _ceiling(codes, bounds, words, x, y)
                if is_best or ceilings[x, y] > max(bar, highest):
                    if highest:  # it takes the place of a less likely one
                        count -= 1
                        ceilings[wanted[count, 0], y] = ceilings[y, wanted[count, 0]] = highest
                    highest = ceilings[x, y] * only_likeliest
                    ceilings[x, y] = ceilings[y, x] = _DONE
                    wanted[count, 0], wanted[count, 1] = x, y
                    count += 1
    return wanted[:count]


@kernel
def _ceiling(codes: np.ndarray, bounds: np.ndarray, words: np.ndarray, x: int, y: int) -> int:
    """What the shorter of two sequences scores against itself, less a loss in each word that the other lacks."""
    if bounds[x + 1] - bounds[x] > bounds[y + 1] - bounds[y]:
        x, y = y, x
    ceiling = 0
    for k in range(np.uint64(bounds[x]), np.uint64(bounds[x + 1])):
        ceiling += _MOST[codes[k]]
    for k in range(bounds[x], bounds[x + 1] - 2, 3):
        bit = y * WORDS + word_at(codes, k)
        if not words[bit >> 5] >> (bit & 31) & 1:
            ceiling -= min(_LOSS[codes[k]], min(_LOSS[codes[k + 1]], _LOSS[codes[k + 2]]))
    return ceiling


@kernel
def _record(
    codes: np.ndarray,
    bounds: np.ndarray,
    alphabets: np.ndarray,
    pairs: np.ndarray,
    mappings: np.ndarray,
    found: np.ndarray,
    identical: np.ndarray,
    scores: np.ndarray,
    starts: np.ndarray,
    maps: np.ndarray,
    size: int,
) -> None:
    """Enter the alignments that reach the floors, with their maps both ways after the first `size` of `maps`."""
    done = 0
    for pair in range(len(pairs)):
        x, y = pairs[pair, 0], pairs[pair, 1]
        a, b = codes[bounds[x] : bounds[x + 1]], codes[bounds[y] : bounds[y + 1]]
        forward, backward = maps[size : size + len(a)], maps[size + len(a) : size + len(a) + len(b)]
        aligned = np.int64(0)
        for i in range(len(a)):
            if mappings[done + i] >= 0:
                forward[i] = mappings[done + i]
                backward[forward[i]] = i
                aligned += 1
        if _reaches_floors(a, b, found[pair], aligned, identical[pair]):
            scores[x, y] = scores[y, x] = found[pair]
            starts[x, y], starts[y, x] = size, size + len(a)
            if alphabets[x] == NUCLEOTIDES or min(len(a), len(b)) < MIN_LENGTH:
                _pair_unknown(a, b, forward, backward)
        done += len(a)
        size += len(a) + len(b)


@kernel
def _reaches_floors(a: np.ndarray, b: np.ndarray, score: int, aligned: int, identical: int) -> bool:
    known_a = known_b = 0
    for i in range(len(a)):
        known_a += a[i] != UNKNOWN
    for j in range(len(b)):
        known_b += b[j] != UNKNOWN
    is_long = aligned >= MIN_OVERLAP * min(known_a, known_b) or aligned >= AMPLE_OVERLAP
    is_strong = score >= MIN_SCORE
    if min(len(a), len(b)) < MIN_LENGTH:
        is_contained = identical == min(known_a, known_b) and identical >= _MIN_CONTAINED
        is_strong |= is_contained or (
            score >= MIN_SCORE * max(known_a, known_b) / MIN_LENGTH and score >= MIN_SHORT_SCORE
        )
    return score > 0 and is_long and is_strong and identical >= MIN_IDENTITY * aligned


@kernel
def _pair_unknown(a: np.ndarray, b: np.ndarray, forward: np.ndarray, backward: np.ndarray) -> None:
    """Extend the maps along their diagonals, over unknown residues: unnatural ones, or damaged bases."""
    for step in range(1, -2, -2):
        for k in range(1, len(a)):
            i = k if step > 0 else len(a) - 1 - k
            j = forward[i - step] + step
            is_open = forward[i] < 0 and forward[i - step] >= 0 and 0 <= j < len(b) and backward[j] < 0
            if is_open and (a[i] == UNKNOWN or b[j] == UNKNOWN):
                forward[i], backward[j] = j, i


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


def fill_pairings(packed: Packed, residues: Correspondence, problems: Problems) -> None:
    """Two forms may pair if the type of one is the best match of the other's."""
    _fill_pairings(problems.rows, problems.pairings, packed.graphs, packed.forms, residues.scores, residues.starts)


@kernel
def _fill_pairings(
    rows: np.ndarray,
    pairings: np.ndarray,
    graphs: np.ndarray,
    forms: np.ndarray,
    scores: np.ndarray,
    starts: np.ndarray,
) -> None:
    for number in range(len(rows)):
        first, second = graphs[rows[number].a], graphs[rows[number].b]
        matches = _type_scores(forms, first, second, scores)
        cell = rows[number].pairing_start
        for i in range(first.form_start, first.form_stop):
            for j in range(second.form_start, second.form_stop):
                x, y = forms[i], forms[j]
                is_best = matches[x.chain_type, y.chain_type] >= min(
                    matches[x.chain_type, -1], matches[-1, y.chain_type]
                )
                pairings[cell] = starts[x.sequence, y.sequence] if is_best and scores[x.sequence, y.sequence] else -1
                cell += 1


@kernel
def _type_scores(forms: np.ndarray, first: Row, second: Row, scores: np.ndarray) -> np.ndarray:
    """The best score of each chain type of one graph with each of another. The last row and column hold the maxima."""
    rows = columns = 0
    for i in range(first.form_start, first.form_stop):
        rows = max(rows, forms[i].chain_type + 1)
    for j in range(second.form_start, second.form_stop):
        columns = max(columns, forms[j].chain_type + 1)
    matches = np.zeros((rows + 1, columns + 1), np.int64)
    for i in range(first.form_start, first.form_stop):
        for j in range(second.form_start, second.form_stop):
            row, column = forms[i].chain_type, forms[j].chain_type
            score = np.int64(scores[forms[i].sequence, forms[j].sequence])
            matches[row, column] = max(matches[row, column], score)
            matches[row, columns] = max(matches[row, columns], score)
            matches[rows, column] = max(matches[rows, column], score)
    return matches
