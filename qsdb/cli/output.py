"""Printing rows to stdout."""

import json
import sys
from typing import TYPE_CHECKING, Any

from qsdb.cli.options import Format
from qsdb.csv_text import csv_text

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
        sys.stdout.write(_serialized(rows, format))


def _serialized(rows: "pl.DataFrame | list[dict[str, Any]]", format: Format) -> str:
    import polars as pl

    frame = pl.DataFrame(rows, infer_schema_length=None) if isinstance(rows, list) else rows
    if format is Format.json:
        return frame.write_json() + "\n"
    frame = frame.with_columns(
        pl.Series(column.name, [None if value is None else _text(value) for value in column.to_list()], pl.String)
        for column in frame
        if column.dtype.is_nested()
    )
    return csv_text(frame, separator="," if format is Format.csv else "\t")


def _print_table(values: dict[str, list[Any]], title: str) -> None:
    columns = []
    for name, column in values.items():
        is_coarse = any(type(value) is float and abs(value) >= 200 for value in column)  # areas, and the like
        cells = [
            _text(name),
            *(
                f"{value:.1f}" if is_coarse and type(value) is float and not 0 < abs(value) < 1 else _text(value)
                for value in column
            ),
        ]
        width = max(map(len, cells))
        cells.insert(1, "-" * width)
        is_numeric = any(type(value) in (int, float) for value in column)
        columns.append([cell.rjust(width) if is_numeric else cell.ljust(width) for cell in cells])
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    print("\n".join([*map(_text, title.splitlines()), *lines, ""] if title else lines))


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    if isinstance(value, list | dict | bool):
        return json.dumps(value, default=str, ensure_ascii=False)
    text = str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
