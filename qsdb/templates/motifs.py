"""Peptides and short motifs, which are too short for HMMER to tell from chance in a whole library.

They are sought only among the chains that lie beside a homologue of another query sequence, where chance has few tries.
"""

from collections.abc import Sequence

import numpy as np

from qsdb.sequence.alphabet import BLOSUM62, UNKNOWN, encode
from qsdb.templates.hits import Hit, Hits, mask_tags
from qsdb.templates.prefilter import KARLIN_K, best_segments, make_library

MAX_MOTIF = 40  # residues, of the shorter of two sequences
MIN_MOTIF = 4
E_VALUE = 0.01

_SCORES_PER_BIT = 2  # in BLOSUM62


def find_motifs(query: str, partners: Sequence[str]) -> Hits:
    """Ungapped matches over most of the shorter sequence: unlikely by chance, or of one within the other."""
    stored = [each for each in partners if MIN_MOTIF <= min(len(each), len(query)) <= MAX_MOTIF]
    if not stored:
        return {}
    codes, library = encode(mask_tags(query)), make_library(stored)
    scores = best_segments(BLOSUM62[codes, :UNKNOWN].astype(np.int8), library)
    chances = KARLIN_K * len(query) * 2.0 ** (-scores / _SCORES_PER_BIT)
    hits = {}
    for sequence, score, chance in zip(stored, scores.tolist(), chances.tolist(), strict=True):
        e_value = chance * library.lengths.sum()
        is_short = len(sequence) <= MAX_MOTIF
        is_exact = is_short and (query in sequence or sequence.strip("X") in query) and chance * len(sequence) < 1
        if (e_value <= E_VALUE or is_exact) and (hit := _along_diagonal(codes, encode(sequence), score, e_value)):
            hits[sequence] = [hit]
    return hits


def _along_diagonal(query: np.ndarray, target: np.ndarray, score: int, e_value: float) -> Hit | None:
    """The whole of the diagonal on which the best segment lies."""
    scores = BLOSUM62[query[:, None], target].astype(np.int32)
    if is_turned := len(query) > len(target):
        scores = scores.T
    for row in range(1, len(scores)):
        scores[row, 1:] += scores[row - 1, :-1].clip(0)
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    mapping = np.arange(len(query), dtype=np.int32) + int(row - column if is_turned else column - row)
    mapping[(mapping < 0) | (mapping >= len(target))] = -1
    mapping[(query == UNKNOWN) | (target[mapping] == UNKNOWN)] = -1
    identical = int(np.count_nonzero((mapping >= 0) & (query == target[mapping])))
    hit = Hit(mapping, len(target), identical, score / _SCORES_PER_BIT, e_value)
    return hit if hit.aligned >= max(MIN_MOTIF, min(len(query), len(target)) / 2) else None
