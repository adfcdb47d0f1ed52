"""What the explorer lists. Each listing comes with a query that gives the same rows in any SQL client."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from qsdb import sql
from qsdb.store.connection import Database, quote
from qsdb.store.filters import methods_named, organisms_named
from qsdb.store.selection import Selection
from qsdb.store.subsets import chosen_entries


@dataclass(frozen=True)
class Entries:
    """Too many ids to write into a query, and an expression that lists them."""

    ids: list[str]
    sql: str


Value = str | int | float | None | Sequence[str] | Entries


class Listing(NamedTuple):
    rows: pl.DataFrame
    sql: str


def listing(database: Database, name: str, **parameters: Value) -> Listing:
    """Of a file in `sql/queries`, by default in its folder `explorer`. The values are bound as parameters."""
    bound = {key: value.ids if isinstance(value, Entries) else value for key, value in parameters.items()}
    return Listing(database.query(_path(name), bound or None), shown_sql(name, **parameters))


def filtered_entries(database: Database, selection: Selection) -> Entries | None:
    """Those of its organism, method and years; None if it names none of these."""
    if not selection.is_selective:
        return None
    ids, conditions = chosen_entries(database, selection), []
    if selection.organism is not None:
        assemblies = shown_sql("proteins/of_organism", **organisms_named(database, selection.organism)).rstrip(";")
        conditions.append(f"entry_id in (select entry_id from assemblies where assembly_id in (\n{assemblies}\n))")
    if selection.method is not None:
        conditions.append(f"method in {_literal(methods_named(database, selection.method))}")
    if selection.since is not None:
        conditions.append(f"year(release_date) >= {selection.since}")
    if selection.until is not None:
        conditions.append(f"year(release_date) <= {selection.until}")
    return Entries(ids, f"(select list(entry_id) from entries where {' and '.join(conditions)})")


def shown_sql(name: str, **parameters: Value) -> str:
    """The query with its values written in. It is for people to copy, and is never run here."""
    text = "\n".join(line for line in sql.text(f"queries/{_path(name)}").splitlines() if not line.startswith("--"))
    return re.sub(r"\$(\w+)", lambda found: _literal(parameters[found[1]]), text)


def _path(name: str) -> str:
    return name if "/" in name else f"explorer/{name}"


def _literal(value: Value) -> str:
    if isinstance(value, Entries):
        return value.sql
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
