"""The work file. A build writes a copy beside the database, and renames it over the database once it is complete.

So readers are never locked out, and whatever stops a build leaves the last complete database as it was.
"""

import fcntl
import hashlib
import json
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import duckdb
from filelock import FileLock, Timeout

from qsdb import sql
from qsdb.errors import DatabaseError
from qsdb.files import file_status
from qsdb.ingest import pipeline, schema
from qsdb.ingest.job import Job
from qsdb.ingest.request import Request
from qsdb.memory import memory_limit
from qsdb.store.connection import Database, attach, quote

# Rows here hold whole chains, and DuckDB keeps a row group in memory as it writes it. Clients from 1.2 read the file.
_ROW_GROUP = 2048
_STORAGE = "v1.2.0"
_MAX_WASTE = 0.15
_SMALL_BYTES = 2**25
_SMALL_ROWS = 100_000
_MEMORY_SHARE = 0.35  # of the job's; workers need the rest

logger = logging.getLogger("qsdb")


@contextmanager
def writer_lock(path: Path) -> Iterator[None]:
    """The system releases the lock when its holder dies, however it dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _check_no_writer_here(path)
    try:
        held = FileLock(path.with_name(f".{path.name}.lock")).acquire(blocking=False)
    except Timeout:
        raise DatabaseError(f"another build is writing {path}; wait for it to finish") from None
    with held:
        yield


class Workspace:
    """The work file of a request, as the same command left it if it was stopped."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._path = request.db
        self._folder = self._path.with_name(f".{self._path.name}.work")
        self._work = self._folder / "work.duckdb"
        self._last_build = _last_build(self._path)
        record = self._folder / "plan.json"
        command = [sorted(map(str, request.paths)), request.prune, self._last_build, schema.definitions()]
        purpose = hashlib.sha256(json.dumps(command).encode()).hexdigest()
        plan = json.loads(record.read_text()) if record.exists() and self._work.exists() else None
        if not (isinstance(plan, dict) and plan["purpose"] == purpose):
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir()
            plan = {"purpose": purpose, "copied": _state(self._path)}
            if self._last_build:
                self._copy(self._work)
            record.with_suffix(".part").write_text(json.dumps(plan))
            record.with_suffix(".part").replace(record)
        self._copied = plan["copied"]  # the state of the database that the work file holds users' tables from
        self.job = Job(self._open(self._work), request)

    def __enter__(self) -> Self:
        try:
            schema.prepare(self.job.connection)
        except BaseException:
            self._close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def discard(self) -> None:
        self._close()
        shutil.rmtree(self._folder)

    def publish(self) -> None:
        """Put the work file in the database's place, with whatever users have committed to that in the meantime."""
        self._tidy_tables()
        schema.mark_complete(self.job.connection)
        self.job.connection.execute("checkpoint qsdb")
        self.job.connection.close()
        finished, copied = self._work, self._copied
        while self._path.exists():
            _check_no_writer_here(self._path)
            if _last_build(self._path) != self._last_build:
                raise DatabaseError(f"{self._path} was replaced during the build; run the same command again")
            with Database(self._path):  # while it is open, no other program can begin to write
                if _state(self._path) == copied:
                    shutil.copymode(self._path, finished)
                    finished.replace(self._path)
                    break
            copied = _state(self._path)
            finished = self._merged()
        else:
            finished.replace(self._path)
        _parts(self._path)[1].unlink(missing_ok=True)
        shutil.rmtree(self._folder)

    def _tidy_tables(self) -> None:
        """Keep queries on large tables quick.

        Every update replaces much of some narrow ones, whose deleted rows would pile up. And a build that was killed
        can lose DuckDB's counts of distinct values, without which it joins in the wrong order.
        """
        connection = self.job.connection
        own = {name if "." in name else f"main.{name}" for stage in pipeline.STAGES for name, *_ in stage.tables}
        for table, size, ids in self.job.query("runner/sizes", rows=_SMALL_ROWS).iter_rows():
            if table not in own:
                continue
            count, last = connection.sql(f"select count(*), coalesce(max(rowid), 0) from {table}").fetchall()[0]
            rewritten = "true" if 2 * count < size else f"rowid = {last}"  # counts are saved only with changed rows
            order = "order by entry_id" if "entry_id" in ids else ""
            if ids:
                connection.execute(f"analyze {table} ({', '.join(ids)})")
            with self.job.transaction():
                connection.execute(
                    f"create temporary table moved as from {table} where {rewritten}; "
                    f"delete from {table} where {rewritten}; insert into {table} from moved {order}; drop table moved"
                )

    def _merged(self) -> Path:
        """A new copy of the database with the work file's rows in qsdb's tables. All else stays as users made it."""
        logger.info("%s was written to during the build, and is copied again to keep those changes", self._path)
        merged = self._folder / "merged.duckdb"
        for part in _parts(merged):
            part.unlink(missing_ok=True)
        self._copy(merged)
        tables = [name for name, kind in schema.own_relations().items() if kind == "table"]
        with self._open(merged) as connection:
            schema.prepare(connection)
            connection.execute(f"attach {quote(str(self._work))} as work (read_only)")
            connection.execute("".join(f"truncate qsdb.{name};" for name in tables) + "checkpoint qsdb")
            for name in tables:
                connection.execute(f"insert into qsdb.{name} by name from work.{name}")
            connection.execute("checkpoint qsdb")
        return merged

    def _copy(self, target: Path) -> None:
        """Byte for byte, which is quick; or row by row, once updates have left too much of the file unused."""
        with Database(self._path) as old:
            waste = old.sql(sql.text("stages/runner/waste")).item()
        if waste > _MAX_WASTE and self._path.stat().st_size > _SMALL_BYTES:
            with self._open(target) as connection:
                connection.execute(f"attach {quote(str(self._path))} as old (read_only)")
                connection.execute("copy from database old to qsdb")
            return
        for source, copy in zip(_parts(self._path), _parts(target), strict=True):
            if source.exists():
                shutil.copyfile(source, copy)

    def _open(self, file: Path) -> duckdb.DuckDBPyConnection:
        connection = open_for_writing(file, self._request.jobs)
        # Runs save a fiftieth of the file, and make the positions of contacts three times as slow to read.
        return connection.execute("set disabled_compression_methods = 'rle'")

    def _close(self) -> None:
        with suppress(duckdb.Error):
            self.job.connection.close()


