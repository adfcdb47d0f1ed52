"""The ranker and the paper's SVM, measured on families that they have not seen."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from qsdb.errors import InputError
from qsdb.learning.folds import family_folds, splits
from qsdb.learning.ranker.cases import Case, relate_targets
from qsdb.learning.ranker.fitting import INNER_FOLDS, feature_names, fit_predictor, fit_ranker, row_weights
from qsdb.learning.ranker.network import accuracy
from qsdb.learning.ranker.rankings import compare_rankings, first_ranked

_OF_THE_PAPER = (
    "^(identity|similarity|secondary|accessibility|consensus)_[a-z]+$",
    "^(fingerprint_.*|.*_composition|b_factor_contrast|profile_entropy|log_e_value|p_biological|recurrence_forms)$",
)
_SVM_GRID = {"selectkbest__k": [10, 20, "all"], "svr__C": [0.3, 3], "svr__gamma": [0.01, 0.05]}
_SVM_ROWS = 2_000

logger = logging.getLogger("qsdb")


@dataclass(frozen=True, eq=False)
class Validation:
    models: pl.DataFrame  # LABELS and features, all from a predictor that has not seen the row's family
    predictions: pl.DataFrame  # a column for each learner
    accuracies: pl.DataFrame  # of the predictor


def split_targets(cases: Sequence[Case], folds: int, seed: int) -> pl.DataFrame:
    """The `family`, `weight` and `fold` of each `target_id`."""
    targets = relate_targets(cases) if cases else pl.DataFrame({"family": []})
    if (families := targets["family"].n_unique()) < folds:
        raise InputError(
            f"the database has too few homologues to train on: {families} families have a target with a template"
        )
    logger.info("Training on %s targets of %s families", f"{len(targets):,}", f"{families:,}")
    return targets.with_columns(fold=family_folds(targets["family"].to_numpy(), folds, seed=seed))


def cross_validate(cases: Sequence[Case], targets: pl.DataFrame, *, compare: bool = True, seed: int = 0) -> Validation:
    """`targets` is from `split_targets`."""
    about = {row["target_id"]: row for row in targets.iter_rows(named=True)}
    tables, accuracies = {}, []
    for fold in targets["fold"].unique():
        predictor = fit_predictor(cases, targets.filter(pl.col("fold") != fold), seed)
        for index, case in enumerate(cases):
            if about[case.target_id]["fold"] != fold:
                continue
            labels = about[case.target_id] | {"lookup": index, "state": case.state, "has_msa": case.has_msa}
            own = case.models.hstack(case.described.table(predictor))
            tables[index] = own.with_columns(pl.lit(value).alias(name) for name, value in labels.items())
            accuracies += [labels | accuracy(predictor, example) for example in case.examples]
    models = pl.concat(tables[index] for index in range(len(cases))).fill_nan(None)
    predictions = {name: np.zeros(len(models)) for name in (["svm"] if compare else []) + ["ranker"]}
    for number, (train, test) in enumerate(splits(models["fold"].to_numpy()), 1):
        logger.info("Fitting fold %d", number)
        predictions["ranker"][test] = fit_ranker(models[train], predictor, seed).predict(models[test])
        if compare:
            predictions["svm"][test] = _svm_predictions(models[train], models[test], seed)
    means = (pl.col("secondary", "accessibility") * pl.col("weight")).sum() / pl.col("weight").sum()
    by_msa = pl.DataFrame(accuracies).group_by("has_msa").agg(means).sort("has_msa")
    return Validation(models, pl.DataFrame(predictions), by_msa)


def figure_six(found: Validation, seed: int) -> pl.DataFrame:
    """The paper's comparison of rankings, without alignments and with them."""
    parts = []
    for (has_msa,), models in found.models.hstack(found.predictions).partition_by("has_msa", as_dict=True).items():
        scores = {"consensus": pl.col("consensus_geometry")}
        scores |= {"coevolution": pl.col("coevolution")} if models["coevolution"].count() else {}
        scores |= {"energy": -pl.col("energy")} | {name: pl.col(name) for name in found.predictions.columns}
        parts.append(compare_rankings(models, scores, seed=seed).select(pl.lit(has_msa).alias("has_msa"), pl.all()))
    return pl.concat(parts).with_columns(pl.col(pl.Float64).round(6))


def features_alone(models: pl.DataFrame) -> pl.DataFrame:
    """For each feature, the oligomers' first-ranked models by it alone; the other folds say which end is the better."""
    models, rows = models.filter(pl.col("state") != "mono"), []
    for name in feature_names(models):
        signs = {
            fold: models.filter(pl.col("fold") != fold).select(pl.cov(name, "qs").sign().fill_nan(0)).item() or 1.0
            for fold in models["fold"].unique()
        }
        own = models.select(
            "has_msa",
            "target_id",
            "state",
            "family",
            "weight",
            "qs",
            "chain_count",
            score=pl.col(name) * pl.col("fold").replace_strict(signs),
        )
        for (has_msa,), part in own.partition_by("has_msa", as_dict=True).items():
            means = first_ranked(part, pl.col("score")).select(
                (pl.col("high", "incorrect") * pl.col("weight")).sum() / pl.col("weight").sum()
            )
            if part["score"].count():
                rows.append({"has_msa": has_msa, "feature": name, **means.row(0, named=True)})
    return pl.DataFrame(rows).sort("has_msa", "high", descending=[False, True])


def _svm_predictions(train: pl.DataFrame, test: pl.DataFrame, seed: int) -> np.ndarray:
    """The paper's learner, on a sample of rows: an RBF SVM, with its grid and its features chosen on inner folds."""
    weights = row_weights(train)
    rows = train[
        np.random.default_rng(seed).choice(len(train), min(_SVM_ROWS, len(train)), False, weights / weights.sum())
    ]
    names = rows.select(feature_names(rows)).select(pl.selectors.matches("|".join(_OF_THE_PAPER))).columns
    steps = make_pipeline(SimpleImputer(), StandardScaler(), SelectKBest(f_regression), SVR())
    folds = list(splits(family_folds(rows["family"].to_numpy(), INNER_FOLDS, seed=seed)))
    search = GridSearchCV(steps, _SVM_GRID, scoring="neg_mean_squared_error", cv=folds)
    return search.fit(rows.select(names).to_numpy(), rows["qs"].to_numpy()).predict(test.select(names).to_numpy())
