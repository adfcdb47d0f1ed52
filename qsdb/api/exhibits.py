"""What an id shows: an assembly `4hhb-1`, an interface `4hhb-i2`, `4hhb:best`, `4hhb:asu`, or a state."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from qsdb.api.inputs import Input
from qsdb.errors import InputError
from qsdb.states.monomers import one_chain
from qsdb.store.browsing import listing
from qsdb.store.connection import Database
from qsdb.store.light import check_whole
from qsdb.store.loading import load_structures
from qsdb.store.states import state_example
from qsdb.structure.model import IDENTITY, Assembly, PlacedLigands, Structure
from qsdb.structure.read import read_structure
from qsdb.structure.recipes import as_deposited
from qsdb.structure.write import mmcif_block, to_gemmi

MAX_WRITTEN_ATOMS = 3_000_000


class NoAtoms(InputError):
    """An entry of which the database holds no coordinates."""


@dataclass(frozen=True, eq=False)
class Exhibit:
    name: str
    structure: Structure
    assembly: Assembly
    entry_id: str | None = None  # if it is stored
    is_interface: bool = False  # between its first two chains

    @property
    def atom_count(self) -> int:
        return sum(len(self.structure.chains[index].xyz) for index in self.assembly.chains)

    def require_atoms(self) -> None:
        if not self.atom_count:
            raise NoAtoms(f"the database has no atoms of {self.name}; `qsdb build` adds them from its file")

    def mmcif(self) -> str:
        """With every copy in place."""
        structure = self.structure
        self.require_atoms()
        if (atoms := self.atom_count) > MAX_WRITTEN_ATOMS:
            raise InputError(f"{self.name} has {atoms:,} atoms; `qsdb export --mmcif` writes assemblies of any size")
        about = {"name": self.name, "title": structure.title}
        return mmcif_block(to_gemmi(structure.chains, self.assembly, ligands=structure.ligands, **about)).as_string()


def stored_exhibit(database: Database, id: str) -> Exhibit:
    """An entry alone stands for its first assembly. No file of that name is read."""
    return stored_exhibits(database, [id])[0]


def stored_exhibits(database: Database, ids: Sequence[str]) -> list[Exhibit]:
    examples = [state_example(database, id) or (id, None) for id in ids]
    parts = [database.resolve(example) for example, _ in examples]
    structures = load_structures(database.connection, [entry_id for entry_id, _ in parts], needs_atoms=False)
    return [
        _exhibit(database, id, structures[entry_id], part, chain_id)
        for id, (entry_id, part), (_, chain_id) in zip(ids, parts, examples, strict=True)
    ]


def _exhibit(database: Database, id: str, structure: Structure, part: str | None, chain_id: str | None) -> Exhibit:
    entry_id = structure.entry_id
    if part and database.format > 1 and all(part != each.name for each in structure.assemblies):
        if part.lower() == "best":
            return _best(database, structure)
        if pair := _interface(database, structure, f"{entry_id}-{part.lower()}"):
            return pair
    assembly = Input(f"{entry_id}:{part}" if part else entry_id, structure, part).assembly()
    if chain_id:
        return Exhibit(id.strip().lower(), structure, one_chain(structure, assembly, chain_id), entry_id)
    separator = ":" if assembly.name == "asu" else "-"
    return Exhibit(f"{entry_id}{separator}{assembly.name}", structure, assembly, entry_id)


def written_exhibit(name: str, path: Path, *, entry_id: str | None = None, is_interface: bool = False) -> Exhibit:
    """Of a file that `assemble` or `classify` wrote."""
    structure = read_structure(path)
    return Exhibit(name, structure, Input(name, structure, "asu").assembly(), entry_id, is_interface)


def _interface(database: Database, structure: Structure, interface_id: str) -> Exhibit | None:
    rows = listing(database, "interface", entry=structure.entry_id, interface=interface_id).rows
    if not len(rows):
        return None
    check_whole(database.connection)
    first, second, operator, beside_first, beside_second = rows.row(0)
    operators = np.array([IDENTITY, np.reshape(operator, (3, 4))])
    if np.allclose(operators[1], IDENTITY, atol=1e-3):
        beside_second = set(beside_second) - set(beside_first)
    ligands = (np.array(sorted(each), np.int32) for each in (beside_first, beside_second))
    names = structure.chains[first].chain_id, structure.chains[second].chain_id + "-2" * (first == second)
    pair = Assembly(
        "1", np.array([first, second]), operators, names, ligands=(*map(PlacedLigands, operators, ligands),)
    )
    return Exhibit(interface_id, structure, pair, structure.entry_id, is_interface=True)


def _best(database: Database, structure: Structure) -> Exhibit:
    """One that nobody deposited is the answer of `assemble`, or that runner-up which has most of its interfaces."""
    from qsdb.api.assemble import assemble

    entry_id = structure.entry_id
    best = listing(database, "entry", entry=entry_id).rows.row(0, named=True)
    if best["assembly_id"] or best["stoichiometry"] is None:
        return stored_exhibit(database, best["assembly_id"] or entry_id)
    Exhibit(entry_id, structure, as_deposited(structure.chains)).require_atoms()
    wanted = {
        f"{row['chain_a']}:{row['chain_b']} {row['symmetry_operator']}"
        for row in listing(database, "entry_interfaces", entry=entry_id).rows.to_dicts()
        if row["interface_id"] in best["interface_ids"]
    }
    with tempfile.TemporaryDirectory() as folder:
        overlaps, runners_up = {}, 0
        for place in count():
            path = Path(folder, f"{place}.cif")
            row = assemble(entry_id, output=path, runner_up=place, db=database).row(0, named=True)
            runners_up, own = max(runners_up, len(row["runners_up"])), set(row["interfaces"])
            if row["stoichiometry"] == best["stoichiometry"] and (wanted & own or not wanted):
                overlaps[path] = len(wanted & own) / len(wanted | own) if wanted else 1
            if place == runners_up or overlaps.get(path) == 1:
                break
        if overlaps:
            return written_exhibit(f"{entry_id}:best", max(overlaps, key=overlaps.__getitem__), entry_id=entry_id)
    raise InputError(
        f"the best assembly of {entry_id} rests on other crystals, and is none that `qsdb assemble {entry_id}` builds; "
        f"look at its interfaces: {', '.join(best['interface_ids'])}"
    )
