"""Residues as a file has them, whatever their chemistry: modified residues, caps and ligands."""

from collections.abc import Sequence

import gemmi
import numpy as np

from qsdb.structure.atoms import Residues
from qsdb.structure.model import MAX_COORDINATE, Monomer


def read_monomers(
    residues: Residues, rows: np.ndarray, positions: Sequence[int] | None = None, chains: np.ndarray | int = 0
) -> list[Monomer]:
    """Those of residues `rows` that have observed heavy atoms, with the first conformer of each atom.

    If they are of several of the authors' chains, `chains` has a number for that of each.
    """
    if not len(rows):
        return []
    atoms, owners = residues.atoms_of(rows)
    is_kept = residues.is_observed[atoms] & residues.is_heavy[atoms]
    is_kept &= np.abs(residues.xyz[atoms]).max(axis=1) < MAX_COORDINATE
    atoms, owners = atoms[is_kept], owners[is_kept]
    if residues.altlocs[atoms].any():
        is_first = _is_first_conformer(residues, residues.keys(rows) + (chains << 40), atoms, owners)
        atoms, owners = atoms[is_first], owners[is_first]
    names = [name.decode().replace(" ", "_") or "X" for name in residues.atom_names[atoms].view("S8").tolist()]
    elements = residues.elements[atoms]
    xyz, b_factors = residues.as_stored(atoms)
    starts = np.searchsorted(owners, np.arange(len(rows) + 1)).tolist()
    facts = zip(
        residues.names[rows].view("S8").tolist(),
        [-1] * len(rows) if positions is None else positions,
        residues.numbers[rows].tolist(),
        residues.insertion_codes[rows].tolist(),
        map(slice, starts, starts[1:]),
        strict=True,
    )
    return [
        Monomer(name.decode(), position, number, code, names[own], elements[own], xyz[own], b_factors[own])
        for name, position, number, code, own in facts
        if own.start < own.stop
    ]


def is_metal(monomer: Monomer) -> bool:
    """Whether it is a lone metal ion."""
    return len(monomer.elements) == 1 and gemmi.Element(int(monomer.elements[0])).is_metal


def _is_first_conformer(residues: Residues, keys: np.ndarray, atoms: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Not a second position of an atom, nor an atom of a second residue that takes turns with one of its number."""
    _, names = np.unique(residues.atom_names[atoms], return_inverse=True)
    is_first = np.zeros(len(atoms), bool)
    is_first[np.unique(owners * len(atoms) + names, return_index=True)[1]] = True
    is_repeat = np.concatenate([[False], keys[1:] == keys[:-1]])
    return (is_first & ~is_repeat[owners]) | (residues.altlocs[atoms] == 0)
