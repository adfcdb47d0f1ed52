"""Connected components. SciPy's take longer to import, and to set up for a small graph, than a score takes."""

import numpy as np

from qsdb.kernels import kernel


def components(links: np.ndarray, count: int) -> np.ndarray:
    """The component of each of `count` nodes, given (L, 2) links; numbered from 0 in the order of their first nodes."""
    return _label(np.array(links, np.int64, order="C").reshape(len(links), 2), count)


@kernel
def _label(links: np.ndarray, count: int) -> np.ndarray:
    """Union-find in which a node's parent is never above it."""
    parents = np.arange(count)
    for link in range(len(links)):
        a, b = links[link, 0], links[link, 1]
        if min(a, b) < 0 or max(a, b) >= count:
            raise IndexError("a link names a node that the graph does not have")
        a, b = _root(parents, a), _root(parents, b)
        parents[max(a, b)] = min(a, b)
    labels = np.empty(count, np.int32)
    found = 0
    for node in range(count):
        if parents[node] == node:
            labels[node] = found
            found += 1
        else:
            labels[node] = labels[parents[node]]
    return labels


@kernel(inline="always")
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
