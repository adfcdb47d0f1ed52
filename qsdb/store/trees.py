"""A sequence cluster's stored tree and matrix of QS-scores."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection

from qsdb import sql
from qsdb.store.loading import fetch_rows


@dataclass(frozen=True, eq=False)
class ClusterTree:
    leaves: list[str]  # the oligomers' ids, in the order of the dendrogram
    matrix: np.ndarray  # (n, n) qs_global, in that order
    merges: list[tuple[int, int, int, float]]  # leaves [start, middle) join [middle, stop) at a score; children first

    def newick(self) -> str:
        """Two leaves meet at a height of 1 less the lowest score between their sides."""
        nodes = {k: ("'" + leaf.replace("'", "''") + "'", 1.0) for k, leaf in enumerate(self.leaves)}
        for start, middle, _, score in self.merges:
            sides = (f"{text}:{own - score:.6f}" for text, own in (nodes[start], nodes.pop(middle)))
            nodes[start] = f"({','.join(sides)})", score
        return nodes[0][0] + ";\n"


def load_trees(connection: DuckDBPyConnection, cluster_ids: Iterable[str]) -> Iterator[tuple[str, ClusterTree]]:
    """Of those clusters that have two or more oligomers."""
    ids = list(cluster_ids)
    scores = {row["cluster_id"]: row for row in fetch_rows(connection, sql.text("queries/export/matrices"), ids)}
    for row in fetch_rows(connection, sql.text("queries/export/trees"), ids):
        matrix, cells, middles = np.eye(len(row["leaves"])), scores[row["cluster_id"]], row["positions"]
        matrix[cells["rows"], cells["columns"]] = matrix[cells["columns"], cells["rows"]] = cells["scores"]
        columns = middles - row["left_sizes"], middles, middles + row["right_sizes"], row["scores"]
        merges = list(zip(*(column.tolist() for column in columns), strict=True))
        yield row["cluster_id"], ClusterTree(row["leaves"].tolist(), matrix, merges)
