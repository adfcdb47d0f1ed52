"""Fitting the linear model of which of a lookup's oligomers is the best.

Trees learn how good a template is, which mostly varies between targets. This learns only what varies within one.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.optimize import minimize

from qsdb.learning.folds import family_folds, splits
from qsdb.learning.linear import deviations, fit_ranges

PENALTIES = (5, 20, 80)

_SHARPNESS = 12  # a template is e times as good a pick for each 1/12 of QS-score,
_GOOD_ENOUGH = 0.8  # up to this


def fit_preference(oligomers: pl.DataFrame, names: Sequence[str], folds: int, seed: int) -> pl.DataFrame:
    """A table as `learning.linear` lays them out, whose differences within a lookup are differences of QS-score.

    The penalty and that scale are chosen on held-out families.
    """
    terms = fit_ranges(oligomers, names).filter(pl.col("spread") > 1e-9)
    values = deviations(terms, oligomers) / terms["spread"].to_numpy()
    qs, merit = pl.col("qs"), (_SHARPNESS * pl.col("qs").clip(upper_bound=_GOOD_ENOUGH)).exp()
    labels = oligomers.select(
        "lookup",
        merit=merit / merit.sum().over("lookup"),
        weight=pl.col("weight").sqrt() * qs.max().over("lookup"),  # with no good template there is nothing to learn
    )
    families = oligomers["family"].to_numpy()
    inner = list(splits(family_folds(families, min(folds, len(set(families))), seed=seed)))
    trials = []
    for penalty in PENALTIES:
        scores = np.zeros(len(values))
        for train, test in inner:
            scores[test] = values[test] @ _fit(values[train], labels[train], penalty)[0]
        trials.append((_fit(scores[:, None], labels, 1e-3)[1], penalty, scores))
    _, penalty, scores = min(trials, key=lambda trial: trial[0])
    score = pl.col("score") - pl.mean("score").over("lookup")
    weight = (pl.col("weight") / pl.len().over("lookup")).sqrt()
    slope = (weight * score * qs).sum() / ((weight * score**2).sum() + 1e-9)
    scale = oligomers.with_columns(score=scores).select(slope.clip(0)).item()
    return terms.with_columns(weight=scale * _fit(values, labels, penalty)[0] / terms["spread"].to_numpy()).drop(
        "spread"
    )


def _fit(values: np.ndarray, labels: pl.DataFrame, penalty: float) -> tuple[np.ndarray, float]:
    """The coefficients by which a softmax over each lookup picks the most merit, and their loss."""
    lookups, merits, weights = (labels[name].to_numpy() for name in ("lookup", "merit", "weight"))
    shared = weights / np.bincount(lookups)[lookups]

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((values @ coefficients).clip(-50, 50))
        picks = odds / np.bincount(lookups, odds)[lookups]
        gained = np.bincount(lookups, picks * merits)[lookups]
        gradient = (weights * picks * (1 - merits / gained)) @ values + penalty * coefficients
        return penalty * coefficients @ coefficients / 2 - shared @ np.log(gained), gradient

    found = minimize(loss, np.zeros(values.shape[1]), jac=True, method="L-BFGS-B")
    return found.x, float(found.fun)
