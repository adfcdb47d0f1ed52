"""The classifier and `assemble` on families that they were not trained on. One cross-validation serves every test."""

import gemmi
import numpy as np
import polars as pl
import pytest

import qsdb
from benchmarks.common import DATA, archive_db, entry_file
from qsdb.api.train_classifier import collect_rows
from qsdb.files import read_text
from qsdb.learning.classifier.rows import weigh
from qsdb.learning.classifier.validation import cross_validate, evaluate
from qsdb.learning.folds import family_folds, sequence_families
from qsdb.learning.metrics import binary_metrics
from qsdb.structure.read import read_structure

SHALLOW = 50  # sequences
IN_SCHWEKE = pl.col("dataset") == "Schweke"


def table(name):
    return pl.read_csv(DATA / name, separator="\t", schema_overrides={"entry_id": pl.String})


@pytest.fixture(scope="module")
def held_out():
    """The rows with each model's held-out probability, their metrics, and a classifier for each PiQSi entry."""
    rows = collect_rows(DATA / "interfaces.tsv", db=archive_db(), assemblies=DATA / "qsbio.tsv", method="xray")
    curated = table("piqsi.tsv")["entry_id"].to_list()
    proteins = [
        [c.sequence for c in read_structure(entry_file(each)).chains if c.kind == "protein"] for each in curated
    ]
    families = sequence_families(rows["sequences"].to_list() + proteins, rows["family"].to_list())
    folds, size = family_folds(families), len(rows)
    sets = pl.col("dataset").str.replace(r"^(Schweke|Many).*", "$1")
    rows = weigh(rows.with_columns(sets, family=families[:size]))
    probabilities, classifiers = cross_validate(rows, folds[:size])
    used = rows.filter(pl.col("weight") > 0)
    print(f"\nTrained on {used['family'].n_unique():,} families: {used['dataset'].value_counts().rows()}")
    unseen = {entry_id: classifiers[fold] for entry_id, fold in zip(curated, folds[size:], strict=True)}
    return pl.concat([rows, probabilities], how="horizontal"), evaluate(rows, probabilities), unseen


def test_labelled_interfaces(held_out):
    metrics = held_out[1].filter(pl.col("dataset").is_in(["Schweke", "Many"]))
    with pl.Config(tbl_rows=30, tbl_cols=12, tbl_width_chars=200, float_precision=3, fmt_str_lengths=40):
        print(f"\n{metrics}")
    schweke, many = metrics.filter(model="qsdb").rows(named=True)
    assert schweke["auc"] >= 0.94 and schweke["auc_area_matched"] >= 0.92
    assert many["accuracy"] >= 0.9


def test_monomers_have_no_biological_interface(held_out):
    monomers = table("qsbio.tsv").filter(pl.col("chain_count").max().over("entry_id") == 1)
    rows = held_out[0].filter(~pl.col("is_labelled")).with_columns(entry_id=pl.col("source").str.head(4))
    entries = rows.join(monomers, on="entry_id", how="semi").group_by("family", "entry_id")
    shares = entries.agg(pl.col("qsdb", "qsdb without B-factors", "paper's forest", "paper's SVM").max() < 0.5)
    found = shares.drop("entry_id").group_by("family").mean().drop("family")
    print(f"\n{len(shares)} monomers in {len(found)} families: {found.mean().row(0, named=True)}")
    assert found["qsdb"].mean() >= 0.9


def test_probabilities_are_calibrated(held_out):
    rows = held_out[0].filter(pl.col("weight") > 0)
    means = [(pl.col(name) * pl.col("weight")).sum() / pl.col("weight").sum() for name in ("qsdb", "label")]
    bins = rows.group_by(fifth=(pl.col("qsdb") * 5).floor()).agg(means).sort("fifth")
    print(f"\nMean p and share biological, by fifths of p: {bins.drop('fifth').to_numpy().round(2).tolist()}")
    assert (bins["qsdb"] - bins["label"]).abs().max() < 0.07


def test_where_real_lattices_are_hard(held_out):
    rows = held_out[0].filter(~pl.col("is_labelled"), pl.col("label").is_not_null(), pl.col("area") >= 400)
    kinds = rows.group_by("family", "label", is_heteromer=pl.col("ring_order").eq_missing(1))
    by_family = kinds.agg(right=((pl.col("qsdb") > 0.5) == pl.col("label")).mean())
    found = by_family.group_by("is_heteromer", "label").agg(pl.len(), pl.col("right").mean()).sort(pl.nth(0, 1))
    print(f"\nFrom 400 Å² (heteromer, biological, families, share right): {found.rows()}")
    assert found["right"].min() > 0.5


def test_alignments_help_and_shallow_ones_do_no_harm(held_out):
    depths = table("interfaces.tsv").select(source="file", depth=pl.col("alignment_depth").fill_null(0))
    rows, depth, found = held_out[0].filter(IN_SCHWEKE).join(depths, on="source"), pl.col("depth"), {}
    subsets = {"all": depth >= 0, "aligned": depth > 0, "shallow": depth.is_between(1, SHALLOW)}
    for name, subset in (subsets | {"deep enough to covary": pl.col("coupling_mean").is_not_null()}).items():
        part = rows.filter(subset)
        models = part.select("qsdb", "qsdb + fingerprint", "qsdb + covariation", "qsdb + both")
        found[name] = [binary_metrics(part["label"].to_numpy(), model.to_numpy()) for model in models]
        figures = [(round(each["auc"], 4), round(each["brier"], 4)) for each in found[name]]
        print(f"\n{name}, {len(part)} rows; AUC and Brier score with none, fingerprint, covariation, both: {figures}")
    assert found["all"][3]["auc"] > found["all"][0]["auc"]
    assert found["shallow"][3]["auc"] > found["shallow"][0]["auc"] - 0.002


def without_assembly_records(path, folder):
    text, bare = read_text(path), folder / path.name.removesuffix(".gz")
    if bare.suffix == ".cif":
        document = gemmi.cif.read_string(text)
        for category in ("assembly", "assembly_gen", "assembly_prop", "oper_list"):
            document[0].find_mmcif_category(f"_pdbx_struct_{category}.").erase()
        text = document.as_string()
    bare.write_text(
        "".join(line for line in text.splitlines(True) if not line.startswith(("REMARK 300", "REMARK 350")))
    )
    return bare


def test_assemble_against_piqsi(held_out, tmp_path):
    curated = table("piqsi.tsv")
    best = pl.concat(
        qsdb.assemble(without_assembly_records(entry_file(entry_id), tmp_path), model=classifier)[0]
        for entry_id, classifier in held_out[2].items()
    )
    is_right, is_sure = (best["chain_count"] == curated["curated_size"]).to_numpy(), best["confidence"].to_numpy() > 0.8
    peers = {
        name: np.mean(curated[name].to_numpy() == curated["curated_size"].to_numpy()) for name in curated.columns[2:]
    }
    print(f"\nRight for {is_right.sum()} of {len(best)} ({is_right.mean():.1%}); {peers}")
    print(f"With confidence over 0.8: {is_right[is_sure].sum()} of {is_sure.sum()}")
    assert is_right.mean() >= 0.85
