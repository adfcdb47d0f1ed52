"""Fitting the weights behind `support`.

The rows are `choice_rows`, with `is_right` and each lookup's `family` and `weight`.
"""

import numpy as np
import polars as pl
from scipy.optimize import minimize

from qsdb.learning.folds import family_folds, splits
from qsdb.learning.linear import deviations, fit_ranges
from qsdb.templates.support import probabilities, softmax

LABELS = ("lookup", "is_right", "family", "weight")
PENALTIES = (30, 100, 300, 1000)
INNER_FOLDS = 4

_CONSTANT = {"feature": "constant", "low": 1.0, "high": 1.0, "centre": 0.0, "spread": 0.05}  # all but unpenalised


def fit_support(rows: pl.DataFrame, seed: int = 0) -> pl.DataFrame:
    """A table as `learning.linear` lays them out.

    A penalty makes the probabilities timid, so they are scaled back on held-out families, where the penalty is chosen.
    """
    names = [each.name for each in rows.drop(LABELS).fill_nan(None) if each.drop_nulls().n_unique() > 1]
    terms = pl.concat([pl.DataFrame(_CONSTANT), fit_ranges(rows, names).filter(pl.col("spread") > 1e-9)])
    values = deviations(terms, rows) / terms["spread"].to_numpy()
    labels = rows.select(LABELS)
    folds = list(splits(_folds(labels, INNER_FOLDS, seed)))
    trials = []
    for penalty in PENALTIES:
        scores = np.zeros(len(rows))
        for train, test in folds:
            scores[test] = values[test] @ _fit(values[train], labels[train], penalty)[0]
        (scale, shift), loss = _fit(np.column_stack([scores, np.ones(len(rows))]), labels, 1e-6)
        trials.append((loss, penalty, scale, shift))
    _, penalty, scale, shift = min(trials)
    weights = scale * _fit(values, labels, penalty)[0] / terms["spread"].to_numpy()
    weights[0] += shift
    return terms.drop("spread").with_columns(weight=weights)


def held_out_support(rows: pl.DataFrame, folds: int = 5, seed: int = 0) -> np.ndarray:
    """Each row's probability, by weights that were fitted and tuned without its family."""
    chances = np.zeros(len(rows))
    for train, test in splits(_folds(rows, folds, seed)):
        chances[test] = probabilities(fit_support(rows[train], seed), rows[test])
    return chances


def _folds(rows: pl.DataFrame, count: int, seed: int) -> np.ndarray:
    return family_folds(rows["family"].to_numpy(), count, seed=seed)


def _fit(values: np.ndarray, labels: pl.DataFrame, penalty: float) -> tuple[np.ndarray, float]:
    """The coefficients of the greatest penalised likelihood, and their loss."""
    lookups, is_right, weights = (labels[name].to_numpy() for name in ("lookup", "is_right", "weight"))
    shared = weights / np.bincount(lookups)[lookups]

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (values @ coefficients).clip(-50, 50)
        normalisers = np.log1p(np.bincount(lookups, np.exp(scores)))[lookups]
        value = shared @ normalisers - (weights * is_right) @ scores + penalty * coefficients @ coefficients / 2
        return value, (weights * (softmax(scores, lookups) - is_right)) @ values + penalty * coefficients

    found = minimize(loss, np.zeros(values.shape[1]), jac=True, method="L-BFGS-B")
    return found.x, float(found.fun)
