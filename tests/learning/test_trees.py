import duckdb
import numpy as np
import polars as pl
import pytest
from sklearn import ensemble

from qsdb import sql
from qsdb.errors import InputError, QsdbError
from qsdb.learning.tree_export import tree_table
from qsdb.learning.trees import Trees, join_tables

NAMES = ["a", "b", "it's c"]
MODELS = {
    "boosted classes": (ensemble.HistGradientBoostingClassifier(max_iter=20), lambda m, x: m.decision_function(x)),
    "boosted values": (ensemble.HistGradientBoostingRegressor(max_iter=20), lambda m, x: m.predict(x)),
    "forest classes": (ensemble.RandomForestClassifier(8), lambda m, x: m.predict_proba(x)[:, 1]),
    "forest values": (ensemble.ExtraTreesRegressor(8), lambda m, x: m.predict(x)),
}


def fitted(name):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(600, 3)).round(1)  # so that unseen values fall on thresholds
    labels = values[:, 0] + values[:, 1] ** 2 + rng.normal(size=600) / 3 > 1
    values[rng.random(values.shape) < 0.1] = np.nan
    estimator, predict = MODELS[name]
    estimator.set_params(random_state=0).fit(values[:300], labels[:300])
    values[450:] += 0.05
    return (
        tree_table(estimator, NAMES, values[:300]),
        pl.DataFrame(values, NAMES, orient="row"),
        predict(estimator, values),
    )


@pytest.mark.parametrize("name", MODELS)
def test_tables_predict_as_scikit_learn_in_python_and_in_sql(name):
    table, rows, expected = fitted(name)
    assert Trees(table).predict(rows) == pytest.approx(expected, abs=1e-9)
    connection = duckdb.connect()
    connection.execute(sql.text("views/10_tree_sums"))
    connection.register("model", table)
    for each in (rows, rows.fill_nan(None)):
        connection.register("examples", each.with_row_index("row_id"))
        found = connection.sql("from tree_sums('model', 'examples') order by row_id").pl()
        assert found["total"].to_numpy() == pytest.approx(expected, abs=1e-9)


def test_explanations_add_up_and_find_the_features_that_matter():
    table, rows, expected = fitted("boosted classes")
    totals, moves = Trees(table).explain(rows)
    assert moves.sum(axis=1) + table.filter("is_root")["value"].sum() == pytest.approx(expected)
    assert np.abs(moves).mean(axis=0).argmin() == 2
    assert Trees(join_tables(table, table)).predict(rows) == pytest.approx(2 * totals)


@pytest.mark.parametrize("child", [0, 10**6])
def test_a_damaged_table_is_refused(child):
    table = fitted("forest values")[0]
    with pytest.raises(InputError, match="do not lead down"):
        Trees(table.with_columns(low=pl.when("is_root").then(child).otherwise("low")))


@pytest.mark.parametrize("change", ["renamed", "redefined"])
def test_a_scikit_learn_that_keeps_its_trees_otherwise_is_named(change, monkeypatch):
    values = np.random.default_rng(0).normal(size=(100, 3))
    estimator = ensemble.HistGradientBoostingRegressor(max_iter=5).fit(values, values[:, 0])
    predictions = estimator.predict(values)
    monkeypatch.setattr(estimator, "predict", lambda _: predictions)
    assert len(tree_table(estimator, NAMES, values))
    if change == "renamed":
        del estimator._predictors
    else:
        estimator._baseline_prediction += 0.01
    with pytest.raises(QsdbError, match="cannot read the trees of scikit-learn"):
        tree_table(estimator, NAMES, values)
