"""Checks of a complex's stereochemistry, for any chains and assembly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from qsdb.modelling.geometry import dihedrals
from qsdb.structure.contacts import InterfaceFinder
from qsdb.structure.model import ATOM_NAMES, CA, CB, Assembly, C, Chain, N
from qsdb.structure.operators import apply

SEVERE_CLASH = 2.2  # Å between heavy atoms that share no bond: wwPDB's limit for a close contact
PEPTIDE_BOND = (1.25, 1.41)  # Å
MAX_TWIST = 30  # degrees of omega from cis or trans

_SG = ATOM_NAMES.index("SG")


@dataclass(frozen=True)
class Faults:
    """Counts over the distinct chains and the distinct interfaces."""

    bad_peptide_bonds: int  # too long, too short or twisted, between residues that follow each other in the sequence
    inverted_residues: int  # D at Cα
    severe_clashes: int


def find_faults(chains: Sequence[Chain], assembly: Assembly) -> Faults:
    used = np.unique(assembly.chains).tolist()
    trees = {index: KDTree(chains[index].xyz) for index in used}
    bad_bonds = inverted = clashes = 0
    for index in used:
        chain = chains[index]
        xyz = np.full((len(chain.positions), len(ATOM_NAMES), 3), np.nan)
        xyz[chain.atom_residues, chain.atom_names] = chain.xyz
        rows = np.flatnonzero(np.diff(chain.positions) == 1)
        lengths = np.linalg.norm(xyz[rows, C] - xyz[rows + 1, N], axis=1)
        omega = dihedrals(xyz[rows, CA], xyz[rows, C], xyz[rows + 1, N], xyz[rows + 1, CA])
        is_flat = np.abs(np.sin(omega)) < np.sin(np.radians(MAX_TWIST))
        bad_bonds += int(np.sum(~((lengths > PEPTIDE_BOND[0]) & (lengths < PEPTIDE_BOND[1]) & is_flat)))
        inverted += int(np.sum(dihedrals(xyz[:, CA], xyz[:, N], xyz[:, C], xyz[:, CB]) < 0))
        a, b = trees[index].query_pairs(SEVERE_CLASH, output_type="ndarray").T
        apart = chain.atom_residues[b] - chain.atom_residues[a]
        is_peptide = (apart == 1) & (chain.atom_names[a] > N) & (chain.atom_names[a] < CB) & (chain.atom_names[b] == N)
        is_bridge = (chain.atom_names[a] == _SG) & (chain.atom_names[b] == _SG)
        clashes += int(np.sum((apart > 0) & ~is_peptide & ~is_bridge))
    finder = InterfaceFinder(chains)
    finder.edges(assembly.chains, assembly.operators)
    for each in finder.interfaces:
        first, second = chains[each.chain_a], chains[each.chain_b]
        moved = KDTree(apply(each.operator, second.xyz))
        near = trees[each.chain_a].sparse_distance_matrix(moved, SEVERE_CLASH, output_type="ndarray")
        clashes += int(np.sum((first.atom_names[near["i"]] != _SG) | (second.atom_names[near["j"]] != _SG)))
    return Faults(bad_bonds, inverted, clashes)
