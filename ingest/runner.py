"""Running stages: what is stale, what failed, and whether there is anything to do.

The table `build.items` records the inputs and the version that each item was last done with. An item is stale if
either has changed or it was left unfinished, so a failure is tried again by the next build.
"""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import polars as pl

from qsdb.ids import printable
from qsdb.ingest.batches import batched
from qsdb.ingest.columns import as_frames, joined
from qsdb.ingest.job import Job, Rows
from qsdb.ingest.progress import progress_bar
from qsdb.ingest.stage import AHEAD, Excerpts, Frames, Stage, Subject, Task, delete_rows
from qsdb.ingest.workers import Failure, Workers

_BATCHES_AT_ONCE = 25  # are loaded together, and written together: few large reads and writes beat many small
_BATCHES_FOR_EACH_WORKER = 4  # at least, so that a small job is shared out evenly
_COMMIT_SECONDS = 20


class _Loaded(NamedTuple):
    task: Task[Any]
    frames: Frames  # its stage's excerpts, for it and the tasks that were loaded with it


class _Outcome(NamedTuple):
    tasks: list[Task[Any]]
    result: Mapping[str, Any] | Failure  # by table


class _Ahead(NamedTuple):
    """The work that earlier stages have done for later ones, by the latter's names."""

    stages: Mapping[str, Stage[Any]]
    counts: Counter[str]
    cpu_seconds: dict[str, float]


def is_up_to_date(stages: Sequence[Stage[Any]], job: Job) -> bool:
    """It only reads."""
    return all(_stale_items(stage, job, _wanted(stage, job)).is_empty() for stage in stages)


def run_stages(stages: Sequence[Stage[Any]], job: Job, workers: Workers) -> pl.DataFrame:
    """The rows of `build_stages`."""

    def cpu_now(stage: Stage[Any]) -> float:
        """The children of a local stage are MMseqs2; those of another are workers, which report their own time."""
        others = sum(os.times()[2:4]) if stage.is_local else workers.cpu_seconds
        return time.process_time() + others - sum(ahead.cpu_seconds.values())

    ahead = _Ahead({stage.name: stage for stage in stages}, Counter(), defaultdict(float))
    rows = []
    for stage in stages:
        cpu, wall = cpu_now(stage), time.monotonic()
        count = _run(stage, job, workers, ahead) + ahead.counts[stage.name]
        spent = cpu_now(stage) - cpu + ahead.cpu_seconds[stage.name]
        rows.append((stage.name, count, spent, time.monotonic() - wall))
    return pl.DataFrame(rows, ["stage", "items", "cpu_seconds", "wall_seconds"], orient="row")


def adopt(stages: Sequence[Stage[Any]], job: Job, version: str) -> None:
    """Record what a migrated file holds as the work of another `version`: it stays until it is redone or outdated."""
    for stage in stages:
        with job.frame("wanted", _wanted(stage, job).select("item", "inputs")):
            job.run("runner/adopt", stage=stage.name, version=version)


def _wanted(stage: Stage[Any], job: Job) -> pl.DataFrame:
    wanted = stage.items(job)
    defaults = {"cost": pl.lit(1), "is_requested": pl.lit(True)}
    return wanted.with_columns(**{name: value for name, value in defaults.items() if name not in wanted})


def _stale_items(stage: Stage[Any], job: Job, wanted: pl.DataFrame) -> pl.DataFrame:
    with job.frame("wanted", wanted.select("item", "inputs", "is_requested")):
        return job.query("runner/stale", stage=stage.name, version=stage.version)


def _run(stage: Stage[Any], job: Job, workers: Workers, ahead: _Ahead) -> int:
    wanted = _wanted(stage, job)
    stale = _stale_items(stage, job, wanted)
    if stale.is_empty():
        return 0
    with job.transaction():
        _forget(stage, job, stale)
    due = wanted.join(stale.filter("is_due").select("item", "input_hash", "version"), "item", maintain_order="left")
    return _work(stage, job, workers, due, ahead) if len(due) else 0


def _forget(stage: Stage[Any], job: Job, stale: pl.DataFrame) -> None:
    with job.frame("stale", stale):
        job.run("runner/begin")
        if stage.forget:
            stage.forget(job)
        else:
            delete_rows(job, stage.tables, "select item from stale")


def _work(stage: Stage[Any], job: Job, workers: Workers, due: pl.DataFrame, ahead: _Ahead) -> int:
    open_tasks: Counter[str] = Counter()  # of each item; one that fails is never closed
    total = float(due["cost"].sum())
    limit = stage.batch_cost
    if not stage.is_local:
        limit = min(limit, total / (_BATCHES_FOR_EACH_WORKER * workers.size))
    outcomes = _outcomes(stage, workers, _batches(stage, job, due, open_tasks, limit))
    count = 0
    with progress_bar(stage.label, total, is_shown=job.request.progress) as advance:
        for part in _gathered(outcomes, _BATCHES_AT_ONCE * stage.batch_cost, advance):
            succeeded = [task for tasks, result in part if not isinstance(result, Failure) for task in tasks]
            open_tasks.subtract(item for task in succeeded for item in task.items)
            count += sum(task.count for task in succeeded)
            finished = {item for task in succeeded for item in task.items if not open_tasks[item]}
            with job.transaction():
                _write(stage, job, part, ahead)
                _finish(stage, job, due.filter(pl.col("item").is_in(finished)))
    _finish(stage, job, due.filter(~pl.col("item").is_in(set(open_tasks))))  # those that needed no task
    return count


