"""Many graphs as the few flat arrays that the kernels read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.graph import Graph
from qsdb.sequence.alphabet import encode
from qsdb.structure.composition import is_unidentified
from qsdb.structure.contacts import CONTACT_CUTOFF, DISTANCE_UNIT

# The weight of a contact at each stored distance (Bertoni et al. 2017, equation 7).
WEIGHTS = np.exp(
    -2 * (np.maximum(np.arange(round(CONTACT_CUTOFF / DISTANCE_UNIT) + 1) * DISTANCE_UNIT - 5, 0) / 4.28) ** 2
)

# Columns of the tables below. A form is one of a graph's distinct sequences; forms, copies and interfaces are
# numbered within their graph.
FORMS, COPIES, EDGES, INTERFACES, HELICITY = range(5)  # graphs: where each graph starts in the other tables
SEQUENCE, TYPE = range(2)  # forms
FORM, OBSERVED, CLASS = range(3)  # copies: OBSERVED is where the chain starts in `observed`
START, FORM_A, FORM_B = range(3)  # interfaces: START is where it starts in `contacts`

_REFINEMENT_ROUNDS = 50
_SMALL = 64  # copies


class Packed(NamedTuple):
    graphs: np.ndarray  # one more row than graphs
    forms: np.ndarray
    copies: np.ndarray  # within a graph, the best-connected first, which makes the search blind to the file's order
    edges: np.ndarray  # two copies and an interface
    interfaces: np.ndarray  # one more row than interfaces
    interface_weights: np.ndarray
    contacts: np.ndarray  # (3, N): two positions and a distance
    observed: np.ndarray  # for each position of each chain
    link_starts: np.ndarray  # for each copy, where it starts in `links`
    links: np.ndarray  # the neighbour, and the oriented interface: 2i from interface i's first chain, else 2i + 1
    given_order: np.ndarray  # for each copy, its index in its Graph
    codes: np.ndarray  # the distinct sequences, end to end
    code_starts: np.ndarray
    is_mirrored: np.ndarray  # for each sequence, whether it is a D-protein


def pack(graphs: Sequence[Graph]) -> Packed:
    sequences: dict[str, int] = {}
    rows: list[tuple[int, ...]] = []
    forms: list[tuple[int, int]] = []
    copies: list[tuple[int, int, int]] = []
    interfaces: list[tuple[int, int, int]] = []
    edges, observed = [np.empty((0, 3), np.int32)], [np.empty(0, np.int64)]
    contacts: list[list[np.ndarray]] = [[np.empty(0, np.uint16)] for _ in range(3)]
    edge_count = contact_count = residue_count = 0
    for graph in graphs:
        rows.append((len(forms), len(copies), edge_count, len(interfaces), graph.has_screw + graph.is_helical))
        form_of: dict[str, int] = {}
        member_rows = {}
        for index, kind in dict(zip(graph.copies.tolist(), graph.types.tolist(), strict=True)).items():
            sequence, positions, radius = graph.members[index]
            if is_unidentified(sequence):
                sequence = f"{sequence} {radius:.1f}"
            if sequence not in form_of:
                form_of[sequence] = len(form_of)
                forms.append((sequences.setdefault(sequence, len(sequences)), kind))
            member_rows[index] = (form_of[sequence], residue_count, 0)
            observed.append(positions.astype(np.int64) + residue_count)
            residue_count += len(sequence)
        copies += map(member_rows.__getitem__, graph.copies.tolist())
        used: dict[int, int] = {}
        edges.append(graph.edges.astype(np.int32))
        edges[-1][:, 2] = [used.setdefault(index, len(used)) for index in graph.edges[:, 2].tolist()]
        edge_count += len(graph.edges)
        for each in map(graph.interfaces.__getitem__, used):
            interfaces.append((contact_count, member_rows[each.chain_a][FORM], member_rows[each.chain_b][FORM]))
            contact_count += len(each.distances)
            for column, values in zip(contacts, (each.positions_a, each.positions_b, each.distances), strict=True):
                column.append(values)
    is_observed = np.zeros(residue_count, np.bool_)
    is_observed[np.concatenate(observed)] = True
    packed = Packed(
        graphs=np.array([*rows, (len(forms), len(copies), edge_count, len(interfaces), 0)], np.int64),
        forms=np.array(forms, np.int64).reshape(-1, 2),
        copies=np.array(copies, np.int64).reshape(-1, 3),
        edges=np.concatenate(edges),
        interfaces=np.array([*interfaces, (contact_count, 0, 0)], np.int64),
        interface_weights=np.zeros(len(interfaces)),
        contacts=np.array([np.concatenate(column) for column in contacts], np.uint16),
        observed=is_observed,
        link_starts=np.zeros(len(copies) + 1, np.int64),
        links=np.empty((2 * edge_count, 2), np.int32),
        given_order=np.empty(len(copies), np.int64),
        codes=encode("".join(sequences)),
        code_starts=np.cumsum([0, *map(len, sequences)]),
        is_mirrored=np.array([sequence.islower() for sequence in sequences], np.bool_),
    )
    _link(packed, WEIGHTS)
    return packed


@kernel
def _link(packed: Packed, weights: np.ndarray) -> None:
    """Weigh the interfaces, put each graph's copies in order, list their neighbours and find the equivalent ones."""
    is_twofold = np.empty(len(packed.interface_weights), np.bool_)
    for i in range(len(is_twofold)):
        total = lean = 0.0
        for k in range(packed.interfaces[i, START], packed.interfaces[i + 1, START]):
            weight = weights[packed.contacts[2, k]]
            total += weight
            lean += weight * (float(packed.contacts[0, k]) - float(packed.contacts[1, k]))
        packed.interface_weights[i], is_twofold[i] = total, abs(lean) < 0.3 * total
    for g in range(len(packed.graphs) - 1):
        here, after = packed.graphs[g], packed.graphs[g + 1]
        copies, edges = packed.copies[here[COPIES] : after[COPIES]], packed.edges[here[EDGES] : after[EDGES]]
        order = _search_order(len(copies), edges, packed.interface_weights[here[INTERFACES] :])
        given, place = copies.copy(), np.empty(len(copies), np.int64)
        for k, copy in enumerate(order):
            copies[k, FORM], copies[k, OBSERVED] = given[copy, FORM], given[copy, OBSERVED]
            packed.given_order[here[COPIES] + k], place[copy] = copy, k
        starts, filled = packed.link_starts[here[COPIES] : after[COPIES] + 1], np.zeros(len(copies), np.int64)
        for edge in edges:
            for side in range(2):
                edge[side] = place[edge[side]]
                filled[edge[side]] += 1
        for k in range(len(copies)):
            starts[k + 1], filled[k] = starts[k] + filled[k], starts[k]
        for edge in edges:
            for side in range(2):
                link = packed.links[filled[edge[side]]]
                link[0], link[1] = edge[1 - side], 2 * edge[2] + side
                filled[edge[side]] += 1
        _classify(copies, starts, packed.links, is_twofold[here[INTERFACES] :])


