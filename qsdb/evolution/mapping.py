"""Finding a chain's residues among an alignment's columns."""

from dataclasses import dataclass

import numpy as np

from qsdb.errors import InputError
from qsdb.evolution.alignment import Alignment
from qsdb.sequence.align import align

MIN_IDENTITY = 0.7  # mutants, tags and close orthologues pass
MIN_OVERLAP = 0.5  # of the shorter of chain and query
MIN_IDENTICAL = 12
ANCHOR = 3  # identical residues in a row


@dataclass(frozen=True, eq=False)
class Placement:
    columns: np.ndarray  # (len(sequence),): the column of each position, or -1
    identical: int

    @property
    def identity(self) -> float:
        return self.identical / np.count_nonzero(self.columns >= 0)

    @property
    def span(self) -> slice:
        return slice(int(self.columns[self.columns >= 0][0]), int(self.columns.max()) + 1)

    @property
    def offsets(self) -> np.ndarray:
        """`columns`, counted from the start of `span`."""
        return np.where(self.columns >= 0, self.columns - self.span.start, -1)


def place(alignment: Alignment, sequence: str) -> Placement | None:
    """Where `sequence` lies in the query, or None if the alignment is of another protein."""
    found = []
    for part in alignment.parts:
        query = alignment.query[part]
        mapping = _trim(align(sequence, query).mapping, sequence, query)
        aligned = np.flatnonzero(mapping >= 0)
        identical = sum(sequence[p] == query[mapping[p]] for p in aligned)
        shorter = min(len(text.replace("X", "")) for text in (sequence, query))
        if identical >= max(MIN_IDENTICAL, MIN_IDENTITY * len(aligned)) and len(aligned) >= MIN_OVERLAP * shorter:
            found.append(Placement(np.where(mapping >= 0, mapping + part.start, -1), identical))
    return max(found, key=lambda placement: placement.identical, default=None)


def map_columns(alignment: Alignment, sequence: str, name: str = "the sequence") -> np.ndarray:
    """The column of each position of `sequence`, or -1. An alignment of another protein is an error."""
    if placement := place(alignment, sequence):
        return placement.columns
    raise another_protein(alignment, name)


def another_protein(alignment: Alignment, name: str) -> InputError:
    return InputError(
        f"{alignment.source} is an alignment of another protein: its first sequence does not match {name} at "
        f"{MIN_IDENTITY:.0%} identity over half its length; give an alignment that starts with the protein's sequence"
    )


def _trim(mapping: np.ndarray, sequence: str, query: str) -> np.ndarray:
    """Unmap the ends beyond the outermost runs of identical residues: a tag aligns to whatever lies opposite it."""
    is_same = np.array([m >= 0 and letter == query[m] for letter, m in zip(sequence, mapping, strict=True)], int)
    runs = np.flatnonzero(np.convolve(is_same, np.ones(ANCHOR, int)) == ANCHOR)
    trimmed = np.full(len(mapping), -1)
    if len(runs):
        # A point mutation near an end is no tag, so a few residues are kept beyond each run.
        kept = slice(max(runs[0] + 1 - 2 * ANCHOR, 0), runs[-1] + 1 + ANCHOR)
        start = kept.start + int(is_same[kept].argmax())
        stop = min(kept.stop, len(mapping)) - int(is_same[kept][::-1].argmax())
        trimmed[start:stop] = mapping[start:stop]
    return trimmed
