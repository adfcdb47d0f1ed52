"""The link stage: the complete-linkage tree of each sequence cluster, and how far its scores spread."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import Stage, Table, Task
from qsdb.ingest.stages.scores.matrices import stored_matrices
from qsdb.ingest.stages.scores.stage import SCORE


class ScoredCluster(NamedTuple):
    cluster_id: str
    assembly_ids: list[str]
    matrix: np.ndarray


def _load(job: Job, clusters: pl.DataFrame) -> Iterator[Task[ScoredCluster]]:
    members = clusters.select("item", "assembly_ids").iter_rows()
    for (cluster_id, ids), matrix in zip(members, stored_matrices(job, clusters), strict=True):
        yield Task([cluster_id], ScoredCluster(cluster_id, ids, matrix), matrix.size)


def _link(clusters: list[ScoredCluster]) -> Rows:
    return {"linkage": [row for cluster in clusters for row in _merges(cluster)]}


def _merges(cluster: ScoredCluster) -> list[dict[str, object]]:
    from qsdb.scoring.linkage import complete_linkage

    tree = complete_linkage(cluster.matrix[~np.tri(len(cluster.matrix), dtype=bool)])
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


def _write(job: Job, rows: Mapping[str, pl.DataFrame]) -> None:
    job.insert("linkage", rows["linkage"])
    job.run("trees/spreads", clusters=rows["linkage"]["cluster_id"].unique().to_list())


LINK = Stage(
    name="link",
    label="Linking clusters",
    version="2",
    needs=[SCORE],
    tables=[Table("linkage", "cluster_id"), Table("cluster_spreads", "cluster_id")],
    items=lambda job: job.query("trees/items"),
    load=_load,
    work=_link,
    write=_write,
    batch_cost=320_000,  # cells of matrices
    is_local=True,  # sending a matrix takes as long as linking it
)
