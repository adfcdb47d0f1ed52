"""Structures that are seen together, with one colour for each protein."""

from collections.abc import Sequence

from qsdb.plots.palette import Molecule, Palette, molecule_of, readable
from qsdb.plots.scene import Scene, make_scene
from qsdb.store.connection import Database
from qsdb.store.molecules import load_molecules
from qsdb.structure.model import Assembly, Structure


class Gallery:
    """The proteins of some stored entries, and then those of other structures, get their colours in that order."""

    def __init__(
        self, database: Database | None = None, entry_ids: Sequence[str] = (), others: Sequence[Structure] = ()
    ) -> None:
        rows = load_molecules(database, entry_ids) if database else []
        self._molecules: dict[str, Molecule] = {}
        for row in sorted(rows, key=lambda row: entry_ids.index(row["entry_id"])):
            molecule = Molecule(readable(row["name"]), row["sequence"], row["chain_cluster_id"])
            self._molecules.setdefault(molecule.sequence, molecule)
        for chain in (chain for structure in others for chain in structure.chains if chain.sequence):
            self._molecules.setdefault(chain.sequence, molecule_of(chain))
        self._palette = Palette(self._molecules.values())

    def scene(self, structure: Structure, assembly: Assembly) -> Scene | None:
        """Where it was deposited; None if it has no atoms."""
        return make_scene(structure, assembly, self._molecules, self._palette)

    def upright(self, structure: Structure, assembly: Assembly) -> Scene | None:
        """Centred, with its broadest side to the viewer."""
        scene = self.scene(structure, assembly)
        return scene and scene.moved(scene.facing()).centred()
