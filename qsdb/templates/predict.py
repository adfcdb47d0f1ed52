"""Predicting the QS-score that a model on each template would reach."""

import numpy as np
import polars as pl

from qsdb.files import PathLike
from qsdb.store.connection import Database
from qsdb.store.templates import Lookup
from qsdb.templates.description import describe
from qsdb.templates.ranker import MAX_IDENTITY, load_ranker

DEPOSITED_ACCURACY = 0.85  # about how often a deposited assembly agrees with a curated one

_COVERAGE_SLACK = 0.05
_VALUE = pl.col("value")


def predict_qs(database: Database, lookup: Lookup, *, ranker: PathLike | None = None) -> np.ndarray:
    """One value for each template, by the ranker in a folder or else the shipped one.

    Of very many templates, those that are not described take the lowest value of the closer ones of their geometry.
    """
    model, described = load_ranker(ranker), describe(database, lookup)
    values = np.full(len(lookup.templates), np.nan)
    values[described.rows] = model.predict(database, described.table(model.predictor).with_columns(lookup=0))
    rows = lookup.templates.with_columns(value=pl.Series(values, nan_to_null=True))
    rows = rows.with_columns(_VALUE.fill_null(_VALUE.cum_min().forward_fill()).over("geometry"))
    return credit_own_structures(rows)["value"].round(4).to_numpy()


def credit_own_structures(templates: pl.DataFrame) -> pl.DataFrame:
    """Raise the `value` of templates that are the query's own protein, which no ranker has been trained on.

    Each gets at least its geometry's share of the protein's own crystal forms. Then those of one geometry rise together
    until no homologue of that geometry beats them all.
    """
    is_own, coverage = pl.col("identity") > MAX_IDENTITY, pl.col("coverage")
    vote = is_own * coverage * (1 + pl.col("is_author")) / pl.len().over(pl.coalesce("crystal_form", "entry_id"))
    share = pl.col("vote").sum().over("geometry") / pl.col("vote").sum()
    floor = pl.when(is_own).then(DEPOSITED_ACCURACY * coverage * share)
    floored = templates.with_columns(vote=vote).with_columns(pl.max_horizontal(_VALUE, floor))
    is_whole = is_own & (coverage >= coverage.max() - _COVERAGE_SLACK)
    lifted = pl.when(is_whole).then(_VALUE + _VALUE.max() - _VALUE.filter(is_whole).max()).otherwise(_VALUE)
    return floored.with_columns(lifted.over("geometry"))
