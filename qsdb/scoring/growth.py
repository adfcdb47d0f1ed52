"""Mapping assemblies that are too large to search exhaustively: patches grown from seed pairs, then swaps."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.packing import CLASS, FORM, ranking
from qsdb.scoring.problem import Network, Problem, add_offers, shared_at, table_row

# Steps after which a patch is seeded from one copy only, and after which from one pair only.
_SEEDING_WORK, _TOTAL_WORK = 300_000, 100_000_000
_SMALL = 64  # copies; up to here, symmetry is not trusted once a patch has broken it
_SWAP_ROUNDS = 10


@kernel
def grow_mapping(problem: Problem, strictness: float) -> tuple[np.ndarray, float, float]:
    """Keep the best patch that any seed pair grows, and repeat with the copies that are left.

    A patch takes in a copy only if it gains `strictness` times the weight of its edges to the mapped ones.
    """
    a, b = problem.a, problem.b
    mapping, is_taken = np.full(len(a.copies), -1), np.zeros(len(b.copies), np.bool_)
    is_barren = np.zeros(len(a.copies), np.bool_)
    reach_a, reach_b = _contact_weights(a), _contact_weights(b)
    gain = common = 0.0
    work = 0
    while True:
        is_symmetric = gain == 0 or len(b.copies) > _SMALL
        patches = [mapping]
        best, best_value, best_gain, best_common = mapping, 0.0, 0.0, 0.0
        is_tried = np.zeros(len(a.copies), np.bool_)
        for copy in range(len(a.copies)):
            kind = a.copies[copy, CLASS] if is_symmetric else copy
            if mapping[copy] >= 0 or is_barren[copy] or is_tried[kind] or (best_value and work > _SEEDING_WORK):
                continue
            seeds, steps = _seed_partners(problem, mapping, is_taken, copy, patches, is_symmetric)
            is_barren[copy], is_tried[kind], work = not (len(seeds) or best_value), len(seeds) > 0, work + steps
            for partner in seeds:
                patch, patch_gain, patch_common, steps = _grow(
                    problem, mapping.copy(), is_taken.copy(), copy, partner, strictness
                )
                patches.append(patch)
                weight_a = weight_b = 0.0
                for k in range(len(patch)):
                    if patch[k] != mapping[k]:
                        weight_a, weight_b = weight_a + reach_a[k], weight_b + reach_b[patch[k]]
                # The patch's own QS-score, times its share of the assembly.
                value, work = (
                    patch_gain / max(weight_a + weight_b - patch_common, patch_gain, 1e-9) * weight_a,
                    work + steps,
                )
                if value > best_value:
                    best, best_value, best_gain, best_common = patch, value, patch_gain, patch_common
                if best_value and work > _TOTAL_WORK:
                    break
        if not best_value:
            return mapping, gain, common
        mapping, gain, common = best, gain + best_gain, common + best_common
        for partner in mapping:
            if partner >= 0:
                is_taken[partner] = True


@kernel
def _contact_weights(side: Network) -> np.ndarray:
    """Each copy's half of the weight of its edges."""
    weights = np.zeros(len(side.copies))
    for copy in range(len(weights)):
        for i in range(side.link_starts[copy], side.link_starts[copy + 1]):
            weights[copy] += side.interface_weights[side.links[i, 1] >> 1] / 2
    return weights


@kernel
def _seed_partners(
    problem: Problem,
    mapping: np.ndarray,
    is_taken: np.ndarray,
    copy: int,
    patches: list[np.ndarray],
    is_symmetric: bool,
) -> tuple[np.ndarray, int]:
    """The inequivalent free partners from which `copy` could grow a new patch, those with the likest edges first."""
    a, b, work = problem.a, problem.b, 0
    is_covered, unlikeness = np.zeros(len(b.copies), np.bool_), np.zeros(len(b.copies))
    for patch in patches:  # a pair that a patch holds would only grow that patch again
        if patch[copy] >= 0:
            is_covered[b.copies[patch[copy], CLASS] if is_symmetric else patch[copy]] = True
    for partner in range(len(b.copies)):
        kind = b.copies[partner, CLASS] if is_symmetric else partner
        if is_taken[partner] or is_covered[kind]:
            continue
        gain, weight = 0.0, 1e-9
        for j in range(b.link_starts[partner], b.link_starts[partner + 1]):
            weight += b.interface_weights[b.links[j, 1] >> 1]
        for i in range(a.link_starts[copy], a.link_starts[copy + 1]):
            most = 0.0
            for j in range(b.link_starts[partner], b.link_starts[partner + 1]):
                if mapping[a.links[i, 0]] < 0 and not is_taken[b.links[j, 0]]:
                    most = max(most, problem.table[table_row(problem, a.links[i, 1], b.links[j, 1]), 0])
                work += 1
            gain, weight = gain + most, weight + a.interface_weights[a.links[i, 1] >> 1]
        unlikeness[partner], is_covered[kind] = -gain / weight, gain > 0
    return ranking(unlikeness)[: np.count_nonzero(unlikeness)], work


