"""Printing rows to stdout."""

import json
import sys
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
