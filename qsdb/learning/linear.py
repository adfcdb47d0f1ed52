"""Linear models as plain tables, whose prediction is the sum of weight × (the value clipped to its range - centre).

A table has a row for each `feature`, with `low`, `high`, `centre` and `weight`. An unknown value adds nothing, and one
beyond the range that the model saw adds no more than the range's end. The view `interfaces` evaluates the same tables.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

_TAILS = (0.02, 0.98)


def linear_terms(table: pl.DataFrame, rows: pl.DataFrame) -> np.ndarray:
    """(rows, features): what each feature adds to each row's prediction."""
    return deviations(table, rows) * table["weight"].to_numpy()


def deviations(table: pl.DataFrame, rows: pl.DataFrame) -> np.ndarray:
    """(rows, features): clipped and centred, and 0 for a null, a NaN or a column that the rows lack."""
    low, high, centre = (table[name].to_numpy() for name in ("low", "high", "centre"))
    return np.nan_to_num(_values(rows, table["feature"].to_list()).clip(low, high) - centre)


def fit_ranges(rows: pl.DataFrame, features: Sequence[str]) -> pl.DataFrame:
    """A table that lacks only its weights, with the `spread` by which a fit should divide each feature's deviations."""
    values = _values(rows, features)
    low, high = np.nanquantile(values, _TAILS, axis=0).reshape(2, len(features))
    clipped = values.clip(low, high)
    return pl.DataFrame(
        {
            "feature": pl.Series(features, dtype=pl.String),
            "low": low,
            "high": high,
            "centre": np.nanmean(clipped, axis=0),
            "spread": np.nanstd(clipped, axis=0),
        }
    )


def probability(log_odds: np.ndarray) -> np.ndarray:
    """SciPy's `expit`, for the commands that import no SciPy."""
    return 1 / (1 + np.exp(-log_odds))


def _values(rows: pl.DataFrame, features: Sequence[str]) -> np.ndarray:
    values, known = np.full((len(rows), len(features)), np.nan, order="F"), set(rows.columns)
    for column, name in enumerate(features):
        if name in known:
            values[:, column] = rows[name].to_numpy()
    return values
