"""Creating and updating a database."""

import logging
import os
from collections.abc import Iterable
from contextlib import closing
from typing import Literal

import duckdb
import polars as pl
from loky import cpu_count

from qsdb.errors import DatabaseError, InputError
from qsdb.files import PathLike
from qsdb.ingest import pipeline, runner
from qsdb.ingest.job import Job
from qsdb.ingest.request import Request, absolute, alignment_listing, sequence_database, structure_listing
from qsdb.ingest.schema import is_current
from qsdb.ingest.summary import describe_changes, describe_contents, warn_of_failures, why_nothing_is_stored
from qsdb.ingest.workers import Workers
from qsdb.ingest.workspace import Workspace, writer_lock
from qsdb.outputs import check_utf8
from qsdb.store.connection import Database, database_path
from qsdb.store.light import is_light
from qsdb.store.states import load_groups

_WORKERS_NEED = ("qsdb.ingest.runner", "qsdb.ingest.stages.entries.rows", "qsdb.numba_internals")
_WORKER_BYTES = 2**20  # of files, which take as long to store as a worker takes to start

logger = logging.getLogger("qsdb")


def build(
    *paths: PathLike | Iterable[PathLike],
    db: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    prune: bool = False,
    max_removed: int | None = None,
    breaks: Literal["split", "join"] | None = None,
    interfaces: bool = True,
    alignments: PathLike | None = None,
    sequence_db: PathLike | None = None,
    progress: bool = False,
) -> pl.DataFrame:
    """Bring the database up to date with files and folders of structures; one row per stage, as in `build_stages`.

    `prune` removes the entries whose files have gone from those folders, unless so many have that it looks like an
    accident; `max_removed` says how many may go. `breaks` is as for `score`. `alignments` (a folder) or
    `sequence_db` (a FASTA file) adds the evolutionary signals. `scheduler` is the address of a Dask scheduler.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}")
    if (alignments or sequence_db) and not interfaces:
        raise InputError("evolutionary signals need the interface stage; drop --no-interfaces")
    if breaks not in (None, "split", "join"):
        raise InputError(f"breaks is split or join, not {breaks!r}")
    if max_removed is not None and not (prune and max_removed >= 0):
        raise InputError("--max-removed is the number of entries, 0 or more, that --prune may remove; give both")
    path = check_utf8(database_path(db).resolve())
    given = [absolute(p) for group in paths for p in ([group] if isinstance(group, str | os.PathLike) else group)]
    request = Request(
        db=path,
        paths=given,
        files=structure_listing(given, path, prune=prune),
        prune=prune,
        max_removed=max_removed,
        breaks=breaks,
        interfaces=interfaces,
        alignments=alignment_listing(absolute(alignments)) if alignments else {},
        sequence_db=sequence_database(absolute(sequence_db)) if sequence_db else None,
        jobs=jobs or cpu_count(),
        progress=progress,
    )
    try:
        with writer_lock(path):
            return _build(request, scheduler)
    except (duckdb.Error, OSError) as error:
        raise DatabaseError(
            f"the build of {path} stopped: {' '.join(str(error).split())[:300]}. Nothing is lost, and the same "
            "command carries on from here"
        ) from error


def _worker_count(request: Request) -> int:
    """Only a new database's work can be told from its files."""
    if request.db.exists() or request.evolution:
        return request.jobs
    return min(request.jobs, 1 + sum(file.size for file in request.files.values()) // _WORKER_BYTES)


def _build(request: Request, scheduler: str | None) -> pl.DataFrame:
    before = pl.DataFrame(schema={"entry_id": pl.String, "sha256": pl.String})
    groups = pl.DataFrame(schema=dict.fromkeys(("assembly_id", "cluster_id", "complex_id", "state_id"), pl.String))
    if request.db.exists():
        with Database(request.db) as old:
            if is_light(old.connection):
                raise DatabaseError(f"{request.db} is a light copy; update the full database, and copy it again")
            if is_current(old) and runner.is_up_to_date(pipeline.STAGES, Job(old.connection, request)):
                logger.info("%s is up to date: %s", request.db, describe_contents(old))
                return old.sql("from build_stages").clear()
            before = old.sql("select entry_id, sha256 from entries")
            groups = load_groups(old)
    with closing(Workers(_worker_count(request), scheduler)) as workers:
        workers.warm_up(*_WORKERS_NEED)
        with Workspace(request) as workspace:
            job = workspace.job
            report = runner.run_stages(pipeline.STAGES, job, workers)
            if reason := why_nothing_is_stored(job):
                workspace.discard()
                raise InputError(reason)
            with job.transaction(), job.frame("entries_before", before):
                changes = job.query("runner/record_changes")
                with job.frame("groups_before", groups), job.frame("changed_entries", changes):
                    regroupings = job.query("states/regroupings")
                job.connection.execute("delete from build_stages")
                job.insert("build_stages", report)
            workspace.publish()
    with Database(request.db) as new:
        logger.info("%s: %s", request.db, describe_contents(new))
        if len(before):
            logger.info("%s", describe_changes(changes, regroupings))
        warn_of_failures(new)
    return report
