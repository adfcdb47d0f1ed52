"""The work file. A build writes a copy beside the database, and renames it over the database once it is complete.

So readers are never locked out, and whatever stops a build leaves the last complete database as it was.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from qsdb import sql
from qsdb.errors import DatabaseError
from qsdb.store.connection import Database, attach, quote

# Rows here hold whole chains, and DuckDB keeps a row group in memory as it writes it. Clients from 1.2 read the file.
_FILE_OPTIONS = "row_group_size 2048, storage_version 'v1.2.0'"
_MAX_WASTE = 0.15
_SMALL_BYTES = 2**25
_MEMORY_GB = 1.5
_MEMORY_GB_PER_JOB = 0.25


@contextmanager
def writer_lock(path: Path) -> Iterator[None]:
    """The system releases the lock when its holder dies, however it dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path.with_name(f".{path.name}.lock")).acquire(blocking=False)
    except Timeout:
        raise DatabaseError(f"another build is writing {path}; wait for it to finish") from None
    with held:
        yield


@contextmanager
def work_file(path: Path, *, command: object, signature: str, jobs: int) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection to the work file, as the same `command` left it if it was stopped."""
    folder = path.with_name(f".{path.name}.work")
    work, plan = folder / "work.duckdb", folder / "plan.json"
    base = [(status := file.stat()).st_size + status.st_mtime_ns for file in _parts(path) if file.exists()]
    expected = json.dumps([command, base, version("qsdb")])
    if not (plan.exists() and plan.read_text() == expected and work.exists()):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        if base:
            _copy(path, work, jobs)
    connection = _open_for_writing(work, jobs)
    try:
        connection.begin()
        for name in sql.names("schema") + sql.names("views"):
            connection.execute(sql.text(name))
        _stamp(connection, None)
        connection.commit()
        plan.write_text(expected)
        yield connection
        connection.begin()
        _stamp(connection, signature)
        connection.commit()
        connection.execute("checkpoint qsdb")
    finally:
        with suppress(duckdb.Error):
            connection.close()
    if path.exists():
        shutil.copymode(path, work)
    work.replace(path)
    _parts(path)[1].unlink(missing_ok=True)
    shutil.rmtree(folder)


def _open_for_writing(work: Path, jobs: int) -> duckdb.DuckDBPyConnection:
    memory = f"{_MEMORY_GB + _MEMORY_GB_PER_JOB * jobs}GB"
    connection = attach(work, _FILE_OPTIONS, threads=jobs, memory_limit=memory, temp_directory=f"{work}.spill")
    connection.execute("set max_vacuum_tasks = 0")  # merging row groups rewrites them, and the file never shrinks
    return connection


def _copy(path: Path, work: Path, jobs: int) -> None:
    """Byte for byte, which is quick; or row by row, once updates have left too much of the file unused."""
    with Database(path) as old:
        waste = old.sql(sql.text("stages/waste")).item()
    if waste > _MAX_WASTE and path.stat().st_size > _SMALL_BYTES:
        with _open_for_writing(work, jobs) as connection:
            connection.execute(f"attach {quote(str(path))} as old (read_only); copy from database old to qsdb")
        return
    for source, copy in zip(_parts(path), _parts(work), strict=True):
        if source.exists():
            shutil.copyfile(source, copy)


def _parts(path: Path) -> tuple[Path, Path]:
    """A database and its write-ahead log, which another program may have left."""
    return path, path.with_name(f"{path.name}.wal")


def _stamp(connection: duckdb.DuckDBPyConnection, signature: str | None) -> None:
    connection.execute("delete from qsdb_format")
    values = [sql.FORMAT_VERSION, signature is not None, version("qsdb"), signature]
    connection.execute("insert into qsdb_format values (?, ?, ?, ?)", values)
