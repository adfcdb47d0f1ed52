"""What an export reads: the selected rows of tables, which DuckDB writes itself, and the data for its other files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote as percent_encoded

import duckdb
import polars as pl

from qsdb import sql
from qsdb.csv_text import guarded, guarded_sql
from qsdb.errors import QsdbError
from qsdb.store.connection import Database, quote
from qsdb.store.frames import NUMBERS, identifier
from qsdb.store.light import ATOMIC_VIEWS, is_light
from qsdb.store.narrowing import COLUMNS, CONDITIONS, UNPACKED, of_selected_entries, users_condition

if TYPE_CHECKING:
    from qsdb.store.trees import ClusterTree
    from qsdb.structure.model import Structure

FORMATS = {"parquet": "format parquet", "csv": "format csv", "tsv": "format csv, delimiter '\t'"}
PART_ATOMS = 20_000_000
MAX_WRITERS = 8  # threads, each with a row group in memory

Written = Iterator[tuple[Path, int]]  # files, each with its number of rows

_PACKED_ROWS = 2048  # in a row group of a table whose rows hold whole chains or interfaces
_BATCH_ENTRIES = 50
_BATCH_PAIRS = 2_000_000


class ExportSource:
    """A connection of an export's own, which holds its selection (see `qsdb.store.selection`)."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, *, format: int, is_selective: bool) -> None:
        self.connection = connection
        self._format = format
        self._is_selective = is_selective
        self._text_columns = dict(connection.sql(sql.text("queries/export/relations")).fetchall())
        if is_light(connection):
            self._text_columns = {name: own for name, own in self._text_columns.items() if name not in ATOMIC_VIEWS}

    @property
    def table_names(self) -> list[str]:
        return list(self._text_columns)

    def condition(self, name: str) -> str | None:
        """What keeps a table's selected rows; None for a user's own table that the selection cannot narrow."""
        if not self._is_selective:
            return "true"
        return CONDITIONS.get(name) or users_condition(self._text_columns[name])

    def is_in_parts(self, name: str) -> bool:
        """Whether it is a view that is too large to join in memory."""
        return name in UNPACKED and len(self._parts) > 1

    def write_table(self, name: str, folder: Path, format: str) -> Written:
        """One file, or a folder of numbered parts. A table that cannot be narrowed is written whole."""
        columns = COLUMNS.get(name, "*") if self._is_selective and self._format > 1 else "*"
        query = f"select {columns} from qsdb.main.{identifier(name)} where"
        if not self.is_in_parts(name):
            yield self._copy(f"{query} {self.condition(name) or 'true'}", folder / file_name(name, format))
            return
        (folder / name).mkdir()
        for number, (first, last) in enumerate(self._parts, 1):
            part = f"entry_id between {quote(first)} and {quote(last)}"
            condition = of_selected_entries(part) if self._is_selective else part
            yield self._copy(f"{query} {condition}", folder / name / f"{number:04}.{format}")

    def write_representatives(self, path: Path) -> Written:
        yield self._copy("from temp.representatives", path)

    def lone_chains(self) -> dict[str, str]:
        """By assembly, the one chain of it that represents a monomer that nobody deposited."""
        query = "select assembly_id, chain_id from temp.representatives where chain_id is not null"
        return dict(self.connection.sql(query).fetchall())

    def fasta_records(self) -> Iterator[str]:
        rows = self.connection.execute(sql.text("queries/export/fasta"))
        while batch := rows.fetchmany(10_000):
            yield from (record for (record,) in batch)

    def nucleic_acids(self) -> pl.DataFrame:
        """One row per chain: `entry_id`, `nucleotides`, and its FASTA `record`."""
        return self.connection.sql(sql.text("queries/export/nucleic_acids", self._format)).pl()

    def assembly_ids(self) -> set[str]:
        return set(self._column("from selected_assemblies"))

    def structures(self) -> "Iterator[tuple[str, Structure]]":
        """The selected entries, by id."""
        from qsdb.store.loading import load_structures

        entries = self._column("from selected_entries order by 1")
        for start in range(0, len(entries), _BATCH_ENTRIES):
            yield from load_structures(self.connection, entries[start : start + _BATCH_ENTRIES]).items()

    def trees(self) -> "Iterator[tuple[str, ClusterTree]]":
        """Of the selected assemblies' clusters, by id."""
        from qsdb.store.trees import load_trees

        for batch in self._column(sql.text("queries/export/tree_batches"), {"pairs": _BATCH_PAIRS}):
            yield from load_trees(self.connection, batch)

    def entry_sequences(self) -> pl.DataFrame:
        """One row per entry, with the lists `sequences` and `nucleotides`."""
        entries = self.connection.sql(sql.text("queries/export/entry_sequences")).pl()
        strands = self.nucleic_acids().group_by("entry_id").agg("nucleotides")
        joined = entries.join(strands, on="entry_id", how="left", maintain_order="left")
        return joined.with_columns(pl.col("nucleotides").fill_null([]))

    @cached_property
    def _parts(self) -> list[tuple[str, str]]:
        """The first and last entry of each run that is unpacked at once."""
        return self.connection.execute(sql.text("queries/export/entry_parts"), {"atoms": PART_ATOMS}).fetchall()

    def _copy(self, query: str, path: Path) -> tuple[Path, int]:
        format = path.suffix.removeprefix(".")
        options = FORMATS[format]
        shape = self.connection.sql(query)
        if format != "parquet":
            query = f"select {', '.join(map(_csv_column, shape.columns, shape.types))} from ({query})"
        elif any(str(kind).endswith(("INT[]", "INTEGER[]", "BLOB")) for kind in shape.types):
            options += f", row_group_size {_PACKED_ROWS}"
        return path, self._column(f"copy ({query}) to {quote(str(path))} ({options})")[0]

    def _column(self, query: str, parameters: dict[str, Any] | None = None) -> list[Any]:
        return [row[0] for row in self.connection.execute(query, parameters).fetchall()]


@contextmanager
def export_source(database: Database, *, is_selective: bool) -> Iterator[ExportSource]:
    with database.connection.cursor() as connection:
        connection.execute("use qsdb")
        try:
            yield ExportSource(connection, format=database.format, is_selective=is_selective)
        except duckdb.Error as error:  # a full disk, too little memory, or a user's view that no longer works
            raise QsdbError(f"nothing was exported: {str(error).splitlines()[0]}") from None


def limit_threads(database: Database, threads: int) -> None:
    database.connection.execute(f"set threads = {min(threads, MAX_WRITERS):d}")


def provenance(database: Database) -> dict[str, Any]:
    """What a manifest says of the database."""
    facts = database.sql("select version as format_version, written_by, signature from qsdb_format").row(0, named=True)
    return {"name": database.path.name, **facts, "stage_versions": dict(database.query("stage_versions").rows())}


def file_name(name: str, suffix: str) -> str:
    """For a table or an assembly, whose name may hold a slash."""
    return f"{percent_encoded(name, safe=' +')}.{suffix}"


def _csv_column(name: str, kind: duckdb.sqltypes.DuckDBPyType) -> str:
    value = identifier(name)
    if kind.id not in (*NUMBERS, "list", "array", "date"):
        value = guarded_sql(f"{value}::varchar")
    return f"{value} as {identifier(guarded(name))}"
