"""The files of an export. Each writer reads the selection, and yields the paths and row counts of what it wrote."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from urllib.parse import quote as quote_name

import polars as pl
from duckdb import DuckDBPyConnection

from qsdb import sql
from qsdb.csv_text import FORMULA_START
from qsdb.store.connection import quote
from qsdb.store.selection import SELECTED_CLUSTERS, condition_on

FORMATS = {"parquet": "format parquet", "csv": "format csv", "tsv": "format csv, delimiter '\t'"}
PART_ATOMS = 20_000_000

Written = Iterator[tuple[Path, int]]

_FORMULA_CODES = tuple(code for code in range(128) if re.match(FORMULA_START, chr(code)))
_PACKED_ROWS = 2048  # in a row group of a table whose rows hold whole chains or interfaces
_BATCH_ENTRIES = 50
_BATCH_PAIRS = 2_000_000

logger = logging.getLogger("qsdb")


@dataclass(frozen=True)
class Writer:
    connection: DuckDBPyConnection  # with a selection
    folder: Path
    format: str
    is_selective: bool

    @cached_property
    def parts(self) -> list[tuple[str, str]]:
        """The first and last entry of each run that is unpacked at once."""
        return self.connection.execute(sql.text("queries/export/entry_parts"), {"atoms": PART_ATOMS}).fetchall()

    def table(self, name: str, *, is_unpacked: bool) -> Written:
        """One file, or a folder of numbered ones for a view that is too large to join in memory."""
        source = f"from {_identifier(name)}"
        columns = self.connection.sql(source).columns
        query = f"{source} where {condition_on(columns) if self.is_selective else 'true'}"
        if not is_unpacked or len(self.parts) < 2:
            yield self._copy(query, name)
            return
        (self.folder / name).mkdir()
        for number, (first, last) in enumerate(self.parts, 1):
            yield self._copy(f"{query} and entry_id between {quote(first)} and {quote(last)}", f"{name}/{number:04}")

    def fasta(self) -> Written:
        path, count = self.folder / "sequences.fasta", 0
        rows = self.connection.execute(sql.text("queries/export/fasta"))
        with path.open("w", encoding="utf-8", newline="\n") as stream:
            while batch := rows.fetchmany(10_000):
                stream.writelines(record for (record,) in batch)
                count += len(batch)
        yield path, count

    def mmcif(self) -> Written:
        from qsdb.store.loading import load_structures
        from qsdb.structure.write import mmcif_block, to_gemmi

        (self.folder / "mmcif").mkdir()
        wanted = set(self._column("from selected_assemblies"))
        entries = self._column("from selected_entries order by 1")
        for start in range(0, len(entries), _BATCH_ENTRIES):
            batch = entries[start : start + _BATCH_ENTRIES]
            for entry_id, structure in load_structures(self.connection, batch).items():
                for assembly in structure.assemblies:
                    if (name := f"{entry_id}-{assembly.name}") not in wanted:
                        continue
                    model = to_gemmi(structure.chains, assembly, name=name, title=structure.title)
                    if not len(model[0]):
                        logger.warning("%s has no chain of amino acids, so it gets no mmCIF file", name)
                        continue
                    path = self.folder / "mmcif" / f"{quote_name(name, safe=' +')}.cif"
                    path.write_text(mmcif_block(model).as_string(), encoding="utf-8")
                    yield path, model[0].count_atom_sites()

    def trees(self) -> Written:
        from qsdb.store.trees import load_trees

        (self.folder / "trees").mkdir()
        batches = self.connection.sql(
            f"select cluster_id, sum(1000 + oligomer_count ** 2) over (order by cluster_id) // {_BATCH_PAIRS} "
            f"from clusters where cluster_id in {SELECTED_CLUSTERS} and oligomer_count > 1 order by 1"
        ).fetchall()
        if not batches:
            logger.warning("no selected cluster has two oligomers, so there is no tree to write")
        for _, batch in groupby(batches, lambda row: int(row[1])):
            for cluster_id, tree in load_trees(self.connection, (row[0] for row in batch)):
                path = self.folder / "trees" / f"{cluster_id}.nwk"
                path.write_text(tree.newick(), encoding="utf-8")
                yield path, len(tree.leaves)
                yield self._matrix(path.with_suffix(f".{self.format}"), tree.leaves, pl.DataFrame(tree.matrix))

    def splits(self, *, test_share: float, identity: float, seed: int, threads: int) -> Written:
        from qsdb.learning.splits import split_entries

        entries = self.connection.sql(sql.text("queries/export/entry_sequences")).pl()
        groups, is_test = split_entries(
            entries["sequences"].to_list(), test_share=test_share, identity=identity, seed=seed, threads=threads
        )
        sides = pl.when(pl.Series(is_test)).then(pl.lit("test")).otherwise(pl.lit("train"))
        rows = entries.select("entry_id", split=sides, homology_group=pl.Series(groups))
        logger.info(
            "%d of %d entries are for testing; the largest of %d groups of homologues has %d",
            *(is_test.sum(), len(rows), len(set(groups)), rows["homology_group"].unique_counts().max()),
        )
        self.connection.register("splits", rows)
        yield self._copy("from splits", "splits")

    def _matrix(self, path: Path, names: Sequence[str], scores: pl.DataFrame) -> tuple[Path, int]:
        if self.format != "parquet":
            names = [re.sub(FORMULA_START, r"'\1", name) for name in names]
        scores.columns = list(names)
        scores.insert_column(0, pl.Series("assembly_id", names))
        if self.format == "parquet":
            scores.write_parquet(path)
        else:
            scores.write_csv(path, separator="," if self.format == "csv" else "\t")
        return path, len(names)

    def _copy(self, query: str, stem: str) -> tuple[Path, int]:
        path, options, shape = self.folder / f"{stem}.{self.format}", FORMATS[self.format], self.connection.sql(query)
        kinds = dict(zip(map(_identifier, shape.columns), map(str, shape.types), strict=True))
        if self.format != "parquet":
            query = f"select {', '.join(_as_text(*column) for column in kinds.items())} from ({query})"
        elif any(kind.endswith(("INT[]", "INTEGER[]", "BLOB")) for kind in kinds.values()):
            options += f", row_group_size {_PACKED_ROWS}"
        return path, self.connection.execute(f"copy ({query}) to {quote(str(path))} ({options})").fetchall()[0][0]

    def _column(self, query: str) -> list[str]:
        return [row[0] for row in self.connection.sql(query).fetchall()]


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _as_text(column: str, kind: str) -> str:
    """A column for CSV, with an apostrophe before any text that a spreadsheet would run."""
    if kind != "VARCHAR":
        return column
    return f"case when ascii({column}) in {_FORMULA_CODES} then '''' || {column} else {column} end as {column}"
