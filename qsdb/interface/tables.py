"""Users' tables of labelled interfaces and of trusted assemblies."""

from collections.abc import Sequence

from qsdb.errors import InputError
from qsdb.files import PathLike, read_text
from qsdb.text_tables import parse_table

MAX_TABLE_BYTES = 2**27

_LABELS = dict.fromkeys(("bio", "biological", "1", "true", "yes"), True)
_LABELS |= dict.fromkeys(("xtal", "crystal", "0", "false", "no"), False)


def read_table(path: PathLike, required: Sequence[str]) -> list[tuple[str, dict[str, str]]]:
    """Each row with where it stands, as `labels.csv, line 3`. Whatever is above the header is a title."""
    lines = read_text(path, limit=MAX_TABLE_BYTES).split("\n")
    table = parse_table(lines, str(path), lambda names: all(names.count(name) == 1 for name in required))
    if table is None:
        raise InputError(f"{path} needs a header with one column named each of: {', '.join(required)}")
    if not table.rows:
        raise InputError(f"{path} has no rows")
    for place, cells in table.rows:
        if any(cells[len(table.names) :]):
            raise InputError(f"{place} has more cells than the header")
    return [(place, dict(zip(table.names, cells, strict=False))) for place, cells in table.rows]


def parse_label(place: str, text: str) -> bool:
    if text.lower() not in _LABELS:
        raise InputError(f"{place}: the label {text[:40]!r} is none of: {', '.join(_LABELS)}")
    return _LABELS[text.lower()]
