"""Printing rows to stdout."""

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from qsdb.cli.options import Format
from qsdb.row_text import cell_text, serialized

if TYPE_CHECKING:
    import polars as pl


def print_rows(rows: "pl.DataFrame | list[dict[str, Any]]", format: Format, *, title: str = "") -> None:
    """Print a frame, or one or more dicts with the same keys. The title appears above a table only."""
    if format is Format.table:
        if isinstance(rows, list):
            _print_table({key: [row[key] for row in rows] for key in rows[0]}, title)
        else:
            _print_table(rows.to_dict(as_series=False), title)
    elif format is Format.json and isinstance(rows, list):
        print(json.dumps(rows, ensure_ascii=False))
    else:
        sys.stdout.write(serialized(rows, format.value))


def print_parts(parts: "Iterable[pl.DataFrame]", format: Format) -> None:
    """Print frames of one schema as they come, as one CSV, TSV or JSON text."""
    before = "["
    for number, rows in enumerate(parts):
        text = serialized(rows, format.value)
        if format is not Format.json:
            sys.stdout.write(text.partition("\n")[2] if number else text)
        elif len(rows):
            sys.stdout.write(before + text.strip()[1:-1])
            before = ","
    if format is Format.json:
        print("[]" if before == "[" else "]")


def _print_table(values: dict[str, list[Any]], title: str) -> None:
    columns = []
    for name, column in values.items():
        is_coarse = any(type(value) is float and abs(value) >= 200 for value in column)  # areas, and the like
        cells = [
            cell_text(name),
            *(
                f"{value:.1f}" if is_coarse and type(value) is float and not 0 < abs(value) < 1 else cell_text(value)
                for value in column
            ),
        ]
        width = max(map(len, cells))
        cells.insert(1, "-" * width)
        is_numeric = any(type(value) in (int, float) for value in column)
        columns.append([cell.rjust(width) if is_numeric else cell.ljust(width) for cell in cells])
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    print("\n".join([*map(cell_text, title.splitlines()), *lines, ""] if title else lines))
