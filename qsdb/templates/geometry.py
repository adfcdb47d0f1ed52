"""Clustering templates of one stoichiometry by QS-score."""

from collections.abc import Sequence

import numpy as np

from qsdb.scoring.graph import Graph
from qsdb.scoring.linkage import complete_linkage
from qsdb.scoring.qs import score_pairs

SEED_CHAINS = 400  # in all the templates that are linked at once
MIN_SEEDS = 16


def cluster_geometries(graphs: Sequence[Graph], threshold: float) -> np.ndarray:
    """For each graph, the index of the first of its cluster. Give the best templates first.

    As many as can be compared all against all are clustered by complete linkage. Each of the others joins the cluster
    whose first member it is most like, and those that reach the threshold with none are treated in the same way again.
    """
    leaders = np.zeros(len(graphs), np.int64)
    if len(graphs) == 1 or len(graphs[0].copies) == 1:
        return leaders
    size = max(MIN_SEEDS, SEED_CHAINS // len(graphs[0].copies))
    pending = np.arange(len(graphs))
    while len(pending):
        seeds, rest = pending[:size], pending[size:]
        leaders[seeds] = seeds[_link([graphs[k] for k in seeds], threshold)]
        if not len(rest):
            break
        firsts = np.unique(leaders[seeds])
        scores = score_table([graphs[k] for k in rest], [graphs[k] for k in firsts])
        leaders[rest] = firsts[scores.argmax(axis=1)]
        pending = rest[scores.max(axis=1) < threshold]
    return leaders


def score_table(graphs: Sequence[Graph], references: Sequence[Graph]) -> np.ndarray:
    """(N, R) `qs_global`."""
    pairs = np.indices((len(graphs), len(references))).reshape(2, -1).T + (0, len(graphs))
    return score_pairs([*graphs, *references], pairs)[:, 0].reshape(len(graphs), len(references))


def _link(graphs: Sequence[Graph], threshold: float) -> np.ndarray:
    if len(graphs) == 1:
        return np.zeros(1, np.int64)
    pairs = np.column_stack(np.triu_indices(len(graphs), 1))
    return complete_linkage(score_pairs(graphs, pairs)[:, 0]).cut(threshold)
