"""The quaternary structure of an assembly: its chains that count, their types, symmetry and contacts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qsdb.components import components
from qsdb.structure.composition import chain_types, oligomeric_state, stoichiometry
from qsdb.structure.contacts import InterfaceFinder
from qsdb.structure.model import Assembly, Chain
from qsdb.structure.pseudo_symmetry import find_pseudo_symmetry
from qsdb.structure.symmetry import HELICAL, Symmetry, find_symmetry


@dataclass(frozen=True, eq=False)
class Quaternary:
    """With no chain that counts, the arrays are empty and the labels are None."""

    copies: np.ndarray  # (K,): the assembly's copies that count
    types: np.ndarray  # (K,)
    edges: np.ndarray  # (E, 3): two indexes in `copies`, and one in the finder's interfaces
    state: str | None = None
    stoichiometry: str | None = None
    symmetry: str | None = None
    pseudo_symmetry: str | None = None  # None unless it is higher than `symmetry`
    is_helical: bool = False  # a piece of a filament, whose length is arbitrary
    is_connected: bool | None = None


def describe_assembly(assembly: Assembly, finder: InterfaceFinder) -> Quaternary:
    """Describe an assembly of `finder.chains`, and add its interfaces to `finder`."""
    chains = finder.chains
    copies, edges = finder.assembly_edges(assembly)
    members = assembly.chains[copies]
    operators = assembly.operators[copies]
    types = chain_types([chains[index].sequence for index in members.tolist()])
    if not len(copies):
        return Quaternary(copies, types, edges)
    symmetry = assembly_symmetry(chains, assembly, copies, types)
    return Quaternary(
        copies,
        types,
        edges,
        state=oligomeric_state(types),
        stoichiometry=stoichiometry(types, is_helical=symmetry.is_filament),
        symmetry=symmetry.name,
        pseudo_symmetry=find_pseudo_symmetry(chains, members, operators, types, edges[:, :2], symmetry),
        is_helical=symmetry.is_filament,
        is_connected=not components(edges[:, :2], len(copies)).any(),
    )


def assembly_symmetry(chains: Sequence[Chain], assembly: Assembly, copies: np.ndarray, types: np.ndarray) -> Symmetry:
    """The symmetry of some of an assembly's copies of amino acid chains. A helix that the file declares is believed."""
    if assembly.is_helical and len(copies) > 1:
        return Symmetry(HELICAL, is_filament=True)
    return find_symmetry(chains, assembly.chains[copies], assembly.operators[copies], types)
