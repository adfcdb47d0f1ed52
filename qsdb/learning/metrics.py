"""How well scores separate two classes."""

import numpy as np


def binary_metrics(
    labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    """Sensitivity, specificity, accuracy and MCC at 0.5, AUC, and the Brier score. NaN where a class is absent."""
    weights = np.ones(len(labels)) if weights is None else weights
    tn, fp, fn, tp = np.bincount(2 * labels + (probabilities > 0.5), weights, 4)
    with np.errstate(invalid="ignore"):
        found = {
            "sensitivity": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "accuracy": (tp + tn) / weights.sum(),
            "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
            "auc": np.trapezoid(*roc_curve(labels, probabilities, weights)[::-1]),
            "brier": weights @ (probabilities - labels) ** 2 / weights.sum(),
        }
    return {name: float(value) for name, value in found.items()}


def roc_curve(
    labels: np.ndarray, scores: np.ndarray, weights: np.ndarray | float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """The rates of false and of true positives as the threshold falls, from (0, 0) to (1, 1)."""
    steps = np.unique(-scores, return_inverse=True)[1] + 1
    false, true = (np.bincount(steps, weights * is_counted).cumsum() for is_counted in (~labels, labels))
    return false / false[-1], true / true[-1]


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
