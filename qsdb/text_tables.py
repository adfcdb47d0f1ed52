"""Tables as people save them: with commas, semicolons or tabs, a title above the header, and empty rows."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qsdb.csv_text import unguarded
from qsdb.errors import InputError

_SEPARATORS = "\t;,|"
_MAX_TITLE_LINES = 20


@dataclass(frozen=True)
class Table:
    names: list[str]  # in lower case, with _ between words
    rows: list[tuple[str, list[str]]]  # where each stands, as `labels.csv, line 3`, and its cells; none is empty


def parse_table(lines: Sequence[str], source: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first line whose column names pass `is_header`; None if there is no such line."""
    for start, line in enumerate(lines[:_MAX_TITLE_LINES]):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), [])
            names = ["_".join(cell.lower().split()) for cell in cells]
            if is_header(names):
                return Table(names, _rows(lines, start + 1, separator, source))
    return None


def _rows(lines: Sequence[str], start: int, separator: str, source: str) -> list[tuple[str, list[str]]]:
    # A table that was copied from Markdown ends in a fence.
    body = ("" if line.startswith("```") else line.rstrip(" ") + "\n" for line in lines[start:])
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    try:
        for row in reader:
            cells = [unguarded(cell.strip()) for cell in row]
            if any(cells):
                rows.append((f"{source}, line {start + reader.line_num}", cells))
    except csv.Error as error:
        raise InputError(f"{source}, line {start + reader.line_num}: {error}; check its quotation marks") from None
    return rows
