"""Predicting the QS-score that a model on each template would reach."""

import numpy as np
import polars as pl

from qsdb.database.connection import Database
from qsdb.database.templates import Lookup
from qsdb.files import PathLike
from qsdb.ranking.ranker import MAX_IDENTITY, load_ranker
from qsdb.ranking.table import describe

_COVERAGE_SLACK = 0.05


def predict_qs(database: Database, lookup: Lookup, *, ranker: PathLike | None = None) -> np.ndarray:
    """One value for each template, by the ranker in a folder or else the shipped one.

    Of very many templates, those that are not described take the lowest value of the closer ones of their geometry.
    """
    model, described = load_ranker(ranker), describe(database, lookup)
    values = np.full(len(lookup.templates), np.nan)
    values[described.rows] = model.predict(database, described.table(model.predictor).with_columns(lookup=0))
    value = pl.col("value")
    rows = lookup.templates.select("geometry", "identity", "coverage", value=pl.Series(values, nan_to_null=True))
    rows = rows.with_columns(value.fill_null(value.cum_min().forward_fill()).over("geometry"))
    # The ranker never saw templates this close. They rise together until no homologue of their geometry beats them all.
    is_same = (pl.col("identity") > MAX_IDENTITY) & (pl.col("coverage") >= pl.col("coverage").max() - _COVERAGE_SLACK)
    lifted = pl.when(is_same).then(value + value.max() - value.filter(is_same).max()).otherwise(value)
    return rows.select(lifted.over("geometry").round(4))["value"].to_numpy()
