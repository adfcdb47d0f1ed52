"""What a stage of the build declares. `runner.py` does the rest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import polars as pl

from qsdb.ingest.job import Job, Rows

Input = TypeVar("Input")
Frames = Mapping[str, pl.DataFrame]

WHOLE = "all"  # the one item of a stage that is redone as a whole
AHEAD = "ahead"  # among a worker's tables: the `stage`, `item`, `inputs` and `cpu_seconds` of a later stage's work


class Table(NamedTuple):
    """A table that a stage writes to."""

    name: str
    item: str = f"'{WHOLE}'"  # SQL: the item that a row belongs to
    condition: str = "true"  # SQL: the stage's own rows, in a table that it shares


class Subject(NamedTuple):
    """What `skipped` calls a task that fails."""

    source: str
    kind: str
    entry_id: str | None = None


@dataclass(frozen=True, eq=False)
class Task(Generic[Input]):
    """The least work that a worker can be given. An item is done once all the tasks that name it are."""

    items: Sequence[str]
    input: Input
    cost: float = 0
    count: int = 1  # what it adds to `build_stages.items`
    subject: Subject | None = None  # by default, its first item
    memory: float = 0  # bytes that its worker needs, if that can be much
    keys: Sequence[str] = ()  # of the rows of its stage's `excerpts` that it needs


class Excerpts(NamedTuple):
    """How a stage's workers load their own inputs. `excerpts.py` has the usual kinds."""

    fetch: Callable[[Job], Frames]  # rows with a column `key`, for those in the frame `task_keys`
    load: Callable[[Frames, list[Any]], list[Any]]  # in a worker: from those rows and tasks' inputs to `work`'s
    batches: int = 25  # are fetched at once; more if their rows are scattered, since each fetch then reads whole tables


def insert_rows(job: Job, rows: Mapping[str, pl.DataFrame]) -> None:
    for table, frame in rows.items():
        job.insert(table, frame)


@dataclass(frozen=True, eq=False)
class Stage(Generic[Input]):
    """A step of the build, done item by item: for each entry, say, or each cluster.

    `items` lists every item that the database should hold results for, in the order to do them in:

    item          its name
    inputs        text that changes whenever its result would; null if what is stored is to stand
    cost          optional: in the units of `batch_cost`
    is_requested  optional: false if this build may only forget an outdated result, and not compute one

    The runner compares that with what was done, and forgets the stale items. `load` gets the rows of those that are
    due, with the stage's `version`, and turns them into tasks. Workers run `work` on the inputs of some tasks at a
    time, and `write` stores what they return. That may include a later stage's rows, for the items listed in AHEAD.
    """

    name: str
    label: str  # of its progress bar
    version: str  # raise it when the method's results change
    needs: Sequence["Stage[Any]"]
    tables: Sequence[Table]
    items: Callable[[Job], pl.DataFrame]
    load: Callable[[Job, pl.DataFrame], Iterable[Task[Input]]]
    work: Callable[[list[Input]], Rows]
    write: Callable[[Job, Mapping[str, pl.DataFrame]], None] = insert_rows
    forget: Callable[[Job], None] | None = None  # reads the frame `stale`; by default its items' rows leave `tables`
    batch_cost: float = 1
    is_local: bool = False  # `work` runs in the build's own process, and the build stops if it fails
    excerpts: Excerpts | None = None


def delete_rows(job: Job, tables: Iterable[Table], items: str) -> None:
    """Delete the rows of the items that a query lists."""
    for table in tables:
        job.connection.execute(f"delete from {table.name} where {table.item} in ({items}) and {table.condition}")
