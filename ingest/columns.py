"""Rows on their way from a worker to the database. The worker makes the columns, and the writer only joins them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from qsdb.ingest.job import Rows


def as_frames(rows: Rows) -> dict[str, pl.DataFrame]:
    """Empty tables are left out."""
    return {table: own if isinstance(own, pl.DataFrame) else _frame(own) for table, own in rows.items() if len(own)}


def joined(parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """A column that is all null in one part has no type there."""
    return pl.concat(parts, how="vertical_relaxed", rechunk=False)


def _frame(rows: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame([pl.Series(name, _column([row[name] for row in rows]), strict=False) for name in rows[0]])


def _column(cells: list[Any]) -> Any:
    if not isinstance(cells[0], np.ndarray):
        return cells
    return pa.LargeListArray.from_arrays(np.cumsum([0, *map(len, cells)]), np.concatenate(cells))
