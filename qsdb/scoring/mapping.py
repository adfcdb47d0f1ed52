"""The chain mapping that maximises qs_global: exact while that is cheap, and grown from seeds beyond."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.growth import grow_mapping, refine_by_swaps
from qsdb.scoring.problem import Network, Problem, add_offers, shared_at, table_cell, taken_weight

EXHAUSTIVE_CHAINS = 8  # up to here the search always runs to its end
BOUNDED_CHAINS = 24  # in the smaller assembly; up to here it runs for SEARCH_STEPS, which is often to its end
SEARCH_STEPS = 20_000

_STRICTNESS = (0.0, 0.5)  # the second finds assemblies that are made of the same parts, put together differently
_PLAINLY_ALIKE = 0.8
_RULED_OUT = -1.0  # in place of a partner's gain


@kernel
def best_mapping(problem: Problem) -> tuple[np.ndarray, float, float]:
    """The mapping, its gain and its common weight."""
    mapping = np.full(len(problem.a.copies), -1)
    gain = common = 0.0
    for strictness in _STRICTNESS:
        if len(problem.b.copies) > EXHAUSTIVE_CHAINS:
            grown, grown_gain, grown_common = grow_mapping(problem, strictness)
            grown_gain, grown_common = refine_by_swaps(problem, grown, grown_gain, grown_common)
            if grown_gain * (problem.weight - common) > gain * (problem.weight - grown_common):
                mapping, gain, common = grown, grown_gain, grown_common
        is_proven = False
        if len(mapping) <= BOUNDED_CHAINS:
            mapping, gain, common, is_proven = branch_and_bound(problem, mapping, gain, common)
        if is_proven or gain > _PLAINLY_ALIKE * (problem.weight - common):
            break
    place_idle(problem, mapping)
    return mapping, gain, common


@kernel
def branch_and_bound(
    problem: Problem, best: np.ndarray, best_gain: float, best_common: float
) -> tuple[np.ndarray, float, float, bool]:
    """A mapping that beats `best`, or else `best`; its two sums; and whether the search ran to its end.

    Copy k is placed at depth k, on the most promising partner first.
    """
    a, b = problem.a, problem.b
    size, width = len(a.copies), len(b.copies)
    is_small = width <= EXHAUSTIVE_CHAINS
    is_symmetric = not (is_small or problem.is_piece)  # the first copy then tries one of each kind of partner
    gains_ahead, commons_ahead = _ceilings(problem)
    may_idle = _may_idle(problem)
    gains_so_far, commons_so_far = np.zeros(size), np.zeros(size)
    # What each partner would add at each depth. The last column stands for no partner.
    all_gains, all_commons = np.zeros((size, width + 1)), np.zeros((size, width + 1))
    partners = np.empty(width, np.int64)
    mapping = np.full(size, -1)
    is_taken = np.zeros(width + 1, np.bool_)
    best_score = best_gain and best_gain / (problem.weight - best_common)
    steps = 2**62 if is_small else SEARCH_STEPS
    depth = 0
    is_fresh = True
    while depth >= 0 and steps:
        steps -= 1
        gains, commons = all_gains[depth], all_commons[depth]
        if is_fresh:
            is_fresh = False
            form = a.copies[depth].form
            for partner in range(width + 1):
                gains[partner] = commons[partner] = 0
            add_offers(problem, mapping, depth, gains, commons, partners)
            for partner in range(width):
                is_repeat = is_symmetric and not depth and b.copies[partner].first_alike != partner
                if is_repeat or is_taken[partner] or not problem.may_pair[form, b.copies[partner].form]:
                    gains[partner] = _RULED_OUT
                elif problem.is_piece:
                    commons[partner] -= taken_weight(b, partner, is_taken)
            if not may_idle[form]:
                gains[width] = _RULED_OUT
        is_taken[mapping[depth]] = False
        mapping[depth] = -1
        chosen = 0
        for partner in range(width + 1):
            if gains[partner] > gains[chosen]:
                chosen = partner
        if gains[chosen] == _RULED_OUT:
            depth -= 1
            continue
        gain = gains_so_far[depth] + gains[chosen]
        common = commons_so_far[depth] + commons[chosen]
        gains[chosen] = _RULED_OUT
        if gain + gains_ahead[depth + 1] <= best_score * (problem.weight - common - commons_ahead[depth + 1]) + 1e-9:
            continue
        mapping[depth] = chosen if chosen < width else -1
        is_taken[chosen] = True
        if depth == size - 1:
            best, best_gain, best_common = mapping.copy(), gain, common
            best_score = gain / (problem.weight - common)
        else:
            depth += 1
            is_fresh = True
            gains_so_far[depth], commons_so_far[depth] = gain, common
    return best, best_gain, best_common, depth < 0


@kernel
def _ceilings(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """For each depth, the most that the copies from there on can add to the gain, and to the common weight."""
    a = problem.a
    most_gain, most_common = np.zeros(a.interface_count), np.zeros(a.interface_count)
    for i in range(a.interface_count):
        for oriented in range(2 * problem.b.interface_count):
            cell = table_cell(problem, 2 * i, oriented)
            most_gain[i] = max(most_gain[i], problem.gains[cell])
            if not problem.is_piece:  # where an edge brings at least as much weight as it has in common
                most_common[i] = max(most_common[i], problem.commons[cell])
    gains, commons = np.zeros(len(a.copies) + 1), np.zeros(len(a.copies) + 1)
    for copy in range(len(a.copies) - 1, -1, -1):
        gains[copy], commons[copy] = gains[copy + 1], commons[copy + 1]
        for i in range(a.copies[copy].link_start, a.copies[copy].link_stop):
            if a.links[i].neighbour < copy:
                gains[copy] += most_gain[a.links[i].oriented >> 1]
                commons[copy] += most_common[a.links[i].oriented >> 1]
    return gains, commons


@kernel
def _may_idle(problem: Problem) -> np.ndarray:
    """For each form of the first assembly, whether its copies can be left with no partner."""
    may_pair = problem.may_pair
    may_idle = np.zeros(len(may_pair), np.bool_)
    for form in range(len(may_pair)):
        choices = rivals = 0
        for partner in problem.b.copies:
            choices += may_pair[form, partner.form]
        for copy in problem.a.copies:
            is_rival = False
            for target in range(may_pair.shape[1]):
                is_rival |= may_pair[form, target] and may_pair[copy.form, target]
            rivals += is_rival
        may_idle[form] = rivals > choices or rivals == 0
    return may_idle


@kernel
def place_idle(problem: Problem, mapping: np.ndarray) -> None:
    """Give partners to the copies that share nothing, wherever they add the least unshared contacts.

    Any place gives them the same qs_global; this rule keeps qs_best from depending on the order of chains.
    """
    a, b = problem.a, problem.b
    idle = 0
    for copy in range(len(mapping)):
        gain, _ = shared_at(problem, mapping, copy, mapping[copy])
        if gain == 0:
            mapping[copy] = -1
            idle += 1
    if not idle:
        return
    ties_a, ties_b = np.zeros(len(a.copies)), np.zeros(len(b.copies))  # contacts with mapped copies; inf once mapped
    for copy in range(len(mapping)):
        if mapping[copy] >= 0:
            _tie(a, ties_a, copy)
            _tie(b, ties_b, mapping[copy])
    for _ in range(idle):
        copy = int(ties_a.argmin())
        least = np.inf
        for option in range(len(ties_b)):
            if ties_b[option] < least and problem.may_pair[a.copies[copy].form, b.copies[option].form]:
                mapping[copy] = option
                least = ties_b[option]
        ties_a[copy] = np.inf
        if mapping[copy] >= 0:
            _tie(a, ties_a, copy)
            _tie(b, ties_b, mapping[copy])


@kernel
def _tie(network: Network, ties: np.ndarray, copy: int) -> None:
    ties[copy] = np.inf
    for i in range(network.copies[copy].link_start, network.copies[copy].link_stop):
        ties[network.links[i].neighbour] += network.links[i].weight
