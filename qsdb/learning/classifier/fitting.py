"""Fitting the classifier and the paper's models, and measuring them on families that they have not seen.

Rows have the features, `label` (true for biological), `weight` (0 for a row that is only predicted) and `family`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.optimize import minimize
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from qsdb.errors import InputError
from qsdb.interface.classifier import HAS_B_FACTORS, SIGNALS, WEIGHTS_SCHEMA, Classifier, probability
from qsdb.interface.features import COUNT_THRESHOLDS, MAX_OVERLAP, MODEL_FEATURES, PAPER_FEATURES, THEMES
from qsdb.learning.folds import family_folds, splits
from qsdb.learning.metrics import f_scores
from qsdb.learning.trees import SCHEMA, join_tables, tree_table

TREES = 700
INNER_FOLDS = 3
SELECTED = 32  # of the paper's features, by F-score
MIN_EVIDENCE_ROWS = 30

# The way in which each may count: conservation and covariation can only speak for an interface.
_EVIDENCE = {
    "fingerprint": dict.fromkeys(("fingerprint_min", "fingerprint_area", "fingerprint_full", "core_variability"), -1)
    | {"fingerprint_abs_max": 1},
    "covariation": dict.fromkeys((*COUNT_THRESHOLDS, "coupling_mean"), 1),
}
_RULED_OUT = -30.0  # log-odds
_GRID_ROWS = 1000


def boosting(rows: pl.DataFrame, features: Sequence[str], seed: int) -> HistGradientBoostingClassifier:
    """Shallow trees that each see few features, since most features say much the same."""
    estimator = HistGradientBoostingClassifier(
        max_iter=min(TREES, len(rows)),
        learning_rate=0.04,
        max_depth=3,
        max_features=0.12,
        max_bins=48,
        min_samples_leaf=int(np.clip(len(rows) // 20, 1, 15)),
        l2_regularization=5,
        early_stopping=False,
        random_state=seed,
    )
    return estimator.fit(_matrix(rows, features), _labels(rows), rows["weight"].to_numpy())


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


def cross_validate(
    rows: pl.DataFrame, folds: np.ndarray, *, compare: bool = True, seed: int = 0
) -> tuple[pl.DataFrame, list[Classifier]]:
    """Each model's held-out probability for each row, and the classifier of each fold.

    Apart from `qsdb`, each column leaves something out or, with `compare`, is one of the paper's models.
    """
    parts, classifiers = [], []
    for train, test in splits(folds):
        known, new = rows[train].filter(pl.col("weight") > 0), rows[test]
        classifier, by_signal = fit_classifier(known, seed=seed)
        structure = replace(classifier, weights=classifier.weights.clear())
        found = {
            "qsdb": structure.log_odds(new),
            "qsdb without B-factors": structure.log_odds(new.with_columns(b_excess=None)),
        }
        if any(name in rows for names in _EVIDENCE.values() for name in names):
            found |= {f"qsdb + {signal}": each.log_odds(new) for signal, each in by_signal.items()}
            found["qsdb + both"] = classifier.log_odds(new)
        found = {name: probability(log_odds) for name, log_odds in found.items()}
        parts.append(pl.DataFrame({"row": test} | found | (_paper_models(known, new, seed) if compare else {})))
        classifiers.append(classifier)
    return pl.concat(parts).sort("row").drop("row"), classifiers


def rank_features(rows: pl.DataFrame, features: Sequence[str]) -> pl.DataFrame:
    """`feature` and `f_score`, the best first."""
    scores = f_scores(_matrix(rows, features), _labels(rows))
    return pl.DataFrame({"feature": features, "f_score": scores}).sort("f_score", descending=True, maintain_order=True)


def _fit_trees(rows: pl.DataFrame, features: Sequence[str], seed: int) -> tuple[pl.DataFrame, np.ndarray]:
    """Calibrated trees (Platt scaling), and each row's log-odds from trees that did not see its family."""
    held_out = np.empty(len(rows))
    for train, test in _inner_splits(rows, seed):
        held_out[test] = boosting(rows[train], features, seed).decision_function(_matrix(rows[test], features))
    terms = np.column_stack([held_out, np.ones(len(rows))])
    slope, shift = _logistic(terms, rows, held_out, [(-0.9, None), (None, None)], penalty=1) + [1, 0]
    table = tree_table(boosting(rows, features, seed), features)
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
        for name, sign in _EVIDENCE[signal].items()
        if name in rows and rows[name].count() >= MIN_EVIDENCE_ROWS
    ]
    if not used:
        return pl.DataFrame(schema=WEIGHTS_SCHEMA)
    values = _matrix(rows, [name for _, name, _ in used])
    has_any = ~np.isnan(values).all(axis=1)
    low, high = np.nanquantile(values, [0.02, 0.98], axis=0)
    values = values[has_any].clip(low, high)
    centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0) + 1e-9
    # The last term takes up any difference in prior between these rows and the rest, and is then dropped.
    terms = np.column_stack([np.nan_to_num((values - centre) / spread), np.ones(len(values))])
    bounds = [(0, None) if sign > 0 else (None, 0) for _, _, sign in used] + [(None, None)]
    weights = _logistic(terms, rows.filter(has_any), log_odds[has_any], bounds, penalty=3)[:-1] / spread
    columns = [[signal for signal, _, _ in used], [name for _, name, _ in used], low, centre, high, weights]
    return pl.DataFrame(dict(zip(WEIGHTS_SCHEMA, columns, strict=True)))


