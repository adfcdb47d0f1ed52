"""What an argument means: `FILE`, `FILE:2`, `FILE:asu`, the pose `FILE#3`, or a stored `4hhb`, `4hhb-2`, `4hhb:asu`.

`4hhb:best` is the best assembly, and the id of a state stands for its example.
"""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from qsdb.errors import DatabaseError, InputError
from qsdb.files import PathLike, file_status, read_bytes
from qsdb.ids import is_structure_name, pdb_id, printable
from qsdb.structure.boundaries import Breaks
from qsdb.structure.chains import chain_kind
from qsdb.structure.model import MIN_LENGTH, Assembly, Structure
from qsdb.structure.read import parse_structures
from qsdb.structure.recipes import as_deposited, assembly_name

if TYPE_CHECKING:
    from qsdb.store.connection import Database

_POSE = re.compile(r"(.+)#([0-9]{1,9})", re.DOTALL)

logger = logging.getLogger("qsdb")


@dataclass(frozen=True)
class Input:
    """A structure that an argument names."""

    name: str  # an argument that names this structure alone, as printable text
    structure: Structure
    part: str | None = None  # the assembly, or "asu", if the argument gives one
    path: str = ""  # the same with no pose or assembly, for a file
    database: "Database | None" = None  # that stores it

    def assembly(self) -> Assembly:
        """The one that the argument names; by default the first."""
        structure, part = self.structure, self.part and assembly_name(self.part)
        if part and part.lower() == "asu":
            return as_deposited(structure.chains, "asu", len(structure.ligands))
        source = self.name[: -len(part) - 1] if part else self.name
        for name, reason in structure.left_out:
            if name == (part or "1") or not structure.assemblies:
                raise InputError(
                    f"cannot use assembly {name} of {source}: {reason}; {source}:asu is its deposited chains"
                )
        for assembly in structure.assemblies:
            if part in (None, assembly_name(assembly.name)):
                return assembly
        names = ", ".join(assembly.name for assembly in structure.assemblies) or "asu"
        raise InputError(f"{source} has no assembly {part or 1}; it has: {names}")


def load_inputs(
    argument: PathLike,
    *,
    db: "Database | PathLike | None" = None,
    min_length: int = MIN_LENGTH,
    breaks: Breaks | None = None,
    like: Sequence[str] = (),
    needs_atoms: bool = True,
) -> list[Input]:
    """The structure of a file, or each of its poses, or else a stored entry. The options are `parse_structures`'s."""
    text = os.fspath(argument)
    head, _, tail = text.rpartition(":")
    readings = [(text, None), (head, tail)] if head else [(text, None)]
    for source, part in readings:
        pose = _POSE.fullmatch(source)
        for file, number in [(source, None), (pose[1], int(pose[2]))] if pose else [(source, None)]:
            path = os.path.expanduser(file)  # noqa: PTH111
            if file_status(path) and not Path(path).is_dir():
                found = parse_structures(read_bytes(path), path, min_length=min_length, breaks=breaks, like=like)
                return _poses(found, printable(file), number, part)
    if Path(os.path.expanduser(text)).is_dir() and not pdb_id(text):  # noqa: PTH111
        raise InputError(f"{text} is a folder; name a file in it")
    for source, _ in readings:
        if is_structure_name(file := _POSE.sub(r"\1", source)):
            raise InputError(f"there is no file {file}")
    if os.sep in text or printable(text) != text:
        raise InputError(f"there is no file {text}")
    return [_load_stored(text, db, min_length, needs_atoms)]


def only_input(inputs: Sequence[Input]) -> Input:
    """The first, where one structure is wanted."""
    if len(inputs) > 1:
        path = inputs[0].path
        logger.warning("%s has %d poses, of which the first is used; %s#2 is the second", path, len(inputs), path)
    return inputs[0]


def log_notes(inputs: Iterable[Input]) -> None:
    """Tell the user how files were read; once, for what holds of several poses."""
    for path, note in dict.fromkeys((each.path, note) for each in inputs for note in each.structure.notes):
        logger.warning("%s: %s", path, note)


def load_assembly(
    argument: PathLike, *, db: "Database | PathLike | None" = None, min_length: int = MIN_LENGTH
) -> tuple[Structure, Assembly]:
    """The assembly that an argument names; by default the first."""
    found = only_input(load_inputs(argument, db=db, min_length=min_length))
    log_notes([found])
    return found.structure, found.assembly()


def _poses(structures: list[Structure], file: str, number: int | None, part: str | None) -> list[Input]:
    if number is not None:
        if not 1 <= number <= len(structures):
            raise InputError(f"{file} has no pose {number}; it has {len(structures)}")
        structures = [structures[number - 1]]
    inputs = []
    for structure in structures:
        name = f"{file}#{structure.pose}" if structure.pose else file
        if structure.pose:
            structure = replace(structure, entry_id=f"{structure.entry_id}#{structure.pose}")
        inputs.append(Input(f"{name}:{part}" if part else name, structure, part or None, path=file))
    return inputs


def _load_stored(text: str, db: "Database | PathLike | None", min_length: int, needs_atoms: bool) -> Input:
    from qsdb.states.monomers import one_chain
    from qsdb.store.connection import as_database
    from qsdb.store.light import REFUSAL, is_light
    from qsdb.store.loading import load_structures
    from qsdb.store.states import state_example

    try:
        database = as_database(db)
    except DatabaseError as error:
        raise InputError(f"there is no file {text}, and {error}") from None
    example, chain_id = state_example(database, text) or (text, None)
    entry_id, part = database.resolve(example)
    stored = load_structures(database.connection, [entry_id], needs_atoms=needs_atoms)[entry_id]
    holder: Database | None = database
    if part and part.lower() == "best":
        from qsdb.api.exhibits import stored_exhibit

        best = stored_exhibit(database, example)
        part = best.assembly.name
        if best.name.endswith(":best"):  # nobody deposited it, so its chains are built from the lattice
            stored, holder = replace(best.structure, entry_id=best.name, notes=()), None
    if chain_id:
        stored = replace(stored, assemblies=(one_chain(stored, Input(example, stored, part).assembly(), chain_id),))
    chains = stored.chains
    if min_length != MIN_LENGTH:
        if is_light(database.connection):
            raise DatabaseError(f"{REFUSAL}, or pass --proteins-only and no --min-length")
        chains = tuple(
            replace(c, kind=chain_kind(len(c.cb), c.atom_names, min_length)) if c.sequence else c for c in chains
        )
    return Input(text, replace(stored, chains=chains), part, path=text, database=holder)
