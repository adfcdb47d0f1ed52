"""Domain swapping: a contact between chains in one state is a contact within the chain in the other."""

from collections.abc import Sequence

import numpy as np

from qsdb.sequence.align import align
from qsdb.states.shapes import NEAREST, Fold, Shape
from qsdb.structure.contacts import DISTANCE_UNIT, Interface

_TOUCHING = 8.0  # Å between Cβ atoms
_NEAR = 10.0  # the same, with room for small shifts
_APART = 14.0
_MIN_CONTACTS = 20
_MIN_SHARE = 0.25  # of an interface's contacts; its hinge and the rest are new


def is_swapped(opened: Shape, closed: Shape) -> bool:
    """Whether chains of `opened` give each other a part that a chain of `closed` keeps for itself."""
    if opened.graph is None:
        return False
    references = {fold.protein: fold for fold in closed.folds.values()}
    for interface in opened.graph.interfaces.values():
        first, second = opened.folds.get(interface.chain_a), opened.folds.get(interface.chain_b)
        if not (first and second and first.protein == second.protein and first.protein in references):
            continue
        if _is_exchanged(interface, first, second, references[first.protein]):
            return True
    return False


def only_unswapped(shapes: Sequence[Shape], supported: Sequence[int], doubtful: Sequence[int]) -> int | None:
    """The first of the `doubtful` that is the unswapped form of a supported shape, if no supported one is."""
    for opened in map(shapes.__getitem__, supported[:NEAREST] if doubtful else ()):
        for k in (*supported[:NEAREST], *doubtful[:NEAREST]):
            if is_swapped(opened, shapes[k]):
                if k in doubtful:
                    return k
                break
    return None


def _is_exchanged(interface: Interface, first: Fold, second: Fold, closed: Fold) -> bool:
    is_touching = interface.distances * DISTANCE_UNIT < _TOUCHING
    if is_touching.sum() < _MIN_CONTACTS:
        return False
    a, b = interface.positions_a[is_touching], interface.positions_b[is_touching]

    def distances(within: Fold) -> np.ndarray:
        return np.linalg.norm(_points(first, within)[a] - _points(second, within)[b], axis=1)

    count = np.count_nonzero((distances(closed) < _NEAR) & (distances(first) > _APART))
    return bool(count >= max(_MIN_CONTACTS, _MIN_SHARE * len(a)))


def _points(chain: Fold, within: Fold) -> np.ndarray:
    """(L, 3): for each place in the sequence of `chain`, where `within` has that residue; NaN if it has not."""
    points = np.full((len(within.sequence) + 1, 3), np.nan)  # the last stands for the unaligned, at -1
    points[within.positions] = within.cb
    return points[align(chain.sequence, within.sequence).mapping]
