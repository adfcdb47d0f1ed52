"""Packed graphs made ready for the search: weights, the order of copies, their neighbours, and which are alike."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.packed import Packed

_REFINEMENT_ROUNDS = 50
_SMALL = 64  # copies
_MAX_LEAN = 0.3  # mean difference of a contact's two positions, in an interface that is the same from both sides


@kernel
def link_graphs(packed: Packed, given: np.ndarray) -> None:
    """Fill in the tables. `given` holds the rows of `packed.copies` in the graphs' own order."""
    _weigh(packed.interfaces, packed.contacts, packed.weights)
    for graph in packed.graphs:
        copies = packed.copies[graph.copy_start : graph.copy_stop]
        edges = packed.edges[graph.edge_start : graph.edge_stop]
        interfaces = packed.interfaces[graph.interface_start : graph.interface_stop]
        order = _search_order(len(copies), edges, interfaces)
        places = np.empty(len(copies), np.int64)
        for place in range(len(copies)):
            copies[place] = given[graph.copy_start + order[place]]
            copies[place].given = order[place]
            places[order[place]] = place
        for edge in edges:
            edge.copy_a = places[edge.copy_a]
            edge.copy_b = places[edge.copy_b]
            graph.weight += interfaces[edge.interface].weight
        _list_links(copies, edges, interfaces, packed.links, 2 * graph.edge_start)
        _find_alike(copies, packed.links, interfaces)


@kernel
def _weigh(interfaces: np.ndarray, contacts: np.ndarray, weights: np.ndarray) -> None:
    for interface in interfaces:
        total = lean = 0.0
        for contact in contacts[interface.contact_start : interface.contact_stop]:
            weight = weights[contact.distance]
            total += weight
            lean += weight * (float(contact.position_a) - float(contact.position_b))
        interface.weight = total
        interface.is_twofold = abs(lean) < _MAX_LEAN * total


@kernel
def _search_order(size: int, edges: np.ndarray, interfaces: np.ndarray) -> np.ndarray:
    """Copies by their weight of contacts. In a small graph, each next is the one most tied to those before it."""
    tied = size if size <= _SMALL else 0
    ties = np.zeros((tied, tied))
    pull = np.zeros(size)  # negative, so that the strongest sorts first
    for edge in edges:
        weight = interfaces[edge.interface].weight
        pull[edge.copy_a] -= weight
        pull[edge.copy_b] -= weight
        if tied:
            ties[edge.copy_a, edge.copy_b] = ties[edge.copy_b, edge.copy_a] = weight
    order = ranking(pull)
    for k in range(1, tied):
        best = k
        for later in range(k, size):
            pull[order[later]] -= 1000 * ties[order[k - 1], order[later]]
            if pull[order[later]] < pull[order[best]]:
                best = later
        order[k], order[best] = order[best], order[k]
    return order


@kernel
def _list_links(copies: np.ndarray, edges: np.ndarray, interfaces: np.ndarray, links: np.ndarray, start: int) -> None:
    """Give each copy a run of `links`, from `start` on, with one for each of its edges."""
    for edge in edges:
        copies[edge.copy_a].link_stop += 1
        copies[edge.copy_b].link_stop += 1
    for copy in copies:
        count = copy.link_stop
        copy.link_start = copy.link_stop = start
        start += count
    for edge in edges:
        ends = edge.copy_a, edge.copy_b
        for side in range(2):
            copy = copies[ends[side]]
            link = links[copy.link_stop]
            link.neighbour = ends[1 - side]
            link.oriented = 2 * edge.interface + side
            link.weight = interfaces[edge.interface].weight
            copy.link_stop += 1


@kernel
def _find_alike(copies: np.ndarray, links: np.ndarray, interfaces: np.ndarray) -> None:
    """Set each copy's `first_alike` by colour refinement: a colour hashes those of the neighbours, round by round."""
    colours = np.zeros(len(copies))
    for k in range(len(copies)):
        colours[k] = copies[k].residue_start
    count = 0
    for _ in range(_REFINEMENT_ROUNDS):
        before = count
        count = 0
        first = -1
        for k in ranking(colours):
            if first < 0 or colours[k] != colours[first]:
                first = k
                count += 1
            copies[k].first_alike = first
        if count == before or count == len(copies):
            return
        for k in range(len(copies)):
            colour = copies[k].first_alike
            for i in range(copies[k].link_start, copies[k].link_stop):
                link = links[i]
                side = link.oriented | interfaces[link.oriented >> 1].is_twofold
                mixed = (side * 50_021 + copies[link.neighbour].first_alike + 1) * 0x2545F4914F6CDD1D
                colour += (mixed ^ (mixed >> 29)) * 0x1CE4E5B9BF58476D
            colours[k] = colour >> 12  # what a float holds exactly


@kernel
def ranking(values: np.ndarray) -> np.ndarray:
    """A stable argsort of floats, compiled once."""
    return np.argsort(values, kind="mergesort")
