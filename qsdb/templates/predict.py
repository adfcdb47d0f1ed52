"""Predicting the QS-score that a model on each template would reach."""

import numpy as np
import polars as pl

from qsdb.templates.description import Described
from qsdb.templates.lookup import Lookup
from qsdb.templates.ranker import MAX_IDENTITY, Ranker
from qsdb.templates.votes import voice

DEPOSITED_ACCURACY = 0.85  # about how often a deposited assembly agrees with a curated one

_COVERAGE_SLACK = 0.05
_VALUE = pl.col("value")


def predicted_scores(ranker: Ranker, lookup: Lookup, described: Described) -> np.ndarray:
    """One value for each template.

    Of very many templates, those that are not described take the lowest value of the closer ones of their geometry.
    """
    values = np.full(len(lookup.templates), np.nan)
    values[described.rows] = ranker.predict(described.table(ranker.predictor).with_columns(lookup=0))
    rows = lookup.templates.with_columns(value=pl.Series(values, nan_to_null=True))
    rows = rows.with_columns(_VALUE.fill_null(_VALUE.cum_min().forward_fill()).over("geometry"))
    return credit_own_structures(rows)["value"].round(4).to_numpy()


def credit_own_structures(templates: pl.DataFrame) -> pl.DataFrame:
    """Raise the `value` of templates that are the query's own protein, which no ranker has been trained on.

    Each gets at least its geometry's share of the protein's own crystal forms. Then those of one geometry rise together
    until no homologue of that geometry beats them all.
    """
    is_own, coverage = pl.col("identity") > MAX_IDENTITY, pl.col("coverage")
    own_voice = is_own * (1 + pl.col("is_author")) * voice(closeness=0)
    share = pl.col("voice").sum().over("geometry") / pl.col("voice").sum()
    floor = pl.when(is_own).then(DEPOSITED_ACCURACY * coverage * share)
    floored = templates.with_columns(voice=own_voice).with_columns(pl.max_horizontal(_VALUE, floor))
    is_whole = is_own & (coverage >= coverage.max() - _COVERAGE_SLACK)
    lifted = pl.when(is_whole).then(_VALUE + _VALUE.max() - _VALUE.filter(is_whole).max()).otherwise(_VALUE)
    return floored.with_columns(lifted.over("geometry"))
