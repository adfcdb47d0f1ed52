"""The copies of ligands around each chain, and those that touch both chains of an interface."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qsdb.errors import InputError
from qsdb.interface.lattice import TOLERANCE, apply_each, cartesian, find_mates, placed_spheres, unit_operators
from qsdb.kernels import kernel
from qsdb.structure.contacts import Interface
from qsdb.structure.ligands import TOUCH, touching_atoms
from qsdb.structure.model import IDENTITY, Assembly, Crystal, Structure
from qsdb.structure.operators import apply, compose, invert
from qsdb.structure.placements import bounding_sphere, moved, squared_distance


class Touch(NamedTuple):
    """How a ligand lies against a chain."""

    atoms: int  # of the ligand, within 4 Å
    distance: float  # between the closest two atoms


class Bridge(NamedTuple):
    """A copy of a ligand that touches both chains of an interface."""

    ligand: int  # index in Structure.ligands
    operator: np.ndarray  # (3, 4): puts it beside the first chain
    first: Touch
    second: Touch


class LigandCopies(NamedTuple):
    """N copies of ligands, with A atoms."""

    ligands: np.ndarray  # (N,): index in Structure.ligands
    operators: np.ndarray  # (N, 3, 4)
    starts: np.ndarray  # (N + 1,): copy k has the atoms starts[k]:starts[k + 1]
    xyz: np.ndarray  # (A, 3)

    def atoms(self, copy: int) -> np.ndarray:
        return self.xyz[self.starts[copy] : self.starts[copy + 1]]


class LigandSites:
    """Where an entry's ligands lie: as deposited, throughout the `crystal`, and in some `assemblies`."""

    def __init__(self, structure: Structure, crystal: Crystal | None, assemblies: Sequence[Assembly] = ()) -> None:
        self.chains = structure.chains
        self.ligands = structure.ligands
        self.crystal = crystal
        self.assemblies = [each for each in assemblies if np.abs(each.operators - IDENTITY).max(initial=0) > 1e-3]
        points = [ligand.xyz for ligand in structure.ligands]
        self.spheres = np.array([bounding_sphere(xyz) for xyz in points]).reshape(-1, 4)
        self._starts = np.cumsum([0, *map(len, points)])
        self._xyz = np.concatenate([np.empty((0, 3)), *points])
        self._around: dict[int, LigandCopies] = {}

    def around(self, chain: int) -> LigandCopies:
        """The copies that touch a deposited chain. Those that take turns at one site, as on an axis, are all there."""
        if chain not in self._around:
            found = [self._in_lattice, *self._in_assemblies(chain)]
            ligands, operators = (np.concatenate(column) for column in zip(*found, strict=True))
            spheres, own = placed_spheres(self.spheres[ligands], operators), self._chain_spheres[chain]
            is_near = np.linalg.norm(spheres[:, :3] - own[:3], axis=1) < spheres[:, 3] + own[3] + TOUCH
            near = self._copies(ligands[is_near], operators[is_near])
            touches = touching_atoms(near.xyz, near.starts, self.chains[chain]) > 0
            self._around[chain] = self._copies(near.ligands[touches], near.operators[touches])
        return self._around[chain]

    def bridges(self, interface: Interface) -> list[Bridge]:
        """In the order of the ligands, each site once."""
        if not len(self.spheres) or not len((copies := self.around(interface.chain_a)).ligands):
            return []
        beside_b = copies._replace(xyz=apply(invert(interface.operator), copies.xyz))
        found = np.flatnonzero(touching_atoms(beside_b.xyz, copies.starts, self.chains[interface.chain_b]))
        if len(found) > 1:
            found = found[self.distinct(copies.ligands[found], copies.operators[found])]
        return [
            Bridge(
                int(copies.ligands[k]),
                copies.operators[k],
                self.touch(copies.atoms(k), interface.chain_a),
                self.touch(beside_b.atoms(k), interface.chain_b),
            )
            for k in found.tolist()
        ]

    def touch(self, xyz: np.ndarray, chain: int) -> Touch:
        return Touch(*_touch(xyz, self.chains[chain].xyz))

    def distinct(self, ligands: np.ndarray, operators: np.ndarray) -> list[int]:
        """The places of some copies, sorted by ligand, but for each that lies on an earlier one of the same ligand."""
        centres = apply_each(operators, self.spheres[ligands, :3])
        sites: dict[int, list[int]] = {}
        for copy, ligand in enumerate(ligands.tolist()):
            earlier = sites.setdefault(ligand, [])
            if not earlier or np.linalg.norm(centres[earlier] - centres[copy], axis=1).min() > TOLERANCE:
                earlier.append(copy)
        return [copy for ligand in sorted(sites) for copy in sites[ligand]]

    @cached_property
    def _chain_spheres(self) -> np.ndarray:
        return np.array([bounding_sphere(chain.xyz) for chain in self.chains])

    @cached_property
    def _in_lattice(self) -> tuple[np.ndarray, np.ndarray]:
        """The ligand and the operator of each copy that may touch a deposited chain, the deposited ones first."""
        ncs = unit_operators(self.crystal)
        ligands, operators = np.tile(np.arange(len(self.spheres)), len(ncs)), np.repeat(ncs, len(self.spheres), axis=0)
        if self.crystal is None:
            return ligands, operators
        spheres = placed_spheres(self.spheres[ligands], operators)
        try:
            mates, moves = find_mates(spheres, self._chain_spheres, self.crystal, TOUCH)
        except InputError:  # a "ligand" that spans countless cells must not cost the chains their interfaces
            return ligands, operators
        placed = compose(cartesian(moves, self.crystal.fractionalizer), operators[mates])
        return np.concatenate([ligands, ligands[mates]]), np.concatenate([operators, placed])

    def _in_assemblies(self, chain: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each assembly's ligands as seen from the chain's innermost copy, since a filament has ends."""
        for assembly in self.assemblies:
            own = np.flatnonzero(assembly.chains == chain)
            if len(own) and assembly.ligands:
                centres = apply_each(assembly.operators, self._chain_spheres[assembly.chains, :3])
                innermost = own[np.square(centres[own] - centres.mean(axis=0)).sum(axis=1).argmin()]
                operators, indexes = zip(*assembly.ligands, strict=True)
                relative = compose(invert(assembly.operators[innermost]), np.array(operators))
                yield np.concatenate(indexes), np.repeat(relative, list(map(len, indexes)), axis=0)

    def _copies(self, ligands: np.ndarray, operators: np.ndarray) -> LigandCopies:
        return LigandCopies(ligands, operators, *_placed_atoms(self._xyz, self._starts, ligands, operators))


@kernel
def _placed_atoms(
    xyz: np.ndarray, starts: np.ndarray, ligands: np.ndarray, operators: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`starts` and `xyz` of LigandCopies."""
    ends = np.zeros(len(ligands) + 1, np.int64)
    for copy, ligand in enumerate(ligands):
        ends[copy + 1] = ends[copy] + starts[ligand + 1] - starts[ligand]
    placed = np.empty((ends[-1], 3))
    for copy, ligand in enumerate(ligands):
        for atom in range(ends[copy + 1] - ends[copy]):
            for axis in range(3):
                placed[ends[copy] + atom, axis] = moved(operators[copy], xyz[starts[ligand] + atom], axis)
    return ends, placed


@kernel
def _touch(xyz: np.ndarray, chain_xyz: np.ndarray) -> tuple[int, float]:
    """The fields of Touch, for a ligand that does touch."""
    sphere = bounding_sphere(xyz)
    gaps = np.full(len(xyz), TOUCH**2)
    for other in range(len(chain_xyz)):
        if squared_distance(chain_xyz[other], sphere) < (sphere[3] + TOUCH) ** 2:
            for atom in range(len(xyz)):
                gaps[atom] = min(gaps[atom], squared_distance(xyz[atom], chain_xyz[other]))
    count = 0
    least = TOUCH**2
    for gap in gaps:
        count += gap < TOUCH**2
        least = min(least, gap)
    return count, least**0.5
