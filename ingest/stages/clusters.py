"""The stages that group sequences: chain clusters and families by MMseqs2, and what follows from chain clusters.

Each is redone as a whole when anything that it rests on changes, so that an update equals a fresh build.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import WHOLE, Stage, Table, Task
from qsdb.ingest.stages.entries.stage import INGEST
from qsdb.sequence import mmseqs


class Sequences(NamedTuple):
    rows: pl.DataFrame  # sequence_id, sequence, and is_searched: false for one that is a group of its own
    threads: int


def sequence_items(query: str, job: Job) -> pl.DataFrame:
    """The one item of a stage that groups the sequences of a query; none if there are none."""
    ids = job.query(query)["sequence_id"]
    return pl.DataFrame({"item": WHOLE, "inputs": " ".join(ids)}).head(len(ids))


def load_sequences(query: str, job: Job, _: pl.DataFrame) -> Iterator[Task[Sequences]]:
    rows = job.query(query)
    yield Task([WHOLE], Sequences(rows, job.request.jobs), count=len(rows))


def representatives(sequences: Sequences, rule: Sequence[str]) -> pl.DataFrame:
    """Each `sequence_id`, and that of its group's `representative`."""
    searched = sequences.rows.filter("is_searched")
    found = mmseqs.cluster_sequences(searched["sequence"].to_list(), rule, threads=sequences.threads)
    ids = searched["sequence_id"]
    return sequences.rows.select("sequence_id", representative=pl.col("sequence_id").replace(ids, ids.gather(found)))


def _cluster(inputs: list[Sequences]) -> Rows:
    return {"build.chain_clusters": representatives(inputs[0], mmseqs.CHAIN_CLUSTERS)}


CLUSTER = Stage(
    name="cluster",
    label="Clustering sequences",
    version="3",
    needs=[INGEST],
    tables=[Table("build.chain_clusters")],
    items=partial(sequence_items, "clusters/sequences"),
    load=partial(load_sequences, "clusters/sequences"),
    work=_cluster,
    is_local=True,
)


def _assign(job: Job, _: Mapping[str, pl.DataFrame]) -> None:
    for name in ("spellings", "proteins", "chain_clusters", "sequence_clusters", "cluster_names", "crystal_forms"):
        job.run(f"membership/{name}")


MEMBERSHIP: Stage[None] = Stage(
    name="membership",
    label="Sorting assemblies into clusters",
    version="2",
    needs=[CLUSTER],
    tables=[Table("proteins"), Table("clusters")],  # and a column each of sequences, assemblies and entries
    items=lambda job: job.query("membership/items"),
    load=lambda job, _: [Task([WHOLE], None)],
    work=lambda _: {},
    write=_assign,
    is_local=True,
)
