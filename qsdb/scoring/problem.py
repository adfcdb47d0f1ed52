"""Chain mapping as graph matching: the copies of a smaller assembly onto those of a larger one.

A mapping gives each copy of the first its partner in the second, or -1. Its score is gain / (weight − common), where
gain and common are the two sums of `overlap` over the edges that it lays on each other.
"""

from typing import NamedTuple

import numpy as np

from qsdb.kernels import kernel


class Network(NamedTuple):
    copies: np.ndarray
    link_starts: np.ndarray
    links: np.ndarray
    interface_weights: np.ndarray
    stride: int  # of its interfaces in the table


class Problem(NamedTuple):
    a: Network
    b: Network
    table: np.ndarray
    may_pair: np.ndarray  # by form of each
    weight: float  # of all contacts of both


@kernel(inline="always")
def table_row(problem: Problem, oriented_a: int, oriented_b: int) -> np.uint64:
    return np.uint64(
        (oriented_a >> 1) * problem.a.stride + (oriented_b >> 1) * problem.b.stride + ((oriented_a ^ oriented_b) & 1)
    )


@kernel(inline="always")
def add_offers(problem: Problem, mapping: np.ndarray, copy: int, sums: np.ndarray, partners: np.ndarray) -> int:
    """Add to `sums` what `copy` would share with its mapped neighbours at each partner; list and count those."""
    a, b, count = problem.a, problem.b, 0
    for i in range(a.link_starts[copy], a.link_starts[copy + 1]):
        image = mapping[a.links[i, 0]]
        if image < 0:
            continue
        for j in range(b.link_starts[image], b.link_starts[image + 1]):
            cell, partner = table_row(problem, a.links[i, 1] ^ 1, b.links[j, 1]), b.links[j, 0]
            if problem.table[cell, 0] > 0:
                if sums[partner, 0] == 0:
                    partners[count] = partner
                    count += 1
                sums[partner, 0] += problem.table[cell, 0]
                sums[partner, 1] += problem.table[cell, 1]
    return count


@kernel
def shared_at(problem: Problem, mapping: np.ndarray, copy: int, partner: int) -> tuple[float, float]:
    """What `copy` shares with its mapped neighbours if it goes to `partner`."""
    a, b, gain, common = problem.a, problem.b, 0.0, 0.0
    if copy >= 0 and partner >= 0:
        for i in range(a.link_starts[copy], a.link_starts[copy + 1]):
            for j in range(b.link_starts[partner], b.link_starts[partner + 1]):
                if b.links[j, 0] == mapping[a.links[i, 0]]:
                    cell = table_row(problem, a.links[i, 1], b.links[j, 1])
                    gain, common = gain + problem.table[cell, 0], common + problem.table[cell, 1]
    return gain, common
