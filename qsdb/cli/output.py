"""Printing rows to stdout."""

import json
import sys
from typing import TYPE_CHECKING, Any

from qsdb.cli.options import Format

if TYPE_CHECKING:
    import polars as pl

# A spreadsheet runs a cell that starts with one of these as a formula; a leading apostrophe keeps it text.
FORMULA_START = r"^([=+\-@\t\r])"


def print_rows(rows: "pl.DataFrame", format: Format, *, title: str = "") -> None:
    """Print a frame. The title appears above a table only."""
    import polars as pl

    if format is Format.json:
        print(rows.write_json())
    elif format is Format.table:
        _print_table(rows, title)
    else:
        nested = [name for name, kind in rows.schema.items() if kind.is_nested()]
        flat = rows.with_columns(
            pl.Series(name, [None if value is None else _text(value) for value in rows[name].to_list()], pl.String)
            for name in nested
        ).with_columns(pl.col(pl.String).str.replace(FORMULA_START, "'$1"))
        sys.stdout.write(flat.write_csv(separator="," if format is Format.csv else "\t"))


def _print_table(rows: "pl.DataFrame", title: str) -> None:
    columns = []
    for column in rows:
        cells = [column.name, *(_text(value) for value in column.to_list())]
        width = max(map(len, cells))
        cells.insert(1, "-" * width)
        columns.append([cell.rjust(width) if column.dtype.is_numeric() else cell.ljust(width) for cell in cells])
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    print("\n".join([title, *lines, ""] if title else lines))


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}" if abs(value) < 100 else f"{value:.0f}"
    if isinstance(value, list | dict | bool):
        return json.dumps(value, default=str, ensure_ascii=False)
    return str(value) if str(value).isprintable() else " ".join(str(value).split()).replace("\x1b", "")
