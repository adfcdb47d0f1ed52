"""What every stage of a build works with: the work file, the workers and the progress bar."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection

from qsdb import sql
from qsdb.ingest.progress import progress_bar
from qsdb.ingest.workers import Workers

Rows = Mapping[str, Sequence[Mapping[str, Any]]]  # by table

_COMMIT_SECONDS = 20


@dataclass(frozen=True)
class Job:
    connection: DuckDBPyConnection
    workers: Workers
    paths: Sequence[Path]  # as given
    files: Mapping[str, tuple[int, int]]  # under them: size and time of modification
    db: Path = Path()  # where the finished database goes
    prune: bool = False
    alignments: Path | None = None
    sequence_db: Path | None = None
    show_progress: bool = False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes or none. A build that is stopped resumes after its last transaction."""
        self.connection.begin()
        yield
        self.connection.commit()

    @contextmanager
    def frame(self, name: str, rows: pl.DataFrame) -> Iterator[None]:
        """Let the block's SQL read `rows` as the table `name`."""
        self.connection.register(name, rows)
        yield
        self.connection.unregister(name)

    def insert(self, table: str, rows: pl.DataFrame | Sequence[Mapping[str, Any]]) -> None:
        """Append a frame, or dicts with the same keys, in which numpy arrays stand for lists."""
        if len(rows):
            with self.frame("new_rows", rows if isinstance(rows, pl.DataFrame) else as_frame(rows)):
                self.connection.execute(f"insert into {table} by name from new_rows")

    def remove_entries(self, entry_ids: Sequence[str]) -> None:
        """Delete entries from every table of the schema that has an `entry_id`."""
        if not entry_ids:
            return
        schema = "".join(map(sql.text, sql.names("schema")))
        with self.frame("gone_entries", pl.DataFrame({"entry_id": entry_ids})):
            self.connection.execute(sql.text("stages/forget_scores"))
            for table in re.findall(r"create table if not exists (\w+)", schema):
                if "entry_id" in self.connection.table(table).columns:
                    self.connection.execute(f"delete from {table} where entry_id in (from gone_entries)")

    def progress(self, label: str, total: float) -> AbstractContextManager[Callable[[float], None]]:
        return progress_bar(label, total, is_shown=self.show_progress)


def gathered(results: Iterable[tuple[Rows, float]], limit: float) -> Iterator[Rows]:
    """Workers' rows, joined until their sizes reach `limit` or some seconds pass: few large writes beat many small."""
    rows: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    total, since = 0.0, time.monotonic()
    for part, size in results:
        for table, more in part.items():
            rows[table] += more
        total += size
        if total >= limit or time.monotonic() - since > _COMMIT_SECONDS:
            yield rows
            rows, total, since = defaultdict(list), 0.0, time.monotonic()
    if rows:
        yield rows


def as_frame(rows: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame([pl.Series(name, [row[name] for row in rows], strict=False) for name in rows[0]])