def _batches(
    stage: Stage[Any], job: Job, due: pl.DataFrame, open_tasks: Counter[str], limit: float
) -> Iterator[list[_Loaded]]:
    costs = due["cost"].to_list()
    together = stage.excerpts.batches if stage.excerpts else _BATCHES_AT_ONCE
    for rows in batched(range(len(due)), costs.__getitem__, together * stage.batch_cost):
        tasks = list(stage.load(job, due[rows[0] : rows[-1] + 1]))
        open_tasks.update(item for task in tasks for item in task.items)
        frames: Frames = {}
        if stage.excerpts and tasks:
            with job.frame("task_keys", _keys(tasks).to_frame()):
                frames = stage.excerpts.fetch(job)
        yield from batched((_Loaded(task, frames) for task in tasks), attrgetter("task.cost"), limit)


def _outcomes(stage: Stage[Any], workers: Workers, batches: Iterable[list[_Loaded]]) -> Iterator[_Outcome]:
    work = partial(_do_batch, stage.work, stage.excerpts)
    results: Iterable[tuple[list[_Loaded], Frames | Failure]]
    if stage.is_local:
        results = ((batch, work(_packed(batch))) for batch in batches)
    else:
        results = workers.map(work, batches, _packed, attrgetter("task.memory"))
    return (_Outcome([each.task for each in batch], result) for batch, result in results)


def _keys(tasks: Iterable[Task[Any]]) -> pl.Series:
    return pl.Series("key", list({key for task in tasks for key in task.keys}), pl.String)


def _packed(batch: list[_Loaded]) -> tuple[list[Any], Frames]:
    """What a worker is sent."""
    is_needed = pl.col("key").is_in(_keys(each.task for each in batch).implode())
    frames = {name: rows.filter(is_needed).drop("key") for name, rows in batch[0].frames.items()}
    return [each.task.input for each in batch], frames


def _do_batch(work: Callable[[list[Any]], Rows], excerpts: Excerpts | None, packed: tuple[list[Any], Frames]) -> Frames:
    inputs, frames = packed
    return as_frames(work(excerpts.load(frames, inputs) if excerpts else inputs))


def _gathered(outcomes: Iterable[_Outcome], limit: float, advance: Callable[[float], None]) -> Iterator[list[_Outcome]]:
    """Runs of outcomes, each ended when their cost reaches `limit` or some seconds have passed."""
    part, total, since = [], 0.0, time.monotonic()
    for outcome in outcomes:
        cost = sum(task.cost for task in outcome.tasks)
        advance(cost)
        part.append(outcome)
        total += cost
        if total >= limit or time.monotonic() - since > _COMMIT_SECONDS:
            yield part
            part, total, since = [], 0.0, time.monotonic()
    if part:
        yield part


def _write(stage: Stage[Any], job: Job, outcomes: list[_Outcome], ahead: _Ahead) -> None:
    parts = defaultdict(list)
    for tasks, result in outcomes:
        if isinstance(result, Failure):
            _record_failure(stage, job, tasks[0], result.reason)
            continue
        for table, rows in result.items():
            parts[table].append(rows)
    tables = {table: joined(found) for table, found in parts.items()}
    if AHEAD in tables:
        for (name,), items in tables.pop(AHEAD).group_by("stage"):
            _record_ahead(ahead.stages[name], job, items)
            ahead.counts[name] += len(items)
            ahead.cpu_seconds[name] += float(items["cpu_seconds"].sum())
    stage.write(job, tables)


def _record_ahead(stage: Stage[Any], job: Job, items: pl.DataFrame) -> None:
    """Make way for the rows of items that are done before their stage has begun."""
    with job.frame("wanted", items):
        if len(stale := job.query("runner/recorded", stage=stage.name)):
            _forget(stage, job, stale)
        job.run("runner/adopt", stage=stage.name, version=stage.version)


def _record_failure(stage: Stage[Any], job: Job, task: Task[Any], reason: str) -> None:
    subject = task.subject or Subject(task.items[0], stage.name)
    facts = {"stage": stage.name, "reason": printable(reason), **subject._asdict()}
    with job.frame("failed", pl.DataFrame([{"item": item, **facts} for item in task.items])):
        job.run("runner/fail")


def _finish(stage: Stage[Any], job: Job, finished: pl.DataFrame) -> None:
    if len(finished):
        with job.frame("finished", finished.select("item", "input_hash")):
            job.run("runner/finish", stage=stage.name)
