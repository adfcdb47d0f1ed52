"""Users' tables of labelled interfaces and of trusted assemblies."""

import csv
from collections.abc import Sequence

from qsdb.errors import InputError
from qsdb.files import PathLike, read_text

MAX_TABLE_BYTES = 2**27

_MAX_TITLE_LINES = 20
_LABELS = dict.fromkeys(("bio", "biological", "1", "true", "yes"), True)
_LABELS |= dict.fromkeys(("xtal", "crystal", "0", "false", "no"), False)


def read_table(path: PathLike, required: Sequence[str]) -> list[tuple[str, dict[str, str]]]:
    """Each row with where it stands, as `labels.csv, line 3`. Whatever is above the header is a title."""
    lines = read_text(path, limit=MAX_TABLE_BYTES).split("\n")
    for start, line in enumerate(lines[:_MAX_TITLE_LINES]):  # noqa: B007
        separator = max("\t;,", key=line.count)
        names = ["_".join(cell.strip(' "').lower().split()) for cell in line.split(separator)]
        if all(names.count(name) == 1 for name in required):
            break
    else:
        raise InputError(f"{path} needs a header with one column named each of: {', '.join(required)}")
    reader, rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True), []
    try:
        for row in reader:
            place, cells = f"{path}, line {start + 1 + reader.line_num}", [cell.strip() for cell in row]
            if any(cells[len(names) :]):
                raise InputError(f"{place} has more cells than the header")
            if any(cells):
                rows.append((place, dict(zip(names, cells, strict=False))))
    except csv.Error as error:
        raise InputError(f"{path}, line {start + 1 + reader.line_num}: {error}") from None
    if not rows:
        raise InputError(f"{path} has no rows")
    return rows


def parse_label(place: str, text: str) -> bool:
    if text.lower() not in _LABELS:
        raise InputError(f"{place}: the label {text[:40]!r} is none of: {', '.join(_LABELS)}")
    return _LABELS[text.lower()]
