"""Sequence weights, PSICOV's diversity rule, and the polishing of Fukasawa and Tomii (2019)."""

import numpy as np

from qsdb.evolution.alignment import GAP, STATES, Alignment
from qsdb.kernels import kernel

LAST_IDENTITY = 80  # per cent: the clustering threshold is raised no further
MAX_DEPTH = 100_000  # sequences used, the closest to the query; weighting them takes time in their square


def informative_rows(alignment: Alignment) -> np.ndarray:
    """Without empty rows and the unpaired rows of a paired alignment, which would count as diversity."""
    chains = np.sum([(alignment.rows[:, part] != GAP).any(axis=1) for part in alignment.parts], axis=0)
    keep = chains >= min(2, len(alignment.parts))
    if keep.sum() > MAX_DEPTH:
        keep[np.argsort(-alignment.identities * alignment.coverages * keep, kind="stable")[MAX_DEPTH:]] = False
    keep[0] = True
    return alignment.rows[keep]


def weigh(rows: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """(R, N): for each radius, 1 over the number of sequences that differ from each in fewer columns than it."""
    counts = np.ones((len(radii), len(rows)), np.int32)
    columns = np.zeros((-(-rows.shape[1] // 8) * 8, len(rows)), np.uint8)  # the added columns match everywhere
    columns[: rows.shape[1]] = rows.T
    _count_neighbours(columns, (len(columns) - radii).astype(np.int16), counts)
    return 1 / counts


def psicov_weights(rows: np.ndarray) -> np.ndarray:
    """(N,) weights, whose sum is the effective number of sequences, Neff.

    Where PSICOV's own clustering leaves fewer effective sequences than columns, its identity threshold
    is raised by 1% at a time until there are enough, up to 80%.
    """
    depth, length = rows.shape
    share = min(0.6, 0.1216 / max(_mean_identity(rows), 1e-9))
    weights = weigh(rows, np.array([int(length * share)]))[0]
    shares = np.arange(np.ceil(100 * share) - 1, 99.5 - LAST_IDENTITY, -1) / 100
    if weights.sum() < length and len(shares):
        raised = weigh(rows, (length * shares).astype(int))
        return raised[np.count_nonzero(raised[:-1].sum(axis=1) < length)]
    return weights


def shortfall(weights: np.ndarray, length: int) -> str | None:
    """Why an alignment fails the diversity rule, or None if it passes."""
    if weights.sum() >= length:
        return None
    return f"too shallow for covariation: {int(weights.sum())} effective sequences for {length} columns"


def is_diverse(alignment: Alignment) -> bool:
    rows = informative_rows(alignment)
    return len(rows) >= alignment.length and psicov_weights(rows).sum() >= alignment.length


def polish(alignment: Alignment) -> Alignment:
    """Drop the sequences furthest from the query, to the nearest 1% of identity, while the diversity rule holds.

    Distant homologues often assemble in another way, which blurs the covariation across an interface.
    """
    if not is_diverse(alignment):
        return alignment
    passes, fails = 0, 101
    while fails - passes > 1:
        middle = (passes + fails) // 2
        if is_diverse(alignment.select(alignment.identities >= middle / 100)):
            passes = middle
        else:
            fails = middle
    return alignment.select(alignment.identities >= passes / 100)


@kernel
def count_states(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(L, 21): the summed weight of each state in each column."""
    counts = np.zeros((rows.shape[1], STATES))
    for n in range(rows.shape[0]):
        for i in range(rows.shape[1]):
            counts[i, rows[n, i]] += weights[n]
    return counts


def _mean_identity(rows: np.ndarray) -> float:
    """Over all pairs of sequences, which the columns' counts give without comparing any."""
    counts = count_states(rows, np.ones(len(rows)))
    return float((counts * (counts - 1)).sum() / max(rows.size * (len(rows) - 1), 1))


@kernel
def _count_neighbours(columns: np.ndarray, floors: np.ndarray, counts: np.ndarray) -> None:
    """Add to counts[r] each sequence's neighbours with over floors[r] matches, a cached block of them at a time."""
    length, depth = columns.shape
    for start in range(0, depth, 2048):
        block = columns[:, start : start + 2048].copy()
        matches = np.zeros(2048, np.int16)
        for n in range(start + 1, depth):
            size = min(n - start, 2048)
            own = columns[:, n]
            for i in range(0, length, 8):
                states = own[i], own[i + 1], own[i + 2], own[i + 3], own[i + 4], own[i + 5], own[i + 6], own[i + 7]
                for m in range(size):
                    same = np.uint8(0)
                    for k in range(8):
                        same = np.uint8(same + (block[np.uint32(i + k), m] == states[k]))
                    matches[m] += same
            for r in range(len(floors)):
                floor = floors[r]
                earlier = counts[r, start:]
                found = np.int32(0)
                for m in range(size):
                    is_close = np.int32(matches[m] > floor)
                    earlier[m] += is_close
                    found = np.int32(found + is_close)
                counts[r, n] += found
            matches[:] = 0
