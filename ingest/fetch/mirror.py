"""Downloading entries, and keeping a mirror current."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from qsdb.errors import InputError, QsdbError
from qsdb.files import PathLike
from qsdb.id_lists import read_id_list, split_ids
from qsdb.ids import entry_id_of, pdb_id
from qsdb.ingest.fetch.archive import DEFAULT_URL, Archive, Download, NotFoundError
from qsdb.ingest.progress import progress_bar
from qsdb.outputs import check_utf8, replacing

OBSOLETE_FOLDER = ".obsolete"  # hidden, so that builds pass it by
MAX_CONNECTIONS = 32

_GIVE_UP = 20  # failures in a row
_WEEK = 7 * 24 * 3600  # the files of a release are written in the week before it

logger = logging.getLogger("qsdb")


class Outcome(NamedTuple):
    entry_id: str
    status: str
    path: str | None = None
    detail: str | None = None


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
    moved into its `.obsolete` folder. The status is new, revised, present, behind (the server does not yet have the
    revision that its holdings list), obsolete or failed. Integrative entries (PDB-IHM) are not mirrored.
    """
    given = _entry_ids(ids, id_list)
    if bool(given) == all:
        raise InputError("give either ids (or --list FILE) or --all")
    if not (1 <= connections <= MAX_CONNECTIONS and retries >= 0):
        raise InputError(f"connections must be from 1 to {MAX_CONNECTIONS}, and retries 0 or more")
    archive = Archive(base_url or os.environ.get("QSDB_BASE_URL", DEFAULT_URL), retries)
    mirror = Mirror(check_utf8(Path(to).expanduser()), archive)
    dates: dict[str, int | None] = dict.fromkeys(given)
    rows: list[Outcome] = []
    if all:
        released = archive.holdings("released_structures_last_modified_dates")
        dates = {entry_id: _seconds(time) for entry_id, time in released.items()}
        rows += mirror.retire(mirror.removed.keys() - dates.keys())
    pool = ThreadPoolExecutor(connections)
    try:
        with progress_bar("Fetching", len(dates), is_shown=progress) as advance:
            for row in pool.map(mirror.update, dates, dates.values()):
                rows.append(row)
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    counts = Counter(row.status for row in rows)
    logger.info("%s: %s", mirror.folder, ", ".join(f"{count:,} {status}" for status, count in counts.items()))
    return pl.DataFrame(rows, dict.fromkeys(Outcome._fields, pl.String), orient="row")


class Mirror:
    """A folder of entries. A current file carries the date that the holdings gave it, so no other record is kept."""

    def __init__(self, folder: Path, archive: Archive) -> None:
        self.folder = folder
        self._archive = archive
        self._failures = 0  # in a row

    @cached_property
    def removed(self) -> dict[str, Any]:
        return self._archive.holdings("all_removed_entries")

    def update(self, entry_id: str, date: int | None) -> Outcome:
        """Download an entry, unless its file has the holdings' `date`."""
        path = self.folder / entry_id[-3:-1] / f"{entry_id}.cif.gz"
        try:
            if _is_gzip(path) and int(path.stat().st_mtime) == date:
                return Outcome(entry_id, "present", str(path))
            if self._failures >= _GIVE_UP:
                return Outcome(entry_id, "failed", detail=f"not tried after {_GIVE_UP} failures in a row")
            status = _save(self._archive.entry(entry_id), path, date)
        except NotFoundError as error:
            detail = f"{error}; it is not released, or is an integrative entry, and those are not mirrored"
            with suppress(QsdbError):
                if entry_id in self.removed:
                    detail = _obsolete_note(self.removed[entry_id])
            return Outcome(entry_id, "failed", detail=detail)
        except (QsdbError, OSError) as error:
            self._failures += 1
            return Outcome(entry_id, "failed", detail=str(error))
        self._failures = 0
        if status == "behind":
            return Outcome(entry_id, status, str(path), "the server lags behind its holdings; the next run asks again")
        return Outcome(entry_id, status, str(path))

    def retire(self, entry_ids: set[str]) -> Iterator[Outcome]:
        for path in sorted(self.folder.glob("??/*.cif.gz")):
            if (entry_id := entry_id_of(path)) in entry_ids:
                (self.folder / OBSOLETE_FOLDER).mkdir(exist_ok=True)
                moved = path.replace(self.folder / OBSOLETE_FOLDER / path.name)
                yield Outcome(entry_id, "obsolete", str(moved), _obsolete_note(self.removed[entry_id]))


def _entry_ids(groups: Iterable[str | Iterable[str]], id_list: PathLike | None) -> list[str]:
    texts = [text for group in groups for text in ([group] if isinstance(group, str) else group)]
    words = split_ids(" ".join(texts))
    if id_list:
        words += read_id_list(id_list)
    if wrong := [word for word in words if not pdb_id(word)]:
        raise InputError(f"{wrong[0][:40]!r} is not a PDB id, such as 4hhb or pdb_00004hhb")
    return list(filter(None, map(pdb_id, words)))


def _is_gzip(path: Path) -> bool:
    """A crash or a full disk can leave a file that has its date and no content."""
    if not path.is_file():
        return False
    with path.open("rb", buffering=0) as stream:
        return stream.read(2) == b"\x1f\x8b"


def _save(download: Download, path: Path, date: int | None) -> str:
    """Keep a download, and give its status."""
    has_copy = _is_gzip(path)
    is_same = has_copy and path.read_bytes() == download.content
    is_behind = date is not None and _lags(download, date, int(path.stat().st_mtime) if is_same else None)
    if not has_copy or not (is_same or is_behind):
        with replacing(path, overwrite=True) as scratch:
            scratch.write_bytes(download.content)
    if is_behind:
        return "behind"
    if date is not None:
        os.utime(path, (date, date))
    if is_same:
        return "present"
    return "revised" if has_copy else "new"


def _lags(download: Download, date: int, held_since: int | None) -> bool:
    """Whether a download is older than the revision of `date`. `held_since` dates the mirror's identical copy."""
    if download.modified is not None and download.modified < date - _WEEK:
        return True
    # A copy that rsync made has the server's own date, which has just passed.
    return held_since is not None and held_since < date and held_since != download.modified


def _obsolete_note(record: Any) -> str:
    successors = record.get("superseded_by") if isinstance(record, dict) else None
    if not isinstance(successors, list):
        successors = [successors]
    names = [pdb_id(name) or name for name in successors if name and isinstance(name, str)]
    return f"obsolete; superseded by {', '.join(names)}" if names else "obsolete"


def _seconds(time: str | None) -> int | None:
    try:
        return None if time is None else int(datetime.fromisoformat(time).timestamp())
    except (TypeError, ValueError):
        raise QsdbError(f"the archive's holdings have {time!r} where a time should be") from None
