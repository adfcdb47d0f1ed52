"""The chain mapping that maximises qs_global: exact while that is cheap, and grown from seeds beyond."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.growth import grow_mapping, refine_by_swaps
from qsdb.scoring.packing import CLASS, FORM
from qsdb.scoring.problem import Network, Problem, add_offers, shared_at, table_row

EXHAUSTIVE_CHAINS = 8  # up to here the search always runs to its end
BOUNDED_CHAINS = 24  # in the smaller assembly; up to here it runs for SEARCH_STEPS, which is often to its end
SEARCH_STEPS = 20_000

_STRICTNESS = (0.0, 0.5)  # the second finds assemblies that are made of the same parts, put together differently
_PLAINLY_ALIKE = 0.8


@kernel
def best_mapping(problem: Problem) -> tuple[np.ndarray, float, float]:
    """The mapping, its gain and its common weight."""
    mapping, gain, common = np.full(len(problem.a.copies), -1), 0.0, 0.0
    is_small = len(problem.b.copies) <= EXHAUSTIVE_CHAINS
    for strictness in _STRICTNESS:
        if not is_small:
            grown, grown_gain, grown_common = grow_mapping(problem, strictness)
            grown_gain, grown_common = refine_by_swaps(problem, grown, grown_gain, grown_common)
            if grown_gain * (problem.weight - common) > gain * (problem.weight - grown_common):
                mapping, gain, common = grown, grown_gain, grown_common
        is_proven = False
        if len(mapping) <= BOUNDED_CHAINS:
            mapping, gain, common, is_proven = _search(problem, mapping, gain, common, is_small)
        if is_proven or gain > _PLAINLY_ALIKE * (problem.weight - common):
            break
    _place_idle(problem, mapping)
    return mapping, gain, common


@kernel
def _ceilings(problem: Problem) -> np.ndarray:
    """For each interface of the first assembly, the most of each sum that any interface of the second gives."""
    ceilings = np.zeros((len(problem.a.interface_weights), 2))
    for i in range(len(ceilings)):
        for oriented in range(2 * len(problem.b.interface_weights)):
            cell = table_row(problem, 2 * i, oriented)
            ceilings[i, 0] = max(ceilings[i, 0], problem.table[cell, 0])
            ceilings[i, 1] = max(ceilings[i, 1], problem.table[cell, 1])
    return ceilings


@kernel
def _search(
    problem: Problem, best: np.ndarray, best_gain: float, best_common: float, is_small: bool
) -> tuple[np.ndarray, float, float, bool]:
    """Branch and bound, the most promising partner first, for a mapping that beats `best`; and whether it ended."""
    steps = 2**62 if is_small else SEARCH_STEPS
    a, b, ceilings = problem.a, problem.b, _ceilings(problem)
    size, width = len(a.copies), len(b.copies)
    # For each depth: the sums so far, and the most that the edges to copies from there on can add.
    totals, ahead = np.zeros((size + 1, 2)), np.zeros((size + 1, 2))
    for copy in range(size - 1, -1, -1):
        for k in range(2):
            ahead[copy, k] = ahead[copy + 1, k]
            for i in range(a.link_starts[copy], a.link_starts[copy + 1]):
                ahead[copy, k] += ceilings[a.links[i, 1] >> 1, k] * (a.links[i, 0] < copy)
    may_idle = np.zeros(len(problem.may_pair), np.bool_)  # where rivals could take all of a form's partners
    for form in range(len(may_idle)):
        choices = rivals = 0
        for other in b.copies[:, FORM]:
            choices += problem.may_pair[form, other]
        for other in a.copies[:, FORM]:
            is_rival = False
            for target in range(problem.may_pair.shape[1]):
                is_rival |= problem.may_pair[form, target] and problem.may_pair[other, target]
            rivals += is_rival
        may_idle[form] = rivals > choices or rivals == 0
    # The last column stands for no partner. A gain of -1 marks a partner that is out of the running.
    sums, partners = np.empty((size, width + 1, 2)), np.empty(width, np.int64)
    mapping, is_taken = np.full(size, -1), np.zeros(width + 1, np.bool_)
    best_score = best_gain and best_gain / (problem.weight - best_common)
    depth, is_fresh = 0, True
    while depth >= 0 and steps:
        options, form, steps = sums[depth], a.copies[depth, FORM], steps - 1
        if is_fresh:
            options[:] = 0
            add_offers(problem, mapping, depth, options, partners)
            for partner in range(width):
                is_repeat = not (depth or is_small) and b.copies[partner, CLASS] != partner  # by symmetry
                if is_repeat or is_taken[partner] or not problem.may_pair[form, b.copies[partner, FORM]]:
                    options[partner, 0] = -1
            options[width, 0] = 0 if may_idle[form] else -1
        is_taken[mapping[depth]], mapping[depth], is_fresh = False, -1, False
        chosen = 0
        for partner in range(width + 1):
            if options[partner, 0] > options[chosen, 0]:
                chosen = partner
        if options[chosen, 0] < 0:
            depth -= 1
            continue
        gain, common = totals[depth, 0] + options[chosen, 0], totals[depth, 1] + options[chosen, 1]
        options[chosen, 0] = -1
        if gain + ahead[depth + 1, 0] <= best_score * (problem.weight - common - ahead[depth + 1, 1]) + 1e-9:
            continue
        mapping[depth], is_taken[chosen] = chosen if chosen < width else -1, True
        if depth == size - 1:
            best_score, best_gain, best_common, best = gain / (problem.weight - common), gain, common, mapping.copy()
        else:
            depth, is_fresh = depth + 1, True
            totals[depth, 0], totals[depth, 1] = gain, common
    return best, best_gain, best_common, depth < 0


@kernel
def _place_idle(problem: Problem, mapping: np.ndarray) -> None:
    """Give partners to the copies that share nothing, wherever they add the least unshared contacts.

    Any place gives them the same qs_global; this rule keeps qs_best from depending on the order of chains.
    """
    a, b, idle = problem.a, problem.b, 0
    for copy in range(len(mapping)):
        if shared_at(problem, mapping, copy, mapping[copy])[0] == 0:
            mapping[copy], idle = -1, idle + 1
    if not idle:
        return
    ties_a, ties_b = np.zeros(len(a.copies)), np.zeros(len(b.copies))  # contacts with mapped copies; inf once mapped
    for copy, partner in enumerate(mapping):
        if partner >= 0:
            _tie(a, ties_a, copy)
            _tie(b, ties_b, partner)
    for _ in range(idle):
        copy, partner, least = int(ties_a.argmin()), -1, np.inf
        for option in range(len(ties_b)):
            if ties_b[option] < least and problem.may_pair[a.copies[copy, FORM], b.copies[option, FORM]]:
                partner, least = option, ties_b[option]
        mapping[copy], ties_a[copy] = partner, np.inf
        if partner >= 0:
            _tie(a, ties_a, copy)
            _tie(b, ties_b, partner)


@kernel
def _tie(side: Network, ties: np.ndarray, copy: int) -> None:
    ties[copy] = np.inf
    for i in range(side.link_starts[copy], side.link_starts[copy + 1]):
        ties[side.links[i, 0]] += side.interface_weights[side.links[i, 1] >> 1]
