"""Complete linkage of a matrix of QS-scores.

The trees are SciPy's, ties included. Importing its clustering would add a third to the time of `qsdb templates`.
"""

from typing import NamedTuple

import numpy as np

from qsdb.scoring import DECIMALS


class Tree(NamedTuple):
    """A dendrogram as a row of n leaves. Merge k closes the gap before the leaf at `positions[k]`."""

    leaves: np.ndarray  # (n,) item indexes
    positions: np.ndarray  # (n - 1,)
    scores: np.ndarray  # (n - 1,) falling: the lowest score between the two sides
    sizes: np.ndarray  # (n - 1, 2) leaves on the left and on the right

    def cut(self, threshold: float) -> np.ndarray:
        """For each item, the first of its cluster, in which every pair scores `threshold` or more."""
        leaders = np.empty_like(self.leaves)
        for cluster in np.split(self.leaves, np.sort(self.positions[self.scores < threshold])):
            leaders[cluster] = cluster.min()
        return leaders


def complete_linkage(scores: np.ndarray) -> Tree:
    """The tree of n items from the scores of their pairs: (0, 1), (0, 2)... (1, 2)... Ties go by the order of items."""
    count = int(np.sqrt(2 * len(scores))) + 1
    distances = np.full((count, count), np.inf)
    is_upper = ~np.tri(count, dtype=bool)
    distances[is_upper] = distances.T[is_upper] = 1 - scores
    merges = sorted(_merge_neighbours(distances), key=lambda merge: merge[2])

    nodes = list(range(count))  # of the cluster that each item stands for; merge k makes node count + k
    sizes, children = [1] * count, []
    for gone, kept, _ in merges:
        children.append(sorted((nodes[gone], nodes[kept])))
        sizes.append(sizes[nodes[gone]] + sizes[nodes[kept]])
        nodes[kept] = len(sizes) - 1
    starts = [0] * len(sizes)
    for node, (left, right) in reversed(list(enumerate(children, count))):
        starts[left] = starts[node]
        starts[right] = starts[node] + sizes[left]
    pairs = np.array(children, np.int64).reshape(-1, 2)
    lowest = 1 - np.array([distance for _, _, distance in merges])
    return Tree(np.argsort(starts[:count]), np.take(starts, pairs[:, 1]), lowest.round(DECIMALS), np.take(sizes, pairs))


def _merge_neighbours(distances: np.ndarray) -> list[tuple[int, int, float]]:
    """The nearest-neighbour chain (Müllner 2011), which uses up `distances`. A cluster's last item stands for it."""
    merges: list[tuple[int, int, float]] = []
    chain: list[int] = []
    is_merged = np.zeros(len(distances), bool)
    while len(merges) < len(distances) - 1:
        chain = chain or [int(is_merged.argmin())]
        row = distances[chain[-1]]
        nearest = int(row.argmin())
        if len(chain) == 1 or row[nearest] < row[chain[-2]]:
            chain.append(nearest)
            continue
        gone, kept = sorted((chain.pop(), chain.pop()))
        merges.append((gone, kept, distances[gone, kept]))
        distances[kept] = distances[:, kept] = np.maximum(distances[gone], distances[kept])
        distances[:, gone] = np.inf
        is_merged[gone] = True
    return merges
