"""What the QS-score needs of an assembly: no coordinates, only sequences and contacts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qsdb.structure.contacts import Interface, InterfaceFinder
from qsdb.structure.model import Assembly, Chain
from qsdb.structure.quaternary import describe_assembly
from qsdb.structure.symmetry import HELICAL


class Member(NamedTuple):
    """A deposited chain."""

    sequence: str
    positions: np.ndarray  # of its observed residues
    radius: float = 0.0  # of gyration, Å: all that tells one chain of unknown residues from another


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
    finder = InterfaceFinder(chains)
    found = describe_assembly(assembly, finder, with_pseudo_symmetry=False)
    copies = assembly.chains[found.copies]
    return Graph(
        members={k: Member(chains[k].sequence, chains[k].positions, chains[k].radius) for k in set(copies.tolist())},
        interfaces=dict(enumerate(finder.interfaces)),
        copies=copies,
        types=found.types,
        copy_ids=[assembly.copy_ids[k] for k in found.copies.tolist()],
        edges=found.edges,
        has_screw=found.symmetry == HELICAL,
        is_helical=found.is_helical,
    )
