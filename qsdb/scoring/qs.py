"""The QS-score (Bertoni et al. 2017, equation 6) under the chain mapping that maximises it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring import DECIMALS
from qsdb.scoring.graph import Graph
from qsdb.scoring.mapping import best_mapping
from qsdb.scoring.overlap import ContactIndex, index_contacts, overlap_table
from qsdb.scoring.packing import (
    COPIES,
    EDGES,
    FORM,
    FORMS,
    HELICITY,
    INTERFACES,
    OBSERVED,
    SEQUENCE,
    START,
    WEIGHTS,
    Packed,
    pack,
)
from qsdb.scoring.pairing import Alignments, align_needed, pair_forms
from qsdb.scoring.problem import Network, Problem


@dataclass(frozen=True)
class Score:
    qs_global: float
    qs_best: float
    mapping: dict[str, str]  # copy ids of the first assembly to those of the second


def score_pairs(graphs: Sequence[Graph], pairs: np.ndarray) -> np.ndarray:
    """(P, 2) `qs_global` and `qs_best` for (P, 2) indexes in `graphs`, each of which has a chain.

    Memory grows with the square of the distinct sequences, so give a few thousand at most.
    """
    return _run(graphs, pairs, keep_mappings=False)[0]


def score_against(reference: Graph, graphs: Sequence[Graph]) -> list[Score]:
    """The score of each graph against one reference, with the mapping from the graph's chains to the reference's."""
    pairs = np.column_stack([np.arange(len(graphs)), np.full(len(graphs), len(graphs))])
    scores, mappings = _run([*graphs, reference], pairs, keep_mappings=True)
    partners = iter(mappings.tolist())
    found = []
    for graph, (qs_global, qs_best) in zip(graphs, scores.tolist(), strict=True):
        own = zip(graph.copy_ids, partners, strict=False)
        found.append(Score(qs_global, qs_best, {name: reference.copy_ids[k] for name, k in own if k >= 0}))
    return found


def _run(graphs: Sequence[Graph], pairs: np.ndarray, *, keep_mappings: bool) -> tuple[np.ndarray, np.ndarray]:
    packed, pairs = pack(graphs), np.ascontiguousarray(pairs, np.int64).reshape(-1, 2)
    order = np.argsort(pairs[:, 1], kind="stable")  # the second graph's contacts are indexed once for all its pairs
    mappings = np.full(len(packed.copies) if keep_mappings else 0, -1)
    scores = _score_all(packed, pairs, order, align_needed(packed, pairs), WEIGHTS, mappings)
    return scores.round(DECIMALS), mappings


@kernel
def _score_all(
    packed: Packed, pairs: np.ndarray, order: np.ndarray, alignments: Alignments, weights: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    scores, done = np.empty((len(pairs), 2)), 0
    while done < len(order):
        second = pairs[order[done], 1]
        index = index_contacts(packed, second, weights)
        while done < len(order) and pairs[order[done], 1] == second:
            row, done = order[done], done + 1
            first = pairs[row, 0]
            scores[row, 0], scores[row, 1], mapping = _score(packed, first, second, index, alignments, weights)
            if len(kept):
                start, other_start = packed.graphs[first, COPIES], packed.graphs[second, COPIES]
                for copy, partner in enumerate(mapping):
                    if partner >= 0:
                        kept[start + packed.given_order[start + copy]] = packed.given_order[other_start + partner]
    return scores


@kernel
def _score(
    packed: Packed, first: int, second: int, index: ContactIndex, alignments: Alignments, weights: np.ndarray
) -> tuple[float, float, np.ndarray]:
    pairing = pair_forms(
        _rows(packed.forms, packed, first, FORMS), _rows(packed.forms, packed, second, FORMS), alignments
    )
    size = packed.graphs[second + 1, INTERFACES] - packed.graphs[second, INTERFACES]
    table = overlap_table(packed, first, index, size, pairing, alignments.maps, weights)
    (a, weight_a), (b, weight_b) = _side(packed, first, 2 * size), _side(packed, second, np.int64(2))
    may_pair = pairing >= 0
    is_swapped = (len(a.copies), weight_a) > (len(b.copies), weight_b)
    if is_swapped:
        a, b, first, second, may_pair = b, a, second, first, may_pair.T.copy()
    weight = weight_a + weight_b
    mapping, gain, common = best_mapping(Problem(a, b, table, may_pair, weight))
    inverse, mapped = np.full(len(b.copies), -1), 0
    for copy, partner in enumerate(mapping):
        if partner >= 0:
            inverse[partner], mapped = copy, mapped + 1
    complete = 1.0 if mapped == len(mapping) == len(inverse) else 0.0
    if packed.graphs[first, HELICITY] + packed.graphs[second, HELICITY] > 2:  # both wind, and one is a filament
        weight -= _surplus_weight(packed, first, mapping, may_pair) + _surplus_weight(
            packed, second, inverse, may_pair.T.copy()
        )
    mapped_weight = _mapped_weight(packed, first, second, mapping, alignments, weights)
    mapped_weight += _mapped_weight(packed, second, first, inverse, alignments, weights)
    qs_global = gain / (weight - common) if weight > 1e-6 else complete
    qs_best = gain / (mapped_weight - common) if mapped_weight > 0 else complete
    return qs_global, qs_best, inverse if is_swapped else mapping


@kernel(inline="always")
def _rows(table: np.ndarray, packed: Packed, graph: int, column: int) -> np.ndarray:
    return table[packed.graphs[graph, column] : packed.graphs[graph + 1, column]]


@kernel
def _side(packed: Packed, graph: int, stride: int) -> tuple[Network, float]:
    """One graph as the search sees it, and the weight of all its contacts."""
    interface_weights, weight = _rows(packed.interface_weights, packed, graph, INTERFACES), 0.0
    for edge in range(packed.graphs[graph, EDGES], packed.graphs[graph + 1, EDGES]):
        weight += interface_weights[packed.edges[edge, 2]]
    starts = packed.link_starts[packed.graphs[graph, COPIES] : packed.graphs[graph + 1, COPIES] + 1]
    links = packed.links[starts[0] : starts[-1]]
    return Network(
        _rows(packed.copies, packed, graph, COPIES), starts - starts[0], links, interface_weights, stride
    ), weight


@kernel
def _surplus_weight(packed: Packed, graph: int, mapping: np.ndarray, may_pair: np.ndarray) -> float:
    """The weight of the edges of copies that are left over only because the other helix is shorter."""
    copies, weight = _rows(packed.copies, packed, graph, COPIES), 0.0
    for a, b, interface in _rows(packed.edges, packed, graph, EDGES):
        if (mapping[a] < 0 and may_pair[copies[a, FORM]].any()) or (mapping[b] < 0 and may_pair[copies[b, FORM]].any()):
            weight += packed.interface_weights[packed.graphs[graph, INTERFACES] + interface]
    return weight


@kernel
def _mapped_weight(
    packed: Packed, graph: int, other: int, mapping: np.ndarray, alignments: Alignments, weights: np.ndarray
) -> float:
    """The weight of a graph's contacts whose residues both have an observed partner."""
    copies, partners = _rows(packed.copies, packed, graph, COPIES), _rows(packed.copies, packed, other, COPIES)
    forms, partner_forms = _rows(packed.forms, packed, graph, FORMS), _rows(packed.forms, packed, other, FORMS)
    interfaces, contacts = packed.interfaces[packed.graphs[graph, INTERFACES] :], packed.contacts
    # An interface weighs the same for as long as it meets the same two deposited chains.
    memo = np.full((packed.graphs[graph + 1, INTERFACES] - packed.graphs[graph, INTERFACES], 3), -1.0)
    total = 0.0
    for a, b, i in _rows(packed.edges, packed, graph, EDGES):
        x, y = mapping[a], mapping[b]
        if x < 0 or y < 0:
            continue
        if memo[i, 0] != partners[x, OBSERVED] or memo[i, 1] != partners[y, OBSERVED]:
            start_a = alignments.starts[forms[copies[a, FORM], SEQUENCE], partner_forms[partners[x, FORM], SEQUENCE]]
            start_b = alignments.starts[forms[copies[b, FORM], SEQUENCE], partner_forms[partners[y, FORM], SEQUENCE]]
            map_a, map_b = alignments.maps[start_a:], alignments.maps[start_b:]
            seen_a, seen_b = packed.observed[partners[x, OBSERVED] :], packed.observed[partners[y, OBSERVED] :]
            weight = 0.0
            for k in range(np.uint64(interfaces[i, START]), np.uint64(interfaces[i + 1, START])):
                p, q = map_a[contacts[0, k]], map_b[contacts[1, k]]
                if (p | q) >= 0 and seen_a[np.uint16(p)] and seen_b[np.uint16(q)]:
                    weight += weights[contacts[2, k]]
            memo[i, 0], memo[i, 1], memo[i, 2] = partners[x, OBSERVED], partners[y, OBSERVED], weight
        total += memo[i, 2]
    return total