def open_for_writing(file: Path, threads: int, *, row_group: int = _ROW_GROUP) -> duckdb.DuckDBPyConnection:
    options = f"row_group_size {row_group}, storage_version '{_STORAGE}'"
    memory = f"{_MEMORY_SHARE * memory_limit():.0f}B"
    connection = attach(file, options, threads=threads, memory_limit=memory, temp_directory=f"{file}.spill")
    connection.execute("set max_vacuum_tasks = 0")  # merging row groups rewrites them, and the file never shrinks
    return connection


def _parts(path: Path) -> tuple[Path, Path]:
    """A database and its write-ahead log, which another program may have left."""
    return path, path.with_name(f"{path.name}.wal")


def _state(path: Path) -> str:
    """Changes with every commit."""
    return repr([file_status(part) for part in _parts(path)])


def _last_build(path: Path) -> str | None:
    """Changes with every build, and with nothing that users do to their own tables."""
    if not path.exists():
        return None
    with Database(path) as database:
        return repr(database.connection.sql("from qsdb_format").fetchall())


def _check_no_writer_here(path: Path) -> None:
    """DuckDB's lock keeps out other programs, but not this one's own connections, as in a notebook."""
    for descriptor in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        with suppress(OSError):
            is_writable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_RDWR
            if is_writable and os.path.samestat(os.fstat(descriptor), path.stat()):
                raise DatabaseError(f"this program has {path} open for writing; close that connection, and build again")
