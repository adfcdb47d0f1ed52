"""A light copy of a database: all that statistics, states, templates and search read, and no atoms."""

from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

from qsdb import sql
from qsdb.errors import DatabaseError, InputError
from qsdb.files import PathLike
from qsdb.ingest import schema
from qsdb.ingest.batches import batched
from qsdb.ingest.columns import as_frames
from qsdb.ingest.job import Job
from qsdb.ingest.progress import progress_bar
from qsdb.ingest.request import Request
from qsdb.ingest.workspace import open_for_writing
from qsdb.outputs import check_utf8, replacing
from qsdb.store.connection import Database, as_database, quote
from qsdb.store.frames import identifier
from qsdb.store.light import ATOMIC_VIEWS, MARK, REFUSAL, is_light
from qsdb.store.loading import load_chains
from qsdb.store.rows import Row, coordinates_row
from qsdb.structure.model import CB, Chain

# What only the next build would read.
_EMPTIED = {
    f"build.{name}"
    for name in ("chain_clusters", "lattices", "measured", "readings", "scored", "sequence_links", "sources")
}
_ATOMS_AT_ONCE = 10_000_000
_BATCHES_AT_ONCE = 16  # in a transaction, which keeps all that it is given in memory
_ROW_GROUP = 16_384  # longer than a build's, since its rows are shorter


def light(
    output: PathLike, *, db: Database | PathLike | None = None, overwrite: bool = False, progress: bool = False
) -> Path:
    """Write a copy of the database to share, with one point for each residue in place of its atoms.

    Your own tables are left out. The copy cannot be updated; make it again after a build.
    """
    database = as_database(db)
    target = check_utf8(Path(output).expanduser().absolute())
    if target.is_dir():
        raise InputError(f"{output} is a folder; name the file to write")
    if target.exists() and target.samefile(database.path):
        raise InputError(f"{output} is the database itself; name another file")
    if is_light(database.connection):
        raise DatabaseError(f"{database.path} is a light copy already")
    if not schema.is_current(database):
        raise DatabaseError(f"{database.path} was built by another version of qsdb; run `qsdb build` on it first")
    try:
        with replacing(target, overwrite=overwrite) as scratch:
            try:
                with open_for_writing(scratch, 1, row_group=_ROW_GROUP) as connection:
                    _fill(Job(connection, Request(progress=progress)), database)
            finally:
                scratch.with_name(f"{scratch.name}.wal").unlink(missing_ok=True)
    except duckdb.Error as error:
        raise DatabaseError(f"{output} was not written: {str(error).splitlines()[0]}") from None
    return target


def _fill(job: Job, database: Database) -> None:
    connection = job.connection
    connection.execute(f"attach {quote(str(database.path.absolute()))} as source (type duckdb, read_only)")
    connection.execute(schema.definitions())
    for name, kind in schema.own_relations().items():
        own = f"light/{name.removeprefix('main.')}"
        if kind == "table" and name not in {*_EMPTIED, "main.coordinates"}:
            query = sql.text(own) if own in sql.names("light") else f"from source.{name}"
            connection.execute(f"insert into {name} by name {query}")
    with connection.cursor() as source:  # the database's own connection would fill a second cache
        _add_residues(job, source.execute("use source"))
    refusal = f"error({quote(REFUSAL)})"
    for name in ATOMIC_VIEWS:
        view = connection.table(name)
        columns = (f"{refusal}::{kind} as {identifier(n)}" for n, kind in zip(view.columns, view.types, strict=True))
        connection.execute(f"create or replace view {name} as select {', '.join(columns)} where {refusal}")
    connection.execute(f"create table {MARK} as select signature from qsdb_format; checkpoint qsdb")


def _add_residues(job: Job, source: duckdb.DuckDBPyConnection) -> None:
    sizes = source.sql("select entry_id, sum(atom_count) from chains group by all order by all").fetchall()
    batches = batched(sizes, lambda each: each[1], _ATOMS_AT_ONCE)
    with progress_bar("Copying residues", len(sizes), is_shown=job.request.progress) as advance:
        for together in batched(batches, lambda _: 1, _BATCHES_AT_ONCE):
            with job.transaction():
                for entries in together:
                    job.insert("coordinates", _residues(source, [entry_id for entry_id, _ in entries]))
                    advance(len(entries))


def _residues(source: duckdb.DuckDBPyConnection, entry_ids: list[str]) -> pl.DataFrame:
    rows = [
        _residues_row(entry_id, index, chain)
        for entry_id, own in load_chains(source, entry_ids).items()
        for index, chain in enumerate(own)
        if len(chain.cb)
    ]
    return as_frames({"rows": rows}).get("rows", pl.DataFrame())


def _residues_row(entry_id: str, index: int, chain: Chain) -> Row:
    """Each residue has one atom, which is read back as the point that stands for it."""
    count = len(chain.cb)
    names = np.full(count, CB, np.uint8)
    points = replace(chain, atom_starts=np.arange(count + 1), atom_names=names, xyz=chain.cb, b_factors=np.zeros(count))
    return coordinates_row(entry_id, index, points)
