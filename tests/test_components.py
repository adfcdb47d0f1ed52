import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from qsdb.components import components


@pytest.mark.parametrize("seed", range(20))
def test_equals_scipy_in_its_numbering(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(1, 200))
    links = rng.integers(count, size=(rng.integers(count), 2))
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(count, count))
    assert components(links, count).tolist() == connected_components(graph, directed=False)[1].tolist()


def test_no_links_and_bad_links():
    assert components(np.array([]), 3).tolist() == [0, 1, 2]
    assert components(np.array([]), 0).tolist() == []
    with pytest.raises(IndexError):
        components(np.array([(0, 3)]), 3)
