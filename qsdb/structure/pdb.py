"""PDB format, as the archive and as modelling and simulation programs write it."""

import re
from functools import partial
from itertools import count

import gemmi
import numpy as np

from qsdb.errors import InputError
from qsdb.sequence.alphabet import LETTERS, RESIDUE_NAMES
from qsdb.structure import header
from qsdb.structure.identity_pdb import pdb_identity
from qsdb.structure.recipes import pdb_crystal_unit, pdb_recipes
from qsdb.structure.residues import OTHER, residue_letter
from qsdb.structure.source import Source

_END = re.compile(rb"\nEND(?![A-Z])[^\n]*")
_ATOM = re.compile(rb"^(?:ATOM|HETATM)", re.MULTILINE | re.IGNORECASE)
_MODEL = re.compile(rb"^MODEL\b[^\n]*", re.MULTILINE)
_MODEL_COUNT = re.compile(rb"\nNUMMDL +(\d+)")
_HELICAL = re.compile(rb"\nREMARK 245 +RECONSTRUCTION METHOD +: HELICAL")

_ARCHIVE_WIDTH = 81  # with the line's end
_WIDTH = 120  # the most of a line that gemmi reads
_SPACE = ord(" ")
_SERIAL, _RESIDUE_NAME, _OCCUPANCY, _SEGMENT = slice(6, 11), slice(17, 20), slice(54, 60), slice(72, 76)
_NAME_AND_CHAIN = slice(17, 22)
_DECIMAL_POINTS = [34, 42, 50]
_BASE_36 = np.frombuffer(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", np.uint8)


def parse_pdb(data: bytes) -> list[Source]:
    """The parts that have atoms. A file made by joining others has an END record after each."""
    head = _head(data)
    has_archive_header = b"\nREVDAT" in head and data.startswith(b"\nSEQRES", len(head))
    if has_archive_header and not re.search(rb"\n(END|MASTER|CONECT|TER)", data[-400:]):
        raise InputError("it is truncated: it has an archive file's header but no END record")
    if has_archive_header and _is_as_archived(data):
        return [_read_part(head, data)]
    sources = [_read_part(_head(part), *_regularize(part)) for part in _END.split(data) if _ATOM.search(part)]
    if not sources:
        raise InputError("it has no polymer atoms in mmCIF or PDB format")
    return sources


def _head(data: bytes) -> bytes:
    """The records before the sequences, or else before the atoms."""
    end = data.find(b"\nSEQRES")
    return data[: end if end >= 0 else max(data.find(b"\nATOM"), 0)]


def _is_as_archived(data: bytes) -> bool:
    """Whether a file closes with MASTER and its only END. Programs that rewrite the atoms drop the first of these."""
    if b"\nMASTER" not in data[-200:]:
        return False
    if data[_ARCHIVE_WIDTH - 1 :: _ARCHIVE_WIDTH].strip(b"\n"):
        return not _END.search(data, 0, len(data) - 200)
    # All lines are equally long, so only their starts need a look.
    records = np.ndarray(len(data) // _ARCHIVE_WIDTH - 1, np.uint32, data, strides=_ARCHIVE_WIDTH)
    return not (records == np.frombuffer(b"END ", np.uint32)).any()


def _read_part(
    head: bytes, text: bytes, segments: np.ndarray | None = None, ter_counts: np.ndarray | None = None
) -> Source:
    # Files from before 1997 carry their id and a line number where the element now goes.
    is_numbered = head.startswith(b"HEADER") and head[62:66] == head[72:76] and head[72:76].strip() != b""
    structure = gemmi.read_pdb_string(text, max_line_length=72 if is_numbered else 0)
    remarks = head.find(b"\nREMARK   2")
    title = head[:remarks] if remarks >= 0 else head  # it is much quicker to search
    recipes = pdb_recipes(structure, head)
    return Source(
        structure,
        is_mmcif=False,
        recipes=recipes,
        crystal_unit=pdb_crystal_unit(head, recipes),
        revisions=header.pdb_revisions(title),
        descriptions=header.pdb_descriptions(title),
        component_names=header.pdb_component_names(text, len(head)),
        identify=partial(pdb_identity, head),
        is_deposited=b"\nREVDAT" in title and _has_deposited_models(title, text, len(structure)),
        is_obsolete=title.startswith(b"OBSLTE") or b"\nOBSLTE" in title,
        is_helical="MICROSCOPY" in dict(structure.info).get("_exptl.method", "") and bool(_HELICAL.search(head)),
        segments=segments,
        ter_counts=ter_counts,
    )


def _has_deposited_models(title: bytes, text: bytes, count: int) -> bool:
    """Docking programs keep a header above their poses, but neither its count of models nor the closing record."""
    declared = _MODEL_COUNT.search(title)
    return int(declared[1]) == count if declared else b"\nMASTER" in text[-2 * _WIDTH - 1 :]


def _regularize(data: bytes) -> tuple[bytes, np.ndarray, np.ndarray]:
    """The records as gemmi expects them, with atoms numbered from 0; and `Source.segments` and `Source.ter_counts`."""
    if b"MODEL" in data:
        numbers = count(1)
        data = _MODEL.sub(lambda _: b"ENDMDL\nMODEL %8d" % next(numbers), data)
    lines = [line for line in data.splitlines() if line and not line.startswith((b"ANISOU", b"CONECT"))]
    table = np.array(lines, f"S{_WIDTH}").view(np.uint8).reshape(-1, _WIDTH)
    np.maximum(table, _SPACE, out=table)
    table[:, -1] = ord("\n")
    records = _texts(table[:, :4] & 0xDF)  # in upper case, and with no spaces
    is_atom = (records == b"ATOM") | (records == b"HETA")
    atoms = table[is_atom]
    _check_coordinates(atoms)
    atoms[records[is_atom] == b"ATOM", 4:6] = _SPACE  # where a serial number of six digits spills
    atoms[:, _SERIAL] = _hybrid_36(np.arange(len(atoms)))
    atoms[(atoms[:, _OCCUPANCY] == _SPACE).all(axis=1), _OCCUPANCY] = list(b"  1.00")
    _shorten_residue_names(atoms)
    table[is_atom] = atoms
    return table.tobytes(), _texts(atoms[:, _SEGMENT]).view(np.int32), np.cumsum(records == b"TER")[is_atom]


def _texts(columns: np.ndarray) -> np.ndarray:
    """(N, width) bytes as N strings."""
    return np.ascontiguousarray(columns).view(f"S{columns.shape[1]}").ravel()


def _hybrid_36(numbers: np.ndarray) -> np.ndarray:
    """(N, 5) characters: decimal up to 99999, then A0000 and on."""
    bases = np.where(numbers < 100_000, 10, 36)
    rest = np.where(numbers < 100_000, numbers, numbers - 100_000 + 10 * 36**4)
    digits = np.empty((len(numbers), 5), np.uint8)
    for place in range(4, -1, -1):
        rest, digits[:, place] = np.divmod(rest, bases)
    return _BASE_36[digits]


def _check_coordinates(atoms: np.ndarray) -> None:
    """gemmi reads what it can of a number that has slipped out of its columns."""
    for atom in atoms[(atoms[:, _DECIMAL_POINTS] != ord(".")).any(axis=1)]:
        line = atom.tobytes().decode().rstrip()
        try:
            for start in (30, 38, 46):
                float(line[start : start + 8])
        except ValueError:
            raise InputError(f"its coordinates are not in the PDB format's columns: {line!r}") from None


def _shorten_residue_names(atoms: np.ndarray) -> None:
    """Column 21 ends a residue name such as HISH or NARG, or starts a chain id of two letters, as gemmi takes it."""
    rows = np.flatnonzero(atoms[:, 20] != _SPACE)
    fields = _texts(atoms[rows, _NAME_AND_CHAIN])
    distinct = [field.decode() for field in np.unique(fields).tolist()]
    chain_ids = {
        field[3:]
        for field in distinct
        if residue_letter(field[:3].strip()) != OTHER and residue_letter(field[:4]) == OTHER
    }
    for field in distinct:
        if field[3:] not in chain_ids:
            own, letter = rows[fields == field.encode()], residue_letter(field[:4])
            atoms[own, 20] = _SPACE
            if letter in LETTERS:
                atoms[own, _RESIDUE_NAME] = list(RESIDUE_NAMES[LETTERS.index(letter)].encode())
