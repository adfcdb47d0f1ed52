"""Mapping assemblies that are too large to search exhaustively: patches grown from seed pairs, then swaps."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.linking import ranking
from qsdb.scoring.problem import Network, Problem, add_offers, inverted, shared_at, table_cell, taken_weight

_SEEDING_WORK = 300_000  # steps after which a patch is seeded from one copy only
_TOTAL_WORK = 100_000_000  # and after which from one pair only
_SMALL = 64  # copies; up to here, symmetry is not trusted once a patch has broken it
_SWAP_ROUNDS = 10


@kernel
def grow_mapping(problem: Problem, strictness: float) -> tuple[np.ndarray, float, float]:
    """A mapping, its gain and its common weight: the best patch that any seed pair grows, then the best of the rest.

    A patch takes in a copy only if it gains `strictness` times the weight of its edges to the mapped ones.
    """
    a, b = problem.a, problem.b
    mapping = np.full(len(a.copies), -1)
    is_taken = np.zeros(len(b.copies), np.bool_)
    is_barren = np.zeros(len(a.copies), np.bool_)  # no patch can start from it any more
    weights_a = _contact_weights(a)
    weights_b = np.zeros(len(b.copies)) if problem.is_piece else _contact_weights(b)
    gain = common = 0.0
    work = 0
    while True:
        is_symmetric = (gain == 0 or len(b.copies) > _SMALL) and not problem.is_piece  # its two ends can look alike
        patches = [mapping]
        best = mapping
        best_value = best_gain = best_common = 0.0
        is_tried = np.zeros(len(a.copies), np.bool_)
        for copy in range(len(a.copies)):
            kind = a.copies[copy].first_alike if is_symmetric else copy
            if mapping[copy] >= 0 or is_barren[copy] or is_tried[kind] or (best_value and work > _SEEDING_WORK):
                continue
            seeds, steps = _seed_partners(problem, mapping, is_taken, copy, patches, is_symmetric)
            work += steps
            is_tried[kind] = len(seeds) > 0
            is_barren[copy] = not (len(seeds) or best_value)
            for partner in seeds:
                patch = mapping.copy()
                patch_gain, patch_common, steps = _grow(problem, patch, is_taken.copy(), copy, partner, strictness)
                patches.append(patch)
                work += steps
                value = _patch_value(patch, mapping, weights_a, weights_b, patch_gain, patch_common)
                if problem.is_piece:  # edges to the earlier patches are shared with nothing
                    for k in range(len(patch)):
                        if patch[k] != mapping[k]:
                            value -= taken_weight(b, patch[k], is_taken)
                if value > best_value:
                    best = patch
                    best_value, best_gain, best_common = value, patch_gain, patch_common
                if best_value and work > _TOTAL_WORK:
                    break
        if not best_value:
            return mapping, gain, common
        mapping = best
        gain += best_gain
        common += best_common
        for partner in mapping:
            if partner >= 0:
                is_taken[partner] = True


@kernel
def _contact_weights(network: Network) -> np.ndarray:
    """Each copy's half of the weight of its edges."""
    weights = np.zeros(len(network.copies))
    for k, copy in enumerate(network.copies):
        for i in range(copy.link_start, copy.link_stop):
            weights[k] += network.links[i].weight / 2
    return weights


@kernel
def _patch_value(
    patch: np.ndarray, before: np.ndarray, weights_a: np.ndarray, weights_b: np.ndarray, gain: float, common: float
) -> float:
    """The QS-score of the pairs that a patch adds, times their weight in the first assembly."""
    weight_a = weight_b = 0.0
    for copy in range(len(patch)):
        if patch[copy] != before[copy]:
            weight_a += weights_a[copy]
            weight_b += weights_b[patch[copy]]
    return gain / max(weight_a + weight_b - common, gain, 1e-9) * weight_a


@kernel
def _seed_partners(
    problem: Problem,
    mapping: np.ndarray,
    is_taken: np.ndarray,
    copy: int,
    patches: list[np.ndarray],
    is_symmetric: bool,
) -> tuple[np.ndarray, int]:
    """The inequivalent free partners from which `copy` could grow a new patch, the likest first; and the work done."""
    a, b = problem.a, problem.b
    is_covered = np.zeros(len(b.copies), np.bool_)
    for patch in patches:  # a pair that a patch holds would only grow that patch again
        if patch[copy] >= 0:
            is_covered[b.copies[patch[copy]].first_alike if is_symmetric else patch[copy]] = True
    unlikeness = np.zeros(len(b.copies))
    count = work = 0
    for partner, other in enumerate(b.copies):
        kind = other.first_alike if is_symmetric else partner
        if is_taken[partner] or is_covered[kind]:
            continue
        gain = 0.0
        weight = 1e-9
        for j in range(other.link_start, other.link_stop):
            weight += b.links[j].weight
        for i in range(a.copies[copy].link_start, a.copies[copy].link_stop):
            most = 0.0
            for j in range(other.link_start, other.link_stop):
                if mapping[a.links[i].neighbour] < 0 and not is_taken[b.links[j].neighbour]:
                    most = max(most, problem.gains[table_cell(problem, a.links[i].oriented, b.links[j].oriented)])
                work += 1
            gain += most
            weight += a.links[i].weight
        unlikeness[partner] = -gain / weight
        is_covered[kind] = gain > 0
        count += gain > 0
    return ranking(unlikeness)[:count], work


