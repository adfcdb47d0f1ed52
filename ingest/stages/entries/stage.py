"""The ingest stage: each file's entry, with its chains, assemblies and their contacts."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from qsdb.ingest.job import Job
from qsdb.ingest.request import Request
from qsdb.ingest.stage import Stage, Subject, Table, Task, delete_rows
from qsdb.ingest.stages.entries.claims import Claim, plan_claims
from qsdb.ingest.stages.entries.moves import Stored
from qsdb.ingest.stages.entries.reading import Reading, read_claims

_FILE_BYTES = 10_000  # what a file costs beyond its size
_MEMORY = 12  # times a file's size: reading takes 1 KB an atom
_GZIP = 4.5  # what it shrinks a file by
_OF_ENTRIES = [
    Table(name, "entry_id")
    for name in (
        *("entries", "chains", "coordinates", "assemblies", "assembly_chains", "assembly_edges"),
        *("modified_residues", "ligands", "ligand_residues", "assembly_ligands", "chain_proteins", "mutations"),
        *("interface_contacts", "skipped", "build.readings"),
    )
]
_COLUMNS: dict[str, Any] = {
    "item": pl.String,
    "inputs": pl.String,
    "cost": pl.Int64,
    "is_requested": pl.Boolean,
    "paths": pl.List(pl.String),
    "refusal": pl.String,
    "home": pl.String,
    "sha256": pl.String,
    "reader": pl.String,
}


def _items(job: Job) -> pl.DataFrame:
    stored = [Stored(*row) for row in job.query("entries/stored").iter_rows()]
    known = dict(job.connection.sql("select path, claim from build.sources").fetchall())
    rows = [_item(claim, job.request) for claim in plan_claims(job.request, stored, known)]
    return pl.DataFrame(rows, pl.Schema(_COLUMNS), orient="row")


def _item(claim: Claim, request: Request) -> tuple[object, ...]:
    files = request.files
    statuses = [(path, files[path].size, files[path].modified_ns) for path in sorted(claim.paths)]
    stored = (claim.stored.home, claim.stored.sha256, claim.stored.reader) if claim.stored else (None, None, None)
    inputs = repr((statuses or stored[0], claim.refusal, request.breaks)) if claim.is_requested else None
    cost = _FILE_BYTES + (files[claim.paths[0]].size if claim.paths and not claim.refusal else 0)
    return claim.item, inputs, cost, claim.is_requested, claim.paths, claim.refusal, *stored


def _forget(job: Job) -> None:
    """Entries that are due stay until they are replaced, in case their files no longer read."""
    job.run("entries/forget_files")
    _remove_entries(job, "select item from stale where not is_due")


def _load(job: Job, due: pl.DataFrame) -> Iterator[Task[Reading]]:
    for row in due.iter_rows(named=True):
        paths = [job.request.files[path].path for path in row["paths"]]
        reader = f"{row['version']} {job.request.breaks or ''}".rstrip()
        stored_hash = row["sha256"] if row["reader"] == reader else None
        options = job.request.breaks, job.request.interfaces
        reading = Reading(row["item"], paths, row["refusal"], row["home"], stored_hash, reader, *options)
        count = 0 if row["refusal"] or not paths else 1
        name = (row["paths"] or [row["item"]])[0]
        memory = row["cost"] * _MEMORY * (_GZIP if name.lower().endswith(".gz") else 1)
        yield Task([row["item"]], reading, row["cost"], count, Subject(name, "file"), memory)


def _write(job: Job, rows: Mapping[str, pl.DataFrame]) -> None:
    if not rows:
        return
    with job.frame("outcomes", rows["outcomes"].cast({"home": pl.String})):
        _remove_entries(job, "select claim from outcomes where outcome in ('read', 'none')")
        job.run("entries/follow_files")
    for table, frame in rows.items():
        if table == "sequences":
            with job.frame("new_rows", frame):
                job.run("entries/add_sequences")
        elif table != "outcomes":
            job.insert(table, frame)


def _remove_entries(job: Job, claims: str) -> None:
    """Later stages find that these entries have gone or changed, and forget their own rows."""
    entries = job.connection.sql(f"select entry_id from build.readings where claim in ({claims})").pl()
    if len(entries):
        with job.frame("gone", entries):
            delete_rows(job, _OF_ENTRIES, "from gone")
        job.run("entries/forget_sequences")


INGEST = Stage(
    name="ingest",
    label="Reading files",
    version="2",
    needs=[],
    tables=[*_OF_ENTRIES, Table("sequences"), Table("build.sources")],
    items=_items,
    forget=_forget,
    load=_load,
    work=read_claims,
    write=_write,
    batch_cost=4 * 2**20,
)
