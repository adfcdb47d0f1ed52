"""The stages that find families of homologues, and the groups of the same interface between each pair of them."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

import polars as pl

from qsdb import sql
from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import Stage, Table, Task
from qsdb.ingest.stages.clusters import MEMBERSHIP, grouping_stage
from qsdb.ingest.stages.interfaces.stage import INTERFACES
from qsdb.sequence import links

if TYPE_CHECKING:
    from qsdb.ingest.stages.recurrence.grouping import Occurrence


FAMILIES = grouping_stage(
    "families",
    "Finding families",
    "3",
    [MEMBERSHIP, INTERFACES],
    "recurrence/representatives",
    links.FAMILIES,
    "chain_families",
    "chain_cluster_id",
    "family_id",
)


def _load(job: Job, due: pl.DataFrame) -> Iterator[Task[list["Occurrence"]]]:
    from qsdb.ingest.stages.recurrence.grouping import Occurrence
    from qsdb.store.loading import fetch_rows
    from qsdb.store.rows import interface_from

    sequences = dict(job.query("recurrence/sequences", ids=due["item"].to_list()).iter_rows())
    rows = fetch_rows(job.connection, sql.text("stages/recurrence/interfaces"), due["item"])
    for family_pair, own in groupby(rows, itemgetter("family_pair")):
        found = [
            Occurrence(
                row["interface_id"],
                interface_from(row),
                (sequences[row["sequence_a"]], sequences[row["sequence_b"]]),
                (sequences[row["family_a"]], sequences[row["family_b"]]),
            )
            for row in own
        ]
        yield Task([family_pair], found, sum(len(each.interface.distances) for each in found), count=len(found))


def _group(family_pairs: list[list["Occurrence"]]) -> Rows:
    from qsdb.ingest.stages.recurrence.grouping import group_occurrences  # the sender has no need of the kernels

    return group_occurrences(family_pairs)


def _write(job: Job, rows: Mapping[str, pl.DataFrame]) -> None:
    if rows:
        with job.frame("groups", rows["groups"]):
            job.run("recurrence/add_groups")


RECURRENCE = Stage(
    name="recurrence",
    label="Finding recurring interfaces",
    version="1",
    needs=[FAMILIES, INTERFACES],
    tables=[Table("interface_groups", "family_pair")],
    items=lambda job: job.query("recurrence/items"),
    load=_load,
    work=_group,
    write=_write,
    batch_cost=400_000,  # contacts
)