def _logistic(terms: np.ndarray, rows: pl.DataFrame, offsets: np.ndarray, bounds: list, penalty: float) -> np.ndarray:
    labels, weights = _labels(rows), rows["weight"].to_numpy()

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = offsets + terms @ coefficients
        value = weights @ (np.logaddexp(0, log_odds) - labels * log_odds) + penalty * coefficients @ coefficients
        return value, (weights * (probability(log_odds) - labels)) @ terms + 2 * penalty * coefficients

    return minimize(loss, np.zeros(terms.shape[1]), jac=True, bounds=bounds).x


def _paper_models(known: pl.DataFrame, new: pl.DataFrame, seed: int) -> dict[str, np.ndarray]:
    """Fukasawa and Tomii's random forest and RBF SVM, on their features as the F-score ranks them in `known`."""
    selected = rank_features(known, PAPER_FEATURES)["feature"][:SELECTED].to_list()
    labels, weights = _labels(known), known["weight"].to_numpy()
    found: dict[str, np.ndarray] = {}
    counts = [name for name in COUNT_THRESHOLDS if name in known]
    for name, features in {"paper's forest": selected, "paper's forest + covariation": selected + counts}.items():
        if counts or not found:
            # Counts that are missing are set to the median, or the forest would learn from which rows have them.
            old, unseen = (
                each.with_columns(pl.col(count).fill_null(known[count].median() or 0) for count in counts)
                for each in (known, new)
            )
            forest = RandomForestClassifier(200, random_state=seed).fit(_matrix(old, features), labels, weights)
            found[name] = forest.predict_proba(_matrix(unseen, features))[:, 1]
    values = _matrix(known, selected)
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    some = np.random.default_rng(seed).permutation(len(known))[:_GRID_ROWS]
    grid = {"C": [0.5, 2, 8], "gamma": [0.25 / SELECTED, 1 / SELECTED]}
    search = GridSearchCV(SVC(), grid, cv=_inner_splits(known[some], seed), refit=False)
    search.fit((values[some] - mean) / spread, labels[some])
    machine = SVC(**search.best_params_).fit((values - mean) / spread, labels, weights)
    margins = machine.decision_function(np.nan_to_num((_matrix(new, selected) - mean) / spread))
    return found | {"paper's SVM": probability(margins)}


def _inner_splits(rows: pl.DataFrame, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    is_enough = rows["family"].n_unique() >= INNER_FOLDS
    found = list(splits(family_folds(rows["family"].to_numpy(), INNER_FOLDS, seed=seed))) if is_enough else []
    if not found or any(rows["label"][train].n_unique() < 2 for train, _ in found):
        raise InputError("there are too few families: each fold must leave biological and crystal rows to train on")
    return found


def _matrix(rows: pl.DataFrame, features: Sequence[str]) -> np.ndarray:
    return rows.select(features).cast(pl.Float64).to_numpy()


def _labels(rows: pl.DataFrame) -> np.ndarray:
    return rows["label"].to_numpy()
