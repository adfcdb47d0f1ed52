"""The link stage: a complete-linkage tree for each sequence cluster whose oligomers have changed."""

import numpy as np

from qsdb import sql
from qsdb.ingest.job import Job
from qsdb.ingest.scores import Cluster, stored_matrices
from qsdb.ingest.workers import batched

NAME = "link"
VERSION = "1"

_PASS_CELLS = 8_000_000


def reset(job: Job) -> None:
    job.connection.execute("delete from cluster_spreads")


def run(job: Job) -> int:
    clusters = [Cluster(*row) for row in job.connection.execute(sql.text("stages/unlinked_clusters")).fetchall()]
    with job.progress("Linking clusters", len(clusters)) as advance:
        for part in batched(clusters, lambda cluster: len(cluster.assembly_ids) ** 2, _PASS_CELLS):
            rows = [row for item in zip(part, stored_matrices(job, part), strict=True) for row in _merges(*item)]
            with job.transaction():
                job.insert("linkage", rows)
                job.connection.execute(sql.text("stages/cluster_spreads"), {"clusters": [c.cluster_id for c in part]})
            advance(len(part))
    return len(clusters)


def _merges(cluster: Cluster, matrix: np.ndarray) -> list[dict[str, object]]:
    from qsdb.scoring.linkage import complete_linkage

    tree = complete_linkage(matrix[~np.tri(len(matrix), dtype=bool)])
    leaves = [cluster.assembly_ids[index] for index in tree.leaves.tolist()]
    merges = zip(tree.positions.tolist(), tree.scores.tolist(), tree.sizes.tolist(), strict=True)
    return [
        {
            "cluster_id": cluster.cluster_id,
            "step": step,
            "qs_score": score,
            "position": position,
            "assembly_a": leaves[position - 1],
            "assembly_b": leaves[position],
            "left_size": left,
            "right_size": right,
        }
        for step, (position, score, (left, right)) in enumerate(merges)
    ]
