"""A trained ranker as three plain tables, two of which SQL evaluates."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from qsdb import sql
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.store.connection import Database
from qsdb.templates.predictor import Predictor
from qsdb.templates.sites import registered

MAX_IDENTITY = 0.95  # of the templates that a ranker is trained on
SHIPPED = Path(__file__).with_name("data")
FILES = ("ranker_trees.parquet", "ranker_weights.parquet", "predictor.parquet")


@dataclass(frozen=True, eq=False)
class Ranker:
    trees: pl.DataFrame  # as `learning.trees` lays them out
    weights: pl.DataFrame  # is_monomer, feature, low, high, centre, weight
    predictor: Predictor

    def predict(self, database: Database, rows: pl.DataFrame) -> np.ndarray:
        """The predicted QS-score of rows of features, whose column `lookup` numbers their lookups."""
        used = {
            *self.trees["feature"].drop_nulls(),
            *self.weights["feature"],
            "lookup",
            "is_leading",
            "chain_count",
            "sequence_count",
        }
        if missing := used - set(rows.columns):
            raise InputError(f"the ranker needs a feature {min(missing)!r} that this qsdb lacks; train it again")
        frames = {"ranker_trees": self.trees, "ranker_weights": self.weights}
        with registered(database.connection, ranked_rows=rows.select(sorted(used)).with_row_index("row_id"), **frames):
            return database.connection.execute(sql.text("queries/ranking/predict")).fetchnumpy()["predicted_qs"]

    def save(self, folder: Path) -> None:
        for name, table in zip(FILES, (self.trees, self.weights, self.predictor.to_table()), strict=True):
            table.write_parquet(folder / name)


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
