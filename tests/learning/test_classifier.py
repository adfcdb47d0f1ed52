import json

import duckdb
import numpy as np
import polars as pl
import pytest

import qsdb
from qsdb import sql
from qsdb.api.train_classifier import collect_rows
from qsdb.errors import InputError
from qsdb.interface.classifier import Classifier, feature_frame
from qsdb.interface.features import FEATURES, MODEL_FEATURES
from qsdb.interface.mixed_features import MIXED_FEATURES
from qsdb.interface.tables import read_table
from qsdb.learning.classifier import fitting
from qsdb.learning.classifier.fitting import boosting, fit_classifier
from qsdb.learning.classifier.rows import mixed_rows, needed_interfaces, weigh
from qsdb.learning.classifier.validation import cross_validate, cross_validate_mixed
from qsdb.learning.folds import family_folds
from qsdb.learning.metrics import binary_metrics
from qsdb.learning.tree_export import tree_table
from qsdb.store.training import load_mixed_interfaces


@pytest.fixture(autouse=True)
def few_trees(monkeypatch):
    monkeypatch.setattr(fitting, "TREES", 25)


def made_up(signal, size=400):
    """Twins with one label: the features know each family by heart, and know the label as far as `signal` says."""
    rng = np.random.default_rng(0)
    labels = rng.random(size // 2) < 0.5
    values = rng.normal(9, 1, (size // 2, len(FEATURES))) + signal * labels[:, None] * (np.arange(len(FEATURES)) < 20)
    rows = feature_frame(values.round().repeat(2, axis=0).astype(np.float32))
    return rows.with_columns(label=labels.repeat(2), family=np.arange(size) // 2, weight=1.0, overlap=0.0)


def auc(rows, probabilities):
    return binary_metrics(rows["label"].to_numpy(), probabilities.to_numpy())["auc"]


@pytest.mark.parametrize(("signal", "low", "high"), [(0, 0.35, 0.62), (1, 0.9, 1)])
def test_cross_validation_finds_signal_and_only_signal(signal, low, high):
    rows = made_up(signal)
    held_out = cross_validate(rows, family_folds(rows["family"].to_numpy(), 2), compare=False)[0]
    assert low < auc(rows, held_out["qsdb"]) <= high
    assert held_out["qsdb"].mean() == pytest.approx(rows["label"].mean(), abs=0.05)


def test_evidence_is_weighed_where_it_exists_and_only_the_way_that_it_can_point():
    rows, rng = made_up(0), np.random.default_rng(1)
    noisy = rng.normal(-2.0 * rows["label"].to_numpy())
    known = pl.Series(np.where(np.arange(len(rows)) % 4, noisy, np.nan), nan_to_null=True)
    rows = rows.with_columns(core_variability=known, coupling_mean=known)
    model = fit_classifier(rows)[0]
    weights = dict(model.weights.select("feature", "weight").rows())
    assert weights["core_variability"] < -0.5 and weights["coupling_mean"] == 0
    shifts = model.log_odds(rows) - model.log_odds(rows.select(FEATURES))
    assert not shifts[::4].any() and shifts[1::4].all()


def test_the_classifier_in_sql_is_scikit_learns():
    rows = made_up(1)
    estimator = boosting(rows, MODEL_FEATURES, 0)
    connection = duckdb.connect()
    for name in ("schema/classifier", "views/10_tree_sums", "views/20_classifier_log_odds"):
        connection.execute(sql.text(name))
    connection.register(
        "nodes",
        tree_table(estimator, MODEL_FEATURES, rows.select(MODEL_FEATURES).to_numpy()).with_columns(uses_b_factors=True),
    )
    connection.register("examples", rows.select(FEATURES).with_row_index("interface_id").with_columns(entry_id=0))
    connection.execute("insert into classifier_trees by name from nodes")
    found = connection.sql(
        "select 1 / (1 + exp(-log_odds)) as p from classifier_log_odds('examples') order by interface_id"
    )
    expected = estimator.predict_proba(rows.select(MODEL_FEATURES).cast(pl.Float64).to_numpy())[:, 1]
    assert found.pl()["p"].to_numpy() == pytest.approx(expected, abs=1e-9)


@pytest.fixture(scope="module")
def labels(sample_file, tmp_path_factory):
    """What `classify` prints for some entries, labelled by their assemblies."""
    ids = ["1hvr", "3enl", "3hsy", "19hc", "6m0j", "4zmj", "3pwp", "1a8o"]
    rows = qsdb.classify(map(sample_file, ids)).filter(pl.col("area") > 150)
    label = pl.when(pl.col("assemblies").list.len() > 0).then(pl.lit("bio")).otherwise(pl.lit("xtal"))
    path = tmp_path_factory.mktemp("labels") / "labels.csv"
    rows.select("chain_a", "chain_b", "operator", file="source", label=label, family="source").write_csv(path)
    return path


def test_a_user_trains_a_model_and_classifies_with_it(cli, labels, sample_file, tmp_path):
    command = "train", "classifier", labels, "-o", tmp_path, "--folds", 2, "--format", "json"
    metrics = {row["model"]: row for row in json.loads(cli(*command).out)}
    assert list(metrics) == ["qsdb", "qsdb without B-factors", "paper's forest", "paper's SVM"]
    assert metrics["qsdb"]["auc"] > 0.7 and all(0 <= row["auc"] <= 1 for row in metrics.values())
    assert (tmp_path / "roc.png").read_bytes().startswith(b"\x89PNG")
    predictions = pl.read_csv(tmp_path / "predictions.tsv", separator="\t")
    assert predictions.group_by("family").agg(pl.col("fold").n_unique())["fold"].max() == 1
    rows = qsdb.classify(sample_file("4e43"), model=tmp_path).filter(pair_kind="protein-protein")
    assert rows["p_biological"].arg_max() == 0
    assert not Classifier.load(tmp_path).trees.equals(Classifier.load().trees)
    assert Classifier.load(tmp_path).mixed_trees.equals(Classifier.load().mixed_trees)
    assert "exists" in cli(*command).err


def test_mixed_interfaces_take_their_entrys_labels_and_fold(sample_db):
    entries = pl.DataFrame({"entry_id": ["3pwp", "4zhl"], "trusted_ids": [["3pwp-1"], None], "family": 7, "fold": 1})
    with qsdb.open(sample_db) as database:
        rows = mixed_rows(load_mixed_interfaces(database), entries)
    assert set(rows["entry_id"]) == {"3pwp"} and set(rows["fold"]) == {1} and rows["label"].all()
    assert rows["weight"].sum() == pytest.approx(len(rows) ** 0.5)


@pytest.mark.parametrize(("signal", "low", "high"), [(0, 0.35, 0.62), (1, 0.9, 1)])
def test_their_cross_validation_finds_signal_and_only_signal(signal, low, high):
    made = made_up(signal)
    rows = feature_frame(made.select(FEATURES).to_numpy(), MIXED_FEATURES).hstack(
        made.select("label", "family", "weight")
    )
    rows = rows.with_columns(overlap=0.0, fold=pl.col("family") % 2)
    assert low < auc(rows, pl.Series(cross_validate_mixed(rows))) <= high


@pytest.mark.parametrize(("third", "needed"), [(500, ["ab", "ac"]), (850, ["ab", "ac", "ad"])])
def test_a_tetramers_third_interface_is_a_by_product_if_it_is_much_the_smallest(third, needed):
    pairs = {"ab": [(0, 1), (2, 3)], "ac": [(0, 2), (1, 3)], "ad": [(0, 3), (1, 2)]}
    areas = {"ab": 2000, "ac": 900, "ad": third}
    rows = [("x-1", name, *pair, areas[name]) for name, own in pairs.items() for pair in own]
    edges = pl.DataFrame(rows, ["assembly_id", "interface_id", "copy_a", "copy_b", "area"], orient="row")
    assert needed_interfaces(edges) == needed


def test_rows_from_a_databases_assemblies(labels, sample_db, tmp_path):
    (tmp_path / "trusted.tsv").write_text("entry_id\tassembly\n1UBI\t1\n3o21\t1\n")
    rows = collect_rows(labels, db=sample_db, assemblies=tmp_path / "trusted.tsv", method=None)
    rows = weigh(rows.with_columns(family=0)).filter(~pl.col("is_labelled"))
    monomer, dimers = (rows.filter(pl.col("source").str.starts_with(name)) for name in ("1ubi", "3o21"))
    assert set(monomer["label"]) == {False} and set(dimers["label"]) == {True, False, None}
    assert not rows.filter(pl.col("label").is_null())["weight"].sum()
    assert set(rows.drop_nulls("label")["dataset"]) == {
        "listed assemblies",
        "other assemblies",
        "assemblies by authors",
    }


@pytest.mark.parametrize(
    "text",
    [
        "file,label\na b.pdb,bio\n",
        "sep=,\nMy dimers,,\nfile,label\na b.pdb,bio",
        "\ufeffFile;Label\r\n\r\n a b.pdb ; bio\r\n;\r\n",
        '\nlabel\tfile\t\n"bio"\t"a b.pdb"\t\t\n',
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert [(row["file"], row["label"]) for _, row in read_table(tmp_path / "t.csv", ["file", "label"])] == [
        ("a b.pdb", "bio")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,class\n{0},bio", "one column named each of: file, label"),
        ("file,label\n", "no rows"),
        ("file,label\n{0},maybe", "line 2: the label 'maybe'"),
        ("file,label\n{0},bio,more", "more cells"),
        ("file,label\nmissing.pdb,bio", "line 2: cannot read"),
        ("file,label\n{0},bio", "line 2: \\d+ interfaces of"),
        ('file,label,operator,family\n{0},bio,"x,y,z",a\n{0},bio,"x,y,z",b', "only one class"),
    ],
)
def test_bad_labels(sample_file, tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text.format(sample_file("1hvr")))
    with pytest.raises(InputError, match=message):
        qsdb.train_classifier(tmp_path / "t.csv", folds=2)
