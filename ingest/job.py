"""What every stage of a build works with: the request, and the database as it stands."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from qsdb import sql
from qsdb.ingest.request import Request

if TYPE_CHECKING:  # workers import the stages, and have no use for DuckDB
    from duckdb import DuckDBPyConnection

# By table: a frame, or dicts with the same keys, in which numpy arrays stand for lists.
Rows = Mapping[str, pl.DataFrame | Sequence[Mapping[str, Any]]]


@dataclass(frozen=True)
class Job:
    connection: "DuckDBPyConnection"
    request: Request

    def run(self, name: str, **parameters: Any) -> None:
        """Run a file of `sql/stages`. Only its last statement may take parameters."""
        self.connection.execute(sql.text(f"stages/{name}"), parameters)

    def query(self, name: str, **parameters: Any) -> pl.DataFrame:
        """Run one, and return the rows of the last statement."""
        return self.connection.sql(sql.text(f"stages/{name}"), params=parameters).pl()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes or none. A build that is stopped resumes after its last transaction."""
        self.connection.begin()
        yield
        self.connection.commit()

    @contextmanager
    def frame(self, name: str, rows: pl.DataFrame) -> Iterator[None]:
        """Let the block's SQL read `rows` as the table `name`."""
        self.connection.register(name, rows.to_arrow())
        yield
        self.connection.unregister(name)

    def insert(self, table: str, rows: pl.DataFrame) -> None:
        if len(rows):
            with self.frame("new_rows", rows):
                self.connection.execute(f"insert into {table} by name from new_rows")
