"""How well scores separate two classes."""

import numpy as np
from sklearn import metrics


def binary_metrics(
    labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    """Sensitivity, specificity, accuracy and MCC at 0.5, AUC, and the Brier score. NaN where a class is absent."""
    weights = np.ones(len(labels)) if weights is None else weights
    calls = probabilities > 0.5
    found = dict.fromkeys(("sensitivity", "specificity", "accuracy", "mcc", "auc", "brier"), np.nan)
    has_positives, has_negatives = weights[labels].any(), weights[~labels].any()
    if has_positives:
        found["sensitivity"] = metrics.recall_score(labels, calls, sample_weight=weights)
    if has_negatives:
        found["specificity"] = metrics.recall_score(~labels, ~calls, sample_weight=weights)
    if has_positives or has_negatives:
        found["accuracy"] = metrics.accuracy_score(labels, calls, sample_weight=weights)
        found["brier"] = metrics.mean_squared_error(labels, probabilities, sample_weight=weights)
    if has_positives and has_negatives:
        found["auc"] = metrics.roc_auc_score(labels, probabilities, sample_weight=weights)
        if calls.any() and not calls.all():
            found["mcc"] = metrics.matthews_corrcoef(labels, calls, sample_weight=weights)
    return {name: float(value) for name, value in found.items()}


def matched_weights(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Weights with which both classes weigh the same in each decile of `values`; 0 in one that lacks a class."""
    cells = 2 * np.searchsorted(np.quantile(values, np.arange(1, 10) / 10), values) + labels
    counts = np.bincount(cells, minlength=20)
    return (counts[cells ^ 1] > 0) / counts[cells]


def f_scores(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Chen and Lin's F-score of each column: how far the classes' means lie apart, over the classes' variances."""
    known = np.ma.masked_invalid(values)
    classes = known[labels], known[~labels]
    between = sum((each.mean(axis=0) - known.mean(axis=0)) ** 2 for each in classes)
    return np.ma.filled(between / np.ma.maximum(sum(each.var(axis=0, ddof=1) for each in classes), 1e-12), 0)
