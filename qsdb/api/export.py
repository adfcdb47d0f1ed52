"""Bulk export: tables, sequences, coordinates, trees and splits, with a manifest."""

import json
import logging
import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from qsdb import sql
from qsdb.errors import InputError, QsdbError
from qsdb.files import PathLike
from qsdb.store.connection import DEFAULT_THRESHOLD, Database, as_database, check_threshold
from qsdb.store.selection import keep_representatives, select
from qsdb.store.writers import FORMATS, Writer, Written

MANIFEST = "manifest.json"
MEMORY = "4GB"  # DuckDB would otherwise keep every block that it reads, up to most of the machine's memory
MAX_WRITERS = 8  # threads, each with a row group in that memory

logger = logging.getLogger("qsdb")


def export(
    folder: PathLike,
    *,
    db: Database | PathLike | None = None,
    format: str = "parquet",
    tables: str | Iterable[str] = (),
    ids: str | Iterable[str] | None = None,
    clusters: str | Iterable[str] | None = None,
    query: str | None = None,
    non_redundant: bool = False,
    threshold: float = DEFAULT_THRESHOLD,
    fasta: bool = False,
    mmcif: bool = False,
    trees: bool = False,
    split: float | None = None,
    identity: float = 0.3,
    seed: int = 0,
    jobs: int | None = None,
    overwrite: bool = False,
) -> pl.DataFrame:
    """Write files into `folder`, and return one row for each: `file`, `rows` and `bytes`.

    What is selected: the entries and assemblies in `ids` and the members of `clusters`, or else everything; of those,
    what `query` returns; and of those, with `non_redundant`, one assembly for each QS cluster at `threshold`.

    What is written: the `tables` named (`all` for the usual ones), and whichever of `fasta`, `mmcif`, `trees` and
    `split`, a test share, are set. If nothing is asked for, the usual tables are written.
    """
    is_named = ids is not None or clusters is not None
    tables, ids, clusters = map(_listed, (tables, ids, clusters))
    if is_named and not (ids or clusters):
        raise InputError("the selection names no ids, so nothing was exported")
    format = format.lower()
    _check(format, split, identity, seed)
    parameters: dict[str, Any] = {"format": format, "ids": ids, "clusters": clusters, "query": query}
    parameters |= {"non_redundant": non_redundant, "threshold": check_threshold(threshold)}
    parameters |= {"split": split, "identity": identity, "seed": seed} if split else {}
    database, target = as_database(db), Path(folder).expanduser().absolute()
    if target.exists() and not target.is_dir():
        raise InputError(f"{folder} is a file; name a folder to export into")
    threads = jobs or os.cpu_count() or 1
    if database is not db:  # an open database keeps its owner's settings
        database.connection.execute(f"set memory_limit = '{MEMORY}'; set threads = {min(threads, MAX_WRITERS):d}")
    with database.connection.cursor() as connection:
        connection.execute("use qsdb")
        is_unpacked = dict(database.sql(sql.text("queries/export/relations")).rows())
        names = _table_names([*is_unpacked], tables or ([] if fasta or mmcif or trees or split else ["all"]))
        select(database, connection, ids, clusters, query)
        if non_redundant:
            keep_representatives(connection, threshold)
            names.append("representatives")
            is_unpacked["representatives"] = False
        _refuse_to_overwrite(target, [MANIFEST, *(f"{name}.{format}" for name in names)], overwrite)
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".part", ".qsdb-", target) as scratch:
            writer = Writer(connection, Path(scratch), format, bool(is_named or query or non_redundant))
            named = {name.lower() for name in tables}
            left_out = [name for name in names if is_unpacked[name] and name not in named and len(writer.parts) > 1]
            work = [writer.table(name, is_unpacked=is_unpacked[name]) for name in names if name not in left_out]
            work += [writer.fasta()] * fasta + [writer.mmcif()] * mmcif + [writer.trees()] * trees
            if split:
                work.append(writer.splits(test_share=split, identity=identity, seed=seed, threads=threads))
            files = _write(work, writer.folder, target)
            manifest = _provenance(database) | {"parameters": parameters, "left_out": left_out, "files": files}
            (writer.folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
            _publish(writer.folder, target, [each["file"] for each in files], overwrite)
    if left_out:
        logger.info("Left out as very large: %s. Ask for one by name, as --table contacts.", ", ".join(left_out))
    return pl.DataFrame(files, {"file": pl.String, "rows": pl.Int64, "bytes": pl.Int64})


def _listed(names: str | Iterable[str] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def _check(format: str, split: float | None, identity: float, seed: int) -> None:
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    if split is not None and not 0 < split < 1:
        raise InputError(f"--split is the share of entries for testing, between 0 and 1, not {split:g}")
    if not 0 <= identity <= 1:
        raise InputError(f"--identity is a fraction from 0 to 1, such as 0.3, not {identity:g}")
    if seed < 0:
        raise InputError(f"--seed must not be negative, as {seed} is")


def _table_names(known: list[str], wanted: Sequence[str]) -> list[str]:
    names = [name for each in map(str.lower, wanted) for name in (known if each == "all" else [each])]
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"there is no table {unknown[0]!r}; choose from all, {', '.join(known)}")
    return list(dict.fromkeys(names))


def _write(work: list[Written], scratch: Path, target: Path) -> list[dict[str, Any]]:
    try:
        return [
            {"file": path.relative_to(scratch).as_posix(), "rows": rows, "bytes": path.stat().st_size}
            for files in work
            for path, rows in files
        ]
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        raise QsdbError(f"nothing was exported to {target}: {str(error).splitlines()[0]}") from None


def _provenance(database: Database) -> dict[str, Any]:
    facts = database.sql("select version as format_version, written_by, signature from qsdb_format").row(0, named=True)
    stages = dict(database.query("stage_versions").rows())
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {name: version(name) for name in ("qsdb", "duckdb")},
        "database": {"name": database.path.name, **facts, "stage_versions": stages},
    }


def _refuse_to_overwrite(target: Path, names: Sequence[str], overwrite: bool) -> None:
    if not overwrite and (taken := [name for name in names if os.path.lexists(target / name)]):
        raise InputError(f"{target / taken[0]} exists; choose another folder or pass --overwrite")


def _publish(scratch: Path, target: Path, names: list[str], overwrite: bool) -> None:
    """Move the finished files into place. A folder has a manifest only while all that it lists is whole."""
    _refuse_to_overwrite(target, [*names, MANIFEST], overwrite)
    (target / MANIFEST).unlink(missing_ok=True)
    # Parts left by a larger export would be read along with the new ones.
    for first in (Path(name) for name in names if overwrite and re.fullmatch(r"\w+/0001\.\w+", name)):
        for stale in (target / first.parent).glob(f"{'[0-9]' * 4}{first.suffix}"):
            stale.unlink()
    for name in [*names, MANIFEST]:
        (target / name).parent.mkdir(exist_ok=True)
        (scratch / name).replace(target / name)
