"""From graphs to the tables of `packed`."""

from collections.abc import Sequence

import numpy as np

from qsdb.scoring.graph import Graph, Member
from qsdb.scoring.linking import link_graphs
from qsdb.scoring.packed import (
    CONTACT,
    COPY,
    D_AMINO_ACIDS,
    EDGE,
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
from qsdb.structure.contacts import CONTACT_CUTOFF, DISTANCE_UNIT, Interface
from qsdb.structure.model import MIN_LENGTH

# The weight of a contact at each stored distance (Bertoni et al. 2017, equation 7).
_DISTANCES = np.arange(round(CONTACT_CUTOFF / DISTANCE_UNIT) + 1) * DISTANCE_UNIT
_WEIGHTS = np.exp(-2 * (np.maximum(_DISTANCES - 5, 0) / 4.28) ** 2)


def pack(graphs: Sequence[Graph]) -> tuple[Packed, Sequences]:
    tables = _Tables()
    for graph in graphs:
        tables.add(graph)
    packed = tables.packed()
    link_graphs(packed, packed.copies.copy())
    codes = [encode_bases(text) if alphabet == NUCLEOTIDES else encode(text) for text, alphabet, _ in tables.sequences]
    return packed, Sequences(
        codes=np.concatenate([np.empty(0, np.uint8), *codes]),
        starts=np.cumsum([0, *map(len, codes)]),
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
    """The rows so far. Fields that `link_graphs` fills are zero."""

    def __init__(self) -> None:
        self.sequences: dict[tuple[str, int, float], int] = {}
        self.graphs: list[tuple[float, ...]] = []
        self.forms: list[tuple[int, int, int]] = []
        self.chains: list[tuple[int, int]] = []  # each deposited chain's form and first residue
        self.copies: list[int] = []  # index in `chains`
        self.edges = [np.empty((0, 3), np.int32)]
        self.interfaces: list[tuple[float, ...]] = []
        self.contacts: list[Interface] = []
        self.observed = [np.empty(0, np.int64)]
        self.edge_count = self.contact_count = self.residue_count = 0

    def add(self, graph: Graph) -> None:
        form_start, copy_start, interface_start = len(self.forms), len(self.copies), len(self.interfaces)
        chains = self._add_chains(graph)
        self.copies += map(chains.__getitem__, graph.copies.tolist())
        used: dict[int, int] = {}
        edges = graph.edges.astype(np.int32, order="C")
        edges[:, 2] = [used.setdefault(index, len(used)) for index in graph.edges[:, 2].tolist()]
        for each in map(graph.interfaces.__getitem__, used):
            start = self.contact_count
            self.contact_count += len(each.distances)
            form_a, form_b = self.chains[chains[each.chain_a]][0], self.chains[chains[each.chain_b]][0]
            self.interfaces.append((start, self.contact_count, form_a, form_b, 0, False))
            self.contacts.append(each)
        self.graphs.append(
            (
                *(form_start, len(self.forms)),
                *(copy_start, len(self.copies)),
                *(self.edge_count, self.edge_count + len(edges)),
                *(interface_start, len(self.interfaces)),
                0,
            )
        )
        self.edges.append(edges)
        self.edge_count += len(edges)

    def _add_chains(self, graph: Graph) -> dict[int, int]:
        """Add a graph's forms and deposited chains, and give each chain's row."""
        forms: dict[int, int] = {}
        rows = {}
        for index, chain_type in dict(zip(graph.copies.tolist(), graph.types.tolist(), strict=True)).items():
            member = graph.members[index]
            number = self.sequences.setdefault(_identity(member), len(self.sequences))
            if number not in forms:
                forms[number] = len(forms)
                self.forms.append((number, chain_type, len(member.sequence)))
            rows[index] = len(self.chains)
            self.chains.append((forms[number], self.residue_count))
            self.observed.append(member.positions.astype(np.int64) + self.residue_count)
            self.residue_count += len(member.sequence)
        return rows

    def packed(self) -> Packed:
        copies = np.zeros(len(self.copies), COPY)
        copies["form"], copies["residue_start"] = np.array(self.chains, np.int64).reshape(-1, 2)[self.copies].T
        contacts = np.empty(self.contact_count, CONTACT)
        if self.contacts:
            contacts["position_a"] = np.concatenate([each.positions_a for each in self.contacts])
            contacts["position_b"] = np.concatenate([each.positions_b for each in self.contacts])
            contacts["distance"] = np.concatenate([each.distances for each in self.contacts])
        is_observed = np.zeros(self.residue_count, np.bool_)
        is_observed[np.concatenate(self.observed)] = True
        return Packed(
            graphs=np.array(self.graphs, GRAPH),
            forms=np.array(self.forms, FORM),
            copies=copies,
            edges=np.concatenate(self.edges).ravel().view(EDGE),
            links=np.empty(2 * self.edge_count, LINK),
            interfaces=np.array(self.interfaces, INTERFACE),
            contacts=contacts,
            is_observed=is_observed,
            weights=_WEIGHTS,
        )
