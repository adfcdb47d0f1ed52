"""A trained ranker as three plain tables."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import polars as pl

from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.learning.linear import linear_terms, probability
from qsdb.learning.trees import Trees
from qsdb.templates.predictor import Predictor

MAX_IDENTITY = 0.95  # of the templates that a ranker is trained on
SHIPPED = Path(__file__).with_name("data")
FILES = ("ranker_trees.parquet", "ranker_weights.parquet", "predictor.parquet")


@dataclass(frozen=True, eq=False)
class Ranker:
    trees: pl.DataFrame  # as `learning.trees` lays them out
    # As `learning.linear` lays them out: for the leading template that `is_monomer` or is not, and where that is null,
    # for the preference among oligomers.
    weights: pl.DataFrame
    predictor: Predictor

    def predict(self, rows: pl.DataFrame) -> np.ndarray:
        """The predicted QS-score of rows of features, whose column `lookup` numbers their lookups.

        The trees and the preference give the score of an oligomer if the target is one. The other weights give the
        log-odds that it is a monomer, from its leading monomer and its leading oligomer.
        """
        if missing := {*self._forest.features, *self.weights["feature"]} - set(rows.columns):
            raise InputError(f"the ranker needs a feature {min(missing)!r} that this qsdb lacks; train it again")
        lookups = rows["lookup"].to_numpy()
        log_odds = np.zeros(lookups.max() + 1)
        for is_monomer in (False, True):
            leading = rows.filter((rows["is_leading"] == 1) & ((rows["chain_count"] == 1) == is_monomer))
            terms = linear_terms(self.weights.filter(is_monomer=is_monomer), leading)
            log_odds[leading["lookup"].to_numpy()] += terms.sum(axis=1)
        if_oligomer = oligomer_scores(rows, self._forest, self.weights.filter(pl.col("is_monomer").is_null()))
        return expected_scores(rows, if_oligomer, log_odds[lookups]).round(4)

    def save(self, folder: Path) -> None:
        for name, table in zip(FILES, (self.trees, self.weights, self.predictor.to_table()), strict=True):
            table.write_parquet(folder / name)

    @cached_property
    def _forest(self) -> Trees:
        return Trees(self.trees)


def oligomer_scores(rows: pl.DataFrame, trees: Trees, preference: pl.DataFrame) -> np.ndarray:
    """The trees say how good a lookup's best oligomer is. How far the others fall short is the mean of both models."""
    scores = trees.predict(rows)
    if preference.is_empty():
        return scores
    blended = (scores + linear_terms(preference, rows).sum(axis=1)) / 2
    both = rows.select("lookup", "chain_count", score=scores, blended=blended)

    def best(name: str) -> pl.Expr:
        return pl.col(name).filter(pl.col("chain_count") > 1).max().over("lookup")

    return both.select((best("score") + pl.col("blended") - best("blended")).fill_null(0)).to_series().to_numpy()


def expected_scores(rows: pl.DataFrame, if_oligomer: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """From each template's score if the target is an oligomer, and the log-odds that the target is a monomer."""
    p_monomer = np.where(rows["sequence_count"] > 1, 0, probability(log_odds))
    return np.where(rows["chain_count"] == 1, p_monomer, (1 - p_monomer) * if_oligomer.clip(0, 1))


def load_ranker(folder: PathLike | None = None) -> Ranker:
    """The ranker in a folder that `qsdb train ranker` wrote, or else the shipped one."""
    return _shipped() if folder is None else _read(Path(folder).expanduser())


@cache
def _shipped() -> Ranker:
    return _read(SHIPPED)


def _read(folder: Path) -> Ranker:
    try:
        trees, weights, layers = (pl.read_parquet((folder / name).read_bytes()) for name in FILES)
        return Ranker(trees, weights, Predictor.from_table(layers))
    except (OSError, pl.exceptions.PolarsError):
        raise InputError(f"{folder} holds no ranker; name a folder that `qsdb train ranker -o` wrote") from None
