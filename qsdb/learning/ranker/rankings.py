"""The quality of each target's first-ranked model, as in Figure 6 of Bertoni et al. 2017.

A table of models has a row for each target and template, with `target_id`, `state`, `family`, `weight`, the model's
`qs` to the native structure, and the template's `chain_count`.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl

QUALITIES = {"incorrect": (-1, 0.1), "low": (0.1, 0.3), "medium": (0.3, 0.7), "high": (0.7, 2)}
STATES = ("homo", "hetero", "mono")
BASELINE, PERFECT = "identity", "perfect"

_RESAMPLES = 2000
_SHARES = (*QUALITIES, "oligomeric")


def first_ranked(models: pl.DataFrame, score: pl.Expr) -> pl.DataFrame:
    """For each target, the shares of its best-scoring models in each class. Ties count equally; nulls are last."""
    score = score.cast(pl.Float64).fill_nan(None).fill_null(-np.inf)
    return (
        models.filter(score == score.max().over("target_id"))
        .group_by("target_id", "state", "family", "weight")
        .agg(
            *(pl.col("qs").is_between(*ends, closed="left").mean().alias(name) for name, ends in QUALITIES.items()),
            oligomeric=(pl.col("chain_count") > 1).mean(),
            mean_qs=pl.col("qs").mean(),
        )
        .sort("target_id")
    )


def compare_rankings(models: pl.DataFrame, scores: Mapping[str, pl.Expr], *, seed: int = 0) -> pl.DataFrame:
    """One row for each state and ranking, between identity's and the perfect one.

    `gap_closed` is the share of the distance between those two in `high`. Columns that end in `_from` and `_to` give
    95% intervals, from resampling families.
    """
    scores = {BASELINE: pl.col("identity"), **scores, PERFECT: pl.col("qs")}
    rows = []
    for state in STATES:
        own = models.filter(state=state)
        if not len(own):
            continue
        firsts = {name: first_ranked(own, score) for name, score in scores.items()}
        weights = _resampled_weights(firsts[BASELINE], seed)
        means = {name: weights @ each.select(*_SHARES, "mean_qs").to_numpy() for name, each in firsts.items()}
        floor, ceiling = (means[name][:, _SHARES.index("high")] for name in (BASELINE, PERFECT))
        for name, values in means.items():
            gaps = (values[:, _SHARES.index("high")] - floor) / np.where(
                ceiling - floor > 1e-9, ceiling - floor, np.nan
            )
            columns = dict(zip((*_SHARES, "mean_qs"), values.T, strict=True)) | {"gap_closed": gaps}
            row = {"state": state, "ranking": name, "targets": len(firsts[name])}
            row |= {key: column[0] for key, column in columns.items()}
            for key in (*QUALITIES, "gap_closed"):
                known = columns[key][~np.isnan(columns[key])]
                row[f"{key}_from"], row[f"{key}_to"] = (
                    np.quantile(known, [0.025, 0.975]) if len(known) else [np.nan] * 2
                )
            rows.append(row)
    return pl.DataFrame(rows).fill_nan(None)


def _resampled_weights(targets: pl.DataFrame, seed: int) -> np.ndarray:
    """(resamples + 1, targets), each row summing to 1; the first is the set itself."""
    families = np.unique(targets["family"].to_numpy(), return_inverse=True)[1]
    count = families.max() + 1
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    weights = np.vstack([np.ones(count), draws])[:, families] * targets["weight"].to_numpy()
    return weights / weights.sum(axis=1, keepdims=True)
