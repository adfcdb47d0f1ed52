"""What the models say of a region: the support of each structure, and the QS-score of a model on each template."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from qsdb.templates.description import Described
from qsdb.templates.lookup import Lookup
from qsdb.templates.ranker import MAX_IDENTITY, Ranker
from qsdb.templates.support import choice_rows, make_choices, probabilities, shipped_weights, support_columns
from qsdb.templates.votes import loudness

DEPOSITED_ACCURACY = 0.85  # about how often a deposited assembly agrees with a curated one

Prediction = dict[str, np.ndarray]  # `predicted_qs`, `support`, `stoichiometry_support` and `geometry` of each template

_COVERAGE_SLACK = 0.05


def predict(ranker: Ranker, lookups: Sequence[Lookup], described: Iterable[Described]) -> list[Prediction]:
    """One for each lookup. The models are run once, on them all."""
    if not lookups:
        return []
    rows, tables, choices = [], [], []
    for lookup, each in zip(lookups, described, strict=True):
        rows.append(each.rows)
        tables.append(each.table(ranker.predictor))
        choices.append(make_choices(lookup.templates, each))
    numbers = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
    scores = ranker.predict(pl.concat(tables, rechunk=True).with_columns(lookup=numbers))
    options = choice_rows(choices)
    chances, owners = probabilities(shipped_weights(), options), options["lookup"].to_numpy()
    found = []
    for number, templates in enumerate(lookup.templates for lookup in lookups):
        values = fill_undescribed(templates["geometry"].to_numpy(), rows[number], scores[numbers == number])
        columns = support_columns(templates, choices[number], chances[owners == number])
        found.append(columns | {"predicted_qs": credit_own_structures(templates, values).round(4)})
    return found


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

    Each gets at least its geometry's share of the votes of the protein's own crystal forms. Then those of one geometry
    rise together until no homologue of that geometry beats them all.
    """
    is_own = templates["identity"].to_numpy() > MAX_IDENTITY
    if not is_own.any():
        return values
    geometries, coverage = templates["geometry"].to_numpy(), templates["coverage"].to_numpy()
    loud = is_own * loudness(templates, 0)
    shares = np.bincount(geometries, templates["form_vote"].to_numpy() * loud) / (templates["seat"].to_numpy() @ loud)
    values = np.maximum(values, is_own * DEPOSITED_ACCURACY * coverage * shares[geometries])
    for geometry in np.unique(geometries[is_own]):
        is_member = geometries == geometry
        is_whole = is_member & is_own & (coverage >= coverage[is_member].max() - _COVERAGE_SLACK)
        if is_whole.any():
            values[is_whole] += values[is_member].max() - values[is_whole].max()
    return values
