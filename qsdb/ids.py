"""Entry ids, from what users type and from file names."""

import os
import re
from itertools import pairwise
from pathlib import PurePath

_PDB_ID = re.compile(r"(?:pdb_0000)?([1-9][a-z0-9]{3})|(pdb_[a-z0-9]{8})", re.ASCII | re.IGNORECASE)
_SUFFIX = re.compile(r"\.(?:cif|bcif|mmcif|pdbx|ent|pdb(\d*))(?:\.gz)?$", re.IGNORECASE)
_ARCHIVE_STEM = re.compile(
    r"(?:pdb(?=\d))?(.+?)(?:_updated|_xyz(?:-enrich|_v\d+(?:-\d+)?)?)?(-assembly\d+)?", re.IGNORECASE | re.DOTALL
)
_VERSION = re.compile(r"_xyz_v(\d+)(?:-(\d+))?\.", re.IGNORECASE)
_UNREAD_FORMATS = {
    "mmtf": "it is MMTF, which qsdb does not read; get the entry as mmCIF or BinaryCIF",
    "gro": "it is GROMACS's GRO format, which has no chains; convert it with `gmx editconf -f IN.gro -o OUT.pdb`",
    "mol2": "it is MOL2, which qsdb does not read; save it as mmCIF or in PDB format",
    "mae": "it is Maestro's format, which qsdb does not read; export it as mmCIF or in PDB format",
    "pse": "it is a PyMOL session; save its molecules as mmCIF",
    "cxs": "it is a ChimeraX session; save its models as mmCIF",
}


def pdb_id(text: str) -> str | None:
    """The id in lower case, and in its short form where it has one; None for text that is no PDB id."""
    match = _PDB_ID.fullmatch(text)
    return (match[1] or match[2]).lower() if match else None


def extended_id(entry_id: str) -> str:
    return entry_id if entry_id.startswith("pdb_") else f"pdb_0000{entry_id}"


def is_structure_name(name: str) -> bool:
    return _SUFFIX.search(name) is not None


def is_archive_name(name: str) -> bool:
    return name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"))


def why_unread(name: str) -> str | None:
    """The format and the remedy, for a file that is named as a structure in a format that qsdb does not read."""
    return _UNREAD_FORMATS.get(name.lower().removesuffix(".gz").rpartition(".")[2] if "." in name else "")


def printable(path: str | os.PathLike[str]) -> str:
    """A path as valid text, in which a byte that is not UTF-8 reads `\\xe9`."""
    return os.fspath(path).encode(errors="surrogateescape").decode(errors="backslashreplace")


def version_of(path: str | PurePath) -> tuple[int, int]:
    """The major and minor version in a name such as `pdb_00001a8o_xyz_v1-5.cif.gz`; (0, 0) for any other."""
    match = _VERSION.search(PurePath(path).name)
    return (int(match[1]), int(match[2] or 0)) if match else (0, 0)


def is_companion(path: str) -> bool:
    """Whether a file is one of the others in an entry's folder of the archive: structure factors, assemblies..."""
    parts = PurePath(path).parts[-4:-1]
    folders = (folder for above, folder in pairwise(parts) if folder.startswith("pdb_") and above == folder[-3:-1])
    entry_id = pdb_id(next(folders, ""))
    if "_xyz-no-atom" in PurePath(path).name:  # a header alone, wherever it lies
        return True
    return entry_id is not None and entry_id_of(path) != entry_id


def is_built_assembly(name: str) -> bool:
    """Whether a file is named as wwPDB names ready-built assemblies: `1abc.pdb1`, `1abc-assembly1.cif`."""
    return re.search(r"-assembly\d+$", entry_id_of(name)) is not None


def entry_id_of(path: str | PurePath) -> str:
    """The PDB id for an archive file, `ID-assemblyN` for a ready-built assembly, and the stem for any other file."""
    name = printable(PurePath(path).name)
    suffix = _SUFFIX.search(name)
    stem = (name[: suffix.start()] if suffix else PurePath(name.removesuffix(".gz")).stem) or name
    if suffix and suffix[1]:
        stem += f"-assembly{suffix[1]}"
    match = _ARCHIVE_STEM.fullmatch(stem)
    if match and (archived := pdb_id(match[1])):
        return archived + (match[2] or "").lower()
    return stem
