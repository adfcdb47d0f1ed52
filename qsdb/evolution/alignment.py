"""A multiple sequence alignment as one array."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qsdb.sequence.alphabet import LETTERS, UNKNOWN

GAP = UNKNOWN  # an unknown residue says as little as a gap
STATES = 21


@dataclass(frozen=True, eq=False)
class Alignment:
    """N sequences, the query first, in the L columns where the query has a residue."""

    rows: np.ndarray  # (N, L) uint8: index in `alphabet.LETTERS`, or GAP
    headers: tuple[str, ...]
    source: str = "the alignment"  # how messages name it
    breaks: tuple[int, ...] = ()  # of a paired alignment: the column where each chain but the first starts

    @property
    def depth(self) -> int:
        return self.rows.shape[0]

    @property
    def length(self) -> int:
        return self.rows.shape[1]

    @cached_property
    def query(self) -> str:
        return decode(self.rows[0]).replace("-", "X")

    @property
    def parts(self) -> list[slice]:
        """The columns of each chain."""
        edges = (0, *self.breaks, self.length)
        return [slice(start, stop) for start, stop in zip(edges, edges[1:], strict=False)]

    @cached_property
    def identities(self) -> np.ndarray:
        """(N,): the share of each sequence's aligned residues that are the query's."""
        aligned = self.rows != GAP
        return ((self.rows == self.rows[0]) & aligned).sum(axis=1) / np.maximum(aligned.sum(axis=1), 1)

    @cached_property
    def coverages(self) -> np.ndarray:
        """(N,): the share of the query's residues that each sequence covers."""
        known = self.rows[0] != GAP
        return (self.rows[:, known] != GAP).sum(axis=1) / max(known.sum(), 1)

    def select(self, keep: np.ndarray) -> "Alignment":
        """The query and the sequences marked in `keep`, (N,) bool."""
        chosen = np.union1d([0], np.flatnonzero(keep))
        return replace(self, rows=self.rows[chosen], headers=tuple(self.headers[n] for n in chosen))

    def crop(self, *spans: slice) -> "Alignment":
        """These columns, each span as one chain."""
        blocks = [self.rows[:, span] for span in spans]
        return replace(self, rows=np.hstack(blocks), breaks=breaks_of([block.shape[1] for block in blocks]))


def breaks_of(lengths: Sequence[int]) -> tuple[int, ...]:
    return tuple(np.cumsum(lengths[:-1], dtype=int).tolist())


def decode(row: np.ndarray) -> str:
    return row.tobytes().translate(LETTERS.encode().ljust(256, b"-")).decode()
