"""A worker's part of the ingest stage: from files to rows."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from qsdb.errors import InputError
from qsdb.files import decompress, read_raw


class Source(NamedTuple):
    path: str
    size: int
    modified_ns: int
    stored_hash: str | None = None  # of the stored entry with its id
    objection: str | None = None  # why it may not replace that entry


def read_sources(sources: list[Source]) -> dict[str, list[Mapping[str, Any]]]:
    """Rows by table. `moved` lists the files that are, byte for byte, the source of a stored entry."""
    # Imported here so that the writing process, which only names this function, does not load the kernels.
    from qsdb.ingest.entry_rows import entry_rows
    from qsdb.structure.read import parse_structure

    rows: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    for source in sources:
        is_settled = False  # whether the outcome stands until the file changes
        try:
            raw = read_raw(source.path)
            sha256 = hashlib.sha256(raw).hexdigest()
            if sha256 == source.stored_hash:
                rows["moved"].append({"path": source.path})
            elif source.objection:
                raise InputError(source.objection)
            else:
                is_settled = True
                structure = parse_structure(decompress(raw, source.path), source.path)
                for table, more in entry_rows(structure, source.path, sha256).items():
                    rows[table] += more
            is_settled = True
        except InputError as error:
            rows["skipped"].append(skipped_file(source.path, str(error).removeprefix(f"cannot use {source.path}: ")))
        except Exception as error:  # one odd file must not cost a night's build
            is_settled = False
            rows["skipped"].append(skipped_file(source.path, f"qsdb failed on it: {error!r}"))
        if is_settled:
            rows["sources"].append(source_row(source.path, source.size, source.modified_ns, True))
    return rows


def skipped_file(path: str, reason: str) -> dict[str, Any]:
    return {"source": path, "reason": reason, "kind": "file", "entry_id": None}


def source_row(path: str, size: int, modified_ns: int, is_current: bool) -> dict[str, Any]:
    return {"path": path, "size": size, "modified_ns": modified_ns, "is_current": is_current}
