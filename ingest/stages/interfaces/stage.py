"""The interface stage: each entry's lattice, and the areas, bonds, ligands and features of all its interfaces.

Most entries are measured as they are read. This stage does the others, from the database.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import polars as pl

from qsdb.ingest.excerpts import STRUCTURES, of_entries
from qsdb.ingest.job import Job, Rows
from qsdb.ingest.stage import Stage, Subject, Table, Task
from qsdb.ingest.stages.entries.stage import INGEST

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from qsdb.ingest.stages.interfaces.measuring import Entry

_ATOM_BYTES = 1000


def _load(_: Job, due: pl.DataFrame) -> Iterator[Task[Any]]:
    for entry_id, atoms in due.select("item", "cost").iter_rows():
        subject = Subject(entry_id, "interfaces", entry_id)
        yield Task([entry_id], entry_id, atoms, subject=subject, memory=atoms * _ATOM_BYTES, keys=[entry_id])


def _load_entries(connection: "DuckDBPyConnection", entry_ids: list[str]) -> list["Entry"]:
    from qsdb.store.loading import load_interfaces, load_structures

    structures, known = load_structures(connection, entry_ids), load_interfaces(connection, entry_ids)
    return [(structures[each], known[each]) for each in entry_ids]


def _measure(entries: list["Entry"]) -> Rows:
    from qsdb.ingest.stages.interfaces.measuring import measure_entries  # the sender has no need of the kernels

    return measure_entries(entries)


INTERFACES = Stage(
    name="interfaces",
    label="Measuring interfaces",
    version="8",
    needs=[INGEST],
    tables=[
        Table("interface_contacts", "entry_id", "interface_id not in (select interface_id from assembly_edges)"),
        Table("skipped", "entry_id", "kind in ('interfaces', 'lattice')"),
        Table("chain_areas", "entry_id"),
        Table("interface_burial", "entry_id"),
        Table("interface_ligands", "entry_id"),
        Table("interface_features", "entry_id"),
        Table("mixed_features", "entry_id"),
        Table("build.measured", "entry_id"),
        Table("build.lattices", "entry_id"),
    ],
    items=lambda job: job.query("interfaces/items", is_requested=job.request.interfaces),
    load=_load,
    excerpts=of_entries(STRUCTURES, _load_entries),
    work=_measure,
    batch_cost=100_000,  # atoms
)
