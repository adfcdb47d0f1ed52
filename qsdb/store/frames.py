"""A query's rows as a polars frame, whatever DuckDB types they have."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import duckdb
from duckdb.sqltypes import VARCHAR, DuckDBPyType

if TYPE_CHECKING:
    import polars as pl

NUMBERS = {
    *("boolean", "tinyint", "smallint", "integer", "bigint", "hugeint", "decimal", "float", "double"),
    *("utinyint", "usmallint", "uinteger", "ubigint", "null"),
}
# Python's dates end in the year 9999, and bytes are no JSON: DuckDB spells these better than Python would.
PRINTABLE = {*NUMBERS, "varchar"}
HELD_BY_POLARS = {
    *PRINTABLE,
    *("blob", "enum", "uuid", "date", "time", "time_ns", "timestamp", "timestamp_s", "timestamp_ms"),
    *("timestamp_ns", "timestamp with time zone", "timestamptz_ns"),
}


def to_frame(relation: duckdb.DuckDBPyRelation, kept: Collection[str]) -> "pl.DataFrame":
    """Values of any type but those `kept` become text, inside lists and structs too."""
    import polars as pl

    wanted = [_kept_or_text(kind, kept) for kind in relation.types]
    if wanted != relation.types:
        columns = enumerate(zip(relation.columns, wanted, strict=True), 1)
        relation = relation.project(", ".join(f"#{k}::{kind} as {identifier(name)}" for k, (name, kind) in columns))
    rows = relation.pl()
    # Sums come as decimals, which JSON would turn into text.
    decimals = {name: kind for name, kind in rows.schema.items() if isinstance(kind, pl.Decimal)}
    return rows.cast({name: pl.Float64 if kind.scale else pl.Int128 for name, kind in decimals.items()})


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _kept_or_text(kind: DuckDBPyType, kept: Collection[str]) -> DuckDBPyType:
    if kind.id not in ("list", "array", "struct", "tuple", "map"):
        return kind if kind.id in kept else VARCHAR
    children = [(name, child) for name, child in kind.children if isinstance(child, DuckDBPyType)]
    wanted = [(name, _kept_or_text(child, kept)) for name, child in children]
    if children and wanted == children:
        return kind
    if kind.id in ("list", "array"):
        return duckdb.list_type(wanted[0][1])
    if kind.id == "map":
        return duckdb.map_type(wanted[0][1], wanted[1][1])
    return duckdb.struct_type(dict(wanted)) if kind.id == "struct" and wanted else VARCHAR
