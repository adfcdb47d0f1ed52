"""Users' tables of labelled interfaces and of trusted assemblies."""

import csv
import io
from collections.abc import Sequence

from qsdb.errors import InputError
from qsdb.files import PathLike, read_text

MAX_TABLE_BYTES = 2**27

_LABELS = dict.fromkeys(("bio", "biological", "1", "true", "yes"), True)
_LABELS |= dict.fromkeys(("xtal", "crystal", "0", "false", "no"), False)


def read_table(path: PathLike, required: Sequence[str]) -> list[tuple[str, dict[str, str]]]:
    """Each row with where it stands, as `labels.csv, line 3`. Cells are stripped, and headers put in lower case."""
    text = read_text(path, limit=MAX_TABLE_BYTES)
    header = next((line for line in text.split("\n") if line.strip(" \t,;")), "")
    reader = csv.reader(io.StringIO(text), delimiter=max("\t;,", key=header.count), skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, cells) for row in reader if any(cells := [cell.strip() for cell in row])]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None
    names = ["_".join(name.lower().split()) for name in rows[0][1]] if rows else []
    if missing := [name for name in required if names.count(name) != 1]:
        raise InputError(
            f"{path} needs one column named {missing[0]} in its first line, which has: {', '.join(names)[:200]}"
        )
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise InputError(f"{path}, line {line} has more cells than the header")
    if len(rows) < 2:
        raise InputError(f"{path} has no rows")
    return [(f"{path}, line {line}", dict(zip(names, cells, strict=False))) for line, cells in rows[1:]]


def parse_label(place: str, text: str) -> bool:
    if text.lower() not in _LABELS:
        raise InputError(f"{place}: the label {text[:40]!r} is none of: {', '.join(_LABELS)}")
    return _LABELS[text.lower()]
