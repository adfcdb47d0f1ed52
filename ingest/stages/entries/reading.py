"""A worker's part of the ingest stage: from files to rows."""

import hashlib
import time
import uuid
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from qsdb.errors import InputError
from qsdb.files import UnreadableError, decompress, file_status, read_raw
from qsdb.ids import printable
from qsdb.ingest.stage import AHEAD

if TYPE_CHECKING:
    from qsdb.ingest.stages.interfaces.measuring import Entry
    from qsdb.structure.boundaries import Breaks

_MAX_MEASURED_ATOMS = 500_000  # a larger entry is stored first, in case measuring it takes more memory than there is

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
    is_measured: bool  # whether its interfaces are wanted too


class _Unusable(Exception):
    """A file gives no entry, and will give none until it changes."""


def read_claims(readings: list[Reading]) -> dict[str, Any]:
    """Rows by table, and `outcomes`: the file that each claim now has, and what became of it.

    It was `read`; or is the `same` as the one stored; or what is stored is `kept` for want of a file that reads; or
    there is `none`.
    """
    rows: Rows = defaultdict(list)
    in_hand: dict[str, Entry] = {}
    for reading in readings:
        refusal, home = reading.refusal, reading.home
        outcome = "kept" if home else "none"
        for path in reading.paths:
            name, reason = printable(path), refusal
            rows["build.sources"].append({"path": name, "claim": reading.claim})
            if reason is None:
                try:
                    outcome = _read(path, reading, rows, in_hand)
                    home = name
                except _Unusable as error:
                    reason = str(error)
                if home == name:
                    refusal = taken(reading.claim, name)
            if reason:
                rows["skipped"].append({"source": name, "reason": reason, "kind": "file", "entry_id": None})
        rows["outcomes"].append({"claim": reading.claim, "home": home, "outcome": outcome})
    return _with_interfaces(rows, in_hand) if in_hand else rows


def taken(claim: str, owner: str) -> str:
    return f"its id {claim} is taken by {owner}; rename it to keep both"


def _with_interfaces(rows: Rows, entries: "dict[str, Entry]") -> dict[str, Any]:
    """Do the interface stage's work on entries, by `reading_id`, while their atoms are in hand."""
    from qsdb.ingest.stages.interfaces.measuring import measure_entries

    start = time.process_time()
    try:
        measured = measure_entries(list(entries.values()))
    except Exception:  # that stage will meet the same fault, and report it without losing the entry
        return rows
    facts = {"stage": "interfaces", "cpu_seconds": (time.process_time() - start) / len(entries)}
    ahead = [{"item": structure.entry_id, "inputs": key, **facts} for key, (structure, _) in entries.items()]
    # In the order of entries, by which row groups are found.
    shared = {
        table: sorted(rows[table] + measured[table], key=lambda row: row["entry_id"] or "")
        for table in rows.keys() & measured.keys()
    }
    return {**rows, **measured, **shared, AHEAD: ahead}


def _read(path: str, reading: Reading, rows: Rows, in_hand: "dict[str, Entry]") -> str:
    """Add a file's entries to `rows` unless they are stored already, and give the outcome."""
    # Imported here so that the writing process, which only names these functions, does not load the kernels.
    from qsdb.ingest.stages.entries.rows import as_stored, entry_rows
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
        reading_id = str(uuid.uuid4())
        facts = {"claim": reading.claim, "home": name, "reader": reading.reader, "reading_id": reading_id}
        rows["build.readings"].append({"entry_id": entry_id, **facts})
        named = replace(structure, entry_id=entry_id)
        own = entry_rows(named, name, sha256)
        for table, more in own.items():
            rows[table] += more
        if reading.is_measured and 0 < sum(len(chain.xyz) for chain in structure.chains) <= _MAX_MEASURED_ATOMS:
            in_hand[reading_id] = as_stored(named, own)
    return "read"
