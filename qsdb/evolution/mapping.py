"""Finding a chain's residues among an alignment's columns."""

from dataclasses import dataclass

import numpy as np

from qsdb.errors import InputError
from qsdb.evolution.alignment import Alignment
from qsdb.sequence.align import align

MIN_IDENTITY = 0.7  # mutants, tags and close orthologues pass
MIN_OVERLAP = 0.5  # of the shorter of chain and query
MIN_IDENTICAL = 12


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


def another_protein(alignment: Alignment, name: str) -> InputError:
    return InputError(
        f"{alignment.source} is an alignment of another protein: its first sequence does not match {name} at "
        f"{MIN_IDENTITY:.0%} identity over half its length; give an alignment that starts with the protein's sequence"
    )


def _trim(mapping: np.ndarray, sequence: str, query: str) -> np.ndarray:
    """Keep the best stretch, at +1 an identical pair and -1 another: a tag aligns to whatever lies opposite it."""
    gains = [0 if m < 0 else 1 if letter == query[m] else -1 for letter, m in zip(sequence, mapping, strict=True)]
    totals = np.cumsum([0, *gains])
    stop = len(totals) - 1 - int((totals - np.minimum.accumulate(totals))[::-1].argmax())
    start = int(totals[: stop + 1].argmin())
    trimmed = np.full(len(mapping), -1)
    trimmed[start:stop] = mapping[start:stop]
    return trimmed
