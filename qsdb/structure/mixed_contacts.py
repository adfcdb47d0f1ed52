"""Mixed interfaces: those in which a chain is a nucleic acid, a peptide or a trace.

They are found and numbered apart from those between two proteins, on which scores and the classifier rest.
"""

from collections.abc import Sequence

import numpy as np

from qsdb.kernels import kernel
from qsdb.structure.contacts import Interface, InterfaceFinder
from qsdb.structure.model import Assembly, Chain
from qsdb.structure.placements import bounding_sphere, moved, squared_distance

PROTEIN_PAIR = "protein-protein"
BURYING_DISTANCE = 6.6  # Å; no two heavy atoms that are further apart keep water from each other

_KINDS = ("protein", "trace", "peptide", "DNA", "RNA")
_BUILT_CB = 1.6  # Å by which a Cβ that was built may lie beyond a chain's atoms


def pair_kind(first: Chain, second: Chain) -> str:
    """As `protein-DNA`, whichever chain comes first."""
    kinds = [("DNA" if chain.is_dna else "RNA") if chain.nucleotides else chain.kind for chain in (first, second)]
    return "-".join(sorted(kinds, key=_KINDS.index))


def is_mixed(interface: Interface, chains: Sequence[Chain]) -> bool:
    return chains[interface.chain_a].kind != "protein" or chains[interface.chain_b].kind != "protein"


def others_first(chains: Sequence[Chain], members: np.ndarray) -> tuple[np.ndarray, int]:
    """The places in `members` of the chains that have atoms, proteins last; and how many come before the proteins."""
    has_atoms = np.array([len(chain.xyz) > 0 for chain in chains], bool)[members]
    is_protein = np.array([chain.kind == "protein" for chain in chains], bool)[members]
    others = np.flatnonzero(has_atoms & ~is_protein)
    return np.concatenate([others, np.flatnonzero(is_protein)]), len(others)


class MixedFinder(InterfaceFinder):
    """Chains also touch if their atoms do, since a base's edge lies far from its C3′."""

    def mixed_edges(self, assembly: Assembly) -> np.ndarray:
        """(E, 3) as from `edges`, with ends that are indexes among all of the assembly's copies."""
        copies, others = others_first(self.chains, assembly.chains)
        if not others:
            return np.empty((0, 3), np.int32)
        edges = self.edges(assembly.chains[copies], assembly.operators[copies], anchors=others)
        edges[:, :2] = copies[edges[:, :2]]
        return edges

    def _sphere(self, chain: Chain) -> np.ndarray:
        sphere = bounding_sphere(chain.xyz)
        sphere[3] += _BUILT_CB
        return sphere

    def _touches(self, interface: Interface) -> bool:
        a, b = self.chains[interface.chain_a], self.chains[interface.chain_b]
        return super()._touches(interface) or _atoms_touch(
            (a.cb, a.atom_starts, a.xyz), (b.cb, b.atom_starts, b.xyz), interface.operator
        )


@kernel
def _atoms_touch(first: tuple, second: tuple, operator: np.ndarray) -> bool:
    """Whether two chains have atoms within BURYING_DISTANCE, once the second is moved."""
    cb_a, starts_a, xyz_a = first
    cb_b, starts_b, xyz_b = second
    reach_a = _reach(cb_a, starts_a, xyz_a)
    reach = reach_a + _reach(cb_b, starts_b, xyz_b) + BURYING_DISTANCE
    sphere = bounding_sphere(cb_a)
    centre = np.empty(3)
    point = np.empty(3)
    for j in range(len(cb_b)):
        for axis in range(3):
            centre[axis] = moved(operator, cb_b[j], axis)
        if squared_distance(centre, sphere) > (sphere[3] + reach) ** 2:
            continue
        for i in range(len(cb_a)):
            if squared_distance(centre, cb_a[i]) > reach**2:
                continue
            for atom in range(starts_b[j], starts_b[j + 1]):
                for axis in range(3):
                    point[axis] = moved(operator, xyz_b[atom], axis)
                if squared_distance(point, cb_a[i]) > (reach_a + BURYING_DISTANCE) ** 2:
                    continue
                for other in range(starts_a[i], starts_a[i + 1]):
                    if squared_distance(point, xyz_a[other]) < BURYING_DISTANCE**2:
                        return True
    return False


@kernel
def _reach(cb: np.ndarray, starts: np.ndarray, xyz: np.ndarray) -> float:
    """The furthest that an atom lies from its residue's point."""
    squared = 0.0
    for residue in range(len(cb)):
        for atom in range(starts[residue], starts[residue + 1]):
            squared = max(squared, squared_distance(cb[residue], xyz[atom]))
    return squared**0.5
