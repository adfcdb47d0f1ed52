"""Structures that are seen together: in one orientation, and with one colour for each protein."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from qsdb.api.exhibits import Exhibit
from qsdb.errors import InputError
from qsdb.plots.palette import OVERLAY_COLOURS, Molecule, Palette, molecule_of
from qsdb.plots.scene import Scene, centring, make_scene
from qsdb.plots.wording import readable
from qsdb.scoring.graph import graph_of
from qsdb.scoring.qs import score_against
from qsdb.scoring.superposition import Side, fit_core, match_residues
from qsdb.store.connection import Database
from qsdb.store.molecules import load_molecules
from qsdb.structure.model import Structure
from qsdb.structure.operators import compose

MAX_LAID_RESIDUES = 200_000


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

    @classmethod
    def of(cls, database: Database | None, exhibits: Sequence[Exhibit]) -> "Gallery":
        entry_ids = [each.entry_id for each in exhibits if each.entry_id]
        return cls(database, entry_ids, [each.structure for each in exhibits])

    def scene(self, exhibit: Exhibit, on: Exhibit | None = None) -> Scene:
        """Centred; turned as it would lie `on` another, if it can, and else with its broadest side to the viewer."""
        scene = self._as_deposited(exhibit)
        motion = scene.facing()
        if on is not None and on is not exhibit:
            with suppress(InputError):
                motion = compose(self._as_deposited(on).facing(), _laying(on, exhibit))
        turned = scene.moved(motion)
        return turned.moved(centring([turned]))

    def aligned(self, exhibits: Sequence[Exhibit]) -> list[Scene]:
        """Each as it would lie on the one with the most chains."""
        largest = max(exhibits, key=lambda each: len(each.assembly.chains))
        return [self.scene(each, largest) for each in exhibits]

    def overlay(self, first: Exhibit, second: Exhibit) -> list[Scene]:
        """The second laid on the first, each in a colour of its own."""
        scenes = [self._as_deposited(first), self._as_deposited(second).moved(_laying(first, second))]
        facing = max(scenes, key=lambda each: each.atom_count).facing()
        scenes = [each.moved(facing) for each in scenes]
        return [
            replace(scene.moved(centring(scenes)), colours=[colour] * len(scene.colours), proteins={colour: each.name})
            for scene, each, colour in zip(scenes, (first, second), OVERLAY_COLOURS, strict=True)
        ]

    def _as_deposited(self, exhibit: Exhibit) -> Scene:
        exhibit.require_atoms()
        scene = make_scene(exhibit.structure, exhibit.assembly, self._molecules, self._palette)
        return scene.with_interface() if exhibit.is_interface else scene


def _laying(fixed: Exhibit, moving: Exhibit) -> np.ndarray:
    """The operator that `superpose` finds, from the proteins alone."""
    sides = [Side(each.structure.chains, each.assembly) for each in (fixed, moving)]
    graphs = []
    for exhibit, (chains, assembly) in zip((fixed, moving), sides, strict=True):
        is_counted = [chain.kind == "protein" and len(chain.cb) > 0 for chain in chains]
        residues = sum(len(chains[index].cb) for index in assembly.chains if is_counted[index])
        if not 0 < residues <= MAX_LAID_RESIDUES:
            raise InputError(
                f"{exhibit.name} has {residues:,} protein residues; an overlay takes 1 to {MAX_LAID_RESIDUES:,}"
            )
        graphs.append(graph_of(chains, assembly, is_counted))
    mapping = score_against(graphs[0], [graphs[1]])[0].mapping
    return fit_core(match_residues(sides[0], sides[1], mapping)).operator
