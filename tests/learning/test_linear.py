import numpy as np
import polars as pl
import pytest

from qsdb.learning.linear import deviations, fit_ranges, linear_terms


def test_values_are_clipped_and_centred_and_unknown_ones_add_nothing():
    table = pl.DataFrame({"feature": ["a", "absent"], "low": 0.0, "high": 4.0, "centre": 1.0, "weight": 2.0})
    rows = pl.DataFrame({"a": [-5, 2, 9, None, np.nan]}, {"a": pl.Float32})
    assert linear_terms(table, rows).tolist() == [[-2, 0], [2, 0], [6, 0], [0, 0], [0, 0]]


def test_fitted_ranges_standardise_what_is_known():
    rng = np.random.default_rng(0)
    rows = pl.DataFrame({"a": [*rng.standard_cauchy(500), None], "b": [*rng.integers(9, size=500), None]})
    ranges = fit_ranges(rows, ["a", "b"])
    values = deviations(ranges, rows[:500]) / ranges["spread"].to_numpy()
    assert values.mean(axis=0) == pytest.approx([0, 0], abs=1e-9)
    assert values.std(axis=0) == pytest.approx([1, 1])
    assert (rows["a"] > ranges["high"][0]).sum() == 10
    assert fit_ranges(rows, []).is_empty()
