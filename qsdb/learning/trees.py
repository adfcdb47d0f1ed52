"""Tree ensembles as plain tables, whose prediction is the sum of one leaf from each tree.

A table has a row for each node: `node` (its row number), `is_root`, `feature` (null for a leaf), `threshold`,
`low` (the next node if the value is at most the threshold), `high`, `missing` (if it is null) and `value`.
`tree_sums`, a macro in every database, evaluates the same tables.
"""

from collections.abc import Sequence
from typing import Any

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


def tree_table(estimator: Any, features: Sequence[str]) -> pl.DataFrame:
    """A fitted scikit-learn forest or histogram gradient boosting, for regression or two classes.

    The sum is what `predict` gives for a regressor, the probability for a forest, and the log-odds for boosting.
    """
    if hasattr(estimator, "_predictors"):
        trees = [_boosted_tree(predictor.nodes) for (predictor,) in estimator._predictors]
        trees[0]["value"] += estimator._baseline_prediction.item()
    else:
        trees = [_forest_tree(each.tree_, len(estimator.estimators_)) for each in estimator.estimators_]
    sizes = [len(tree["value"]) for tree in trees]
    nodes = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
    roots = np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)
    low, high = nodes["low"] + roots, nodes["high"] + roots
    columns = {
        "node": np.arange(len(roots)),
        "is_root": np.arange(len(roots)) == roots,
        "feature": np.array(features)[np.maximum(nodes["feature"], 0)],
        "threshold": nodes["threshold"],
        "low": low,
        "high": high,
        "missing": np.where(nodes["is_missing_low"], low, high),
        "value": nodes["value"],
    }
    is_split = pl.Series(~nodes["is_leaf"].astype(bool))
    splits = pl.when(is_split).then(pl.col("feature", "threshold", "low", "high", "missing"))
    return pl.DataFrame(columns).cast(SCHEMA).with_columns(splits)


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


def _forest_tree(tree: Any, count: int) -> dict[str, np.ndarray]:
    return {
        "is_leaf": tree.children_left < 0,
        "feature": tree.feature,
        "threshold": _as_double_threshold(tree.threshold),
        "low": tree.children_left,
        "high": tree.children_right,
        "is_missing_low": tree.missing_go_to_left,
        "value": tree.value[:, 0, -1] / count,
    }


def _as_double_threshold(thresholds: np.ndarray) -> np.ndarray:
    """Forests round their input to float32 first. These thresholds send unrounded values the same way."""
    rounded = thresholds.astype(np.float32)
    below = np.where(rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    return (below.astype(float) + np.nextafter(below, np.float32(np.inf))) / 2


def _boosted_tree(nodes: np.ndarray) -> dict[str, np.ndarray]:
    values, counts = nodes["value"].copy(), nodes["count"]
    for node in np.flatnonzero(nodes["is_leaf"] == 0)[::-1]:  # a split's value is the mean of its leaves
        children = [nodes["left"][node], nodes["right"][node]]
        values[node] = values[children] @ counts[children] / counts[node]
    return {
        "is_leaf": nodes["is_leaf"],
        "feature": nodes["feature_idx"],
        "threshold": nodes["num_threshold"],
        "low": nodes["left"].astype(int),
        "high": nodes["right"].astype(int),
        "is_missing_low": nodes["missing_go_to_left"],
        "value": values,
    }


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
