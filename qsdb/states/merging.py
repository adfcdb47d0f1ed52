"""QS clusters of a complex that are one state."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from qsdb.scoring import DEFAULT_THRESHOLD
from qsdb.states.shapes import Neighbours, Shape, scores

# Within a sequence cluster, what complete linkage parts stays apart, unless unmodelled residues are all that differ.
_PLAINLY_ALIKE = 0.8


def merge_shapes(shapes: Sequence[Shape]) -> list[int]:
    """For each, the index of the first of its state. Give the best attested first.

    One joins the state whose first it agrees with best, on the chains and residues that both have.
    """
    leaders: dict[frozenset[str], Neighbours] = defaultdict(lambda: Neighbours(shapes))  # by their partners
    states = []
    for index, shape in enumerate(shapes):
        known = leaders[shape.partners]
        candidates = known.nearest(shape, partial(_may_agree, shape))
        found = zip(candidates, scores(shape, [shapes[k] for k in candidates]), strict=True)
        agreeing = {k: best or 1.0 for k, (_, best) in found if best is None or best >= _needed(shape, shapes[k])}
        if agreeing:
            states.append(max(agreeing, key=agreeing.__getitem__))
        else:
            states.append(index)
            known.add(index)
    return states


def _needed(one: Shape, other: Shape) -> float:
    return _PLAINLY_ALIKE if one.cluster_id == other.cluster_id else DEFAULT_THRESHOLD


def _may_agree(one: Shape, other: Shape) -> bool:
    if one.graph is None or other.graph is None:
        return one.graph is other.graph
    if one.is_filament or other.is_filament:
        return one.is_filament == other.is_filament
    return all(one.copies[protein] == other.copies[protein] for protein in one.copies.keys() & other.copies.keys())
