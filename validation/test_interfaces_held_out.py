"""The classifier on families that it was not trained on. One cross-validation serves every test."""

import polars as pl
import pytest

from benchmarks.common import DATA
from qsdb.learning.classifier.validation import evaluate
from qsdb.learning.metrics import binary_metrics
from validation.trained import SET_ASIDE, table, trained_folder

SHALLOW = 50  # sequences
IN_SCHWEKE = pl.col("dataset") == "Schweke"


@pytest.fixture(scope="module")
def held_out():
    """The rows with each model's held-out probability, and their metrics."""
    rows = table(trained_folder() / "predictions.tsv")
    rows = rows.with_columns(pl.col("dataset").str.replace(r"^(Schweke|Many).*", "$1"))
    used = rows.filter(pl.col("weight") > 0)
    print(f"\nTrained on {used['family'].n_unique():,} families: {used['dataset'].value_counts().rows()}")
    return rows, evaluate(rows, rows.select(pl.col("^(qsdb|paper).*$")))


def test_labelled_interfaces(held_out):
    metrics = held_out[1].filter(pl.col("dataset").is_in(["Schweke", "Many"]))
    with pl.Config(tbl_rows=30, tbl_cols=12, tbl_width_chars=200, float_precision=3, fmt_str_lengths=40):
        print(f"\n{metrics}")
    schweke, many = metrics.filter(model="qsdb").rows(named=True)
    assert schweke["auc_area_matched"] >= 0.92
    aside = held_out[0].filter(IN_SCHWEKE, fold=SET_ASIDE)
    print(f"Set aside, {len(aside)} rows: {binary_metrics(aside['label'].to_numpy(), aside['qsdb'].to_numpy())}")
    assert many["accuracy"] >= 0.9


_UNLIKE = pytest.mark.xfail(strict=True, reason="0.942: more needs a bias against size, which real lattices refute")


@pytest.mark.parametrize("target", [0.94, pytest.param(0.945, marks=_UNLIKE)])
def test_auc_on_large_crystal_contacts(held_out, target):
    assert held_out[1].filter(model="qsdb", dataset="Schweke")["auc"].item() >= target


def test_monomers_have_no_biological_interface(held_out):
    monomers = table(DATA / "qsbio.tsv").filter(pl.col("chain_count").max().over("entry_id") == 1)
    rows = held_out[0].filter(~pl.col("is_labelled")).with_columns(entry_id=pl.col("source").str.head(4))
    entries = rows.join(monomers, on="entry_id", how="semi").group_by("family", "entry_id")
    shares = entries.agg(pl.col("qsdb", "qsdb without B-factors", "paper's forest", "paper's SVM").max() < 0.5)
    found = shares.drop("entry_id").group_by("family").mean().drop("family")
    print(f"\n{len(shares)} monomers in {len(found)} families: {found.mean().row(0, named=True)}")
    assert found["qsdb"].mean() >= 0.9


def test_large_biological_interfaces_are_called(held_out):
    rows = held_out[0].filter("label", ~pl.col("is_labelled"), pl.col("area") > 1500)
    missed = (rows["qsdb"] < 0.5).mean()
    print(f"\nOf {len(rows)} biological interfaces over 1,500 Å² in real lattices, {missed:.1%} score under 0.5")
    assert missed < 0.05


def calibration_error(rows):
    means = [(pl.col(name) * pl.col("weight")).sum() / pl.col("weight").sum() for name in ("qsdb", "label")]
    bins = rows.group_by(fifth=(pl.col("qsdb") * 5).floor()).agg(means).sort("fifth")
    print(f"\nMean p and share biological, by fifths of p: {bins.drop('fifth').to_numpy().round(2).tolist()}")
    return (bins["qsdb"] - bins["label"]).abs().max()


def test_probabilities_are_calibrated(held_out):
    assert calibration_error(held_out[0].filter(pl.col("weight") > 0)) < 0.07


def test_where_real_lattices_are_hard(held_out):
    rows = held_out[0].filter(~pl.col("is_labelled"), pl.col("label").is_not_null(), pl.col("area") >= 400)
    kinds = rows.group_by("family", "label", "is_heteromer")
    by_family = kinds.agg(right=((pl.col("qsdb") > 0.5) == pl.col("label")).mean())
    found = by_family.group_by("is_heteromer", "label").agg(pl.len(), pl.col("right").mean()).sort(pl.nth(0, 1))
    print(f"\nFrom 400 Å² (heteromer, biological, families, share right): {found.rows()}")
    assert found["right"].min() > 0.5


def test_alignments_help_and_shallow_ones_do_no_harm(held_out):
    depths = table(DATA / "interfaces.tsv").select(source="file", depth=pl.col("alignment_depth").fill_null(0))
    rows, depth, found = held_out[0].filter(IN_SCHWEKE).join(depths, on="source"), pl.col("depth"), {}
    subsets = {"all": depth >= 0, "aligned": depth > 0, "shallow": depth.is_between(1, SHALLOW)}
    for name, subset in (subsets | {"deep enough to covary": pl.col("qsdb + covariation") != pl.col("qsdb")}).items():
        part = rows.filter(subset)
        models = part.select("qsdb", "qsdb + fingerprint", "qsdb + covariation", "qsdb + both")
        found[name] = [binary_metrics(part["label"].to_numpy(), model.to_numpy()) for model in models]
        figures = [(round(each["auc"], 4), round(each["brier"], 4)) for each in found[name]]
        print(f"\n{name}, {len(part)} rows; AUC and Brier score with none, fingerprint, covariation, both: {figures}")
    assert found["all"][3]["auc"] > found["all"][0]["auc"]
    assert found["shallow"][3]["auc"] > found["shallow"][0]["auc"] - 0.002


@pytest.fixture(scope="module")
def mixed():
    return table(trained_folder() / "mixed.tsv")


def weighted_metrics(rows, column):
    return binary_metrics(*(rows[name].to_numpy() for name in ("label", column, "weight")))


@pytest.mark.parametrize("kind", ["protein-peptide", "protein-DNA", "protein-RNA", "DNA-DNA", "RNA-RNA"])
def test_peptides_and_nucleic_acids(mixed, kind):
    rows = mixed.filter(pair_kind=kind).with_columns(size=pl.col("area") / pl.col("area").max())
    found, by_area = weighted_metrics(rows, "qsdb"), weighted_metrics(rows, "size")
    aside = rows.filter(fold=SET_ASIDE)
    print(
        f"\n{kind}: {len(rows)} in {rows['family'].n_unique()} families, {rows['label'].mean():.0%} biological; AUC "
        f"{found['auc']:.3f} (area {by_area['auc']:.3f}), accuracy {found['accuracy']:.3f}; {len(aside)} set aside: "
        f"{weighted_metrics(aside, 'qsdb')['accuracy']:.3f}"
    )
    assert found["auc"] > 0.8 and found["auc"] > by_area["auc"] - 0.01


def test_their_probabilities_are_calibrated(mixed):
    assert calibration_error(mixed) < 0.07
