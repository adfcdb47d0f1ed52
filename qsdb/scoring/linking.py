"""Packed graphs made ready for the search: weights, the order of copies, their neighbours, and which are alike."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.packed import WEIGHTS, Packed

_REFINEMENT_ROUNDS = 50
_SMALL = 64  # copies
_MAX_LEAN = 0.3  # mean difference of a contact's two positions, in an interface that is the same from both sides


def link_graphs(
    packed: Packed,
    *,
    chains: np.ndarray,
    observed: np.ndarray,
    copy_chains: np.ndarray,
    ends: np.ndarray,
    edge_interfaces: np.ndarray,
    given_interfaces: np.ndarray,
) -> None:
    """Fill in the weights of the graphs, and their copies, links, interfaces and observed residues.

    The rest is in the graphs' own order: (C, 3) forms, lengths and observed counts of the deposited `chains`; their
    `observed` positions; each copy's chain; each edge's two copies and its interface; (I, 3) two forms and a size.
    """
    residue_starts = _mark_observed(chains, observed, packed.is_observed)
    places, leans = _arrange_interfaces(packed.graphs, given_interfaces, packed.contacts, WEIGHTS, packed.interfaces)
    _arrange_copies(
        packed.graphs,
        chains[copy_chains, 0],
        residue_starts[copy_chains],
        ends,
        edge_interfaces,
        places,
        leans,
        packed.interfaces,
        packed.copies,
        packed.links,
    )


@kernel
def _mark_observed(chains: np.ndarray, observed: np.ndarray, is_observed: np.ndarray) -> np.ndarray:
    """And give each chain's first residue."""
    starts = np.empty(len(chains), np.int64)
    start = done = 0
    for chain in range(len(chains)):
        starts[chain] = start
        for k in range(done, done + chains[chain, 2]):
            is_observed[np.uint64(start + observed[np.uint64(k)])] = True
        start += chains[chain, 1]
        done += chains[chain, 2]
    return starts


