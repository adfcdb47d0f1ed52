"""What the QS-score needs of an assembly: no coordinates, only sequences and contacts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qsdb.sequence.bases import as_dna
from qsdb.structure.composition import chain_types
from qsdb.structure.contacts import Interface, InterfaceFinder
from qsdb.structure.model import MIN_LENGTH, Assembly, Chain
from qsdb.structure.quaternary import assembly_symmetry
from qsdb.structure.symmetry import HELICAL, Symmetry


class Member(NamedTuple):
    """A deposited chain."""

    sequence: str  # with T for U, in a nucleic acid
    positions: np.ndarray  # of its observed residues
    radius: float = 0.0  # of gyration, Å: all that tells one chain of unknown residues from another
    is_nucleic: bool = False

    @property
    def is_protein(self) -> bool:
        """By the paper's definition, so neither a peptide nor a nucleic acid."""
        return not self.is_nucleic and len(self.positions) >= MIN_LENGTH


@dataclass(frozen=True, eq=False)
class Graph:
    """The K chain copies of an assembly that count, and the E edges between them."""

    members: Mapping[int, Member]  # by chain index
    interfaces: Mapping[int, Interface]  # by interface index
    copies: np.ndarray  # (K,): chain index
    types: np.ndarray  # (K,)
    copy_ids: Sequence[str]
    edges: np.ndarray  # (E, 3): the copy of the interface's first chain, of its second, and the interface index
    has_screw: bool = False
    is_helical: bool = False


def assembly_graph(chains: Sequence[Chain], assembly: Assembly) -> Graph:
    """The graph of an assembly's protein chains, as stored scores have it."""
    return graph_of(chains, assembly, [chain.kind == "protein" for chain in chains])


def graph_of(chains: Sequence[Chain], assembly: Assembly, is_counted: Sequence[bool]) -> Graph:
    """The graph of the copies of some of `chains`, which are proteins, peptides or nucleic acids."""
    copies = np.flatnonzero([is_counted[index] for index in assembly.chains.tolist()])
    indexes = assembly.chains[copies]
    members = {index: _member(chains[index]) for index in set(indexes.tolist())}
    own = [members[index] for index in indexes.tolist()]
    finder = InterfaceFinder(chains)
    edges = finder.edges(indexes, assembly.operators[copies])
    types = _types(own)
    symmetry = _symmetry(chains, assembly, copies, own, types)
    return Graph(
        members=members,
        interfaces=dict(enumerate(finder.interfaces)),
        copies=indexes,
        types=types,
        copy_ids=[assembly.copy_ids[k] for k in copies.tolist()],
        edges=edges,
        has_screw=symmetry.name == HELICAL,
        is_helical=symmetry.is_filament,
    )


def _member(chain: Chain) -> Member:
    return Member(chain.sequence or as_dna(chain.nucleotides), chain.positions, chain.radius, bool(chain.nucleotides))


def _types(members: Sequence[Member]) -> np.ndarray:
    """Those of nucleic acids follow the others."""
    types = chain_types([each.sequence for each in members if not each.is_nucleic])
    if len(types) == len(members):
        return types
    is_nucleic = np.array([each.is_nucleic for each in members])
    merged = np.empty(len(members), types.dtype)
    merged[~is_nucleic] = types
    merged[is_nucleic] = chain_types([each.sequence for each in members if each.is_nucleic], is_nucleic=True)
    merged[is_nucleic] += types.max(initial=-1) + 1
    return merged


def _symmetry(
    chains: Sequence[Chain], assembly: Assembly, copies: np.ndarray, members: Sequence[Member], types: np.ndarray
) -> Symmetry:
    """That of the proteins, or failing those of the peptides: a filament is one whatever is bound to it."""
    if members and all(each.is_protein for each in {id(each): each for each in members}.values()):
        return assembly_symmetry(chains, assembly, copies, types)
    leading = [k for k, each in enumerate(members) if each.is_protein]
    leading = leading or [k for k, each in enumerate(members) if not each.is_nucleic]
    if leading:
        return assembly_symmetry(chains, assembly, copies[leading], _types([members[k] for k in leading]))
    return Symmetry(HELICAL, is_filament=True) if assembly.is_helical and members else Symmetry("C1")
