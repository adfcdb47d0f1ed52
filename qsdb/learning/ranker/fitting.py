"""Fitting the ranker and the paper's SVM, and measuring both on families that they have not seen."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from qsdb.errors import InputError
from qsdb.learning.folds import family_folds, splits
from qsdb.learning.ranker.cases import Case
from qsdb.learning.ranker.rankings import first_ranked
from qsdb.learning.trees import Trees, tree_table
from qsdb.store.connection import Database
from qsdb.templates.description import NEEDS_AREAS
from qsdb.templates.predictor import Predictor, train_predictor
from qsdb.templates.ranker import Ranker

# Columns of a table of models that are no features.
LABELS = ("lookup", "target_id", "state", "has_msa", "family", "weight", "fold", "assembly_id", "qs", "coevolution")

# More of these is never a reason to expect less, which keeps the trees sane outside the identities that they saw.
_RISING = (
    "^(identity|similarity|secondary|accessibility|consensus|expected|support|trust|best_homologue).*$",
    "^(trusted_(flat|near|share|centrality)|buried_(identity|similarity|coverage)|observed_coverage|coverage).*$",
    "^(p_biological(_best|_second)?|recurrence_(forms|clusters|share|second)|is_author)$",
)
_OF_THE_PAPER = (
    "^(identity|similarity|secondary|accessibility|consensus)_[a-z]+$",
    "^(fingerprint_.*|.*_composition|b_factor_contrast|profile_entropy|log_e_value|p_biological|recurrence_forms)$",
)
_SVM_GRID = {"selectkbest__k": [10, 20, "all"], "svr__C": [0.3, 3], "svr__gamma": [0.01, 0.05]}
_SVM_ROWS = 2_000
_INNER_FOLDS = 3
_BLINDED_SHARE = 0.15  # of the lookups, which the trees also see without the interface stage's features
_FALSE_OLIGOMERS = 0.95  # at most, as a share of those that ranking by identity makes of monomers
_PRIOR_SHIFTS = np.arange(0, 1.55, 0.1)  # by which the log-odds of a monomer may be lowered

logger = logging.getLogger("qsdb")


@dataclass(frozen=True, eq=False)
class Validation:
    models: pl.DataFrame  # LABELS and features, all from a predictor that has not seen the row's family
    predictions: pl.DataFrame  # a column for each learner
    accuracies: pl.DataFrame  # of the predictor


def cross_validate(
    database: Database, cases: Sequence[Case], targets: pl.DataFrame, *, compare: bool = True, seed: int = 0
) -> Validation:
    """`targets` has each target's `family`, `weight` and `fold`."""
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
            accuracies += [labels | predictor.accuracy(example) for example in case.examples]
    models = pl.concat(tables[index] for index in range(len(cases))).fill_nan(None)
    predictions = {name: np.zeros(len(models)) for name in (["svm"] if compare else []) + ["ranker"]}
    for number, (train, test) in enumerate(splits(models["fold"].to_numpy()), 1):
        logger.info("Fitting fold %d", number)
        predictions["ranker"][test] = fit_ranker(models[train], predictor, seed).predict(database, models[test])
        if compare:
            predictions["svm"][test] = _svm_predictions(models[train], models[test], seed)
    means = (pl.col("secondary", "accessibility") * pl.col("weight")).sum() / pl.col("weight").sum()
    accuracy = pl.DataFrame(accuracies).group_by("has_msa").agg(means).sort("has_msa")
    return Validation(models, pl.DataFrame(predictions), accuracy)


def fit_predictor(cases: Sequence[Case], targets: pl.DataFrame, seed: int) -> Predictor:
    """On these targets' own chains, about three of each redundant group."""
    draws = pl.Series(np.random.default_rng(seed).random(len(targets)))
    chosen = set(targets.filter(draws < 3 * targets["weight"])["target_id"])
    return train_predictor([each for case in cases if case.target_id in chosen for each in case.examples], seed=seed)


def fit_ranker(models: pl.DataFrame, predictor: Predictor, seed: int = 0) -> Ranker:
    """Trees for the QS-score of an oligomer if the target is one, and a logistic model of whether it is."""
    trees = _fit_trees(models.filter(pl.col("state") != "mono", pl.col("chain_count") > 1), seed)
    return Ranker(trees, _fit_weights(models.filter(sequence_count=1), Trees(trees), seed), predictor)


def features_alone(models: pl.DataFrame) -> pl.DataFrame:
    """For each feature, the oligomers' first-ranked models by it alone; the other folds say which end is the better."""
    models, rows = models.filter(pl.col("state") != "mono"), []
    for name in _features(models):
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


def _features(models: pl.DataFrame) -> list[str]:
    return [column.name for column in models.drop(LABELS) if column.drop_nulls().n_unique() > 1]


def _row_weights(models: pl.DataFrame) -> np.ndarray:
    """Redundant targets, and the many templates of one target, count as the roots of their numbers."""
    weights = models.select((pl.col("weight") / pl.len().over("lookup")).sqrt()).to_series().to_numpy()
    return weights / weights.mean()