@kernel
def _arrange_interfaces(
    graphs: np.ndarray, given: np.ndarray, contacts: np.ndarray, weights: np.ndarray, interfaces: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sort each graph's by their forms and the middle of their contacts, and turn them to lean one way.

    For each given one, twice its place in its graph plus 1 if it was turned; and for each sorted one, its lean.
    """
    places, starts = np.empty(len(given), np.int64), np.empty(len(given), np.int64)
    totals, leans, keys = np.empty(len(given)), np.empty(len(given)), np.empty(len(given))
    start = 0
    for i in range(len(given)):
        starts[i] = start
        size = np.uint64(given[i, 2])
        total = 0.0
        difference = middle = 0.0
        for k in range(np.uint64(start), np.uint64(start) + size):
            weight = weights[contacts[k + size + size]]
            total += weight
            difference += weight * (np.int64(contacts[k]) - np.int64(contacts[k + size]))
            middle += weight * (contacts[k] + contacts[k + size])
        start += 3 * given[i, 2]
        totals[i], leans[i] = total, difference / (total + 1e-12)
        forms = min(given[i, 0], given[i, 1]) * 2**16 + max(given[i, 0], given[i, 1])
        keys[i] = forms * 2.0**18 + (middle + abs(difference) / 2) / (total + 1e-12)
    sorted_leans = np.empty(len(given))
    for number in range(len(graphs)):
        first = graphs[number].interface_start
        order = ranking(keys[first : graphs[number].interface_stop])
        for place in range(len(order)):
            i = first + order[place]
            turn = np.int64(given[i, 0] > given[i, 1] or (given[i, 0] == given[i, 1] and leans[i] > 0))
            places[i] = 2 * place + turn
            sorted_leans[first + place] = leans[i]
            interface = interfaces[first + place]
            interface.form_a, interface.form_b, interface.size = given[i, turn], given[i, 1 - turn], given[i, 2]
            interface.positions_a = starts[i] + given[i, 2] * turn
            interface.positions_b = starts[i] + given[i, 2] * (1 - turn)
            interface.distances = starts[i] + given[i, 2] * 2
            interface.weight = totals[i]
    return places, sorted_leans


@kernel
def _arrange_copies(
    graphs: np.ndarray,
    forms: np.ndarray,
    residue_starts: np.ndarray,
    ends: np.ndarray,
    edge_interfaces: np.ndarray,
    interface_places: np.ndarray,
    leans: np.ndarray,
    interfaces: np.ndarray,
    all_copies: np.ndarray,
    links: np.ndarray,
) -> None:
    """Put each graph's copies in order, and give each a run of `links`, with one for each of its edges."""
    edge_weights = np.empty(len(ends))
    for number in range(len(graphs)):
        graph = graphs[number]
        copies = all_copies[graph.copy_start : graph.copy_stop]
        for edge in range(graph.edge_start, graph.edge_stop):
            edge_interfaces[edge] = interface_places[graph.interface_start + edge_interfaces[edge]]
            edge_weights[edge] = interfaces[graph.interface_start + edge_interfaces[edge] // 2].weight
            graph.weight += edge_weights[edge]
        order = _search_order(len(copies), ends, edge_weights, graph.edge_start, graph.edge_stop)
        places = np.empty(len(copies), np.int64)
        for place in range(len(copies)):
            copy = copies[place]
            copy.given = order[place]
            copy.form = forms[graph.copy_start + order[place]]
            copy.residue_start = residue_starts[graph.copy_start + order[place]]
            places[order[place]] = place
        for edge in range(graph.edge_start, graph.edge_stop):
            for end in range(2):
                copies[places[ends[edge, end]]].link_stop += 1
        start = 2 * graph.edge_start
        for place in range(len(copies)):
            copy = copies[place]
            copy.link_start = start
            start += copy.link_stop
            copy.link_stop = copy.link_start
        for edge in range(graph.edge_start, graph.edge_stop):
            for end in range(2):
                copy = copies[places[ends[edge, end]]]
                link = links[copy.link_stop]
                link.neighbour = places[ends[edge, 1 - end]]
                link.interface = edge_interfaces[edge] // 2
                link.side = (edge_interfaces[edge] ^ end) & 1
                link.weight = edge_weights[edge]
                copy.link_stop += 1
                copy.weight += link.weight
        _find_alike(copies, links, leans[graph.interface_start :])


@kernel
def _search_order(size: int, ends: np.ndarray, weights: np.ndarray, start: int, stop: int) -> np.ndarray:
    """Copies by their weight of contacts. In a small graph, each next is the one most tied to those before it."""
    tied = size if size <= _SMALL else 0
    ties = np.zeros(tied * tied)
    pull = np.zeros(size)  # negative, so that the strongest sorts first
    for edge in range(start, stop):
        for end in range(2):
            pull[ends[edge, end]] -= weights[edge]
            if tied:
                ties[ends[edge, end] * tied + ends[edge, 1 - end]] = weights[edge]
    order = ranking(pull)
    for k in range(1, tied):
        best = k
        for later in range(k, size):
            pull[order[later]] -= 1000 * ties[order[k - 1] * tied + order[later]]
            if pull[order[later]] < pull[order[best]]:
                best = later
        order[k], order[best] = order[best], order[k]
    return order


@kernel
def _find_alike(copies: np.ndarray, links: np.ndarray, leans: np.ndarray) -> None:
    """Set each copy's `first_alike` by colour refinement: a colour hashes those of the neighbours, round by round."""
    colours = np.empty(len(copies))
    for k in range(len(copies)):
        colours[k] = copies[k].residue_start
    count = 0
    for _ in range(_REFINEMENT_ROUNDS):
        before = count
        count = 0
        first = -1
        order = ranking(colours)
        for place in range(len(order)):
            k = order[place]
            if first < 0 or colours[k] != colours[first]:
                first = k
                count += 1
            copies[k].first_alike = first
        if count == before or count == len(copies):
            return
        for k in range(len(copies)):
            colour = np.int64(copies[k].first_alike)
            for i in range(copies[k].link_start, copies[k].link_stop):
                link = links[i]
                side = 2 * link.interface + (link.side or abs(leans[link.interface]) < _MAX_LEAN)
                mixed = (side * 50_021 + copies[link.neighbour].first_alike + 1) * 0x2545F4914F6CDD1D
                colour += (mixed ^ (mixed >> 29)) * 0x1CE4E5B9BF58476D
            colours[k] = colour >> 12  # what a float holds exactly


@kernel
def ranking(values: np.ndarray) -> np.ndarray:
    """A stable argsort: Shell's, which compiles in a tenth of the time that numba's takes."""
    order = np.empty(len(values), np.int64)
    for k in range(len(values)):
        order[k] = k
    gap = len(values)
    while gap > 1:
        gap = gap * 5 // 11 | 1
        for k in range(gap, len(values)):
            moved = order[k]
            while k >= gap:
                other = order[k - gap]
                if values[other] < values[moved] or (values[other] == values[moved] and other < moved):
                    break
                order[k] = other
                k -= gap
            order[k] = moved
    return order
