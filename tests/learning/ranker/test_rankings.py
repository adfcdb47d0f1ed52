import numpy as np
import polars as pl
import pytest

from qsdb.learning.ranker.rankings import QUALITIES, compare_rankings, first_ranked


def models(seed, targets=30):
    rng = np.random.default_rng(seed)
    ids = np.repeat(np.arange(targets), 4)
    columns = {name: rng.random(len(ids)) for name in ("qs", "identity", "guess")}
    return pl.DataFrame(columns).with_columns(
        target_id=ids, family=ids // 3, weight=1 / (1 + ids % 2), state=pl.lit("homo"), chain_count=2
    )


def test_ties_count_equally_and_nulls_come_last():
    rows = models(0, 1).with_columns(qs=pl.Series([0.0, 0.7, 0.3, 1.0]), guess=pl.Series([-1.0, -1.0, -2.0, None]))
    assert first_ranked(rows, pl.col("guess")).select(*QUALITIES).row(0) == (0.5, 0, 0, 0.5)


@pytest.mark.parametrize("seed", range(3))
def test_shares_are_weighted_and_bounded_by_the_perfect_ranking(seed):
    rows = models(seed)
    found = compare_rankings(rows, {"guess": pl.col("guess")})
    assert found["ranking"].to_list() == ["identity", "guess", "perfect"]
    chosen = rows["qs"].to_numpy().reshape(-1, 4)[np.arange(30), rows["guess"].to_numpy().reshape(-1, 4).argmax(axis=1)]
    assert found["high"][1] == pytest.approx(np.average(chosen >= 0.7, weights=rows["weight"][::4]))
    assert np.allclose(found.select(*QUALITIES).sum_horizontal(), 1)
    assert found["high"].max() == found["high"][2]
    assert found["gap_closed"].gather([0, 2]).to_list() == [0, 1]
    assert (found["high_from"] < found["high"]).all() and (found["high"] < found["high_to"]).all()


def test_one_family_has_no_spread():
    found = compare_rankings(models(0).with_columns(family=0), {})
    assert np.allclose(found["high_from"], found["high_to"])
