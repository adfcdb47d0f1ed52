import numpy as np
import pytest
from scipy.cluster import hierarchy

from qsdb.scoring.linkage import complete_linkage


@pytest.mark.parametrize("decimals", [0, 1, 6])
@pytest.mark.parametrize("seed", range(10))
def test_trees_are_scipys_even_with_ties(seed, decimals):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 40)
    scores = rng.random(count * (count - 1) // 2).round(decimals)
    tree, merges = complete_linkage(scores), hierarchy.linkage(1 - scores, "complete")
    assert tree.leaves.tolist() == hierarchy.leaves_list(merges).tolist()
    assert tree.scores == pytest.approx(1 - merges[:, 2])
    assert tree.sizes.sum(axis=1).tolist() == merges[:, 3].tolist()
    clusters = hierarchy.fcluster(merges, 0.5, "distance")
    assert tree.cut(0.5).tolist() == [clusters.tolist().index(each) for each in clusters]
