"""The evolution stage: the fingerprint and covariation of every interface whose chains have alignments.

Interfaces that need the same alignments go to one worker together, so each alignment's couplings are found once.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from qsdb import sql
from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import Stage, Subject, Table, Task
from qsdb.ingest.stages.matching import MATCHING, alignment_path

if TYPE_CHECKING:
    from qsdb.ingest.stages.evolution.signals import Group

_ALIGNMENT_COST = 20  # in interfaces


def _load(job: Job, due: pl.DataFrame) -> Iterator[Task["Group"]]:
    from qsdb.ingest.stages.evolution.signals import Contact, Group
    from qsdb.store.loading import fetch_rows
    from qsdb.store.rows import chain_from

    chains = {
        (row["entry_id"], row["chain_index"]): chain_from(row, row)
        for row in fetch_rows(job.connection, sql.text("stages/evolution/chains"), due["item"])
    }
    contacts = {}
    for row in fetch_rows(job.connection, sql.text("stages/evolution/interfaces"), due["item"]):
        first, second = (chains[row["entry_id"], row[f"chain_index_{side}"]] for side in "ab")
        operator = row["operator"].reshape(3, 4)
        contacts[row["interface_id"]] = Contact(row["interface_id"], row["entry_id"], first, second, operator)
    groups = due.group_by("sources", "alignments_hash", maintain_order=True).agg("item")
    for sources, alignments_hash, ids in groups.iter_rows():
        paths = [alignment_path(source, job.request) for source in sources]
        group = Group(paths, alignments_hash, [contacts[interface_id] for interface_id in ids])
        yield Task(ids, group, _ALIGNMENT_COST + len(ids), len(ids), Subject(sources[0], "evolution"))


def _describe(groups: list["Group"]) -> Rows:
    from qsdb.ingest.stages.evolution.signals import describe_groups  # the sender has no need of the kernels

    return describe_groups(groups)


EVOLUTION = Stage(
    name="evolution",
    label="Evolutionary signals",
    version="1",
    needs=[MATCHING],
    tables=[Table("interface_evolution", "interface_id")],
    items=lambda job: job.query("evolution/items", is_requested=job.request.evolution),
    load=_load,
    work=_describe,
    batch_cost=100,  # interfaces
)