def _fit_trees(models: pl.DataFrame, seed: int) -> pl.DataFrame:
    if models.is_empty():
        raise InputError("too few oligomers have templates to train a ranker; build a larger database")
    names, lookups = _features(models), models["lookup"].unique().sort()
    blinded = models.filter(pl.col("lookup").is_in(lookups.sample(fraction=_BLINDED_SHARE, seed=seed).to_list()))
    hidden = blinded.select(names).select(NEEDS_AREAS).columns
    rows = pl.concat([models, blinded.with_columns(pl.lit(None, pl.Float64).alias(name) for name in hidden)])
    rising = models.select(names).select(pl.selectors.matches("|".join(_RISING))).columns
    booster = HistGradientBoostingRegressor(
        max_iter=160,
        learning_rate=0.04,
        max_depth=5,
        min_samples_leaf=60,
        max_features=0.25,
        l2_regularization=10,
        max_bins=63,
        monotonic_cst=[int(name in rising) for name in names],
        early_stopping=False,
        random_state=seed,
    )
    booster.fit(rows.select(names).to_numpy(), rows["qs"].to_numpy(), _row_weights(rows))
    return tree_table(booster, names)


def _fit_weights(models: pl.DataFrame, trees: Trees, seed: int) -> pl.DataFrame:
    """The log-odds of a monomer, lowered as far as held-out monomers stay rarer mistakes than they are for identity."""
    lookups = models.unique("lookup", keep="first", maintain_order=True)
    is_monomer = (lookups["state"] == "mono").to_numpy()
    if min(lookups.filter(mask)["family"].n_unique() for mask in (is_monomer, ~is_monomer)) < _INNER_FOLDS:
        raise InputError(
            "too few monomers and homo-oligomers have templates to train a ranker; build a larger database"
        )
    terms, values = _leading_terms(models, lookups)
    weights = np.sqrt(lookups["weight"].to_numpy()) / lookups["has_msa"].n_unique()

    def fit(rows: np.ndarray) -> np.ndarray:
        learner = LogisticRegression(C=0.02, fit_intercept=False, max_iter=500)
        return learner.fit(values[rows], is_monomer[rows], weights[rows]).coef_[0]

    held_out = np.zeros(len(lookups))
    for train, test in splits(family_folds(lookups["family"].to_numpy(), _INNER_FOLDS, seed=seed)):
        if is_monomer[train].any() and not is_monomer[train].all():
            held_out[test] = values[test] @ fit(train)
    odds = lookups.select("lookup", log_odds=held_out)
    monomers = models.filter(state="mono").join(odds, "lookup", maintain_order="left").with_columns(target_id="lookup")
    if_oligomer = trees.predict(monomers).clip(0, 1)

    def mistakes(scores: np.ndarray) -> float:
        firsts = first_ranked(monomers.with_columns(score=scores), pl.col("score"))
        return float(firsts["oligomeric"].to_numpy() @ firsts["weight"].to_numpy())

    def predictions(shift: float) -> np.ndarray:
        p = expit(monomers["log_odds"].to_numpy() - shift)
        return np.where(monomers["chain_count"] == 1, p, (1 - p) * if_oligomer)

    allowed = _FALSE_OLIGOMERS * mistakes(monomers["identity"].to_numpy())
    shift = max((each for each in _PRIOR_SHIFTS.tolist() if mistakes(predictions(each)) <= allowed), default=0)
    terms = terms.with_columns(weight=fit(np.arange(len(lookups))) / terms["scale"])
    # A lookup with no oligomer among its templates has no choice to make, so its odds stay as they are.
    return terms.drop("scale").with_columns(
        pl.col("weight") - shift * ((pl.col("feature") == "is_leading") & ~pl.col("is_monomer"))
    )


def _leading_terms(models: pl.DataFrame, lookups: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
    """The features of each lookup's leading monomer and oligomer, clipped and standardised, with 0 for missing ones."""
    terms, columns = [], []
    for is_monomer in (False, True):
        leading = models.filter(pl.col("is_leading") == 1, (pl.col("chain_count") == 1) == is_monomer)
        names = _features(leading)
        table = lookups.select("lookup").join(leading, "lookup", "left", maintain_order="left")
        for name in ("is_leading", *names):
            values = table[name].to_numpy()
            if name == "is_leading":  # the intercept for having such a template, hardly penalised
                low, high, centre, scale = 0.0, 1.0, 0.0, 0.1
            else:
                low, high = np.nanquantile(values, [0.02, 0.98])
                centre, scale = np.nanmean(values.clip(low, high)), np.nanstd(values.clip(low, high))
            if scale > 1e-9:
                terms.append(
                    {
                        "is_monomer": is_monomer,
                        "feature": name,
                        "low": low,
                        "high": high,
                        "centre": centre,
                        "scale": scale,
                    }
                )
                columns.append(np.nan_to_num((values.clip(low, high) - centre) / scale))
    return pl.DataFrame(terms), np.column_stack(columns)


def _svm_predictions(train: pl.DataFrame, test: pl.DataFrame, seed: int) -> np.ndarray:
    """The paper's learner, on a sample of rows: an RBF SVM, with its grid and its features chosen on inner folds."""
    weights = _row_weights(train)
    rows = train[
        np.random.default_rng(seed).choice(len(train), min(_SVM_ROWS, len(train)), False, weights / weights.sum())
    ]
    names = rows.select(_features(rows)).select(pl.selectors.matches("|".join(_OF_THE_PAPER))).columns
    steps = make_pipeline(SimpleImputer(), StandardScaler(), SelectKBest(f_regression), SVR())
    folds = list(splits(family_folds(rows["family"].to_numpy(), _INNER_FOLDS, seed=seed)))
    search = GridSearchCV(steps, _SVM_GRID, scoring="neg_mean_squared_error", cv=folds)
    return search.fit(rows.select(names).to_numpy(), rows["qs"].to_numpy()).predict(test.select(names).to_numpy())
