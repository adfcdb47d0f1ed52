"""Rows as the text of a file."""

import json
from typing import TYPE_CHECKING, Any

from qsdb.csv_text import csv_text

if TYPE_CHECKING:
    import polars as pl


def serialized(rows: "pl.DataFrame | list[dict[str, Any]]", format: str) -> str:
    """As `csv`, `tsv` or `json`."""
    import polars as pl

    frame = pl.DataFrame(rows, infer_schema_length=None) if isinstance(rows, list) else rows
    if format == "json":
        return frame.write_json() + "\n"
    frame = frame.with_columns(
        pl.Series(column.name, [None if value is None else cell_text(value) for value in column.to_list()], pl.String)
        for column in frame
        if column.dtype.is_nested()
    )
    return csv_text(frame, separator="," if format == "csv" else "\t")


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    if isinstance(value, list | dict | bool):
        return json.dumps(value, default=str, ensure_ascii=False)
    text = str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def counted(number: int, one: str, many: str = "") -> str:
    """`1 state`, or `1,200 states`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def capitalised(text: str) -> str:
    """Unless its first word is spelled as cAMP and tRNA are."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
