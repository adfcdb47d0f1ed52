"""Rows on their way from a worker to the database. A few long arrays travel and load faster than many short ones."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import polars as pl

    from qsdb.ingest.job import Rows


class Lists(NamedTuple):
    """A column of arrays, end to end."""

    values: np.ndarray
    lengths: list[int]


Columns = dict[str, list[Any] | Lists]


def work_in_columns(work: Callable[[list[Any]], "Rows"], inputs: list[Any]) -> "dict[str, Columns | pl.DataFrame]":
    """What `work` returns, with its lists of rows turned into columns and its empty tables left out."""
    tables = {table: rows for table, rows in work(inputs).items() if len(rows)}
    return {table: _columns(rows) if isinstance(rows, Sequence) else rows for table, rows in tables.items()}


def joined(parts: Sequence[Any]) -> "pl.DataFrame":
    """One frame of several workers' parts of a table. Only the build's own process need import polars for this."""
    import polars as pl

    if isinstance(parts[0], pl.DataFrame):
        return pl.concat(parts)
    return pl.DataFrame([pl.Series(name, _column([part[name] for part in parts]), strict=False) for name in parts[0]])


def _columns(rows: Sequence[Mapping[str, Any]]) -> Columns:
    columns: Columns = {}
    for name, first in rows[0].items():
        cells = [row[name] for row in rows]
        columns[name] = Lists(np.concatenate(cells), list(map(len, cells))) if isinstance(first, np.ndarray) else cells
    return columns


def _column(parts: list[Any]) -> Any:
    import pyarrow as pa

    if not isinstance(parts[0], Lists):
        return list(chain.from_iterable(parts))
    offsets = np.cumsum([0, *chain.from_iterable(part.lengths for part in parts)])
    return pa.LargeListArray.from_arrays(offsets, np.concatenate([part.values for part in parts]))
