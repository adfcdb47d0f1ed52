"""Downloading entries, and keeping a mirror current."""

import logging
import os
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path

import polars as pl

from qsdb.errors import InputError, QsdbError
from qsdb.files import PathLike
from qsdb.id_lists import read_id_list
from qsdb.ids import entry_id_of, pdb_id
from qsdb.ingest.fetch.archive import DEFAULT_URL, Archive, NotFoundError
from qsdb.ingest.progress import progress_bar
from qsdb.outputs import replacing

OBSOLETE_FOLDER = ".obsolete"  # hidden, so that builds pass it by
MAX_CONNECTIONS = 32

_GIVE_UP = 20  # failures in a row

logger = logging.getLogger("qsdb")


def fetch(
    *ids: str | Iterable[str],
    to: PathLike,
    id_list: PathLike | None = None,
    all: bool = False,
    base_url: str | None = None,
    connections: int = 8,
    retries: int = 4,
    progress: bool = False,
) -> pl.DataFrame:
    """Download entries as `to`/hh/4hhb.cif.gz; one row per entry, with its `status`, `path` and any `detail`.

    With `all`, the folder follows the archive's holdings: new and revised entries are fetched, and obsolete ones are
    moved into its `.obsolete` folder. The status is new, revised, present, obsolete or failed.
    """
    given = [word for group in ids for word in ([group] if isinstance(group, str) else group)]
    given = [word for text in given for word in text.replace(",", " ").split()] + (
        read_id_list(id_list) if id_list else []
    )
    if bool(given) == all:
        raise InputError("give either ids (or --list FILE) or --all")
    if wrong := [word for word in given if not pdb_id(word)]:
        raise InputError(f"{wrong[0][:40]!r} is not a PDB id, such as 4hhb or pdb_00004hhb")
    if not (1 <= connections <= MAX_CONNECTIONS and retries >= 0):
        raise InputError(f"connections must be from 1 to {MAX_CONNECTIONS}, and retries 0 or more")
    folder, archive = Path(to).expanduser(), Archive(base_url or os.environ.get("QSDB_BASE_URL", DEFAULT_URL), retries)
    removed = cache(lambda: archive.holdings("all_removed_entries"))
    dates: dict[str, int | None] = dict.fromkeys(filter(None, map(pdb_id, given)))
    rows = []
    if all:
        dates = {
            key: _seconds(value) for key, value in archive.holdings("released_structures_last_modified_dates").items()
        }
        rows = _retire(folder, {key: value for key, value in removed().items() if key not in dates})
    failures = 0

    def get(entry_id: str) -> tuple[str, str, str | None, str | None]:
        nonlocal failures
        path, date = folder / entry_id[-3:-1] / f"{entry_id}.cif.gz", dates[entry_id]
        # A file carries the date that the holdings gave it, so the mirror needs no record of its own.
        if date and path.exists() and int(path.stat().st_mtime) == date:
            return entry_id, "present", str(path), None
        if failures >= _GIVE_UP:
            return entry_id, "failed", None, f"not tried after {_GIVE_UP} failures in a row"
        try:
            status = _save(archive.entry(entry_id), path, date)
        except NotFoundError as error:
            with suppress(QsdbError):
                if entry_id in removed():
                    return entry_id, "failed", None, _obsolete_note(removed()[entry_id])
            return entry_id, "failed", None, str(error)
        except (QsdbError, OSError) as error:
            failures += 1
            return entry_id, "failed", None, str(error)
        failures = 0
        return entry_id, status, str(path), None

    pool = ThreadPoolExecutor(connections)
    try:
        with progress_bar("Fetching", len(dates), is_shown=progress) as advance:
            for row in pool.map(get, dates):
                rows.append(row)
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    logger.info("%s: %s", folder, ", ".join(f"{n:,} {status}" for status, n in Counter(row[1] for row in rows).items()))
    return pl.DataFrame(rows, dict.fromkeys(("entry_id", "status", "path", "detail"), pl.String), orient="row")


def _save(content: bytes, path: Path, date: int | None) -> str:
    status = "new" if not path.exists() else "present" if path.read_bytes() == content else "revised"
    if status != "present":
        with replacing(path, overwrite=True) as scratch:
            scratch.write_bytes(content)
    if date:
        os.utime(path, (date, date))
    return status


def _retire(folder: Path, removed: dict[str, dict]) -> list[tuple[str, str, str | None, str | None]]:
    rows: list[tuple[str, str, str | None, str | None]] = []
    for path in sorted(folder.glob("??/*.cif.gz")):
        if (entry_id := entry_id_of(path)) in removed:
            (folder / OBSOLETE_FOLDER).mkdir(exist_ok=True)
            moved = path.replace(folder / OBSOLETE_FOLDER / path.name)
            rows.append((entry_id, "obsolete", str(moved), _obsolete_note(removed[entry_id])))
    return rows


def _obsolete_note(record: dict) -> str:
    successors = record.get("superseded_by") or []
    names = [pdb_id(name) or name for name in ([successors] if isinstance(successors, str) else successors)]
    return f"obsolete; superseded by {', '.join(names)}" if names else "obsolete"


def _seconds(time: str) -> int:
    try:
        return int(datetime.fromisoformat(time).timestamp())
    except (TypeError, ValueError):
        raise QsdbError(f"the archive's holdings have {time!r} where a time should be") from None