@kernel
def _search_order(size: int, edges: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Copies by their weight of contacts. In a small graph, each next is the one most tied to those before it."""
    is_small = size <= _SMALL
    ties, pull = np.zeros((size, size) if is_small else (0, 0)), np.zeros(size)
    for a, b, i in edges:
        pull[a], pull[b] = pull[a] - weights[i], pull[b] - weights[i]
        if is_small:
            ties[a, b] = ties[b, a] = weights[i]
    order = ranking(pull)
    for k in range(1, len(ties)):
        best = k
        for later in range(k, size):
            pull[order[later]] -= 1000 * ties[order[k - 1], order[later]]
            if pull[order[later]] < pull[order[best]]:
                best = later
        order[k], order[best] = order[best], order[k]
    return order


@kernel
def _classify(copies: np.ndarray, starts: np.ndarray, links: np.ndarray, is_twofold: np.ndarray) -> None:
    """Set each copy's CLASS to the first copy that sees the same interfaces, however far it looks."""
    colours, count = copies[:, OBSERVED].astype(np.float64), 0
    for _ in range(_REFINEMENT_ROUNDS):
        order, before = ranking(colours), count
        count = 0
        for k, copy in enumerate(order):
            is_new = k == 0 or colours[copy] != colours[order[k - 1]]
            copies[copy, CLASS] = copy if is_new else copies[order[k - 1], CLASS]
            count += is_new
        if count in (before, len(copies)):
            return
        for copy in range(len(copies)):
            colour = copies[copy, CLASS]
            for neighbour, oriented in links[starts[copy] : starts[copy + 1]]:
                label = (oriented | is_twofold[oriented >> 1]) * 50_021 + copies[neighbour, CLASS] + 1
                mixed = label * 0x2545F4914F6CDD1D
                colour += (mixed ^ (mixed >> 29)) * 0x1CE4E5B9BF58476D
            colours[copy] = colour >> 12


@kernel
def ranking(values: np.ndarray) -> np.ndarray:
    """A stable argsort, compiled once."""
    return np.argsort(values, kind="mergesort")
