"""What a lookup is asked, and within which limits."""

from dataclasses import dataclass
from datetime import date

from qsdb.evolution.alignment import Alignment
from qsdb.scoring import DEFAULT_THRESHOLD
from qsdb.structure.model import MIN_LENGTH
from qsdb.templates.hits import E_VALUE


@dataclass(frozen=True, eq=False)
class Query:
    sequences: tuple[str, ...]  # distinct; they are A, B... in stoichiometries
    name: str = "query"
    alignments: tuple[Alignment | None, ...] = ()  # if any, one for each sequence, with a column for each residue
    excluded: frozenset[str] = frozenset()  # entry ids


@dataclass(frozen=True)
class Limits:
    max_identity: float = 1.0  # of every query sequence to every chain
    min_identity: float = 0.0
    min_coverage: float = 0.0  # of a whole query sequence
    e_value: float = E_VALUE
    released_before: date | None = None
    threshold: float = DEFAULT_THRESHOLD


def known_length(sequence: str) -> int:
    return len(sequence) - sequence.count("X")


def is_peptide(sequence: str) -> bool:
    """Too short to be looked up but as the partner of a protein."""
    return known_length(sequence) < MIN_LENGTH
