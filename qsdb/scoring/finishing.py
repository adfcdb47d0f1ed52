"""From the mappings that the search gives to whole mappings, and their two scores."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.packed import WEIGHTS, ZERO, Packed
from qsdb.scoring.pairing import Correspondence
from qsdb.scoring.problem import Problems, inverted, parts, shared_at, unmapped


@kernel
def settle_mappings(problems: Problems, places_idle: bool) -> None:
    """Sum each mapping's gain and common weight afresh. With `places_idle`, also move the copies that share nothing."""
    for number in range(len(problems.rows)):
        row = problems.rows[number]
        a, b, table, pairing, mapping = parts(problems, number)
        row.gain = row.common = 0.0
        idle = ZERO
        for copy in range(len(a)):
            gain, common = shared_at(a[copy], mapping[copy], b, table, mapping)
            row.gain += gain / 2
            row.common += common / 2
            if places_idle and gain == 0:
                mapping[copy] = -1
                idle += 1
        if idle:
            _place_idle(a, b, problems.links, pairing, mapping, idle)


@kernel
def _place_idle(
    a: np.ndarray, b: np.ndarray, links: np.ndarray, pairing: np.ndarray, mapping: np.ndarray, idle: int
) -> None:
    """Give partners to the `idle` unmapped copies, wherever they add the least unshared contacts.

    Any place gives them the same qs_global; this rule keeps qs_best from depending on the order of chains.
    """
    ties_a, ties_b = np.zeros(len(a)), np.zeros(len(b))  # contacts with mapped copies; inf once mapped
    for copy in range(len(a)):
        if mapping[copy] >= 0:
            _tie(a, links, ties_a, copy)
            _tie(b, links, ties_b, mapping[copy])
    for _ in range(idle):
        copy = ZERO
        for other in range(len(a)):
            if ties_a[other] < ties_a[copy]:
                copy = other
        least = np.inf
        for option in range(len(b)):
            if ties_b[option] < least and pairing[a[copy].form, b[option].form] >= 0:
                mapping[copy] = option
                least = ties_b[option]
        ties_a[copy] = np.inf
        if mapping[copy] >= 0:
            _tie(a, links, ties_a, copy)
            _tie(b, links, ties_b, mapping[copy])


@kernel
def _tie(copies: np.ndarray, links: np.ndarray, ties: np.ndarray, copy: int) -> None:
    ties[copy] = np.inf
    for i in range(copies[copy].link_start, copies[copy].link_stop):
        ties[links[i].neighbour] += links[i].weight


def score_mappings(packed: Packed, residues: Correspondence, problems: Problems) -> np.ndarray:
    """(P, 2) `qs_global` and `qs_best` of settled mappings."""
    scores = np.empty((len(problems.rows), 2))
    _score(problems.rows, problems.mappings, *packed, residues.starts, residues.maps, WEIGHTS, scores)
    return scores


@kernel
def _score(
    rows: np.ndarray,
    mappings: np.ndarray,
    graphs: np.ndarray,
    forms: np.ndarray,
    copies: np.ndarray,
    links: np.ndarray,
    interfaces: np.ndarray,
    contacts: np.ndarray,
    is_observed: np.ndarray,
    map_starts: np.ndarray,
    maps: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
) -> None:
    for number in range(len(rows)):
        row = rows[number]
        graph, other = graphs[row.a], graphs[row.b]
        mapping = mappings[row.mapping_start : row.mapping_start + graph.copy_stop - graph.copy_start]
        is_whole = True
        mapped_weight = 0.0  # of the contacts, in both, whose residues both have an observed partner in the other
        for _ in range(2):
            # An interface weighs the same for as long as it meets the same two deposited chains.
            met = unmapped(graph.interface_stop - graph.interface_start)
            known = np.empty(len(met))
            for copy in range(len(mapping)):
                own = copies[graph.copy_start + copy]
                is_whole &= mapping[copy] >= 0
                for i in range(own.link_start, own.link_stop):
                    link = links[i]
                    if link.side or mapping[copy] < 0 or mapping[link.neighbour] < 0:
                        continue
                    x, y = copies[other.copy_start + mapping[copy]], copies[other.copy_start + mapping[link.neighbour]]
                    chains = np.int64(x.residue_start) << 32 | y.residue_start
                    if met[link.interface] != chains:
                        interface = interfaces[graph.interface_start + link.interface]
                        sequence_a = forms[graph.form_start + interface.form_a].sequence
                        sequence_b = forms[graph.form_start + interface.form_b].sequence
                        map_a = np.uint64(map_starts[sequence_a, forms[other.form_start + x.form].sequence])
                        map_b = np.uint64(map_starts[sequence_b, forms[other.form_start + y.form].sequence])
                        weight = 0.0
                        for k in range(interface.size):
                            p = maps[map_a + contacts[interface.positions_a + k]]
                            q = maps[map_b + contacts[interface.positions_b + k]]
                            if (p | q) >= 0:
                                is_seen = is_observed[x.residue_start + np.uint16(p)]
                                is_seen &= is_observed[y.residue_start + np.uint16(q)]
                                weight += weights[contacts[interface.distances + k]] * is_seen
                        met[link.interface], known[link.interface] = chains, weight
                    mapped_weight += known[link.interface]
            mapping = inverted(mapping, other.copy_stop - other.copy_start)
            graph, other = other, graph
        scores[number, 0] = row.gain / (row.weight - row.common) if row.weight > 1e-6 else 1.0 * is_whole
        scores[number, 1] = row.gain / (mapped_weight - row.common) if mapped_weight > 0 else 1.0 * is_whole
