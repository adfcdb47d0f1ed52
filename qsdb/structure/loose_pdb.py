"""Telling chains apart in PDB files with no header, as modelling and simulation programs write them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, product
from string import ascii_letters, ascii_uppercase, digits

from qsdb.errors import InputError
from qsdb.structure.residues import OTHER, residue_letter

_CA_STEP = 3.8  # Å from one Cα to the next
_BREAK = 4.5
_CHAIN_END_ATOMS = {b"OXT", b"OT2", b"OC2", b"O2"}
_CAPS = ("NME", "NMA", "NH2", "NHE", "ACE")


@dataclass
class _Run:
    """The chain that an id stands for at this point of the file."""

    name: bytes
    segment: bytes = b""
    number: bytes = b""
    ca: tuple[float, ...] | None = None
    is_ended: bool = False
    numbers: set[bytes] = field(default_factory=set)


def name_chains(data: bytes) -> bytes:
    """The same file, with an id of its own on every chain and no TER records.

    Where the backbone breaks, a new chain starts if residue numbers repeat or, among atoms with no chain id, after a
    TER record, a C-terminal oxygen, a cap or a change of segment.
    """
    lines = data.splitlines()
    taken = {line[21:22] for line in lines if line.startswith((b"ATOM", b"HETATM"))}
    has_markers = data.count(b"\nTER") > 1
    runs: dict[bytes, _Run] = {}
    fresh = _unused_ids(taken)
    result: list[bytes] = []
    for key, group in groupby(lines, lambda line: line[17:27] if line.startswith((b"ATOM", b"HETATM")) else None):
        if key is None:
            for line in group:
                if line.startswith(b"TER"):
                    for run in runs.values():
                        run.is_ended = True
                    continue
                if line.startswith(b"MODEL"):
                    runs, fresh = {}, _unused_ids(taken)
                if not line.startswith(b"ANISOU"):
                    result.append(line)
            continue
        atoms = list(group)
        chain, number, segment = key[4:5], key[5:], atoms[0][72:76].strip()
        name, column = key[:4].strip().decode("latin-1"), key[3:4]
        is_long_name = column != b" " and (residue_letter(name) != OTHER or name.startswith("TIP"))
        given = chain if is_long_name else (column + chain).strip() or b" "
        run = runs.get(given) or runs.setdefault(given, _Run(next(fresh) if given == b" " else given))
        names = {line[12:16].strip(): line for line in atoms}
        if b"CA" in names and (b"N" in names or residue_letter(name) != OTHER):
            ca = _position(names[b"CA"])
            if run.ca and atoms[0].startswith(b"ATOM") and (gap := math.dist(ca, run.ca)) > _BREAK:
                if number in run.numbers or (given == b" " and (run.is_ended or segment != run.segment)):
                    run = runs[given] = _Run(next(fresh))
                elif given == b" " and not (has_markers or segment):
                    _check_is_gap(run.number, number, gap)
            run.segment, run.number, run.ca = segment, number, ca
            run.is_ended = not _CHAIN_END_ATOMS.isdisjoint(names)
            run.numbers.add(number)
        run.is_ended |= name in _CAPS
        if run.name == given and not is_long_name:
            result += atoms
        else:  # a four-letter state such as HISH starts with its parent's name
            result += [line[:20] + run.name.rjust(2) + line[22:] for line in atoms]
    return b"\n".join([*result, b""])


def _unused_ids(taken: set[bytes]) -> Iterator[bytes]:
    singles = ascii_uppercase + ascii_uppercase.lower() + digits
    for letters in (*singles, *map("".join, product(ascii_letters, singles))):
        if letters.encode() not in taken:
            yield letters.encode()
    raise InputError("it has more unnamed chains than the PDB format has ids; save it as mmCIF")


def _position(line: bytes) -> tuple[float, ...]:
    try:
        return tuple(float(line[start : start + 8]) for start in (30, 38, 46))
    except ValueError:
        raise InputError(f"its coordinates are not in the PDB format's columns: {line.decode('latin-1')!r}") from None


def _check_is_gap(before: bytes, after: bytes, distance: float) -> None:
    """Refuse a break that the residues missing from the numbering could not bridge, with one to spare."""
    first, second = (int(text) if (text := number[:4].strip()).isdigit() else 0 for number in (before, after))
    if distance > _CA_STEP * (second - first + 1):
        raise InputError(
            f"it has no chain ids, and nothing says whether the break after residue {first} starts a new chain; "
            "add chain ids or TER records"
        )
