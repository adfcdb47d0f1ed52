"""The stages that group sequences: chain clusters and families by MMseqs2, and what follows from chain clusters.

Each is redone as a whole when anything that it rests on changes, so that an update equals a fresh build. The links
between sequences are kept, so only those of new sequences are searched for.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import WHOLE, Stage, Table, Task, delete_rows, insert_rows
from qsdb.ingest.stages.entries.stage import INGEST
from qsdb.sequence import clustering
from qsdb.sequence.links import CHAIN_CLUSTERS, Rule

_LINKS = "build.sequence_links"


class Sequences(NamedTuple):
    rows: pl.DataFrame  # sequence_id, sequence, and is_searched: false for one that is a group of its own
    known: clustering.Links
    version: str
    threads: int


def link_rows(links: clustering.Links, stage: str, version: str) -> pl.DataFrame:
    schema = pl.Schema({"sequence_hash": pl.UInt64(), "links": pl.List(pl.UInt64)})
    rows = pl.DataFrame([list(links), list(links.values())], schema, orient="col")
    return rows.with_columns(stage=pl.lit(stage), version=pl.lit(version))


def grouping_stage(
    name: str, label: str, version: str, needs: Sequence[Stage[Any]], query: str, rule: Rule, table: str, *columns: str
) -> Stage[Sequences]:
    """A stage that groups the sequences of a query. The table's two `columns` get their ids and their groups'."""
    links_table = Table(_LINKS, condition=f"stage = '{name}'")

    def items(job: Job) -> pl.DataFrame:
        ids = job.query(query)["sequence_id"]
        return pl.DataFrame({"item": WHOLE, "inputs": " ".join(ids)}).head(len(ids))

    def forget(job: Job) -> None:
        delete_rows(job, [Table(table)], "select item from stale")
        delete_rows(job, [links_table], "select item from stale where not is_due")

    def load(job: Job, due: pl.DataFrame) -> Iterator[Task[Sequences]]:
        rows, current = job.query(query), due["version"].item()
        known = dict(job.query("clusters/links", stage=name, version=current).iter_rows())
        yield Task([WHOLE], Sequences(rows, known, current, job.request.jobs), count=len(rows))

    def group(inputs: list[Sequences]) -> Rows:
        ((rows, known, current, threads),) = inputs
        searched = rows.filter("is_searched")
        found = clustering.cluster_sequences(searched["sequence"].to_list(), rule, known=known, threads=threads)
        ids = searched["sequence_id"]
        groups = rows["sequence_id"].replace(ids, ids.gather(found.representatives))
        return {
            table: pl.DataFrame(dict(zip(columns, (rows["sequence_id"], groups), strict=True))),
            _LINKS: link_rows(found.links, name, current),
        }

    def write(job: Job, rows: Mapping[str, pl.DataFrame]) -> None:
        delete_rows(job, [links_table], f"'{WHOLE}'")
        insert_rows(job, rows)

    return Stage(
        name, label, version, needs, [Table(table), links_table], items, load, group, write, forget, is_local=True
    )


CLUSTER = grouping_stage(
    "cluster",
    "Clustering sequences",
    "4",
    [INGEST],
    "clusters/sequences",
    CHAIN_CLUSTERS,
    "build.chain_clusters",
    "sequence_id",
    "representative",
)


def _assign(job: Job, _: Mapping[str, pl.DataFrame]) -> None:
    for name in ("spellings", "proteins", "chain_clusters", "sequence_clusters", "cluster_names", "crystal_forms"):
        job.run(f"membership/{name}")


MEMBERSHIP: Stage[None] = Stage(
    name="membership",
    label="Sorting assemblies into clusters",
    version="3",
    needs=[CLUSTER],
    tables=[Table("proteins"), Table("clusters")],  # and a column each of sequences, assemblies and entries
    items=lambda job: job.query("membership/items"),
    load=lambda job, _: [Task([WHOLE], None)],
    work=lambda _: {},
    write=_assign,
    is_local=True,
)