@kernel
def _grow(
    problem: Problem, mapping: np.ndarray, is_taken: np.ndarray, copy: int, partner: int, strictness: float
) -> tuple[np.ndarray, float, float, int]:
    """From one pair, keep adding the neighbouring pair that gains most, until none gains."""
    a, b = problem.a, problem.b
    sums, partners = np.zeros((len(b.copies), 2)), np.empty(len(b.copies), np.int64)
    wishes, wish_sums = np.full(len(a.copies), -1), np.zeros((len(a.copies), 2))  # each free copy's best partner
    frontier, is_listed = np.empty(len(a.copies), np.int64), np.zeros(len(a.copies), np.bool_)
    gain, common = shared_at(problem, mapping, copy, partner)
    work, listed = len(b.copies), 0

    def rewish(free: int) -> int:
        wishes[free], wish_sums[free, 0], wish_sums[free, 1] = -1, 0, 0
        least = 0.0
        for i in range(a.link_starts[free], a.link_starts[free + 1]):
            least += strictness * a.interface_weights[a.links[i, 1] >> 1] * (mapping[a.links[i, 0]] >= 0)
        for k in range(add_offers(problem, mapping, free, sums, partners)):
            option = partners[k]
            if not is_taken[option] and sums[option, 0] > max(wish_sums[free, 0], least):
                wishes[free], wish_sums[free, 0], wish_sums[free, 1] = option, sums[option, 0], sums[option, 1]
            sums[option, 0] = sums[option, 1] = 0
        return (a.link_starts[free + 1] - a.link_starts[free]) ** 2 // 2

    while partner >= 0:
        if is_taken[partner]:
            work += rewish(copy)
        else:
            mapping[copy], is_taken[partner] = partner, True
            gain, common = gain + wish_sums[copy, 0], common + wish_sums[copy, 1]
            wishes[copy], wish_sums[copy, 0] = -1, 0
            for i in range(a.link_starts[copy], a.link_starts[copy + 1]):
                free = a.links[i, 0]
                if mapping[free] < 0:
                    work += rewish(free)
                    if not is_listed[free]:
                        frontier[listed], is_listed[free], listed = free, True, listed + 1
        most, waiting, listed = 0.0, frontier[:listed], 0
        for free in waiting:
            is_listed[free] = wishes[free] >= 0
            frontier[listed], listed = free, listed + is_listed[free]
            if wish_sums[free, 0] > most:
                copy, most = free, wish_sums[free, 0]
        partner, work = wishes[copy], work + listed // 2
    return mapping, gain, common, work


@kernel
def refine_by_swaps(problem: Problem, mapping: np.ndarray, gain: float, common: float) -> tuple[float, float]:
    """Move or exchange copies, in place, while that raises the score."""
    a, b = problem.a, problem.b
    owners, sums, partners = np.full(len(b.copies), -1), np.zeros((len(b.copies), 2)), np.empty(len(b.copies), np.int64)
    for copy, partner in enumerate(mapping):
        if partner >= 0:
            owners[partner] = copy

    def move(copy: int, partner: int) -> tuple[float, float]:
        before, after = shared_at(problem, mapping, copy, mapping[copy]), shared_at(problem, mapping, copy, partner)
        if copy >= 0:
            mapping[copy] = partner
        return after[0] - before[0], after[1] - before[1]

    for _ in range(_SWAP_ROUNDS):
        start = gain
        for copy in range(len(mapping)):
            count = add_offers(problem, mapping, copy, sums, partners)
            for partner in partners[:count]:
                old, other = mapping[copy], owners[partner]
                if partner == old or (old >= 0 and 2 * sums[partner, 0] < sums[old, 0]):
                    continue
                fits = other >= 0 and old >= 0 and problem.may_pair[a.copies[other, FORM], b.copies[old, FORM]]
                new_gain, new_common = gain, common
                for mover, target in ((other, -1), (copy, partner), (other, old if fits else -1)):
                    change = move(mover, target)
                    new_gain, new_common = new_gain + change[0], new_common + change[1]
                if new_gain / (problem.weight - new_common) > gain / (problem.weight - common) + 1e-9:
                    gain, common, owners[partner] = new_gain, new_common, copy
                    if old >= 0:
                        owners[old] = other if fits else -1
                else:
                    mapping[copy] = old
                    if other >= 0:
                        mapping[other] = partner
            for partner in partners[:count]:
                sums[partner, 0] = sums[partner, 1] = 0
        if gain == start:
            break
    return gain, common
