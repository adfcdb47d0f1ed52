"""scikit-learn's fitted trees as the tables of `learning.trees`.

It has no public way to read boosted trees, so every table is checked against the estimator's own predictions.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
import sklearn
from sklearn.base import is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from qsdb.errors import QsdbError
from qsdb.learning.trees import SCHEMA, Trees


def tree_table(estimator: Any, features: Sequence[str], examples: np.ndarray) -> pl.DataFrame:
    """A fitted scikit-learn forest or histogram gradient boosting, for regression or two classes.

    The sum is what `predict` gives for a regressor, the probability for a forest, and the log-odds for boosting.
    The table must give that for `examples`, rows of the features such as those that it was fitted to.
    """
    try:
        table = _read_trees(estimator, features)
        found = Trees(table).predict(pl.DataFrame(examples, list(features), orient="row"))
        is_faithful = np.allclose(found, _raw_predictions(estimator, examples), atol=1e-6)
    except (AttributeError, LookupError, TypeError, ValueError):
        is_faithful = False
    if not is_faithful:
        raise QsdbError(
            f"cannot read the trees of scikit-learn {sklearn.__version__}, which keeps them in a way that this qsdb "
            "does not know; upgrade qsdb, or install an older scikit-learn"
        )
    return table


def _raw_predictions(estimator: Any, examples: np.ndarray) -> np.ndarray:
    if not is_classifier(estimator):
        return estimator.predict(examples)
    if isinstance(estimator, HistGradientBoostingClassifier):
        return estimator.decision_function(examples)
    return estimator.predict_proba(examples)[:, 1]


def _read_trees(estimator: Any, features: Sequence[str]) -> pl.DataFrame:
    if isinstance(estimator, HistGradientBoostingClassifier | HistGradientBoostingRegressor):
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
