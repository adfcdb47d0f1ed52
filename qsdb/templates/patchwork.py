"""A protein's sequence, pieced together from the constructs that were solved."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qsdb.sequence.align import MAX_LENGTH
from qsdb.sequence.alphabet import LETTERS, UNKNOWN, encode

_AGREEMENT = 0.7  # with what is already there, for a stretch to be in register


class Stretch(NamedTuple):
    residues: str
    first: int | None  # in the protein, from 1, as its entry says
    last: int | None
    entries: int


def piece_together(stretches: Sequence[Stretch]) -> str:
    """The commonest residue at each position, and X where there is none.

    A stretch that is out of register with the commoner ones is left out, as are those of an outdated numbering. So is
    one with an insertion or a deletion, unless little else is known of its range.
    """
    placed = [(each.first - 1, each) for each in stretches if each.first and 0 < each.first <= MAX_LENGTH]
    if not placed:
        return max((each.residues for each in stretches), key=len)
    votes = np.zeros((max(start + len(each.residues) for start, each in placed), UNKNOWN + 1))
    for start, each in sorted(placed, key=lambda item: (_has_indel(item[1]), -item[1].entries * len(item[1].residues))):
        codes = encode(each.residues)
        own = votes[start : start + len(codes)]
        is_known = own[:, :UNKNOWN].any(axis=1) & (codes != UNKNOWN)
        agreeing = np.count_nonzero(own[:, :UNKNOWN].argmax(axis=1)[is_known] == codes[is_known])
        if agreeing >= _AGREEMENT * is_known.sum() and not (_has_indel(each) and is_known.mean() > 0.5):
            own[np.arange(len(codes)), codes] += each.entries
    votes[:, UNKNOWN] = 0.5
    return "".join((LETTERS + "X")[code] for code in votes.argmax(axis=1).tolist()).rstrip("X")[:MAX_LENGTH]


def _has_indel(stretch: Stretch) -> bool:
    return (stretch.last or 0) - (stretch.first or 0) + 1 != len(stretch.residues)
