"""Tree ensembles as plain tables, whose prediction is the sum of one leaf from each tree.

A table has a row for each node: `node` (its row number), `is_root`, `feature` (null for a leaf), `threshold`,
`low` (the next node if the value is at most the threshold), `high`, `missing` (if it is null) and `value`.
`tree_sums`, a macro in every database, evaluates the same tables.
"""

import numpy as np
import polars as pl

from qsdb.errors import InputError
from qsdb.kernels import kernel

SCHEMA = pl.Schema(
    {
        "node": pl.Int32,
        "is_root": pl.Boolean,
        "feature": pl.String,
        "threshold": pl.Float64,
        "low": pl.Int32,
        "high": pl.Int32,
        "missing": pl.Int32,
        "value": pl.Float64,
    }
)


def join_tables(*tables: pl.DataFrame) -> pl.DataFrame:
    """One table whose prediction is the sum of theirs."""
    starts = np.cumsum([0, *map(len, tables)]).tolist()
    links = pl.col("node", "low", "high", "missing")
    return pl.concat(table.with_columns(links + start) for table, start in zip(tables, starts, strict=False))


class Trees:
    """A table, ready to be evaluated on frames that have its features as columns. Null and NaN are missing."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.features = table["feature"].drop_nulls().unique().sort().to_list()
        columns = table["feature"].cast(pl.Enum(self.features)).to_physical().cast(pl.Int32)
        links = table.select(columns, "low", "high", "missing").fill_null(-1).to_numpy(order="c", writable=True)
        children, own = links[links[:, 0] >= 0, 1:], np.flatnonzero(links[:, 0] >= 0)[:, None]
        if not (len(table) and (own < children).all() and (children < len(table)).all()):
            raise InputError("its trees are empty, or their nodes do not lead down to leaves")
        numbers = table.select("threshold", "value").to_numpy(order="c", writable=True)
        self._arrays = np.flatnonzero(table["is_root"].to_numpy()), links, numbers

    def predict(self, rows: pl.DataFrame) -> np.ndarray:
        return self.explain(rows)[0]

    def explain(self, rows: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The predictions, and how far each of `features` moved them along the trees' paths (Saabas's method)."""
        values = rows.select(self.features).cast(pl.Float64).to_numpy(order="c", writable=True)
        return _walk(values if self.features else np.empty((len(rows), 0)), *self._arrays)


@kernel
def _walk(rows: np.ndarray, roots: np.ndarray, links: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sums, moves = np.zeros(len(rows)), np.zeros(rows.shape)
    for row in range(len(rows)):
        for node in roots:
            while links[node, 0] >= 0:
                feature = links[node, 0]
                value = rows[row, feature]
                child = links[node, 3 if np.isnan(value) else 1 + (value > numbers[node, 0])]
                moves[row, feature] += numbers[child, 1] - numbers[node, 1]
                node = child
            sums[row] += numbers[node, 1]
    return sums, moves
