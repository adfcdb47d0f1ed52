"""Bulk export: tables, sequences, coordinates, trees and splits, with a manifest."""

import json
import logging
import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from qsdb.api.export_files import write_fasta, write_mmcif, write_splits, write_trees
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.outputs import check_unused, check_utf8
from qsdb.store.connection import DEFAULT_THRESHOLD, Database, as_database, check_threshold
from qsdb.store.selection import (
    keep_best,
    keep_representatives,
    keep_state_representatives,
    listed,
    make_selection,
    select,
)
from qsdb.store.writers import FORMATS, ExportSource, Written, export_source, file_name, limit_threads, provenance

MANIFEST = "manifest.json"

logger = logging.getLogger("qsdb")


def export(
    folder: PathLike,
    *,
    db: Database | PathLike | None = None,
    format: str = "parquet",
    tables: str | Iterable[str] = (),
    ids: str | Iterable[str] | None = None,
    ids_from: PathLike | None = None,
    clusters: str | Iterable[str] | None = None,
    proteins: str | Iterable[str] | None = None,
    states: str | Iterable[str] | None = None,
    organism: str | int | None = None,
    query: str | None = None,
    best: bool = False,
    non_redundant: bool = False,
    per_state: bool = False,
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

    What is selected: the entries and assemblies in `ids` and in the file `ids_from`, the members of `clusters` and of
    `states`, and the assemblies that hold `proteins`, or else everything; of those, what has a protein of `organism`
    and what `query` returns; with `best`, only each entry's best assembly, if that is a deposited one; and of those,
    one assembly for each QS cluster at `threshold` with `non_redundant`, or for each supported state with `per_state`.
    Among the ids too, a UniProt accession or a protein's name stands for the assemblies that hold the protein.

    What is written: the `tables` named (`all` for the usual ones), and whichever of `fasta`, `mmcif`, `trees` and
    `split`, a test share, are set. If nothing is asked for, the usual tables are written.
    """
    if non_redundant and per_state:
        raise InputError("--non-redundant and --per-state each choose the representatives; give one of them")
    database, tables = as_database(db), listed(tables)
    if proteins is not None:
        ids = listed(ids) + listed(proteins)
    selection = make_selection(
        database, ids=ids, ids_from=ids_from, clusters=clusters, states=states, organism=organism, query=query
    )
    if not (tables or fasta or mmcif or trees or split):
        tables = ["all"]
    format = format.lower()
    _check(format, split, identity, seed)
    parameters: dict[str, Any] = {
        "format": format,
        "ids": selection.ids,
        "clusters": selection.clusters,
        "query": query,
    }
    parameters |= {"states": selection.states, "organism": selection.organism, "per_state": per_state}
    parameters |= {"best": best, "non_redundant": non_redundant, "threshold": check_threshold(threshold)}
    if split:
        parameters |= {"split": split, "identity": identity, "seed": seed}
    target = check_utf8(Path(folder).expanduser().absolute())
    if target.exists() and not target.is_dir():
        raise InputError(f"{folder} is a file; name a folder to export into")
    threads = jobs or os.cpu_count() or 1
    if database is not db:  # an open database keeps its owner's settings
        limit_threads(database, threads)
    with export_source(database, is_selective=selection.is_selective or best or non_redundant or per_state) as source:
        select(database, source.connection, selection)
        if best:
            keep_best(database, source.connection)
        if non_redundant:
            keep_representatives(database, source.connection, threshold)
        if per_state:
            keep_state_representatives(database, source.connection)
        names, left_out = _choose_tables(source, tables)
        check_unused(target / MANIFEST, *(target / file_name(name, format) for name in names), overwrite=overwrite)
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".part", ".qsdb-", target) as scratch_name:
            scratch = Path(scratch_name)
            work = [source.write_table(name, scratch, format) for name in names]
            if non_redundant or per_state:
                work.append(source.write_representatives(scratch / f"representatives.{format}"))
            if fasta:
                work.append(write_fasta(source, scratch))
            if mmcif:
                work.append(write_mmcif(source, scratch, source.lone_chains() if per_state else {}))
            if trees:
                work.append(write_trees(source, scratch, format))
            if split:
                path = scratch / f"splits.{format}"
                work.append(write_splits(source, path, test_share=split, identity=identity, seed=seed, threads=threads))
            files = _write(work, scratch)
            _write_manifest(
                scratch, database=provenance(database), parameters=parameters, left_out=left_out, files=files
            )
            _publish(scratch, target, [each["file"] for each in files], overwrite)
    return pl.DataFrame(files, {"file": pl.String, "rows": pl.Int64, "bytes": pl.Int64})


def _check(format: str, split: float | None, identity: float, seed: int) -> None:
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    if split is not None and not 0 < split < 1:
        raise InputError(f"--split is the share of entries for testing, between 0 and 1, not {split:g}")
    if not 0 <= identity <= 1:
        raise InputError(f"--identity is a fraction from 0 to 1, such as 0.3, not {identity:g}")
    if seed < 0:
        raise InputError(f"--seed must not be negative, as {seed} is")


def _choose_tables(source: ExportSource, wanted: Sequence[str]) -> tuple[list[str], list[str]]:
    """The tables to write, and those of `all` that are left out because they were not asked for by name."""
    known = {name.lower(): name for name in source.table_names}
    asked = list(dict.fromkeys(name.lower() for name in wanted))
    if unknown := [name for name in asked if name not in known and name != "all"]:
        raise InputError(f"there is no table {unknown[0]!r}; choose from all, {', '.join(known)}")
    named = [known[name] for name in asked if name != "all"]
    others = [name for name in known.values() if name not in named and "all" in asked]
    large = [name for name in others if source.is_in_parts(name)]
    unnarrowed = [name for name in others if source.condition(name) is None]
    if large:
        logger.info("Left out as very large: %s. Ask for one by name, as --table contacts.", ", ".join(large))
    if unnarrowed:
        logger.info("Left out, with no id to select rows by: %s. --table NAME writes one whole.", ", ".join(unnarrowed))
    left_out = large + unnarrowed
    return named + [name for name in others if name not in left_out], left_out


def _write(work: list[Written], scratch: Path) -> list[dict[str, Any]]:
    files: dict[str, dict[str, Any]] = {}
    for path, rows in chain.from_iterable(work):
        name = path.relative_to(scratch).as_posix()
        if name in files:
            raise InputError(f"your table {path.stem} and this export both need the file {name}; export them apart")
        files[name] = {"file": name, "rows": rows, "bytes": path.stat().st_size}
    return list(files.values())


def _write_manifest(folder: Path, **contents: Any) -> None:
    manifest = {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {name: version(name) for name in ("qsdb", "duckdb")},
        **contents,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def _publish(scratch: Path, target: Path, names: list[str], overwrite: bool) -> None:
    """Move the finished files into place. A folder has a manifest only while all that it lists is whole."""
    check_unused(*(target / name for name in [*names, MANIFEST]), overwrite=overwrite)
    (target / MANIFEST).unlink(missing_ok=True)
    # Parts left by a larger export would be read along with the new ones.
    for first in (Path(name) for name in names if overwrite and re.fullmatch(r"\w+/0001\.\w+", name)):
        for stale in (target / first.parent).glob(f"{'[0-9]' * 4}{first.suffix}"):
            stale.unlink()
    for name in [*names, MANIFEST]:
        (target / name).parent.mkdir(exist_ok=True)
        (scratch / name).replace(target / name)
