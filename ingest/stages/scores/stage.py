"""The score stage: the QS-score of every pair of oligomers in a sequence cluster that has none yet."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from qsdb.ingest.excerpts import GRAPHS, of_entries
from qsdb.ingest.job import Job
from qsdb.ingest.stage import Stage, Table, Task
from qsdb.ingest.stages.clusters import MEMBERSHIP
from qsdb.ingest.stages.scores.matrices import stored_matrices
from qsdb.ingest.stages.scores.tiles import Oligomer, Tile, cut_tiles, load_tiles, score_tiles

_PAIR_COST = 10  # beside a contact, which costs 1
_CELL_BYTES = 32  # for each pair of two assemblies' distinct interfaces


def _load(job: Job, clusters: pl.DataFrame) -> Iterator[Task[Tile]]:
    with job.frame("wanted", clusters.select(pl.col("assembly_ids").explode())):
        oligomers = {row[0]: Oligomer(*row) for row in job.query("scores/sizes").iter_rows()}
    members = clusters.select("item", "assembly_ids").iter_rows()
    for (cluster_id, ids), matrix in zip(members, stored_matrices(job, clusters), strict=True):
        is_missing = np.isnan(matrix) & np.isnan(matrix.T)
        for own, pairs in cut_tiles([oligomers[each] for each in ids], is_missing):
            tile = Tile(cluster_id, [each.assembly_id for each in own], pairs)
            cost = sum(each.contacts for each in own) + _PAIR_COST * len(pairs)
            memory = _CELL_BYTES * max(each.interfaces for each in own) ** 2
            yield Task([cluster_id], tile, cost, len(pairs), memory=memory, keys=[each.entry_id for each in own])


SCORE = Stage(
    name="score",
    label="Scoring pairs",
    version="3",
    needs=[MEMBERSHIP],
    tables=[Table("qs_scores", "cluster_id"), Table("build.scored")],
    items=lambda job: job.query("scores/items", pair_cost=_PAIR_COST),
    forget=lambda job: job.run("scores/forget"),  # pairs of unchanged assemblies are kept
    load=_load,
    excerpts=of_entries(GRAPHS, load_tiles)._replace(batches=60),
    work=score_tiles,
    batch_cost=1_200_000,
)
