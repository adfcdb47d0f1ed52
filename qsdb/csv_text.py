"""Text in CSV and TSV files.

A spreadsheet runs a cell that starts with =, +, - or @ as a formula, unless an apostrophe comes first. Numbers and
symmetry operators start so too, can call nothing, and must stay readable by programs. They are told by their form,
since the origin of a query's column is unknown.
"""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

_FORMULA_STARTS = "=+-@\t\r\n"
_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_TERM = r"([xyzXYZ]|[0-9]+([./][0-9]+)?(\*[xyzXYZ])?)"
_COORDINATE = rf"[+-]?{_TERM}([+-]{_TERM})*"
# Python, polars and DuckDB read this pattern alike.
_HARMLESS = rf"[+-]|{_NUMBER}|{_COORDINATE}, ?{_COORDINATE}, ?{_COORDINATE}"


def guarded(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it."""
    is_formula = text.startswith(tuple(_FORMULA_STARTS)) and not re.fullmatch(_HARMLESS, text)
    return f"'{text}" if is_formula else text


def unguarded(cell: str) -> str:
    """The text of a cell that may have been guarded."""
    return cell[1:] if cell.startswith(tuple(f"'{start}" for start in _FORMULA_STARTS)) else cell


def guarded_sql(text: str) -> str:
    """`guarded`, of an SQL expression."""
    codes = tuple(map(ord, _FORMULA_STARTS))
    is_formula = f"ascii({text}) in {codes} and not regexp_full_match({text}, '{_HARMLESS}')"
    return f"case when {is_formula} then '''' || {text} else {text} end"


def csv_text(rows: "pl.DataFrame", *, separator: str = ",", float_precision: int | None = None) -> str:
    """A frame as CSV, with its text and its column names guarded."""
    import polars as pl

    text = pl.col(pl.String)
    is_formula = text.str.head(1).is_in(list(_FORMULA_STARTS)) & ~text.str.contains(f"^({_HARMLESS})$")
    rows = rows.with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
    rows = rows.with_columns(pl.when(is_formula).then("'" + text).otherwise(text).name.keep())
    return rows.rename(guarded).write_csv(separator=separator, float_precision=float_precision)
