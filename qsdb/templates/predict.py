"""Predicting the QS-score that a model on each template would reach."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from qsdb.templates.description import Described
from qsdb.templates.lookup import Lookup
from qsdb.templates.ranker import MAX_IDENTITY, Ranker
from qsdb.templates.votes import voice

DEPOSITED_ACCURACY = 0.85  # about how often a deposited assembly agrees with a curated one

_COVERAGE_SLACK = 0.05
_VALUE = pl.col("value")


def predicted_scores(ranker: Ranker, lookups: Sequence[Lookup], described: Iterable[Described]) -> list[np.ndarray]:
    """For each lookup, one value for each template."""
    if not lookups:
        return []
    rows, tables = zip(*((each.rows, each.table(ranker.predictor)) for each in described), strict=True)
    numbers = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
    predicted = ranker.predict(pl.concat(tables, rechunk=True).with_columns(lookup=numbers))
    scores = []
    for number, lookup in enumerate(lookups):
        values = fill_undescribed(lookup.templates["geometry"].to_numpy(), rows[number], predicted[numbers == number])
        scores.append(credit_own_structures(lookup.templates, values).round(4))
    return scores


def fill_undescribed(geometries: np.ndarray, rows: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Templates that are not described take the lowest value of the closer ones of their geometry."""
    values = np.full(len(geometries), np.nan)
    values[rows] = predicted
    for geometry in np.unique(geometries[np.isnan(values)]):
        own = values[geometries == geometry]
        values[geometries == geometry] = np.where(np.isnan(own), np.fmin.accumulate(own), own)
    return values


def credit_own_structures(templates: pl.DataFrame, values: np.ndarray) -> np.ndarray:
    """Raise the values of templates that are the query's own protein, which no ranker has been trained on.

    Each gets at least its geometry's share of the protein's own crystal forms. Then those of one geometry rise together
    until no homologue of that geometry beats them all.
    """
    if not (templates["identity"] > MAX_IDENTITY).any():
        return values
    is_own, coverage = pl.col("identity") > MAX_IDENTITY, pl.col("coverage")
    own_voice = is_own * (1 + pl.col("is_author")) * voice(closeness=0)
    share = pl.col("voice").sum().over("geometry") / pl.col("voice").sum()
    floor = pl.when(is_own).then(DEPOSITED_ACCURACY * coverage * share)
    floored = (
        templates.lazy().with_columns(voice=own_voice, value=values).with_columns(pl.max_horizontal(_VALUE, floor))
    )
    is_whole = is_own & (coverage >= coverage.max() - _COVERAGE_SLACK)
    lifted = pl.when(is_whole).then(_VALUE + _VALUE.max() - _VALUE.filter(is_whole).max()).otherwise(_VALUE)
    return floored.select(lifted.over("geometry")).collect().to_series().to_numpy()
