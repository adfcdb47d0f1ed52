"""What the explorer lists. Each listing comes with a query that gives the same rows in any SQL client."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from qsdb import sql
from qsdb.store.connection import Database, quote

Value = str | int | float | None | Sequence[str]


class Listing(NamedTuple):
    rows: pl.DataFrame
    sql: str


def listing(database: Database, name: str, **parameters: Value) -> Listing:
    """Of a file in `sql/queries`, by default in its folder `explorer`. The values are bound as parameters."""
    return Listing(database.query(_path(name), parameters or None), shown_sql(name, **parameters))


def shown_sql(name: str, **parameters: Value) -> str:
    """The query with its values written in. It is for people to copy, and is never run here."""
    text = "\n".join(line for line in sql.text(f"queries/{_path(name)}").splitlines() if not line.startswith("--"))
    return re.sub(r"\$(\w+)", lambda found: _literal(parameters[found[1]]), text)


def _path(name: str) -> str:
    return name if "/" in name else f"explorer/{name}"


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, Sequence):
        return f"[{', '.join(map(quote, value))}]"
    return "null" if value is None else repr(value)


def load_classifier(database: Database) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The trees and the weights that judged its interfaces."""
    return (
        database.sql("from classifier_trees"),
        database.sql("from classifier_weights"),
        database.sql("from mixed_trees"),
    )
