import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from qsdb.components import components


@pytest.mark.parametrize("seed", range(20))
def test_components_are_scipys(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 60)
    links = rng.integers(count, size=(rng.integers(count + 1), 3), dtype=np.int32)
    graph = coo_array((np.ones(len(links)), (links[:, 0], links[:, 1])), shape=(count, count))
    assert components(links, count).tolist() == connected_components(graph, directed=False)[1].tolist()


def test_nodes_without_links_stand_alone():
    assert components(np.array([]), 3).tolist() == [0, 1, 2]


def test_a_link_to_no_node_is_refused():
    with pytest.raises(IndexError):
        components(np.array([[0, 3]]), 3)
