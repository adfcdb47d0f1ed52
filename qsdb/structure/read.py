"""Reading mmCIF, BinaryCIF and PDB format files, gzipped or not."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import gemmi

from qsdb.errors import InputError
from qsdb.files import PathLike, read_bytes
from qsdb.ids import entry_id_of, is_built_assembly, why_unread
from qsdb.structure import header
from qsdb.structure.assemblies import read_assemblies
from qsdb.structure.boundaries import Breaks, Settlement
from qsdb.structure.ensembles import arrange
from qsdb.structure.mmcif import parse_mmcif
from qsdb.structure.model import MIN_LENGTH, Structure
from qsdb.structure.pdb import parse_pdb
from qsdb.structure.polymers import read_polymers
from qsdb.structure.source import MAX_ATOMS, Source

_MMCIF_START = re.compile(rb"(?:\s|#[^\n]*+)*+data_", re.IGNORECASE)
_MESSAGEPACK_MAP = re.compile(rb"[\x81-\x8f\xde]")
_GRO_START = re.compile(rb"[^\n]*\n *\d+\s*\n[ \d]{4}\d[A-Z]")


def read_structure(path: PathLike, *, min_length: int = MIN_LENGTH) -> Structure:
    """The chains and biological assemblies of a file, or of its first pose."""
    return parse_structure(read_bytes(path), str(path), min_length=min_length)


def parse_structure(data: bytes, path: str, *, min_length: int = MIN_LENGTH) -> Structure:
    """`read_structure` for the uncompressed content of the file at `path`."""
    return parse_structures(data, path, min_length=min_length)[0]


def parse_structures(
    data: bytes, path: str, *, min_length: int = MIN_LENGTH, breaks: Breaks | None = None, like: Sequence[str] = ()
) -> list[Structure]:
    """The structure in the uncompressed content of the file at `path`, or one for each of its poses.

    Protein chains under `min_length` residues are peptides. A break that may be a missing loop or a chain's end is
    read as `breaks` says, or else as the sequences `like` suggest, which are those of another structure's chains.
    """
    settlement = Settlement(breaks, like)
    try:
        return _interpret(_parse(data.removeprefix(codecs.BOM_UTF8), path), path, min_length, settlement)
    except (ValueError, RuntimeError, IndexError) as error:  # gemmi raises all three
        raise InputError(f"cannot use {path}: {' '.join(str(error).split())[:300]}") from None


def _parse(data: bytes, path: str) -> list[Source]:
    if not data or data.isspace():
        raise InputError("the file is empty")
    if reason := why_unread(path) or why_unread(_unread_suffix(data)):
        raise InputError(reason)
    if _MESSAGEPACK_MAP.match(data):
        from qsdb.structure.binary_cif import parse_binary_cif

        return parse_binary_cif(data)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("it is UTF-16 text; save it as plain text in UTF-8")
    if data.startswith(b"PK\x03\x04"):
        raise InputError("it is a zip archive; end its name with .zip")
    if data[8:12] == b"DUCK":
        raise InputError("it is a database, not a structure; name a database with --db")
    if len(data) > MAX_ATOMS and data.count(b"\n") > MAX_ATOMS:
        raise InputError(f"it is over the limit of {MAX_ATOMS:,} atoms or other lines")
    if b"\0" in data[:1000] and b"ATOM" not in data:  # Fortran may pad a header with zero bytes
        raise InputError("it is a binary file, such as a map or reflections, and no structure")
    if b"\x1b" in data and b"\x1b[" in data:
        raise InputError("it holds a terminal's colour codes; save it again as plain text")
    if not data.isascii():
        if odd := re.search(rb"(?m)^(?:ATOM|HETATM|SEQRES|CRYST1)[^\r\n]*[\x80-\xff]", data):
            line = data.count(b"\n", 0, odd.start()) + 1
            raise InputError(f"line {line} has a character that is not ASCII, such as a no-break space; retype it")
        data = data.decode(errors="replace").encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    return parse_mmcif(data) if _MMCIF_START.match(data) else parse_pdb(data)


def _unread_suffix(data: bytes) -> str:
    """A name for content in a format that is not read, whatever its file is called."""
    if _MESSAGEPACK_MAP.match(data) and b"mmtfVersion" in data:
        return "content.mmtf"
    return "content.gro" if _GRO_START.match(data) else ""


def _interpret(sources: list[Source], path: str, min_length: int, settlement: Settlement) -> list[Structure]:
    source, is_built = sources[0], is_built_assembly(path)
    described = header.describe(source.structure, source.revisions)
    is_nmr = "NMR" in described["method"]
    if is_nmr and not is_built:
        for each in sources:
            del each.structure[1:]
    read = (read_polymers(model, each, min_length, settlement) for each in sources for model in _models(each))
    models = (model for model in read if model.chains)
    alternatives, is_joined = arrange(models, sources, is_built=is_built, is_nmr=is_nmr)
    is_placed = is_built or is_joined  # every copy is in place, so the records and the cell are another structure's
    crystal = None if is_placed else header.read_crystal(source.structure, described["method"], source.crystal_unit)
    structures = []
    for pose, contents in enumerate(alternatives, 1):
        assemblies, left_out, notes = read_assemblies([] if is_placed else source.recipes, contents)
        if source.is_helical:
            assemblies = [replace(assembly, is_helical=True) for assembly in assemblies]
        structures.append(
            Structure(
                entry_id=entry_id_of(path),
                chains=tuple(contents.chains),
                assemblies=tuple(assemblies),
                ligands=tuple(contents.ligands),
                identity=source.identify(contents.chains),
                is_obsolete=source.is_obsolete,
                pose=pose if len(alternatives) > 1 else None,
                crystal=crystal,
                left_out=tuple(left_out),
                notes=(*contents.notes, *notes),
                doubtful_chains=tuple(contents.chains[index].chain_id for index in sorted(contents.doubtful)),
                **described,
            )
        )
    return structures


def _models(source: Source) -> Iterator[gemmi.Structure]:
    """A structure for each model."""
    if len(source.structure) == 1:
        yield source.structure
        return
    for model in source.structure:
        single = gemmi.Structure()
        single.entities = source.structure.entities
        single.add_model(model)
        yield single