@kernel
def _grow(
    problem: Problem, mapping: np.ndarray, is_taken: np.ndarray, copy: int, partner: int, strictness: float
) -> tuple[float, float, int]:
    """From one pair, keep adding to `mapping` the neighbouring pair that gains most. The sums added, and the work."""
    a, b = problem.a, problem.b
    gains, commons = np.zeros(len(b.copies)), np.zeros(len(b.copies))
    partners = np.empty(len(b.copies), np.int64)
    # Each free copy's best partner, and what it would add there.
    wishes = np.full(len(a.copies), -1)
    wish_gains, wish_commons = np.zeros(len(a.copies)), np.zeros(len(a.copies))
    # The first `listed` are the free copies beside the patch.
    frontier = np.empty(len(a.copies), np.int64)
    is_listed = np.zeros(len(a.copies), np.bool_)
    listed = 0

    def rewish(free: int) -> int:
        start, stop = a.copies[free].link_start, a.copies[free].link_stop
        wishes[free] = -1
        wish_gains[free] = wish_commons[free] = 0
        least = 0.0
        for i in range(start, stop):
            least += strictness * a.links[i].weight * (mapping[a.links[i].neighbour] >= 0)
        for k in range(add_offers(problem, mapping, free, gains, commons, partners)):
            option = partners[k]
            if not is_taken[option] and gains[option] > max(wish_gains[free], least):
                wishes[free] = option
                wish_gains[free], wish_commons[free] = gains[option], commons[option]
            gains[option] = commons[option] = 0
        return (stop - start) ** 2 // 2

    gain, common = shared_at(problem, mapping, copy, partner)
    work = len(b.copies)
    while partner >= 0:
        if is_taken[partner]:
            work += rewish(copy)
        else:
            mapping[copy] = partner
            is_taken[partner] = True
            gain += wish_gains[copy]
            common += wish_commons[copy]
            wishes[copy] = -1
            wish_gains[copy] = 0
            for i in range(a.copies[copy].link_start, a.copies[copy].link_stop):
                free = a.links[i].neighbour
                if mapping[free] < 0:
                    work += rewish(free)
                    if not is_listed[free]:
                        is_listed[free] = True
                        frontier[listed] = free
                        listed += 1
        most = 0.0
        waiting = listed
        listed = 0
        for k in range(waiting):  # drop those with no wish, and find the keenest
            free = frontier[k]
            is_listed[free] = wishes[free] >= 0
            frontier[listed] = free
            listed += is_listed[free]
            if wish_gains[free] > most:
                copy = free
                most = wish_gains[free]
        partner = wishes[copy]
        work += listed // 2
    return gain, common, work


@kernel
def refine_by_swaps(problem: Problem, mapping: np.ndarray, gain: float, common: float) -> tuple[float, float]:
    """Move or exchange copies, in place, while that raises the score. The new gain and common weight."""
    a, b = problem.a, problem.b
    owners = inverted(mapping, len(b.copies))
    gains, commons = np.zeros(len(b.copies)), np.zeros(len(b.copies))
    partners = np.empty(len(b.copies), np.int64)
    for _ in range(_SWAP_ROUNDS):
        start = gain
        for copy in range(len(mapping)):
            count = add_offers(problem, mapping, copy, gains, commons, partners)
            for k in range(count):
                partner, old = partners[k], mapping[copy]
                if partner == old or (old >= 0 and 2 * gains[partner] < gains[old]):
                    continue
                rival = owners[partner]
                fits = rival >= 0 and old >= 0 and problem.may_pair[a.copies[rival].form, b.copies[old].form]
                new_gain, new_common = gain, common
                for mover, target in ((rival, -1), (copy, partner), (rival, old if fits else -1)):
                    if mover >= 0:
                        gain_before, common_before = shared_at(problem, mapping, mover, mapping[mover])
                        gain_after, common_after = shared_at(problem, mapping, mover, target)
                        new_gain += gain_after - gain_before
                        new_common += common_after - common_before
                        mapping[mover] = target
                if new_gain / (problem.weight - new_common) > gain / (problem.weight - common) + 1e-9:
                    gain, common = new_gain, new_common
                    owners[partner] = copy
                    if old >= 0:
                        owners[old] = rival if fits else -1
                else:
                    mapping[copy] = old
                    if rival >= 0:
                        mapping[rival] = partner
            for k in range(count):
                gains[partners[k]] = commons[partners[k]] = 0
        if gain == start:
            break
    return gain, common
