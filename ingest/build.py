"""Creating and updating a database.

A stage is a module with a NAME, the VERSION of its method, `reset(job)`, which discards what an older version stored,
and `run(job)`, which does whatever the database still lacks and returns how many items that was.
"""

import hashlib
import logging
import os
import time
from collections.abc import Iterable
from contextlib import closing
from importlib import import_module
from pathlib import Path
from types import ModuleType

import duckdb
import polars as pl
from loky import cpu_count

from qsdb import sql
from qsdb.errors import DatabaseError, InputError
from qsdb.files import PathLike
from qsdb.ingest.entries import list_files
from qsdb.ingest.job import Job
from qsdb.ingest.workers import Workers
from qsdb.ingest.workspace import work_file, writer_lock
from qsdb.store.connection import Database, database_path

logger = logging.getLogger("qsdb")


def build(
    *paths: PathLike | Iterable[PathLike],
    db: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    prune: bool = False,
    interfaces: bool = True,
    alignments: PathLike | None = None,
    sequence_db: PathLike | None = None,
    progress: bool = False,
) -> pl.DataFrame:
    """Bring the database up to date with files and folders of structures; one row per stage, as in `build_stages`.

    `prune` removes the entries whose files have gone from those folders. `alignments` (a folder) or `sequence_db`
    (a FASTA file) adds the evolutionary signals. `scheduler` is the address of a Dask scheduler.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}")
    if (alignments or sequence_db) and not interfaces:
        raise InputError("evolutionary signals need the interface stage; drop --no-interfaces")
    jobs, path = jobs or cpu_count(), database_path(db).resolve()
    given = [_absolute(p) for group in paths for p in ([group] if isinstance(group, str | os.PathLike) else group)]
    files = list_files(given, path, prune=prune)
    signals = [_absolute(source) if source else None for source in (alignments, sequence_db)]
    if missing := [source for source in signals if source and not source.exists()]:
        raise InputError(f"there is no file or folder {missing[0]}")
    names = ["entries", "clusters", "scores", "trees"] + ["interfaces"] * interfaces + ["evolution"] * any(signals)
    stages = [import_module(f"qsdb.ingest.{name}") for name in names]
    methods = [stage.VERSION for stage in stages], [sql.text(name) for name in sql.names("schema") + sql.names("views")]
    signature = hashlib.sha256(repr((sorted(files.items()), methods)).encode()).hexdigest()
    with writer_lock(path):
        before = pl.DataFrame(schema={"entry_id": pl.String, "sha256": pl.String})
        if path.exists():
            with Database(path) as old:
                if not (prune or any(signals)) and old.sql(sql.text("stages/is_up_to_date"), [signature]).item():
                    logger.info("%s is up to date: %s", path, _summary(old))
                    return old.sql("from build_stages").clear()
                before = old.sql("select entry_id, sha256 from entries")
        try:
            with (
                closing(Workers(jobs, scheduler)) as workers,
                work_file(path, command=[sorted(map(str, given)), prune], signature=signature, jobs=jobs) as connection,
            ):
                job = Job(connection, workers, given, files, path, prune, signals[0], signals[1], progress)
                report = pl.DataFrame([_run(stage, job) for stage in stages])
                with job.transaction(), job.frame("entries_before", before):
                    connection.execute(sql.text("stages/record_changes"))
                    connection.execute("delete from build_stages")
                    job.insert("build_stages", report)
        except (duckdb.Error, OSError) as error:
            raise DatabaseError(
                f"the build of {path} stopped: {' '.join(str(error).split())[:300]}. Nothing is lost, and the same "
                "command carries on from here"
            ) from error
        with Database(path) as new:
            logger.info("%s: %s", path, _summary(new))
    return report


def _absolute(path: PathLike) -> Path:
    """Folders' links are resolved, but not a file's own, whose name is its id."""
    path = Path(path).expanduser()
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _run(stage: ModuleType, job: Job) -> dict[str, object]:
    def cpu_now() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system + job.workers.cpu_seconds

    cpu, wall = cpu_now(), time.monotonic()
    stored = job.connection.execute("select version from stage_versions where stage = ?", [stage.NAME]).fetchall()
    if stored != [(str(stage.VERSION),)]:
        with job.transaction():
            stage.reset(job)
            job.connection.execute("delete from stage_versions where stage = ?", [stage.NAME])
            job.connection.execute("insert into stage_versions values (?, ?, null)", [stage.NAME, str(stage.VERSION)])
    items = stage.run(job)
    return {
        "stage": stage.NAME,
        "items": items,
        "cpu_seconds": cpu_now() - cpu,
        "wall_seconds": time.monotonic() - wall,
    }


def _summary(database: Database) -> str:
    counts = database.sql(sql.text("queries/summary")).row(0, named=True)
    text = "{entries:,} entries, {assemblies:,} assemblies, {clusters:,} sequence clusters, {scores:,} scores".format(
        **counts
    )
    skipped = "; skipped {files:,} files, {parts:,} assemblies and {chains:,} chains (qsdb sql 'from skipped')"
    if counts["example"]:
        skipped += "\nFor one, {example}"
    return text + (skipped.format(**counts) if counts["files"] + counts["parts"] + counts["chains"] else "")
