"""Chain mapping as graph matching: the copies of a smaller assembly onto those of a larger one.

A mapping gives each copy of the first its partner in the second, or -1. Its score is gain / (weight − common), where
gain and common are the two sums of `overlap` over the edges that it lays on each other.
"""

from typing import NamedTuple

import numpy as np

from qsdb.kernels import kernel


class Network(NamedTuple):
    """One packed graph, as the search sees it."""

    number: int  # in Packed.graphs
    copies: np.ndarray  # its rows of Packed.copies
    links: np.ndarray  # all of Packed.links
    interface_count: int
    stride: int  # between its interfaces in the table


class Problem(NamedTuple):
    a: Network
    b: Network
    gains: np.ndarray  # the table, by `table_cell`
    commons: np.ndarray
    may_pair: np.ndarray  # bool, by form of a and form of b
    weight: float  # of all contacts of both
    is_piece: bool  # b counts only where it is mapped: `weight` leaves it out, and its edges come off `common`


def pairable_copies(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """For each copy of either assembly, whether it may pair with some copy of the other."""
    in_a = problem.may_pair[problem.a.copies["form"]]
    in_b = problem.may_pair.T[problem.b.copies["form"]]
    return np.count_nonzero(in_a, axis=1) > 0, np.count_nonzero(in_b, axis=1) > 0


@kernel(inline="always")
def table_cell(problem: Problem, oriented_a: int, oriented_b: int) -> np.uint64:
    """Where the sums of two oriented interfaces are. Turning both round changes nothing."""
    return np.uint64(
        (oriented_a >> 1) * problem.a.stride + (oriented_b >> 1) * problem.b.stride + ((oriented_a ^ oriented_b) & 1)
    )


@kernel(inline="always")
def add_offers(
    problem: Problem, mapping: np.ndarray, copy: int, gains: np.ndarray, commons: np.ndarray, partners: np.ndarray
) -> int:
    """Add to `gains` and `commons` what `copy` would share with its mapped neighbours at each partner.

    Both start at zero. The partners that gain something are listed in `partners`, and their count is returned.
    """
    a, b = problem.a, problem.b
    count = 0
    for i in range(a.copies[copy].link_start, a.copies[copy].link_stop):
        image = mapping[a.links[i].neighbour]
        if image < 0:
            continue
        towards_copy = a.links[i].oriented ^ 1
        for j in range(b.copies[image].link_start, b.copies[image].link_stop):
            cell = table_cell(problem, towards_copy, b.links[j].oriented)
            if problem.gains[cell] > 0:
                partner = b.links[j].neighbour
                if gains[partner] == 0:
                    partners[count] = partner
                    count += 1
                gains[partner] += problem.gains[cell]
                commons[partner] += problem.commons[cell]
    return count


@kernel
def shared_at(problem: Problem, mapping: np.ndarray, copy: int, partner: int) -> tuple[float, float]:
    """The gain and common weight of `copy` with its mapped neighbours, if it goes to `partner`."""
    a, b = problem.a, problem.b
    gain = common = 0.0
    if copy >= 0 and partner >= 0:
        for i in range(a.copies[copy].link_start, a.copies[copy].link_stop):
            image = mapping[a.links[i].neighbour]
            for j in range(b.copies[partner].link_start, b.copies[partner].link_stop):
                if b.links[j].neighbour == image:
                    cell = table_cell(problem, a.links[i].oriented, b.links[j].oriented)
                    gain += problem.gains[cell]
                    common += problem.commons[cell]
    return gain, common


@kernel
def shared_sums(problem: Problem, mapping: np.ndarray) -> tuple[float, float]:
    """The gain and common weight of a whole mapping."""
    gain = common = 0.0
    for copy in range(len(mapping)):
        own_gain, own_common = shared_at(problem, mapping, copy, mapping[copy])
        gain += own_gain / 2
        common += own_common / 2
    return gain, common


@kernel
def taken_weight(network: Network, copy: int, is_taken: np.ndarray) -> float:
    """The weight of a copy's edges to those that are taken."""
    weight = 0.0
    for i in range(network.copies[copy].link_start, network.copies[copy].link_stop):
        weight += network.links[i].weight * is_taken[network.links[i].neighbour]
    return weight


@kernel
def inverted(mapping: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` partners, the copy that has it, or -1."""
    owners = np.full(size, -1)
    for copy in range(len(mapping)):
        if mapping[copy] >= 0:
            owners[mapping[copy]] = copy
    return owners
