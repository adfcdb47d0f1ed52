"""What a lookup is asked, and within which limits."""

from dataclasses import dataclass
from datetime import date

from qsdb.evolution.alignment import Alignment
from qsdb.scoring import DEFAULT_THRESHOLD
from qsdb.templates.hits import E_VALUE

MIN_COVERAGE = 0.25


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
    min_coverage: float = MIN_COVERAGE  # of every query sequence
    e_value: float = E_VALUE
    released_before: date | None = None
    threshold: float = DEFAULT_THRESHOLD
