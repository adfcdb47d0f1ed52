"""What an argument means: `FILE`, `FILE:2`, `FILE:asu`, or a stored `4hhb`, `4hhb-2`, `4hhb:asu`."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from qsdb.errors import DatabaseError, InputError
from qsdb.files import PathLike
from qsdb.ids import is_structure_name, pdb_id
from qsdb.structure.chains import chain_kind
from qsdb.structure.model import MIN_LENGTH, Assembly, Structure
from qsdb.structure.read import read_structure
from qsdb.structure.recipes import as_deposited

if TYPE_CHECKING:
    from qsdb.store.connection import Database

logger = logging.getLogger("qsdb")


def load_structure(
    argument: PathLike, *, db: "Database | PathLike | None" = None, min_length: int = MIN_LENGTH
) -> tuple[Structure, str | None]:
    """The structure of a file, or else of a stored entry, and the name of the assembly if the argument gives one."""
    text = os.path.expanduser(argument)  # noqa: PTH111
    head, _, tail = text.rpartition(":")
    for path, name in ((text, None), (head, tail)):
        if path and Path(path).exists() and not Path(path).is_dir():
            structure = read_structure(path, min_length=min_length)
            for note in structure.notes:
                logger.warning("%s: %s", path, note)
            return structure, name
    if Path(text).is_dir() and not pdb_id(text):
        raise InputError(f"{text} is a folder; name a file in it")
    if os.sep in text or is_structure_name(text) or is_structure_name(head):
        raise InputError(f"there is no file {head if is_structure_name(head) else text}")

    from qsdb.store.connection import as_database
    from qsdb.store.loading import load_structures

    try:
        database = as_database(db)
    except DatabaseError as error:
        raise InputError(f"there is no file {text}, and {error}") from None
    entry_id, name = database.resolve(text)
    stored = load_structures(database.connection, [entry_id])[entry_id]
    chains = (
        replace(c, kind=chain_kind(len(c.cb), c.atom_names, min_length)) if len(c.cb) else c for c in stored.chains
    )
    return replace(stored, chains=tuple(chains)), name


def load_assembly(
    argument: PathLike, *, db: "Database | PathLike | None" = None, min_length: int = MIN_LENGTH
) -> tuple[Structure, Assembly]:
    """The assembly that an argument names; by default the first."""
    structure, name = load_structure(argument, db=db, min_length=min_length)
    if name and name.lower() == "asu":
        return structure, as_deposited(structure.chains, "asu")
    source = os.fspath(argument)[: -len(name) - 1] if name else os.fspath(argument)
    for part, reason in structure.left_out:
        if part == (name or "1") or not structure.assemblies:
            raise InputError(f"cannot use assembly {part} of {source}: {reason}; {source}:asu is its deposited chains")
    for assembly in structure.assemblies:
        if name in (None, assembly.name):
            return structure, assembly
    names = ", ".join(assembly.name for assembly in structure.assemblies) or "asu"
    raise InputError(f"{source} has no assembly {name or 1}; it has: {names}")
