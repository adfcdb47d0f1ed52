"""The rows of many queries, from several processes if there are enough to repay their start."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from functools import cache
from pathlib import Path

import polars as pl

from qsdb.api.lookup import BATCH, answer_batches, rank_templates
from qsdb.errors import QsdbError
from qsdb.files import PathLike
from qsdb.memory import memory_limit
from qsdb.processes import local_pool
from qsdb.store.connection import Database
from qsdb.store.templates import load_labels
from qsdb.templates.candidates import why_no_templates
from qsdb.templates.query import Limits, Query
from qsdb.templates.ranker import load_ranker
from qsdb.templates.rows import answer_rows

_WORKER_BYTES = 1.5e9
_QUEUE = 2  # batches for each worker

Outcome = tuple[pl.DataFrame, str]  # a query's rows, and why there are none

logger = logging.getLogger("qsdb")


def ranked_templates(
    database: Database, queries: Sequence[Query], limits: Limits, ranker: PathLike | None, jobs: int | None
) -> Iterator[pl.DataFrame]:
    """All the rows of each query in turn."""
    workers = _worker_count(len(queries), jobs)
    if workers > 1:
        outcomes = _shared_out(database.path.absolute(), queries, limits, ranker, workers)
    else:
        outcomes = _outcomes(database, queries, limits, ranker, jobs)
    for rows, why in outcomes:
        if why:
            logger.warning("%s", why)
        yield rows


def _worker_count(queries: int, jobs: int | None) -> int:
    if queries < 2 * BATCH:
        return 1
    from loky import cpu_count

    return int(min(jobs or cpu_count(), queries // BATCH, memory_limit() // _WORKER_BYTES))


def _outcomes(
    database: Database, queries: Sequence[Query], limits: Limits, ranker: PathLike | None, jobs: int | None
) -> Iterator[Outcome]:
    model = load_ranker(ranker)
    for answers in answer_batches(database, queries, limits, jobs=jobs):
        predicted = iter(rank_templates(database, [lookup for answer in answers for lookup in answer.lookups], model))
        labels = load_labels(database, (key for answer in answers for key in answer.entry_ids))
        for answer in answers:
            rows = answer_rows(answer, [next(predicted) for _ in answer.lookups], labels)
            yield rows, "" if answer.lookups else why_no_templates(answer.findings, limits)


def _shared_out(
    path: Path, queries: Sequence[Query], limits: Limits, ranker: PathLike | None, workers: int
) -> Iterator[Outcome]:
    pool, running = local_pool(workers), deque[Future]()
    try:
        for start in range(0, len(queries), BATCH):
            running.append(pool.submit(_work, path, queries[start : start + BATCH], limits, ranker))
            if len(running) > _QUEUE * workers:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    except BrokenExecutor:
        raise QsdbError("a worker process crashed, and may need more memory; try fewer --jobs") from None
    finally:
        pool.shutdown(kill_workers=True)


def _work(path: Path, queries: Sequence[Query], limits: Limits, ranker: PathLike | None) -> list[Outcome]:
    return list(_outcomes(_opened(path), queries, limits, ranker, 1))


@cache
def _opened(path: Path) -> Database:
    database = Database(path)
    database.connection.execute(f"set threads = 1; set memory_limit = '{_WORKER_BYTES / 2:.0f}B'")
    return database
