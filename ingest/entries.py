"""The ingest stage: decide which files to read, and store what the workers make of them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from qsdb import sql
from qsdb.errors import InputError
from qsdb.files import files_under
from qsdb.ids import entry_id_of, is_companion, is_structure_name
from qsdb.ingest.job import Job, Rows, as_frame, gathered
from qsdb.ingest.reading import Source, read_sources, skipped_file, source_row
from qsdb.ingest.workers import batched

NAME = "ingest"
VERSION = "1"

_BATCH_BYTES = 4 * 2**20
_WRITE_BYTES = 100 * 2**20
_FILE_BYTES = 10_000  # what a file costs beyond its size


def list_files(paths: Sequence[Path], database: Path, *, prune: bool) -> dict[str, tuple[int, int]]:
    """Each file given, with its size and time of modification. The database's own files are left out."""
    files = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"there is no file or folder {path}" + ("; nothing was pruned" if prune else ""))
        found = (
            [file for file in files_under(path) if not f"{file}.".startswith(f"{database}.")]
            if path.is_dir()
            else [path]
        )
        if prune and path.is_dir() and not any(is_structure_name(file.name) for file in found):
            raise InputError(f"{path} holds no structure files; nothing was pruned, in case it is not mounted")
        for file in found:
            status = file.stat() if file.exists() else file.lstat()
            files[os.fsencode(file).decode(errors="replace")] = (status.st_size, status.st_mtime_ns)
    if not files:
        raise InputError(f"there are no files in {', '.join(map(str, paths)) or 'an empty list of paths'}")
    return files


def reset(job: Job) -> None:
    """Entries are read again as their files are given; one whose file is gone stays as it is."""
    job.connection.execute("update sources set is_current = false")


def run(job: Job) -> int:
    with job.transaction():
        _forget_missing(job)
    tried: set[str] = set()
    while sources := _plan(job, tried):  # a second round is for files whose id a bad file had claimed
        tried.update(source.path for source in sources)
        total = sum(map(_cost, sources))
        batches = batched(sources, _cost, min(_BATCH_BYTES, total / (4 * job.workers.size)))
        with job.progress("Reading files", total) as advance:
            for rows in gathered(_read(job, batches, advance), _WRITE_BYTES):
                with job.transaction():
                    _write(job, rows)
    return len(tried)


def _cost(source: Source) -> int:
    return source.size + _FILE_BYTES


def _forget_missing(job: Job) -> None:
    """Drop the records of files that have gone from the folders given and, with --prune, their entries."""
    folders = tuple(f"{path}{os.sep}" for path in job.paths if path.is_dir())
    parents = {path.parent for path in job.paths if not path.is_dir()}

    def is_gone(path: str) -> bool:
        return (
            path not in job.files
            and (path.startswith(folders) or Path(path).parent in parents)
            and not Path(path).exists()
        )

    entries = job.connection.sql("select entry_id, source from entries").fetchall()
    if job.prune:
        job.remove_entries([entry_id for entry_id, source in entries if is_gone(source)])
    known = job.connection.sql("select path from sources union select source from skipped where kind = 'file'")
    _forget_files(job, [path for (path,) in known.fetchall() if is_gone(path)])


def _plan(job: Job, tried: set[str]) -> list[Source]:
    """The files to read, at most one for each id. Those that cannot be entries are recorded as skipped."""
    seen = {
        row[0]: row[1:]
        for row in job.connection.sql("select path, size, modified_ns, is_current from sources").fetchall()
    }
    owners = {row[0]: row[1:] for row in job.connection.sql("select entry_id, source, sha256 from entries").fetchall()}
    named, claims, refused = set(map(str, job.paths)), defaultdict(list), []
    for path, status in job.files.items():
        if path in tried or seen.get(path) == (*status, True):
            continue
        if path not in named and not is_structure_name(path):
            refused.append(skipped_file(path, "its name does not end in .cif, .pdb or .ent, with or without .gz"))
        elif path not in named and is_companion(path):
            refused.append(skipped_file(path, "it accompanies an archive entry, which is read from its own file"))
        else:
            claims[entry_id_of(path)].append(path)
    sources = []
    for entry_id, paths in sorted(claims.items()):  # stored in this order, an entry is found by its row group's range
        owner, stored_hash = owners.get(entry_id, (None, None))
        path = min(paths, key=lambda path: (path != owner, "cif" not in path[-9:].lower(), path))
        taken = f"its id {entry_id} is taken by {owner}; rename it to keep both"
        if owner in (None, path):
            is_current = seen.get(path, (True,))[-1]
            sources.append(Source(path, *job.files[path], stored_hash if is_current else None))
        elif Path(owner).exists():
            refused += [skipped_file(path, taken) for path in paths]
        else:
            objection = None if job.prune else f"{taken}, or pass --prune to replace that missing file's entry"
            sources.append(Source(path, *job.files[path], stored_hash, objection))
    if not sources:
        with job.transaction():
            _forget_files(job, [row["source"] for row in refused])
            job.insert("skipped", refused)
            job.insert("sources", [source_row(row["source"], *job.files[row["source"]], False) for row in refused])
    return sources


def _read(job: Job, batches: Iterable[list[Source]], advance: Callable[[float], None]) -> Iterator[tuple[Rows, float]]:
    for batch, rows in job.workers.map(read_sources, batches):
        size = sum(map(_cost, batch))
        advance(size)
        yield rows or {"skipped": [skipped_file(batch[0].path, "the worker process crashed on it")]}, size


def _write(job: Job, rows: Rows) -> None:
    """A file that no longer reads leaves its stored entry as it is."""
    new_ids = [row["entry_id"] for row in rows.get("entries", [])]
    stored = job.connection.execute(
        "select entry_id from entries where entry_id in (select unnest(?))", [new_ids or [""]]
    )
    job.remove_entries([entry_id for (entry_id,) in stored.fetchall()])
    failed = [row["source"] for row in rows.get("skipped", []) if row["kind"] == "file"]
    _forget_files(job, failed + [row["path"] for row in rows.get("sources", [])])
    for table, found in rows.items():
        if table == "moved":
            moved = pl.DataFrame([{"entry_id": entry_id_of(row["path"]), **row} for row in found])
            with job.frame("moved", moved):
                job.connection.execute(
                    "update entries set source = path from moved where entries.entry_id = moved.entry_id"
                )
        elif table == "sequences":
            with job.frame("new_rows", as_frame(found)):
                job.connection.execute(sql.text("stages/add_sequences"))
        else:
            job.insert(table, found)
    job.connection.execute(sql.text("stages/forget_replaced_sources"))


def _forget_files(job: Job, paths: list[str]) -> None:
    if paths:
        job.connection.execute("delete from sources where path in (select unnest(?))", [paths])
        job.connection.execute("delete from skipped where kind = 'file' and source in (select unnest(?))", [paths])
