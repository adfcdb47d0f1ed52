"""The ranker on all the large data, leaving out each target's entry and close variants, with folds split by family."""

import numpy as np
import polars as pl
import pytest

from qsdb.learning.folds import splits
from qsdb.learning.ranker.fitting import fit_ranker
from qsdb.learning.ranker.rankings import compare_rankings
from qsdb.templates.ranker import load_ranker
from validation.ranking import trained

TARGET = 0.65  # of the gap between ranking by identity and the perfect ranking
HALF = 0.5
SHOWN = ("state", "ranking", "targets", "incorrect", "low", "medium", "high", "oligomeric", "^gap_closed.*$")


@pytest.fixture(scope="module")
def folder():
    return trained()


@pytest.fixture(scope="module")
def models(folder):
    return pl.read_parquet(folder / "models.parquet")


def show(title, rows):
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=160, float_precision=3, tbl_formatting="ASCII_MARKDOWN"):
        print(f"\n{title}\n{rows}")


@pytest.fixture(scope="module")
def rankings(folder, models):
    """For each way of counting, the rows by state and ranking."""
    table = pl.read_csv(folder / "rankings.tsv", separator="\t")
    in_full = models.filter(has_msa=False).with_columns(weight=1.0)
    tables = {
        "without alignments": table.filter(has_msa=False),
        "with alignments": table.filter(has_msa=True),
        "redundant targets in full": compare_rankings(in_full, {"ranker": pl.col("ranker")}),
    }
    for name, rows in tables.items():
        show(name, rows.select(SHOWN))
    return {name: {(row["state"], row["ranking"]): row for row in rows.to_dicts()} for name, rows in tables.items()}


@pytest.mark.parametrize(
    ("way", "share"),
    [
        pytest.param("without alignments", TARGET, marks=pytest.mark.xfail(strict=True, reason="it closes 63%")),
        pytest.param("with alignments", TARGET, marks=pytest.mark.xfail(strict=True, reason="it closes 57%")),
        ("redundant targets in full", HALF),
    ],
)
def test_the_ranker_closes_the_gap(rankings, way, share):
    assert rankings[way]["homo", "ranker"]["gap_closed"] >= share


def test_it_makes_fewer_mistakes_than_identity(rankings):
    for rows in rankings.values():
        assert rows["homo", "ranker"]["incorrect"] < rows["homo", "identity"]["incorrect"]
        assert rows["mono", "ranker"]["oligomeric"] <= rows["mono", "identity"]["oligomeric"]


@pytest.mark.parametrize("way", ["without alignments", "with alignments"])
def test_nothing_is_lost_among_hetero_oligomers(rankings, way):
    """Their whole gap is a few targets, so they can show no more."""
    assert rankings[way]["hetero", "ranker"]["high"] >= rankings[way]["hetero", "identity"]["high"] - 0.06


def test_the_gain_does_not_rest_on_the_classifier(models):
    """The classifier has seen the targets' families and the verdicts their lattices: here neither informs a feature."""
    models = models.filter(has_msa=False)
    predicted = np.zeros(len(models))
    merit = pl.col("identity_chain") + pl.col("expected_nearest")
    blind = models.drop("^(p_biological|trust|cred|support).*$", "svm", "ranker").with_columns(
        is_leading=(merit.rank("ordinal", descending=True).over("lookup", pl.col("chain_count") == 1) == 1).cast(
            pl.Float64
        )
    )
    for train, test in splits(models["fold"].to_numpy()):
        predicted[test] = fit_ranker(blind[train], load_ranker().predictor).predict(blind[test])
    rankings = compare_rankings(blind.with_columns(ranker=predicted), {"ranker": pl.col("ranker")})
    show("Without the classifier", rankings.select(SHOWN))
    assert rankings.filter(state="homo", ranking="ranker")["gap_closed"].item() >= HALF


def test_predictions_are_near_the_real_scores(models):
    firsts = models.filter(has_msa=False).sort("ranker", maintain_order=True).group_by("lookup").last()
    means = (pl.col("ranker", "qs") * pl.col("weight")).sum() / pl.col("weight").sum()
    bins = firsts.group_by(fifth=(pl.col("ranker") * 5).floor()).agg(pl.len(), means).sort("fifth")
    show("First-ranked templates: predicted and real QS-score", bins)
    assert (bins["ranker"] - bins["qs"]).abs().max() < 0.12


def test_the_predictor_and_the_single_features(folder):
    accuracies, alone = (pl.read_csv(folder / name, separator="\t") for name in ("predictor.tsv", "features.tsv"))
    show("The predictor", accuracies)
    show("The best features alone", alone.group_by("has_msa", maintain_order=True).head(6))
    show("Fingerprints alone", alone.filter(pl.col("feature").str.starts_with("fingerprint")))
    assert accuracies.select("secondary", "accessibility").to_numpy().min() > 0.7
