"""Pieces of filaments, whose length is arbitrary."""

import numpy as np

from qsdb.kernels import kernel
from qsdb.scoring.mapping import best_mapping
from qsdb.scoring.problem import Network, Problem, inverted


def map_filaments(problem: Problem) -> tuple[Problem, np.ndarray]:
    """The problem without the weight of the copies that are left over only because one is longer, and its mapping."""
    mapping = best_mapping(problem)[0]
    surplus = _surplus_weight(problem.a, mapping, problem.may_pair.any(axis=1))
    surplus += _surplus_weight(problem.b, inverted(mapping, len(problem.b.copies)), problem.may_pair.any(axis=0))
    return problem._replace(weight=problem.weight - surplus), mapping


@kernel
def _surplus_weight(network: Network, mapping: np.ndarray, is_pairable: np.ndarray) -> float:
    """The weight of the edges of the copies that have no partner, though their form `is_pairable`."""
    weight = 0.0
    for k, copy in enumerate(network.copies):
        if mapping[k] < 0 and is_pairable[copy.form]:
            for link in network.links[copy.link_start : copy.link_stop]:
                is_met_twice = mapping[link.neighbour] < 0 and is_pairable[network.copies[link.neighbour].form]
                weight += link.weight / 2 if is_met_twice else link.weight
    return weight
