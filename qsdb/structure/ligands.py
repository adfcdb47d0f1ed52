"""Ligands, metals and glycans: which residues make each, and which chains it touches."""

from collections.abc import Mapping, Sequence

import numpy as np

from qsdb.components import components
from qsdb.kernels import kernel
from qsdb.structure.model import Chain, Ligand, LigandKind, Monomer
from qsdb.structure.monomers import is_metal

TOUCH = 4.0  # Å between heavy atoms

_BOND = 1.8  # Å from an anomeric carbon to an oxygen
_RESIDUE_REACH = 12.0  # Å from `Chain.cb` to the furthest atom of its residue
_SOLVENTS = frozenset({"SOL", "TIP", "TIP3", "TIP4", "T3P", "T4P", "SPC", "SPCE"})  # the waters of simulations
_SOLVENT_SITES = 2  # the oxygen, and a virtual site; ligands of the PDB have some of those names too
# A sugar's anomeric carbon, and the two atoms that close the ring after it: aldoses, sialic acids and ketoses.
_RINGS = (("C1", "O5", "C5"), ("C2", "O6", "C6"), ("C1", "O4", "C4"), ("C2", "O5", "C5"))
_OXYGEN = 8


def group_ligands(monomers: Sequence[Monomer], auth_chain_id: str, names: Mapping[str, str]) -> list[Ligand]:
    """Each residue as a ligand, but for sugars that are joined, which make one glycan. `names` is by component id.

    Sugars are known by their atoms, so that both formats give the same.
    """
    monomers = [each for each in monomers if not (each.name in _SOLVENTS and len(each.atom_names) <= _SOLVENT_SITES)]
    anomeric = {k: atom for k, each in enumerate(monomers) if (atom := _anomeric_carbon(each)) is not None}
    groups: dict[int, list[int]] = {}
    for index, group in enumerate(_sugar_groups(monomers, anomeric)):
        groups.setdefault(group, []).append(index)
    ligands = []
    for members in groups.values():
        residues = tuple(monomers[index] for index in members)
        first = residues[0]
        kind: LigandKind = "metal" if is_metal(first) else "ligand"
        if len(members) > 1 or (members[0] in anomeric and _is_attached(first, anomeric[members[0]])):
            kind = "glycan"
        name = "-".join(each.name for each in residues) if len(members) > 1 else names.get(first.name, "")
        ligands.append(Ligand(auth_chain_id, name, kind, residues))
    return ligands


def touched_chains(ligands: Sequence[Ligand], chains: Sequence[Chain]) -> np.ndarray:
    """(L, C): how many of each ligand's atoms lie within 4 Å of each chain, as they were deposited."""
    counts = np.zeros((len(ligands), len(chains)), np.int64)
    if ligands:
        points = [ligand.xyz for ligand in ligands]
        starts = np.cumsum([0, *map(len, points)])
        xyz = np.concatenate(points)
        for index, chain in enumerate(chains):
            counts[:, index] = touching_atoms(xyz, starts, chain)
    return counts


def touching_atoms(xyz: np.ndarray, starts: np.ndarray, chain: Chain) -> np.ndarray:
    """How many atoms of each ligand lie within 4 Å of a chain. Ligand k is `xyz[starts[k]:starts[k + 1]]`."""
    return _touching_atoms(xyz, starts, chain.cb, chain.atom_starts, chain.xyz)


@kernel
def _touching_atoms(
    xyz: np.ndarray, starts: np.ndarray, centres: np.ndarray, atom_starts: np.ndarray, chain_xyz: np.ndarray
) -> np.ndarray:
    counts = np.zeros(len(starts) - 1, np.int64)
    is_touching = np.zeros(len(xyz), np.bool_)
    for ligand in range(len(counts)):
        first, stop = starts[ligand], starts[ligand + 1]
        radius = 0.0
        for atom in range(first, stop):
            radius = max(radius, _squared_gap(xyz, atom, xyz, first))
        reach = (radius**0.5 + TOUCH + _RESIDUE_REACH) ** 2
        for residue in range(len(centres)):
            if _squared_gap(xyz, first, centres, residue) > reach:
                continue
            for atom in range(first, stop):
                if is_touching[atom] or _squared_gap(xyz, atom, centres, residue) > (TOUCH + _RESIDUE_REACH) ** 2:
                    continue
                for other in range(atom_starts[residue], atom_starts[residue + 1]):
                    is_touching[atom] |= _squared_gap(xyz, atom, chain_xyz, other) < TOUCH**2
                counts[ligand] += is_touching[atom]
    return counts


@kernel(inline="always")
def _squared_gap(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    return (a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2 + (a[i, 2] - b[j, 2]) ** 2


def _anomeric_carbon(monomer: Monomer) -> int | None:
    """The index of that atom, if the residue is a sugar: a ring with one oxygen, and two or more oxygens beside it."""
    names = monomer.atom_names
    if len(names) < 8 or "C3" not in names or not ("O3" in names or "O4" in names):
        return None
    for ring in _RINGS:
        if all(name in names for name in ring):
            points = monomer.xyz[[names.index(name) for name in ring]]
            is_closed = (np.square(points[1:] - points[:-1]).sum(axis=1) < _BOND**2).all()
            if is_closed and np.count_nonzero(monomer.elements == _OXYGEN) >= 3:
                return names.index(ring[0])
    return None


def _is_attached(sugar: Monomer, anomeric: int) -> bool:
    """Whether a sugar has given up the oxygen of its anomeric carbon, as one does that is bonded to a protein."""
    is_bonded = np.square(sugar.xyz - sugar.xyz[anomeric]).sum(axis=1) < _BOND**2
    neighbours = int(is_bonded.sum()) - 1
    return neighbours < (3 if sugar.atom_names[anomeric] == "C1" else 4)


def _sugar_groups(monomers: Sequence[Monomer], anomeric: Mapping[int, int]) -> list[int]:
    """A number for each residue, which sugars share if the anomeric carbon of one is bonded to the other."""
    if len(anomeric) < 2:
        return list(range(len(monomers)))
    xyz = np.concatenate([monomers[index].xyz for index in anomeric])
    owners = np.repeat(list(anomeric), [len(monomers[index].xyz) for index in anomeric])
    links = [
        (index, other)
        for index, atom in anomeric.items()
        for other in owners[np.square(xyz - monomers[index].xyz[atom]).sum(axis=1) < _BOND**2].tolist()
    ]
    return components(np.array(links), len(monomers)).tolist()
