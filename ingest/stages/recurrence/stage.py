"""The stages that find families of homologues, and the groups of the same interface between each pair of them."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import Excerpts, Frames, Stage, Table, Task
from qsdb.ingest.stages.clusters import MEMBERSHIP, grouping_stage
from qsdb.ingest.stages.interfaces.stage import INTERFACES
from qsdb.sequence import links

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


def _load(_: Job, due: pl.DataFrame) -> Iterator[Task[str]]:
    for family_pair, cost, count in due.select("item", "cost", "interfaces").iter_rows():
        yield Task([family_pair], family_pair, cost, count, keys=[family_pair])


def _fetch(job: Job) -> Frames:
    return {name: job.query(f"recurrence/{name}") for name in ("interfaces", "sequences")}


def _together(frames: Frames, _: list[str]) -> list[Frames]:
    return [frames]


def _group(inputs: list[Frames]) -> Rows:
    from qsdb.ingest.stages.recurrence.grouping import group_interfaces  # the sender has no need of the kernels

    return group_interfaces(**inputs[0])


RECURRENCE: Stage[Any] = Stage(
    name="recurrence",
    label="Finding recurring interfaces",
    version="2",
    needs=[FAMILIES, INTERFACES],
    tables=[Table("interface_groups", "family_pair"), Table("judging.recurrence", "family_pair")],
    items=lambda job: job.query("recurrence/items"),
    load=_load,
    work=_group,
    excerpts=Excerpts(_fetch, _together, batches=150),
    batch_cost=400_000,  # contacts
)
