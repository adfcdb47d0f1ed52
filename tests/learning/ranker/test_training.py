import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import qsdb
from qsdb.learning.linear import linear_terms
from qsdb.learning.ranker.cases import sample_targets
from qsdb.learning.trees import Trees
from qsdb.store.training import load_targets
from qsdb.templates.ranker import load_ranker


@pytest.fixture(scope="module")
def trained(families_db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranker")
    return folder, qsdb.train_ranker(families_db, output=folder, folds=3)


def test_targets_follow_the_papers_rules(sample_db):
    targets = load_targets(qsdb.open(sample_db))
    states = dict(targets.select("entry_id", "state").rows())
    assert (states["3enl"], states["1ubi"], states["6m0j"]) == ("homo", "mono", "hetero")
    assert not states.keys() & {"1bd2", "3pwp", "4e43", "4zmj"}  # receptors with peptides, a peptide, low resolution
    assert len(sample_targets(targets, 3)) == 3


def test_no_target_meets_itself_and_no_family_is_split(trained):
    models = pl.read_parquet(trained[0] / "models.parquet")
    assert (models["assembly_id"] != models["target_id"]).all() and models["identity"].max() <= 0.95
    families = models.group_by(pl.col("target_id").str.extract(r"f(\d+)")).agg(pl.col("fold", "family").n_unique())
    assert len(families) == 12 and families["fold"].max() == families["family"].max() == 1
    is_right = (models["state"] == "mono") == (models["chain_count"] == 1)
    assert models.filter(is_right)["qs"].min() > 0.7 and models.filter(~is_right)["qs"].max() == 0


def test_the_report_has_every_ranking(trained):
    folder, rankings = trained
    assert rankings.filter(state="homo")["ranking"].to_list() == [
        "identity",
        "consensus",
        "energy",
        "svm",
        "ranker",
        "perfect",
    ]
    assert "identity_interface" in pl.read_csv(folder / "features.tsv", separator="\t")["feature"]
    assert (folder / "rankings.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("is_shipped", [True, False])
def test_predictions_are_what_the_tables_say(trained, is_shipped):
    ranker, models = load_ranker(None if is_shipped else trained[0]), pl.read_parquet(trained[0] / "models.parquet")
    log_odds = np.zeros(models["lookup"].max() + 1)
    for row in models.filter(is_leading=1).iter_rows(named=True):
        for term in ranker.weights.filter(is_monomer=row["chain_count"] == 1).iter_rows(named=True):
            if (value := row[term["feature"]]) is not None:
                log_odds[row["lookup"]] += term["weight"] * (np.clip(value, term["low"], term["high"]) - term["centre"])
    p = expit(log_odds[models["lookup"]])
    scores = Trees(ranker.trees).predict(models)
    blended = (scores + linear_terms(ranker.weights.filter(pl.col("is_monomer").is_null()), models).sum(axis=1)) / 2
    for lookup in models.filter(pl.col("chain_count") > 1)["lookup"].unique():
        own = ((models["lookup"] == lookup) & (models["chain_count"] > 1)).to_numpy()
        scores[own] = scores[own].max() + blended[own] - blended[own].max()
    expected = np.where(models["chain_count"] == 1, p, (1 - p) * scores.clip(0, 1))
    assert ranker.predict(models) == pytest.approx(expected, abs=1e-4)


def test_a_trained_ranker_can_be_used(trained, sample_db, sample_structure):
    sequence = sample_structure("3hsy").chains[0].sequence
    own, shipped = (qsdb.templates(sequence, db=sample_db, ranker=each)["predicted_qs"] for each in (trained[0], None))
    assert own.is_sorted(descending=True) and own.is_between(0, 1).all() and not own.equals(shipped)


def test_bad_requests_are_explained(trained, families_db, sample_db, sample_structure, cli, tmp_path):
    assert "--overwrite" in cli("train", "ranker", "--db", families_db, "-o", trained[0]).err
    assert "too few homologues" in cli("train", "ranker", "--db", sample_db, "--max-targets", 3).err
    assert "not a FASTA file" in cli("train", "ranker", "--db", sample_db, "--sequence-db", tmp_path / "none").err
    sequence = sample_structure("1ubi").chains[0].sequence
    assert "holds no ranker" in cli("templates", sequence, "--db", sample_db, "--ranker", tmp_path).err
