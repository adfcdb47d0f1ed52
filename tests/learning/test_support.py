import numpy as np
import polars as pl
import pytest

from qsdb.learning.support import fit_support, held_out_support
from qsdb.templates.support import Choices, probabilities, softmax, support_columns


def simulated(count):
    """Lookups of three choices, whose answers are drawn from a softmax of one feature."""
    random, lookups = np.random.default_rng(0), np.repeat(np.arange(count), 3)
    telling, noise = random.normal(size=(2, len(lookups)))
    chances = softmax(2 * telling + 1, lookups).reshape(count, 3)
    answers = (chances.cumsum(axis=1) < random.random((count, 1))).sum(axis=1)
    is_right = (answers[:, None] == np.arange(3)).ravel()
    rows = {"lookup": lookups, "is_right": is_right, "family": lookups // 4, "weight": 1.0, "constant": 1.0}
    rows["own_share"] = 0.0
    return pl.DataFrame(rows | {"telling": telling, "noise": noise}), chances.ravel()


def test_the_fit_finds_the_probabilities_that_the_answers_were_drawn_from():
    rows, truth = simulated(1500)
    assert np.abs(probabilities(fit_support(rows), rows) - truth).mean() < 0.02
    assert np.abs(held_out_support(rows, folds=2) - truth).mean() < 0.03


def test_a_state_of_the_querys_own_protein_keeps_some_support():
    weights = pl.DataFrame({"feature": "telling", "low": -9.0, "high": 9.0, "centre": 0.0, "weight": 1.0})
    rows = pl.DataFrame({"lookup": [0, 0, 1, 1], "telling": [9.0, -9.0] * 2, "own_share": [0.5, 0.5, 0, 0]})
    assert probabilities(weights, rows) == pytest.approx([0.8, 0.2, 1, 0], abs=1e-3)


def test_geometries_share_their_stoichiometrys_support_and_are_numbered_by_it():
    templates = pl.DataFrame({"geometry": [0, 1, 1, 3], "voice": [1.0, 2.0, 1.0, 9.0]})
    choices = Choices(np.array(["A", "A2"]), np.array([1, 1, 1, 0]), [], np.empty((2, 0)))
    found = support_columns(templates, choices, np.array([0.3, 0.6]))
    assert found["support"] == pytest.approx([0.15, 0.45, 0.45, 0.3])
    assert found["geometry"].tolist() == [2, 1, 1, 3]
