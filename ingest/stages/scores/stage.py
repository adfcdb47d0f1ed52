"""The score stage: the QS-score of every pair of oligomers in a sequence cluster that has none yet."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from qsdb.ingest.job import Job
from qsdb.ingest.stage import Stage, Table, Task
from qsdb.ingest.stages.clusters import MEMBERSHIP
from qsdb.ingest.stages.scores.matrices import stored_matrices
from qsdb.ingest.stages.scores.tiles import Tile, contact_count, cut_tiles, score_tiles

_PAIR_COST = 10  # beside a contact, which costs 1


def _load(job: Job, clusters: pl.DataFrame) -> Iterator[Task[Tile]]:
    from qsdb.store.loading import load_graphs

    graphs = load_graphs(job.connection, clusters["assembly_ids"].explode())
    members = clusters.select("item", "assembly_ids").iter_rows()
    for (cluster_id, ids), matrix in zip(members, stored_matrices(job, clusters), strict=True):
        is_missing = np.isnan(matrix) & np.isnan(matrix.T)
        for tile in cut_tiles(cluster_id, ids, [graphs[each] for each in ids], is_missing):
            cost = sum(map(contact_count, tile.graphs)) + _PAIR_COST * len(tile.pairs)
            yield Task([cluster_id], tile, cost, count=len(tile.pairs))


SCORE = Stage(
    name="score",
    label="Scoring pairs",
    version="2",
    needs=[MEMBERSHIP],
    tables=[Table("qs_scores", "cluster_id"), Table("build.scored")],
    items=lambda job: job.query("scores/items", pair_cost=_PAIR_COST),
    forget=lambda job: job.run("scores/forget"),  # pairs of unchanged assemblies are kept
    load=_load,
    work=score_tiles,
    batch_cost=1_200_000,
)
