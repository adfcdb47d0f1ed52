"""A worker's part of the ingest stage: from files to rows."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from qsdb.errors import InputError
from qsdb.files import UnreadableError, decompress, file_status, read_raw
from qsdb.ids import printable

if TYPE_CHECKING:
    from qsdb.structure.boundaries import Breaks

Rows = dict[str, list[Mapping[str, Any]]]


class Reading(NamedTuple):
    """The files that claim one id. The first that can be read gets it."""

    claim: str
    paths: list[str]  # as the system spells them
    refusal: str | None
    home: str | None  # of the file that is stored under the id
    stored_hash: str | None  # of that file, if it was read by the same `reader`
    reader: str  # the method's version, and the options that it is given
    breaks: "Breaks | None"


class _Unusable(Exception):
    """A file gives no entry, and will give none until it changes."""


def read_claims(readings: list[Reading]) -> Rows:
    """Rows by table, and `outcomes`: the file that each claim now has, and what became of it.

    It was `read`; or is the `same` as the one stored; or what is stored is `kept` for want of a file that reads; or
    there is `none`.
    """
    rows: Rows = defaultdict(list)
    for reading in readings:
        refusal, home = reading.refusal, reading.home
        outcome = "kept" if home else "none"
        for path in reading.paths:
            name, reason = printable(path), refusal
            rows["build.sources"].append({"path": name, "claim": reading.claim})
            if reason is None:
                try:
                    outcome = _read(path, reading, rows)
                    home = name
                except _Unusable as error:
                    reason = str(error)
                if home == name:
                    refusal = taken(reading.claim, name)
            if reason:
                rows["skipped"].append({"source": name, "reason": reason, "kind": "file", "entry_id": None})
        rows["outcomes"].append({"claim": reading.claim, "home": home, "outcome": outcome})
    return rows


def taken(claim: str, owner: str) -> str:
    return f"its id {claim} is taken by {owner}; rename it to keep both"


def _read(path: str, reading: Reading, rows: Rows) -> str:
    """Add a file's entries to `rows` unless they are stored already, and give the outcome."""
    # Imported here so that the writing process, which only names these functions, does not load the kernels.
    from qsdb.ingest.stages.entries.rows import entry_rows
    from qsdb.structure.read import parse_structures

    if not file_status(path):
        raise _Unusable("it cannot be read: the link leads nowhere")
    name = printable(path)
    try:
        raw = read_raw(path)
        sha256 = hashlib.sha256(raw).hexdigest()
        if sha256 == reading.stored_hash:
            return "same"
        structures = parse_structures(decompress(raw, name), name, breaks=reading.breaks)
    except UnreadableError:
        raise  # the cause may pass, so the runner tries again
    except InputError as error:
        raise _Unusable(printable(str(error)).removeprefix(f"cannot use {name}: ")) from None
    for structure in structures:
        entry_id = f"{reading.claim}#{structure.pose}" if structure.pose else reading.claim
        rows["readings"].append({"entry_id": entry_id, "claim": reading.claim, "home": name, "reader": reading.reader})
        for table, more in entry_rows(replace(structure, entry_id=entry_id), name, sha256).items():
            rows[table] += more
    return "read"
