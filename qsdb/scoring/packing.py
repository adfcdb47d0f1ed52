"""From graphs to the tables of `packed`."""

from collections.abc import Sequence

import numpy as np

from qsdb.scoring.graph import Graph, Member
from qsdb.scoring.linking import link_graphs
from qsdb.scoring.packed import (
    COPY,
    D_AMINO_ACIDS,
    FORM,
    GRAPH,
    INTERFACE,
    L_AMINO_ACIDS,
    LINK,
    NUCLEOTIDES,
    Packed,
    Sequences,
)
from qsdb.sequence.alphabet import encode
from qsdb.sequence.bases import encode_bases
from qsdb.structure.composition import is_unidentified
from qsdb.structure.model import MIN_LENGTH

_NO_POSITIONS = np.empty(0, np.uint16)


def pack(graphs: Sequence[Graph]) -> tuple[Packed, Sequences]:
    tables = _Tables()
    for graph in graphs:
        tables.add(graph)
    codes = [encode_bases(text) if alphabet == NUCLEOTIDES else encode(text) for text, alphabet, _ in tables.sequences]
    return tables.packed(), Sequences(
        codes=np.concatenate([np.empty(0, np.uint8), *codes]),
        starts=np.array([0, *map(len, codes)]).cumsum(),
        alphabets=np.array([alphabet for _, alphabet, _ in tables.sequences], np.int8),
    )


def _identity(member: Member) -> tuple[str, int, float]:
    """What chains share that pair throughout with no alignment: a sequence, an alphabet and, if need be, a size."""
    sequence = member.sequence
    if member.is_nucleic:
        return sequence, NUCLEOTIDES, 0.0
    # Unknown residues match nothing, so a protein made of them pairs only with one of its length and size.
    # In a peptide they are mostly caps and unnatural residues.
    radius = round(member.radius, 1) if len(sequence) >= MIN_LENGTH and is_unidentified(sequence) else 0.0
    return sequence, D_AMINO_ACIDS if sequence.islower() else L_AMINO_ACIDS, radius


class _Tables:
    """The rows so far, as flat lists of integers, which numpy reads quickest."""

    def __init__(self) -> None:
        self.sequences: dict[tuple[str, int, float], int] = {}
        self._identified: dict[tuple[str, bool], int] = {}  # the same, for those whose size is of no account
        self.graphs: list[int] = []
        self.forms: list[int] = []
        self.chains: list[int] = []  # of each deposited chain: its form, length, and number of observed residues
        self.copies: list[int] = []  # index in the deposited chains
        self.edges = [np.empty((0, 2), np.int32)]
        self.edge_interfaces: list[int] = []
        self.interfaces: list[int] = []  # two forms and a size
        self.observed = [_NO_POSITIONS]
        self.contacts = [_NO_POSITIONS]

    def add(self, graph: Graph) -> None:
        starts = self._counts()
        self._add_interfaces(graph, self._add_chains(graph))
        for bounds in zip(starts, self._counts(), strict=True):
            self.graphs += bounds
        self.graphs.append(0)

    def _counts(self) -> tuple[int, int, int, int]:
        return len(self.forms) // 3, len(self.copies), len(self.edge_interfaces), len(self.interfaces) // 3

    def _add_chains(self, graph: Graph) -> dict[int, int]:
        """Add a graph's forms, deposited chains and copies, and give each chain's form."""
        forms: dict[int, int] = {}
        form_of = {}
        rows = {}
        copies = graph.copies.tolist()
        for index, chain_type in dict(zip(copies, graph.types.tolist(), strict=True)).items():
            member = graph.members[index]
            sequence, positions, is_nucleic = member.sequence, member.positions, member.is_nucleic
            if (number := self._identified.get((sequence, is_nucleic))) is None:
                number = self.sequences.setdefault(_identity(member), len(self.sequences))
                if not is_unidentified(sequence):
                    self._identified[sequence, is_nucleic] = number
            if number not in forms:
                forms[number] = len(forms)
                self.forms += number, chain_type, len(sequence)
            form_of[index] = form = forms[number]
            rows[index] = len(self.observed) - 1
            self.chains += form, len(sequence), len(positions)
            self.observed.append(positions)
        self.copies += map(rows.__getitem__, copies)
        return form_of

    def _add_interfaces(self, graph: Graph, form_of: dict[int, int]) -> None:
        indexes = graph.edges[:, 2].tolist()
        used = {index: number for number, index in enumerate(dict.fromkeys(indexes))}
        self.edges.append(graph.edges[:, :2])
        self.edge_interfaces += map(used.__getitem__, indexes)
        for each in map(graph.interfaces.__getitem__, used):
            self.interfaces += form_of[each.chain_a], form_of[each.chain_b], len(each.distances)
            self.contacts += each.positions_a, each.positions_b, each.distances

    def packed(self) -> Packed:
        packed = Packed(
            graphs=np.frombuffer(np.array(self.graphs, np.int64), GRAPH),
            forms=np.frombuffer(np.array(self.forms, np.int64), FORM),
            copies=np.zeros(len(self.copies), COPY),
            links=np.empty(2 * len(self.edge_interfaces), LINK),
            interfaces=np.empty(len(self.interfaces) // 3, INTERFACE),
            contacts=np.concatenate(self.contacts, dtype=np.uint16, casting="unsafe"),
            is_observed=np.zeros(sum(self.chains[1::3]), np.bool_),
        )
        link_graphs(
            packed,
            chains=np.array(self.chains, np.int64).reshape(-1, 3),
            observed=np.concatenate(self.observed, dtype=np.uint16, casting="unsafe"),
            copy_chains=np.array(self.copies, np.int64),
            ends=np.concatenate(self.edges, dtype=np.int64),
            edge_interfaces=np.array(self.edge_interfaces, np.int64),
            given_interfaces=np.array(self.interfaces, np.int64).reshape(-1, 3),
        )
        return packed
