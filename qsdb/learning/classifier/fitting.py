"""Fitting the classifier.

Rows have the features, `label` (true for biological), `weight` (0 for a row that is only predicted) and `family`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.optimize import minimize
from sklearn.ensemble import HistGradientBoostingClassifier

from qsdb.errors import InputError
from qsdb.interface.classifier import HAS_B_FACTORS, SIGNALS, WEIGHTS_SCHEMA, Classifier
from qsdb.interface.features import COUNT_THRESHOLDS, MAX_OVERLAP, MODEL_FEATURES, THEMES
from qsdb.interface.mixed_features import MIXED_FEATURES
from qsdb.learning.folds import family_folds, splits
from qsdb.learning.linear import deviations, fit_ranges, probability
from qsdb.learning.tree_export import tree_table
from qsdb.learning.trees import SCHEMA, join_tables

TREES = 700
INNER_FOLDS = 3
MIN_EVIDENCE_ROWS = 30

# The way in which each may count: conservation and covariation can only speak for an interface.
EVIDENCE = {
    "fingerprint": dict.fromkeys(("fingerprint_min", "fingerprint_area", "fingerprint_full", "core_variability"), -1)
    | {"fingerprint_abs_max": 1},
    "covariation": dict.fromkeys((*COUNT_THRESHOLDS, "coupling_mean"), 1),
}
_RULED_OUT = -30.0  # log-odds


def boosting(rows: pl.DataFrame, features: Sequence[str], seed: int) -> HistGradientBoostingClassifier:
    """Shallow trees that each see few features, since most features say much the same."""
    estimator = HistGradientBoostingClassifier(
        max_iter=min(TREES, len(rows)),
        learning_rate=0.04,
        max_depth=3,
        max_features=min(max(0.12, 6 / len(features)), 1.0),
        max_bins=48,
        min_samples_leaf=int(np.clip(len(rows) // 20, 1, 15)),
        l2_regularization=5,
        early_stopping=False,
        random_state=seed,
    )
    return estimator.fit(as_matrix(rows, features), rows["label"].to_numpy(), rows["weight"].to_numpy())


def fit_classifier(rows: pl.DataFrame, *, seed: int = 0) -> tuple[Classifier, dict[str, Classifier]]:
    """The classifier, and for each signal the one that knows no other.

    Calibration and the weights of evidence are fitted to the predictions of an inner cross-validation.
    """
    rows = rows.filter(pl.col("weight") > 0)
    with_b = rows.filter(HAS_B_FACTORS)
    plain, held_out = _fit_trees(rows, [name for name in MODEL_FEATURES if name not in THEMES["B-factors"]], seed)
    full = plain
    if 2 * len(with_b) > len(rows):
        full, held_out[rows.select(HAS_B_FACTORS).to_series().to_numpy()] = _fit_trees(with_b, MODEL_FEATURES, seed)
    trees = pl.concat(
        join_tables(table, _rules()).select(pl.lit(uses).alias("uses_b_factors"), pl.all())
        for uses, table in ((True, full), (False, plain))
    )
    classifier = Classifier(trees, _fit_weights(rows, held_out, SIGNALS))
    return classifier, {each: replace(classifier, weights=_fit_weights(rows, held_out, [each])) for each in SIGNALS}


def fit_mixed_trees(rows: pl.DataFrame, *, seed: int = 0) -> pl.DataFrame:
    """Those for interfaces of peptides and nucleic acids."""
    return join_tables(_fit_trees(rows, [name for name in MIXED_FEATURES if name != "overlap"], seed)[0], _rules())


def _fit_trees(rows: pl.DataFrame, features: Sequence[str], seed: int) -> tuple[pl.DataFrame, np.ndarray]:
    """Calibrated trees (Platt scaling), and each row's log-odds from trees that did not see its family."""
    held_out = np.empty(len(rows))
    for train, test in inner_splits(rows, seed):
        held_out[test] = boosting(rows[train], features, seed).decision_function(as_matrix(rows[test], features))
    terms = np.column_stack([held_out, np.ones(len(rows))])
    slope, shift = logistic(terms, rows, held_out, [(-0.9, None), (None, None)], penalty=1) + [1, 0]
    table = tree_table(boosting(rows, features, seed), features, as_matrix(rows, features))
    is_first_tree = pl.col("is_root").cum_sum() == 1
    return table.with_columns(pl.col("value") * slope + is_first_tree * shift), held_out * slope + shift


def _rules() -> pl.DataFrame:
    """A tree that rules out chains which bury nothing, or which run through each other."""
    nodes = [
        (0, True, "area", 0.0, 1, 2, 2, 0.0),
        (1, False, None, None, None, None, None, _RULED_OUT),
        (2, False, "overlap", MAX_OVERLAP, 3, 4, 3, 0.0),
        (3, False, None, None, None, None, None, 0.0),
        (4, False, None, None, None, None, None, _RULED_OUT),
    ]
    return pl.DataFrame(nodes, SCHEMA, orient="row")


def _fit_weights(rows: pl.DataFrame, log_odds: np.ndarray, signals: Sequence[str]) -> pl.DataFrame:
    """A logistic regression on top of `log_odds`. Features are centred, so an alignment is itself no evidence."""
    used = [
        (signal, name, sign)
        for signal in signals
        for name, sign in EVIDENCE[signal].items()
        if name in rows and rows[name].count() >= MIN_EVIDENCE_ROWS
    ]
    if not used:
        return pl.DataFrame(schema=WEIGHTS_SCHEMA)
    names = [name for _, name, _ in used]
    has_any = ~np.isnan(as_matrix(rows, names)).all(axis=1)
    known = rows.filter(has_any)
    ranges = fit_ranges(known, names)
    spread = ranges["spread"].to_numpy() + 1e-9
    # The last term takes up any difference in prior between these rows and the rest, and is then dropped.
    terms = np.column_stack([deviations(ranges, known) / spread, np.ones(len(known))])
    bounds = [(0, None) if sign > 0 else (None, 0) for _, _, sign in used] + [(None, None)]
    weights = logistic(terms, known, log_odds[has_any], bounds, penalty=3)[:-1] / spread
    return ranges.with_columns(signal=pl.Series(signal for signal, _, _ in used), weight=weights).select(
        WEIGHTS_SCHEMA.names()
    )


def logistic(terms: np.ndarray, rows: pl.DataFrame, offsets: np.ndarray, bounds: list, penalty: float) -> np.ndarray:
    """A logistic regression with offsets and bounds, which scikit-learn's lacks."""
    labels, weights = rows["label"].to_numpy(), rows["weight"].to_numpy()

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = offsets + terms @ coefficients
        value = weights @ (np.logaddexp(0, log_odds) - labels * log_odds) + penalty * coefficients @ coefficients
        return value, (weights * (probability(log_odds) - labels)) @ terms + 2 * penalty * coefficients

    return minimize(loss, np.zeros(terms.shape[1]), jac=True, bounds=bounds).x


def inner_splits(rows: pl.DataFrame, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    is_enough = rows["family"].n_unique() >= INNER_FOLDS
    found = list(splits(family_folds(rows["family"].to_numpy(), INNER_FOLDS, seed=seed))) if is_enough else []
    if not found or any(rows["label"][train].n_unique() < 2 for train, _ in found):
        raise InputError("there are too few families: each fold must leave biological and crystal rows to train on")
    return found


def as_matrix(rows: pl.DataFrame, features: Sequence[str]) -> np.ndarray:
    return rows.select(features).cast(pl.Float64).to_numpy()
