"""Entry ids, from what users type and from file names."""

import re
from itertools import pairwise
from pathlib import PurePath

_PDB_ID = re.compile(r"(?:pdb_0000)?([1-9][a-z0-9]{3})|(pdb_[a-z0-9]{8})", re.ASCII | re.IGNORECASE)
_SUFFIX = re.compile(r"\.(?:cif|mmcif|pdbx|ent|pdb(\d*))(?:\.gz)?$", re.IGNORECASE)
_ARCHIVE_STEM = re.compile(r"(?:pdb(?=\d))?(.+?)(?:_updated)?(-assembly\d+)?", re.IGNORECASE | re.DOTALL)


def pdb_id(text: str) -> str | None:
    """The id in lower case, and in its short form where it has one; None for text that is no PDB id."""
    match = _PDB_ID.fullmatch(text)
    return (match[1] or match[2]).lower() if match else None


def extended_id(entry_id: str) -> str:
    return entry_id if entry_id.startswith("pdb_") else f"pdb_0000{entry_id}"


def is_structure_name(name: str) -> bool:
    return _SUFFIX.search(name) is not None


def is_companion(path: str) -> bool:
    """Whether a file is one of the others in an entry's folder of the archive: structure factors, assemblies..."""
    parts = PurePath(path).parts[-4:-1]
    folders = (folder for above, folder in pairwise(parts) if folder.startswith("pdb_") and above == folder[-3:-1])
    entry_id = pdb_id(next(folders, ""))
    return entry_id is not None and entry_id_of(path) != entry_id


def is_built_assembly(name: str) -> bool:
    """Whether a file is named as wwPDB names ready-built assemblies: `1abc.pdb1`, `1abc-assembly1.cif`."""
    return re.search(r"-assembly\d+$", entry_id_of(name)) is not None


def entry_id_of(path: str | PurePath) -> str:
    """The PDB id for an archive file, `ID-assemblyN` for a ready-built assembly, and the stem for any other file."""
    name = PurePath(path).name
    suffix = _SUFFIX.search(name)
    stem = (name[: suffix.start()] if suffix else PurePath(name.removesuffix(".gz")).stem) or name
    if suffix and suffix[1]:
        stem += f"-assembly{suffix[1]}"
    match = _ARCHIVE_STEM.fullmatch(stem)
    if match and (archived := pdb_id(match[1])):
        return archived + (match[2] or "").lower()
    return stem
