"""Which interfaces are the same one, in other chains, crystals or homologues (after Xu and Dunbrack's ProtCID)."""

from collections.abc import Sequence

import numpy as np

from qsdb.kernels import kernel
from qsdb.sequence.align import align
from qsdb.structure.contacts import DISTANCE_UNIT, Interface

CLOSE = 10.0  # Å between Cβ atoms
MIN_SHARED = 0.3  # of the contacts that either of two interfaces has


def signature(interface: Interface, sequences: tuple[str, str], references: tuple[str, str]) -> np.ndarray:
    """An interface's close contacts as sorted numbers, in the numbering of each chain's reference sequence."""
    is_close = interface.distances < CLOSE / DISTANCE_UNIT
    first, second = (
        (positions if sequence == reference else align(sequence, reference).mapping[positions]).astype(np.int64)
        for positions, sequence, reference in zip(
            (interface.positions_a[is_close], interface.positions_b[is_close]), sequences, references, strict=True
        )
    )
    if references[0] == references[1]:
        first, second = np.minimum(first, second), np.maximum(first, second)
    elif references[0] > references[1]:
        first, second = second, first
    cells = np.sort((first << 16 | second)[(first >= 0) & (second >= 0)])
    return np.concatenate([cells[:1], cells[1:][cells[1:] != cells[:-1]]])  # `np.unique` hashes, which is slower


def group_signatures(signatures: Sequence[np.ndarray], min_shared: float = MIN_SHARED) -> np.ndarray:
    """For each signature, the index of its group's first. It joins the earlier group whose first it is most like."""
    cells, numbered = np.unique(np.concatenate(signatures), return_inverse=True)
    return _leaders(numbered, np.cumsum([0, *map(len, signatures)]), len(cells), min_shared)


@kernel
def _leaders(cells: np.ndarray, starts: np.ndarray, cell_count: int, min_shared: float) -> np.ndarray:
    size = len(starts) - 1
    leaders = np.arange(size)
    shared = np.zeros(size, np.int64)
    met = np.empty(size, np.int64)
    # For each contact, a linked list of the leaders that have it.
    latest = np.full(cell_count, -1)
    earlier = np.empty(len(cells), np.int64)
    owners = np.empty(len(cells), np.int64)
    for item in range(size):
        count = 0
        best = min_shared
        for k in range(starts[item], starts[item + 1]):
            link = latest[cells[k]]
            while link >= 0:
                met[count] = owners[link]
                count += shared[owners[link]] == 0
                shared[owners[link]] += 1
                link = earlier[link]
        for other in met[:count]:
            share = shared[other] / (
                starts[item + 1] - starts[item] + starts[other + 1] - starts[other] - shared[other]
            )
            if share > best:
                best, leaders[item] = share, other
            shared[other] = 0
        if leaders[item] == item:
            for k in range(starts[item], starts[item + 1]):
                earlier[k] = latest[cells[k]]
                owners[k] = item
                latest[cells[k]] = k
    return leaders
