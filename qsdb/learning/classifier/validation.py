"""The classifier and the paper's models, measured on families that they have not seen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from qsdb.interface.classifier import Classifier
from qsdb.interface.features import COUNT_THRESHOLDS, PAPER_FEATURES
from qsdb.learning.classifier.fitting import EVIDENCE, as_matrix, fit_classifier, fit_mixed_trees, inner_splits
from qsdb.learning.folds import splits
from qsdb.learning.linear import probability
from qsdb.learning.metrics import binary_metrics, f_scores, matched_weights
from qsdb.learning.trees import Trees

SELECTED = 32  # of the paper's features, by F-score

_GRID_ROWS = 1000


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
        if any(name in rows for names in EVIDENCE.values() for name in names):
            found |= {f"qsdb + {signal}": each.log_odds(new) for signal, each in by_signal.items()}
            found["qsdb + both"] = classifier.log_odds(new)
        found = {name: probability(log_odds) for name, log_odds in found.items()}
        parts.append(pl.DataFrame({"row": test} | found | (_paper_models(known, new, seed) if compare else {})))
        classifiers.append(classifier)
    return pl.concat(parts).sort("row").drop("row"), classifiers


def cross_validate_mixed(rows: pl.DataFrame, *, seed: int = 0) -> np.ndarray:
    """The held-out probability of each row of a mixed interface, by its `fold`."""
    log_odds = np.empty(len(rows))
    for train, test in splits(rows["fold"].to_numpy()):
        log_odds[test] = Trees(fit_mixed_trees(rows[train], seed=seed)).predict(rows[test])
    return probability(log_odds)


def rank_features(rows: pl.DataFrame, features: Sequence[str]) -> pl.DataFrame:
    """`feature` and `f_score`, the best first."""
    scores = f_scores(as_matrix(rows, features), rows["label"].to_numpy())
    return pl.DataFrame({"feature": features, "f_score": scores}).sort("f_score", descending=True, maintain_order=True)


def evaluate(rows: pl.DataFrame, held_out: pl.DataFrame) -> pl.DataFrame:
    """Metrics for all labelled rows, for each data set of them, and for the rows that assemblies gave."""
    is_labelled = rows["is_labelled"].to_numpy()
    subsets = {"labelled": is_labelled}
    for name in rows["dataset"].drop_nulls().unique(maintain_order=True):
        subsets[name] = rows["dataset"].eq_missing(name).to_numpy() & (is_labelled | (rows["weight"].to_numpy() > 0))
    found = []
    for name, is_in in subsets.items():
        if not is_in.any():
            continue
        labels = rows["label"].filter(is_in).to_numpy()
        matched = matched_weights(labels, rows["area"].to_numpy()[is_in])
        for model in held_out.filter(is_in):
            scores = binary_metrics(labels, model.to_numpy())
            scores["auc_area_matched"] = binary_metrics(labels, model.to_numpy(), matched)["auc"]
            found.append({"dataset": name, "model": model.name, "rows": len(labels), **scores})
    return pl.DataFrame(found).fill_nan(None)


def _paper_models(known: pl.DataFrame, new: pl.DataFrame, seed: int) -> dict[str, np.ndarray]:
    """Fukasawa and Tomii's random forest and RBF SVM, on their features as the F-score ranks them in `known`."""
    selected = rank_features(known, PAPER_FEATURES)["feature"][:SELECTED].to_list()
    labels, weights = known["label"].to_numpy(), known["weight"].to_numpy()
    found: dict[str, np.ndarray] = {}
    counts = [name for name in COUNT_THRESHOLDS if name in known]
    for name, features in {"paper's forest": selected, "paper's forest + covariation": selected + counts}.items():
        if counts or not found:
            # Counts that are missing are set to the median, or the forest would learn from which rows have them.
            old, unseen = (
                each.with_columns(pl.col(count).fill_null(known[count].median() or 0) for count in counts)
                for each in (known, new)
            )
            forest = RandomForestClassifier(200, random_state=seed).fit(as_matrix(old, features), labels, weights)
            found[name] = forest.predict_proba(as_matrix(unseen, features))[:, 1]
    values = as_matrix(known, selected)
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    some = np.random.default_rng(seed).permutation(len(known))[:_GRID_ROWS]
    grid = {"C": [0.5, 2, 8], "gamma": [0.25 / SELECTED, 1 / SELECTED]}
    search = GridSearchCV(SVC(), grid, cv=inner_splits(known[some], seed), refit=False)
    search.fit((values[some] - mean) / spread, labels[some])
    machine = SVC(**search.best_params_).fit((values - mean) / spread, labels, weights)
    margins = machine.decision_function(np.nan_to_num((as_matrix(new, selected) - mean) / spread))
    return found | {"paper's SVM": probability(margins)}
