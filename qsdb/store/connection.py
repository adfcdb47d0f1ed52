"""Opening a database, and asking it questions."""

import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb

from qsdb import sql
from qsdb.errors import DatabaseError, InputError, encoding_error, is_interruption
from qsdb.files import PathLike
from qsdb.ids import pdb_id
from qsdb.memory import memory_limit
from qsdb.outputs import check_utf8
from qsdb.scoring import DEFAULT_THRESHOLD
from qsdb.store.frames import HELD_BY_POLARS, PRINTABLE, to_frame
from qsdb.store.read_only import check_reading

if TYPE_CHECKING:
    import polars as pl

DEFAULT_NAME = "qsdb.duckdb"
_MEMORY_SHARE = 0.6  # of the job's; results need the rest
# Up to so many ids of a join or a subquery, DuckDB skips the row groups that have none of them. Its own limit is 50.
_LISTED_IDS = 1000

Parameters = Mapping[str, Any] | Sequence[Any] | None


class Database:
    """A read-only view of a database as it was when opened; a build that replaces the file does not disturb it."""

    def __init__(self, path: PathLike | None = None) -> None:
        self.path = database_path(path)
        if not self.path.is_file():
            raise DatabaseError(
                f"there is no finished database at {self.path}; make one with `qsdb build` or `qsdb demo`, "
                "or name another with --db"
            )
        # DuckDB makes this folder if it must, and removes it.
        spill = str(Path(tempfile.gettempdir(), f"qsdb-{uuid.uuid4().hex}"))
        memory = f"{_MEMORY_SHARE * memory_limit():.0f}B"
        try:
            self.connection = attach(self.path, "read_only", temp_directory=spill, memory_limit=memory)
            self.connection.execute(f"set global dynamic_or_filter_threshold = {_LISTED_IDS}")
            version, is_complete = self.connection.sql("select version, is_complete from qsdb_format").fetchall()[0]
        except (duckdb.Error, IndexError) as error:
            if "lock" in str(error).replace("block", ""):
                raise DatabaseError(f"another program has {self.path} open for writing; close it there") from None
            raise DatabaseError(f"{self.path} is not a qsdb database, or is damaged; name another with --db") from None
        if version > sql.FORMAT_VERSION:
            raise DatabaseError(
                f"{self.path} has format {version}, newer than this qsdb's {sql.FORMAT_VERSION}; upgrade qsdb"
            )
        self.format: int = version
        if not is_complete:
            raise DatabaseError(f"{self.path} is the work file of an unfinished build; run that `qsdb build` again")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"qsdb.open({str(self.path)!r})"

    def close(self) -> None:
        self.connection.close()

    def sql(self, query: str, parameters: Parameters = None) -> "pl.DataFrame":
        """The rows of a query that only reads. Parameters fill `?` or `$name` in it.

        Values that polars has no type for, such as intervals, come as text.
        """
        with _explained():
            return to_frame(self.relation(query, parameters), HELD_BY_POLARS)

    def query(self, name: str, parameters: Parameters = None) -> "pl.DataFrame":
        """The rows of one of qsdb's own files in `sql/queries`, as it is written for this file's format."""
        with _explained():
            relation = self.connection.sql(sql.text(f"queries/{name}", self.format), params=parameters)
            return to_frame(relation, HELD_BY_POLARS)

    def relation(self, query: str, parameters: Parameters = None) -> duckdb.DuckDBPyRelation:
        """The same as `sql`, as a DuckDB relation: to stream a result that is too large for memory."""
        with _explained():
            check_reading(self.connection, query)
            return self.connection.sql(query, params=parameters)

    def stats(self, threshold: float | Iterable[float] = DEFAULT_THRESHOLD) -> "pl.DataFrame":
        """The rows of `heterogeneity(t)` for one threshold or several. `qsdb.stats` also takes subsets."""
        thresholds = check_thresholds(threshold)
        return self.sql(" union all ".join(["from heterogeneity(?)"] * len(thresholds)), thresholds)

    def states(self, protein: str | None = None) -> "pl.DataFrame":
        """The same as `qsdb.states`."""
        from qsdb.store.states import load_states, ranked_complexes

        return ranked_complexes(self) if protein is None else load_states(self, protein).rows

    def show(self, id: str, *, threshold: float = DEFAULT_THRESHOLD) -> "pl.DataFrame":
        """An entry's assemblies (`is_own`), then an example of each other quaternary structure of the same proteins.

        A sequence cluster's id stands for its first entry. For a UniProt accession or a protein's name, the rows are an
        example of each quaternary structure that holds the protein, on its own (`is_alone`) and then in complexes.
        """
        from qsdb.store.showing import show

        return show(self, id, threshold).rows

    def changes(self) -> "pl.DataFrame":
        """What the last update added, revised and removed, with new quaternary structures first."""
        return self.sql(
            "from changes order by novelty <> 'new quaternary structure', novelty, change, entry_id, assembly_id"
        )

    def check(self) -> "pl.DataFrame":
        """One row per integrity query: the number of rows that break it, and the first of them."""
        import polars as pl

        rows = []
        for name in sql.names("checks"):
            query = sql.text(name, self.format)
            faults = self.sql(query)
            rule = query.partition("\n")[0].removeprefix("-- ")
            rows.append((name.rpartition("/")[2], len(faults), str(faults.row(0)) if len(faults) else None, rule))
        schema = {"check": pl.String, "faults": pl.Int64, "example": pl.String, "rule": pl.String}
        return pl.DataFrame(rows, pl.Schema(schema), orient="row")

    def resolve(self, id: str) -> tuple[str, str | None]:
        """The stored entry that `4HHB`, `pdb_00004hhb`, `4hhb-1` or `4hhb:1` means, and any assembly name."""
        if found := self.find_entry(id):
            return found
        hint = "`qsdb show` finds entries by protein, and the table `skipped` has the files left out"
        raise InputError(f"{self.path} has no entry {id.strip()!r}; {hint}")

    def find_entry(self, id: str) -> tuple[str, str | None] | None:
        """The same as `resolve`, or None."""
        id = id.strip()
        splits = [(id, None), *((id[:k], id[k + 1 :]) for k in range(len(id) - 2, 0, -1) if id[k] in "-:")]
        for text, name in splits:
            entry_id = pdb_id(text) or text
            for condition in ("entry_id = $1", "lower(entry_id) = lower($1)"):
                found = self.connection.execute(
                    f"select entry_id from entries where {condition}", [entry_id]
                ).fetchall()
                if len(found) == 1:
                    return found[0][0], name
        return None


