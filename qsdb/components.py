"""The connected components of a graph."""

import numpy as np

from qsdb.kernels import kernel


def components(links: np.ndarray, count: int) -> np.ndarray:
    """The component of each of `count` nodes, numbered from 0 in the order of their first nodes.

    The first two columns of `links` are the nodes that each row joins. SciPy's function gives the same, but takes
    longer to import than a score takes to compute.
    """
    if not len(links):
        return np.arange(count)
    return _label(np.array(links[:, :2], np.int64, order="C"), count)


@kernel(boundscheck=True)
def _label(links: np.ndarray, count: int) -> np.ndarray:
    """Union-find in which a component's root is its first node."""
    parents = np.arange(count)
    for link in links:
        a = _root(parents, link[0])
        b = _root(parents, link[1])
        parents[max(a, b)] = min(a, b)
    labels = np.empty(count, np.int64)
    found = 0
    for node in range(count):
        if parents[node] == node:
            labels[node] = found
            found += 1
        else:
            labels[node] = labels[parents[node]]
    return labels


@kernel(boundscheck=True)
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
