"""Fitting the ranker to a table of models: a row for each target and template, with LABELS and features."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from qsdb.errors import InputError
from qsdb.learning.folds import family_folds, splits
from qsdb.learning.linear import deviations, fit_ranges
from qsdb.learning.ranker.cases import Case
from qsdb.learning.ranker.network import train_predictor
from qsdb.learning.ranker.preference import fit_preference
from qsdb.learning.ranker.rankings import first_ranked
from qsdb.learning.tree_export import tree_table
from qsdb.learning.trees import Trees
from qsdb.templates.description import NEEDS_AREAS
from qsdb.templates.predictor import Predictor
from qsdb.templates.ranker import Ranker, expected_scores, oligomer_scores

# Columns of a table of models that are no features.
LABELS = ("lookup", "target_id", "state", "has_msa", "family", "weight", "fold", "assembly_id", "qs", "coevolution")

# More of these is never a reason to expect less, which keeps the trees sane outside the identities that they saw.
_RISING = (
    "^(identity|similarity|secondary|accessibility|consensus|expected|support|trust|cred|best_homologue).*$",
    "^(trusted_(flat|near|share|centrality)|(buried|main|second)_(identity|similarity|coverage)).*$",
    "^(observed_)?coverage.*$",
    "^(p_biological(_best|_second)?|recurrence_(forms|clusters|share|second)|is_author)$",
)
INNER_FOLDS = 3
_BLINDED_SHARE = 0.15  # of the lookups, which the trees also see without the interface stage's features
_FALSE_OLIGOMERS = 0.9  # at most, as a share of those that ranking by identity makes of monomers
_PRIOR_SHIFTS = np.arange(0, 1.55, 0.1)  # by which the log-odds of a monomer may be lowered
# For having a leading template of a kind at all. Its small spread all but spares it the penalty.
_INTERCEPT = {"feature": "is_leading", "low": 0.0, "high": 1.0, "centre": 0.0, "spread": 0.1}


def fit_predictor(cases: Sequence[Case], targets: pl.DataFrame, seed: int) -> Predictor:
    """On these targets' own chains, about three of each redundant group."""
    draws = pl.Series(np.random.default_rng(seed).random(len(targets)))
    chosen = set(targets.filter(draws < 3 * targets["weight"])["target_id"])
    return train_predictor([each for case in cases if case.target_id in chosen for each in case.examples], seed=seed)


def fit_ranker(models: pl.DataFrame, predictor: Predictor, seed: int = 0) -> Ranker:
    """Two models of the QS-score of an oligomer if the target is one, and a logistic model of whether it is."""
    oligomers = models.filter(pl.col("state") != "mono", pl.col("chain_count") > 1)
    trees = _fit_trees(oligomers, seed)
    preference = fit_preference(oligomers, feature_names(oligomers), INNER_FOLDS, seed)
    weights = _fit_weights(models.filter(sequence_count=1), Trees(trees), preference, seed)
    return Ranker(trees, pl.concat([weights, preference], how="diagonal"), predictor)


def feature_names(models: pl.DataFrame) -> list[str]:
    return [column.name for column in models.drop(LABELS) if column.drop_nulls().n_unique() > 1]


def row_weights(models: pl.DataFrame) -> np.ndarray:
    """Redundant targets, and the many templates of one target, count as the roots of their numbers."""
    weights = models.select((pl.col("weight") / pl.len().over("lookup")).sqrt()).to_series().to_numpy()
    return weights / weights.mean()


def _fit_trees(models: pl.DataFrame, seed: int) -> pl.DataFrame:
    if models.is_empty():
        raise InputError("too few oligomers have templates to train a ranker; build a larger database")
    names, lookups = feature_names(models), models["lookup"].unique().sort()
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
    values = rows.select(names).to_numpy()
    booster.fit(values, rows["qs"].to_numpy(), row_weights(rows))
    return tree_table(booster, names, values)


def _fit_weights(models: pl.DataFrame, trees: Trees, preference: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The log-odds of a monomer, lowered as far as held-out monomers stay rarer mistakes than they are for identity."""
    lookups = models.unique("lookup", keep="first", maintain_order=True)
    is_monomer = (lookups["state"] == "mono").to_numpy()
    if min(lookups.filter(mask)["family"].n_unique() for mask in (is_monomer, ~is_monomer)) < INNER_FOLDS:
        raise InputError(
            "too few monomers and homo-oligomers have templates to train a ranker; build a larger database"
        )
    terms, values = _leading_terms(models, lookups)
    weights = np.sqrt(lookups["weight"].to_numpy()) / lookups["has_msa"].n_unique()

    def fit(rows: np.ndarray) -> np.ndarray:
        learner = LogisticRegression(C=0.02, fit_intercept=False, max_iter=500)
        return learner.fit(values[rows], is_monomer[rows], weights[rows]).coef_[0]

    held_out = np.zeros(len(lookups))
    for train, test in splits(family_folds(lookups["family"].to_numpy(), INNER_FOLDS, seed=seed)):
        if is_monomer[train].any() and not is_monomer[train].all():
            held_out[test] = values[test] @ fit(train)
    odds = lookups.select("lookup", log_odds=held_out)
    monomers = models.filter(state="mono").join(odds, "lookup", maintain_order="left").with_columns(target_id="lookup")
    if_oligomer = oligomer_scores(monomers, trees, preference)

    def mistakes(scores: np.ndarray) -> float:
        firsts = first_ranked(monomers.with_columns(score=scores), pl.col("score"))
        return float(firsts["oligomeric"].to_numpy() @ firsts["weight"].to_numpy())

    def predictions(shift: float) -> np.ndarray:
        return expected_scores(monomers, if_oligomer, monomers["log_odds"].to_numpy() - shift)

    allowed = _FALSE_OLIGOMERS * mistakes(monomers["identity"].to_numpy())
    shift = max((each for each in _PRIOR_SHIFTS.tolist() if mistakes(predictions(each)) <= allowed), default=0)
    terms = terms.with_columns(weight=fit(np.arange(len(lookups))) / terms["spread"])
    # A lookup with no oligomer among its templates has no choice to make, so its odds stay as they are.
    return terms.drop("spread").with_columns(
        pl.col("weight") - shift * ((pl.col("feature") == "is_leading") & ~pl.col("is_monomer"))
    )


def _leading_terms(models: pl.DataFrame, lookups: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
    """The features of each lookup's leading monomer and oligomer, clipped and standardised, with 0 for missing ones."""
    tables, columns = [], []
    for is_monomer in (False, True):
        leading = models.filter(pl.col("is_leading") == 1, (pl.col("chain_count") == 1) == is_monomer)
        rows = lookups.select("lookup").join(leading, "lookup", "left", maintain_order="left")
        ranges = fit_ranges(rows, feature_names(leading)).filter(pl.col("spread") > 1e-9)
        ranges = pl.concat([pl.DataFrame(_INTERCEPT), ranges])
        tables.append(ranges.select(pl.lit(is_monomer).alias("is_monomer"), pl.all()))
        columns.append(deviations(ranges, rows) / ranges["spread"].to_numpy())
    return pl.concat(tables), np.hstack(columns)