def open(path: PathLike | None = None) -> Database:
    """Open a database for reading: `path`, or else QSDB_DB, or else qsdb.duckdb."""
    return Database(path)


def as_database(db: "Database | PathLike | None") -> Database:
    return db if isinstance(db, Database) else Database(db)


def database_path(path: PathLike | None) -> Path:
    chosen = Path(path or os.environ.get("QSDB_DB") or DEFAULT_NAME).expanduser()
    check_utf8(chosen.absolute())
    return chosen


def printable_rows(database: Database, query: str) -> "pl.DataFrame":
    """The rows of a user's query, with text in place of every value that is no number, list or struct."""
    # It runs on another thread: DuckDB sees Ctrl-C only between its tasks, and one task can take hours.
    with _explained(), ThreadPoolExecutor(1) as pool:
        rows = pool.submit(lambda: to_frame(database.relation(query), PRINTABLE))
        try:
            while not rows.done():
                wait([rows], timeout=0.1)  # after polars' signal handler, a wait with no end would go on
        finally:
            while not rows.done():
                database.connection.interrupt()
                wait([rows], timeout=0.1)
        return rows.result()


def attach(path: Path, options: str, **settings: Any) -> duckdb.DuckDBPyConnection:
    """A connection of its own to a file. `duckdb.connect(path)` would reuse one to a file since replaced."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, **settings})
    connection.execute("set enable_progress_bar = false")
    connection.execute(f"attach {quote(str(path.absolute()))} as qsdb (type duckdb, {options}); use qsdb")
    return connection


def quote(text: str) -> str:
    """A SQL string, for the few statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def check_thresholds(threshold: float | Iterable[float]) -> list[float]:
    is_one = isinstance(threshold, str) or not isinstance(threshold, Iterable) or getattr(threshold, "ndim", 1) == 0
    given: Any = [threshold] if is_one else threshold
    if not (thresholds := [check_threshold(each) for each in given]):
        raise InputError("give at least one threshold, a QS-score from 0 to 1")
    return thresholds


def check_threshold(threshold: float) -> float:
    with suppress(TypeError, ValueError):
        if 0 <= threshold <= 1:
            return float(threshold)
    raise InputError(f"the threshold is a QS-score from 0 to 1, not {threshold!r}")


@contextmanager
def _explained() -> Iterator[None]:
    """Turn what a query can raise into what a caller expects."""
    from polars.exceptions import PolarsError

    try:
        yield
    except (duckdb.Error, PolarsError) as error:
        raise InputError("the query failed: " + " ".join(str(error).partition("\n\n")[0].split())) from None
    except UnicodeEncodeError as error:
        raise encoding_error(error) from None
    except RuntimeError as error:
        if is_interruption(error):
            raise KeyboardInterrupt from None
        raise
