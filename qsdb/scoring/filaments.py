"""Two pieces of filaments, whose lengths are arbitrary: the shorter is scored against its best match in the longer."""

import numpy as np

from qsdb.components import components
from qsdb.kernels import kernel
from qsdb.scoring.growth import grow_mapping, refine_by_swaps
from qsdb.scoring.mapping import BOUNDED_CHAINS, best_mapping, branch_and_bound, place_idle
from qsdb.scoring.problem import Network, Problem, inverted, pairable_copies, shared_sums, table_cell

MIN_LIKENESS = 0.2  # QS-score of two interfaces, from which both filaments have that kind
FIRM_SHARE = 0.002  # of the heaviest edge's weight; a lighter edge holds nothing together
MIN_STRAND = 3  # copies

_PERFECT = 0.9999  # what the rounding of coordinates leaves of a score of 1


def map_filaments(problem: Problem) -> tuple[Problem, np.ndarray]:
    """The problem without the weight that differs by length alone, and the mapping that maximises its score."""
    pairable = pairable_copies(problem)
    likeness = _likeness_if_comparable(problem, pairable)
    if likeness is None:
        return problem, best_mapping(problem)[0]
    mapping = _search(problem, likeness, pairable)
    return _trimmed(problem, mapping, pairable), mapping


def without_surplus(problem: Problem, mapping: np.ndarray) -> Problem:
    """The problem that `map_filaments` gives, for a mapping that is already chosen."""
    pairable = pairable_copies(problem)
    return problem if _likeness_if_comparable(problem, pairable) is None else _trimmed(problem, mapping, pairable)


def _likeness_if_comparable(problem: Problem, pairable: tuple[np.ndarray, np.ndarray]) -> np.ndarray | None:
    """The table of `_likeness`; None if the two are equally long, or are built differently."""
    if len(problem.a.copies) == len(problem.b.copies):
        return None
    likeness, *best = _likeness(problem)
    strands_a, strands_b = map(_count_strands, (problem.a, problem.b), pairable, best)
    return likeness if strands_a is not None and strands_a == strands_b else None


def _trimmed(problem: Problem, mapping: np.ndarray, pairable: tuple[np.ndarray, np.ndarray]) -> Problem:
    """The problem without the edges of the copies that could pair, and that a mapping leaves over."""
    weight = _weight_among(problem.a, (mapping >= 0) | ~pairable[0])
    weight += _weight_among(problem.b, (inverted(mapping, len(problem.b.copies)) >= 0) | ~pairable[1])
    return problem._replace(weight=weight)


def _search(problem: Problem, likeness: np.ndarray, pairable: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    def score(mapping: np.ndarray) -> float:
        gain, common = shared_sums(problem, mapping)
        return gain and gain / (_trimmed(problem, mapping, pairable).weight - common)

    def grown(guide: Problem) -> np.ndarray:
        mapping, gain, common = grow_mapping(guide, 0.0)
        refine_by_swaps(guide, mapping, gain, common)
        place_idle(problem, mapping)
        return mapping

    # The plain gain is highest where weak edges lie on strong ones. This guide is highest where like lies on like.
    piece = problem._replace(weight=_weight_among(problem.a, np.ones(len(problem.a.copies), np.bool_)), is_piece=True)
    best = grown(piece._replace(gains=problem.commons * likeness, commons=np.zeros(len(likeness))))
    if score(best) >= _PERFECT:
        return best
    best = max(best, grown(problem), key=score)
    if len(best) > BOUNDED_CHAINS:
        return best
    gain, common = shared_sums(problem, best)
    common -= _weight_among(problem.b, inverted(best, len(problem.b.copies)) >= 0)
    searched = branch_and_bound(piece, best.copy(), gain, common)[0]
    place_idle(problem, searched)
    return max(best, searched, key=score)


def _count_strands(network: Network, is_pairable: np.ndarray, likeness: np.ndarray) -> int | None:
    """The pieces that are held together by interfaces that the other filament also has.

    None if two of them touch firmly, for then the filaments differ in how they pack, which is no matter of length.
    """
    starts, stops = network.copies["link_start"], network.copies["link_stop"]
    links = network.links[starts[0] : stops[-1]]
    ends = np.column_stack([np.repeat(np.arange(len(starts)), stops - starts), links["neighbour"]])
    strands = components(ends[likeness[links["oriented"] >> 1] >= MIN_LIKENESS], len(starts))
    is_firm = links["weight"] >= FIRM_SHARE * links["weight"].max(initial=0)
    first, second = ends[is_firm & is_pairable[ends].all(axis=1)].T
    if (strands[first] != strands[second]).any():
        return None
    return int(np.count_nonzero(np.bincount(strands) >= MIN_STRAND))


@kernel
def _likeness(problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The QS-score of the two interfaces of each cell of the table; and the best of each of a's, and of b's."""
    weights_a, weights_b = _interface_weights(problem.a), _interface_weights(problem.b)
    likeness = np.zeros(len(problem.gains))
    best_a, best_b = np.zeros(len(weights_a)), np.zeros(len(weights_b))
    for i in range(len(weights_a)):
        for oriented in range(2 * len(weights_b)):
            j = oriented >> 1
            cell = table_cell(problem, 2 * i, oriented)
            likeness[cell] = problem.gains[cell] / (weights_a[i] + weights_b[j] - problem.commons[cell])
            best_a[i] = max(best_a[i], likeness[cell])
            best_b[j] = max(best_b[j], likeness[cell])
    return likeness, best_a, best_b


@kernel
def _interface_weights(network: Network) -> np.ndarray:
    weights = np.zeros(network.interface_count)
    for link in network.links[network.copies[0].link_start : network.copies[-1].link_stop]:
        weights[link.oriented >> 1] = link.weight
    return weights


@kernel
def _weight_among(network: Network, is_counted: np.ndarray) -> float:
    """The weight of the edges whose two copies both count."""
    weight = 0.0
    for k, copy in enumerate(network.copies):
        for link in network.links[copy.link_start : copy.link_stop]:
            if is_counted[k] and is_counted[link.neighbour]:
                weight += link.weight / 2
    return weight
