"""What a header says of a chain's origin, in terms that both formats share."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from qsdb.structure.model import Chain

# UniProt's own pattern. No other database's codes fit it, so the database's name (UNP, SWS, TREMBL) does not matter.
_ACCESSION = re.compile(r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-(\d+))?(?:_[A-Z\d]+)?")
_PH = re.compile(r"(\d+\.?\d*)(?: ?(?:-|TO) ?(\d+\.?\d*))?", re.IGNORECASE)
_PH_IN_TEXT = re.compile(r"\bPH[ =:]*(\d+\.?\d*(?:-\d+\.\d+)?)", re.IGNORECASE)


class Organism(NamedTuple):
    name: str | None
    taxon_id: int | None
    span: range | None = None  # the positions that come from it, where the header gives them


class Molecule(NamedTuple):
    """An entity. For a chimera, each field speaks of all its parts."""

    name: str = ""
    ec: str | None = None
    organisms: tuple[Organism, ...] = ()
    is_mutant: bool = False


class Reference(NamedTuple):
    """Positions [start, stop) of `Chain.sequence` are those residues of a UniProt entry."""

    start: int
    stop: int
    accession: str
    isoform: int | None
    uniprot_start: int | None
    uniprot_end: int | None
    entry_name: str  # such as LYS_BPT4; empty if it is not given


class Difference(NamedTuple):
    """A residue that is not the database's. A deleted one has no `residue`, and an added one no `original`."""

    position: int | None  # in Chain.sequence; it may be a little off where it comes from the authors' numbers
    residue: str  # a component id, such as ALA
    original: str
    uniprot_position: int | None
    accession: str
    details: str


class Origin(NamedTuple):
    molecule: Molecule
    references: tuple[Reference, ...]
    differences: tuple[Difference, ...]


def find_accession(*codes: str | None) -> tuple[str, int | None] | None:
    """The accession and isoform in the first code that has one. TrEMBL's entry names start with theirs."""
    for code in codes:
        if code and (match := _ACCESSION.fullmatch(code.upper())):
            return match[1], integer(match[2])
    return None


def integer(text: str | None) -> int | None:
    try:
        return int(text) if text else None
    except ValueError:
        return None


def organisms_of(names: str | None, taxon_ids: str | None, span: range | None = None) -> list[Organism]:
    """A chimera lists its organisms with commas, which may also stand in one organism's name."""
    if not (names or taxon_ids):
        return []
    ids = (taxon_ids or "").split(",")
    if len(ids) == 1:
        return [Organism(names or None, integer(ids[0]), span)]
    parts = (names or "").split(",")
    if len(parts) != len(ids):
        parts = [""] * len(ids)
    return [Organism(name.strip() or None, integer(id)) for name, id in zip(parts, ids, strict=True)]


def choose_ph(stated: Iterable[str], conditions: Callable[[], str]) -> float | None:
    """The first stated value; or else the only one in the text on the crystal's growth; or else a range's middle."""
    ranges = [span for span in map(_ph_range, stated) if span]
    if exact := [low for low, high in ranges if low == high]:
        return exact[0]
    mentioned = set(map(_ph_range, _PH_IN_TEXT.findall(conditions())))
    if len(mentioned) == 1 and (span := mentioned.pop()):
        ranges.insert(0, span)
    return round(sum(ranges[0]) / 2, 2) if ranges else None


def _ph_range(text: str) -> tuple[float, float] | None:
    match = _PH.search(text)
    if match is None:
        return None
    low = float(match[1])
    high = float(match[2] or low)
    return (low, high) if 0 < low <= 14 and 0 < high <= 14 else None


class Numbering:
    """Positions in a chain's sequence, from its authors' residue numbers."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._numbers: list[int] = chain.auth_numbers.tolist()

    def position(self, number: int, insertion_code: str = " ", *, is_end: bool = False) -> int:
        """An unobserved residue is counted from a nearby observed one, so it may land outside the sequence."""
        numbers, positions = self._numbers, self._chain.positions
        if not numbers:
            return number - 1
        row = -1
        try:
            while True:
                row = numbers.index(number, row + 1)
                if chr(self._chain.insertion_codes[row]) == insertion_code:
                    return int(positions[row])
        except ValueError:
            pass
        if row >= 0 or insertion_code != " ":
            return self._beside(number, is_end)
        return self._counted(number)

    def _counted(self, number: int) -> int:
        """From the observed residue of nearest number that has unobserved ones on that side."""
        numbers, positions = self._numbers, self._chain.positions
        firsts, lasts = [0], [len(numbers) - 1]
        if positions[-1] - positions[0] >= len(numbers):
            gaps = np.flatnonzero(positions[1:] - positions[:-1] > 1).tolist()
            firsts += [row + 1 for row in gaps]
            lasts += gaps
        edges = [row for row in firsts if numbers[row] > number] + [row for row in lasts if numbers[row] < number]
        row = min(edges or range(len(numbers)), key=lambda row: abs(numbers[row] - number))
        return int(positions[row]) + number - numbers[row]

    def _beside(self, number: int, is_end: bool) -> int:
        """Insertion codes run either way, so the far end of the unobserved run beside that number is taken."""
        numbers, positions = self._numbers, self._chain.positions
        distances = np.abs(self._chain.auth_numbers - number)
        rows = np.flatnonzero(distances == distances.min())
        if is_end:
            return int(positions[rows[-1] + 1] if rows[-1] + 1 < len(numbers) else len(self._chain.sequence)) - 1
        return int(positions[rows[0] - 1]) + 1 if rows[0] else 0
