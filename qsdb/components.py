"""Groups by single linkage."""

import numpy as np


def components(links: np.ndarray, count: int) -> np.ndarray:
    """The connected component of each of `count` nodes, given (L, 2) links."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]
