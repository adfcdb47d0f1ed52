"""A pair of packed graphs, from its problem to its two scores, and many pairs in one call."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.mapping import best_mapping
from qsdb.scoring.overlap import ContactIndex, index_contacts, overlap_table
from qsdb.scoring.packed import Packed
from qsdb.scoring.pairing import Correspondence, pair_forms
from qsdb.scoring.problem import Network, Problem, inverted


@kernel
def score_rows(
    packed: Packed, residues: Correspondence, pairs: np.ndarray, rows: np.ndarray, scores: np.ndarray, kept: np.ndarray
) -> None:
    """Fill those `rows` of the (P, 2) `scores` of (P, 2) `pairs`. Rows with the same second graph should be together.

    `kept` is as for `score_mapping`.
    """
    done = 0
    while done < len(rows):
        second = pairs[rows[done], 1]
        index = index_contacts(packed, second)
        while done < len(rows) and pairs[rows[done], 1] == second:
            row = rows[done]
            problem = pose_problem(packed, residues, pairs[row, 0], second, index)
            mapping, gain, common = best_mapping(problem)
            scores[row, 0], scores[row, 1] = score_mapping(
                packed, residues, problem, mapping, gain, common, pairs[row, 0], kept
            )
            done += 1


@kernel
def pose_problem(packed: Packed, residues: Correspondence, first: int, second: int, index: ContactIndex) -> Problem:
    """The smaller of two graphs onto the larger. `index` is that of the second."""
    one, other = packed.graphs[first], packed.graphs[second]
    pairing = pair_forms(
        packed.forms[one.form_start : one.form_stop], packed.forms[other.form_start : other.form_stop], residues
    )
    interfaces = packed.interfaces[one.interface_start : one.interface_stop]
    other_count = other.interface_stop - other.interface_start
    gains, commons = overlap_table(
        interfaces, packed.contacts, packed.weights, index, 2 * other_count, pairing, residues.maps
    )
    a = Network(first, packed.copies[one.copy_start : one.copy_stop], packed.links, len(interfaces), 2 * other_count)
    b = Network(second, packed.copies[other.copy_start : other.copy_stop], packed.links, other_count, 2)
    rows, columns = pairing.shape
    is_swapped = len(a.copies) > len(b.copies) or (len(a.copies) == len(b.copies) and one.weight > other.weight)
    if is_swapped:
        a, b = b, a
        rows, columns = columns, rows
    may_pair = np.zeros((rows, columns), np.bool_)
    for row in range(rows):
        for column in range(columns):
            may_pair[row, column] = (pairing[column, row] if is_swapped else pairing[row, column]) >= 0
    return Problem(a, b, gains, commons, may_pair, one.weight + other.weight, False)


@kernel
def score_mapping(
    packed: Packed,
    residues: Correspondence,
    problem: Problem,
    mapping: np.ndarray,
    gain: float,
    common: float,
    first: int,
    kept: np.ndarray,
) -> tuple[float, float]:
    """`qs_global` and `qs_best`.

    Unless `kept` is empty, it gets the partner of each copy of graph `first`, at the graph's `copy_start` plus the
    copy's index. Both copies are numbered there as in their Graphs.
    """
    a, b = problem.a, problem.b
    inverse = inverted(mapping, len(b.copies))
    mapped = 0
    for copy in range(len(mapping)):
        if mapping[copy] >= 0:
            mapped += 1
            if len(kept):
                own, partner = a.copies[copy].given, b.copies[mapping[copy]].given
                if a.number != first:
                    own, partner = partner, own
                kept[packed.graphs[first].copy_start + own] = partner
    without_contacts = 1.0 if mapped == len(mapping) == len(inverse) else 0.0
    mapped_weight = _mapped_weight(packed, residues, a.number, b.number, mapping)
    mapped_weight += _mapped_weight(packed, residues, b.number, a.number, inverse)
    qs_global = gain / (problem.weight - common) if problem.weight > 1e-6 else without_contacts
    qs_best = gain / (mapped_weight - common) if mapped_weight > 0 else without_contacts
    return qs_global, qs_best


@kernel
def _mapped_weight(packed: Packed, residues: Correspondence, first: int, second: int, mapping: np.ndarray) -> float:
    """The weight of the first graph's contacts whose residues both have an observed partner in the second."""
    graph, other = packed.graphs[first], packed.graphs[second]
    # An interface weighs the same for as long as it meets the same two deposited chains.
    met = np.full((graph.interface_stop - graph.interface_start, 2), -1)
    weights = np.zeros(len(met))
    total = 0.0
    for edge in packed.edges[graph.edge_start : graph.edge_stop]:
        if mapping[edge.copy_a] < 0 or mapping[edge.copy_b] < 0:
            continue
        x = packed.copies[other.copy_start + mapping[edge.copy_a]]
        y = packed.copies[other.copy_start + mapping[edge.copy_b]]
        i = edge.interface
        if met[i, 0] != x.residue_start or met[i, 1] != y.residue_start:
            met[i, 0], met[i, 1] = x.residue_start, y.residue_start
            interface = packed.interfaces[graph.interface_start + i]
            sequence_a = packed.forms[graph.form_start + interface.form_a].sequence
            sequence_b = packed.forms[graph.form_start + interface.form_b].sequence
            map_a = np.uint64(residues.starts[sequence_a, packed.forms[other.form_start + x.form].sequence])
            map_b = np.uint64(residues.starts[sequence_b, packed.forms[other.form_start + y.form].sequence])
            seen_a, seen_b = np.uint64(x.residue_start), np.uint64(y.residue_start)
            weight = 0.0
            for k in range(np.uint64(interface.contact_start), np.uint64(interface.contact_stop)):
                contact = packed.contacts[k]
                p, q = residues.maps[map_a + contact.position_a], residues.maps[map_b + contact.position_b]
                if (
                    (p | q) >= 0
                    and packed.is_observed[seen_a + np.uint16(p)]
                    and packed.is_observed[seen_b + np.uint16(q)]
                ):
                    weight += packed.weights[contact.distance]
            weights[i] = weight
        total += weights[i]
    return total
