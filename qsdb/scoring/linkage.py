"""Complete linkage of a matrix of QS-scores."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage

from qsdb.scoring import DECIMALS


class Tree(NamedTuple):
    """A dendrogram as a row of n leaves. Merge k closes the gap before the leaf at `positions[k]`."""

    leaves: np.ndarray  # (n,) item indexes
    positions: np.ndarray  # (n - 1,)
    scores: np.ndarray  # (n - 1,) falling: the lowest score between the two sides
    sizes: np.ndarray  # (n - 1, 2) leaves on the left and on the right


def complete_linkage(scores: np.ndarray) -> Tree:
    """The tree of two or more items from their scores in scipy's condensed order. Ties go by the order of items."""
    merges = linkage(1 - scores, "complete")
    count = len(merges) + 1
    children = merges[:, :2].astype(np.int64)
    sizes = np.concatenate([np.ones(count, np.int64), merges[:, 3].astype(np.int64)])
    starts = np.zeros(len(sizes), np.int64)
    for node, (left, right) in reversed(list(enumerate(children.tolist(), count))):
        starts[left], starts[right] = starts[node], starts[node] + sizes[left]
    return Tree(np.argsort(starts[:count]), starts[children[:, 1]], (1 - merges[:, 2]).round(DECIMALS), sizes[children])
