import numpy as np
import pytest

from qsdb.learning.metrics import binary_metrics, f_scores, matched_weights


def test_metrics_of_a_weighted_example():
    labels, p = np.array([True, True, False, False]), np.array([0.9, 0.3, 0.4, 0.8])
    assert binary_metrics(labels, p, np.array([3.0, 1, 2, 2])) == pytest.approx(
        {
            "sensitivity": 3 / 4,
            "specificity": 2 / 4,
            "accuracy": 5 / 8,
            "mcc": (3 * 2 - 2 * 1) / np.sqrt(5 * 4 * 4 * 3),
            "auc": 3 / 4,
            "brier": (3 * 0.01 + 0.49 + 2 * 0.16 + 2 * 0.64) / 8,
        }
    )


def test_one_class_has_no_auc():
    found = binary_metrics(np.ones(4, bool), np.array([0.2, 0.6, 0.7, 0.9]))
    assert found["sensitivity"] == 0.75
    assert np.isnan([found["auc"], found["specificity"]]).all()
    assert np.isnan(binary_metrics(np.array([True, False]), np.array([0.9, 0.1]), np.zeros(2))["auc"])


def test_matching_takes_the_signal_out_of_what_is_matched():
    rng = np.random.default_rng(0)
    labels = rng.random(4000) < 0.5
    area = rng.normal(labels)
    assert binary_metrics(labels, area)["auc"] > 0.7
    assert binary_metrics(labels, area, matched_weights(labels, area))["auc"] == pytest.approx(0.5, abs=0.02)


def test_f_scores():
    values = np.array([[0, 5, np.nan], [2, 5, 1], [4, 5, np.nan], [6, 5, np.nan]])
    assert f_scores(values, np.array([False, False, True, True])).tolist() == [(4 + 4) / (2 + 2), 0, 0]
