import numpy as np
import pytest
from sklearn import metrics

from qsdb.learning.metrics import binary_metrics, f_scores, matched_weights


@pytest.mark.parametrize("seed", range(5))
def test_metrics_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    labels, weights = rng.random(300) < 0.4, rng.random(300)
    p = (0.3 * labels + 0.7 * rng.random(300)).round(1)  # with ties
    calls, options = p > 0.5, {"sample_weight": weights}
    assert binary_metrics(labels, p, weights) == pytest.approx(
        {
            "sensitivity": metrics.recall_score(labels, calls, **options),
            "specificity": metrics.recall_score(~labels, ~calls, **options),
            "accuracy": metrics.accuracy_score(labels, calls, **options),
            "mcc": metrics.matthews_corrcoef(labels, calls, **options),
            "auc": metrics.roc_auc_score(labels, p, **options),
            "brier": metrics.brier_score_loss(labels, p, **options),
        }
    )


def test_one_class_has_no_auc():
    found = binary_metrics(np.ones(4, bool), np.array([0.2, 0.6, 0.7, 0.9]))
    assert found["sensitivity"] == 0.75
    assert np.isnan([found["auc"], found["specificity"]]).all()


def test_matching_takes_the_signal_out_of_what_is_matched():
    rng = np.random.default_rng(0)
    labels = rng.random(4000) < 0.5
    area = rng.normal(labels)
    assert binary_metrics(labels, area)["auc"] > 0.7
    assert binary_metrics(labels, area, matched_weights(labels, area))["auc"] == pytest.approx(0.5, abs=0.02)


def test_f_scores():
    values = np.array([[0, 5, np.nan], [2, 5, 1], [4, 5, np.nan], [6, 5, np.nan]])
    assert f_scores(values, np.array([False, False, True, True])).tolist() == [(4 + 4) / (2 + 2), 0, 0]
