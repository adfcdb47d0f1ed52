"""The classifier as tables: boosted trees over an interface's structure, and weights for evolutionary evidence.

The macros `classifier_log_odds` and `mixed_log_odds` compute the same from the same tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.interface import SHIPPED_MODEL
from qsdb.interface.features import FEATURES, THEMES
from qsdb.interface.mixed_features import MIXED_FEATURES, MIXED_THEMES
from qsdb.learning.linear import linear_terms, probability
from qsdb.learning.trees import SCHEMA, Trees

TREES_FILE, WEIGHTS_FILE, MIXED_FILE = "trees.parquet", "weights.tsv", "mixed.parquet"
TREES_SCHEMA = pl.Schema([("uses_b_factors", pl.Boolean()), *SCHEMA.items()])
WEIGHTS_SCHEMA = pl.Schema(
    {"signal": pl.String, "feature": pl.String} | dict.fromkeys(("low", "centre", "high", "weight"), pl.Float64)
)
SIGNALS = ("fingerprint", "covariation")
HAS_B_FACTORS = pl.col("b_excess").is_not_null()

_REASONS = 3
_HEADINGS = {**THEMES, "overlapping atoms": ("overlap",)}
# The three sets of trees, and the headings under which each one's features are reasons.
_SETS = {"B-factors": _HEADINGS, "plain": _HEADINGS, "mixed": MIXED_THEMES}


@dataclass(frozen=True, eq=False)
class Classifier:
    """The structure's log-odds are the sum of the trees. Each known feature of `weights` adds to them in a line."""

    trees: pl.DataFrame
    weights: pl.DataFrame
    mixed_trees: pl.DataFrame = field(default_factory=lambda: _read_trees(SHIPPED_MODEL / MIXED_FILE, SCHEMA))

    @classmethod
    def load(cls, folder: PathLike | None = None) -> "Classifier":
        """The model that `qsdb train classifier` left in a folder; by default the shipped one."""
        return _shipped() if folder is None else cls._read(Path(folder).expanduser())

    @classmethod
    def _read(cls, folder: Path) -> Self:
        try:
            trees = _read_trees(folder / TREES_FILE, TREES_SCHEMA)
            weights = pl.read_csv((folder / WEIGHTS_FILE).read_bytes(), separator="\t", schema=WEIGHTS_SCHEMA)
            mixed_folder = folder if (folder / MIXED_FILE).exists() else SHIPPED_MODEL
            model = cls(trees, weights, _read_trees(mixed_folder / MIXED_FILE, SCHEMA))
            for kind, each in model._trees.items():
                if unknown := set(each.features) - set(MIXED_FEATURES if kind == "mixed" else FEATURES):
                    raise InputError(f"it uses a feature that qsdb lacks, {min(unknown)}")
        except (OSError, InputError, pl.exceptions.PolarsError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{folder} is not a model from `qsdb train classifier`: {cause}") from None
        return model

    def save(self, folder: Path) -> None:
        for file, trees in {TREES_FILE: self.trees, MIXED_FILE: self.mixed_trees}.items():
            trees.write_parquet(folder / file, compression_level=19, statistics=False)
        self.weights.write_csv(folder / WEIGHTS_FILE, separator="\t")

    def log_odds(self, rows: pl.DataFrame) -> np.ndarray:
        """For rows of features, with or without evolutionary ones. Those that count their `peptides` are mixed."""
        return self._explain(rows)[0]

    def predict(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`p_biological`, the `evidence` that it rests on, and the `reasons` that moved its log-odds most."""
        log_odds, moves = self._explain(rows)
        kinds = [pl.lit("structure"), pl.when(HAS_B_FACTORS).then(pl.lit("B-factors"))]
        for signal in SIGNALS:
            names = [name for name in self.weights.filter(signal=signal)["feature"] if name in rows]
            kinds.append(pl.when(pl.any_horizontal(False, pl.col(names).is_not_null())).then(pl.lit(signal)))
        is_heteromer = rows["ring_order"].eq_missing(1).to_numpy()  # which is all that its symmetry features say
        moves["different proteins"] = moves["symmetry"] * is_heteromer
        moves["symmetry"] *= ~is_heteromer
        headings, table = list(moves), np.column_stack(list(moves.values()))
        reasons = []
        for row, side in zip(table, np.sign(log_odds), strict=True):
            largest = np.argsort(-np.abs(row))[:_REASONS]
            largest = largest[np.argsort(-side * row[largest])]  # those that support the call come first
            reasons.append(", ".join(f"{headings[k]} {row[k]:+.1f}" for k in largest))
        return rows.select(
            p_biological=probability(log_odds),
            evidence=pl.concat_str(kinds, separator=", ", ignore_nulls=True),
            reasons=pl.when(pl.col("area") > 0).then(pl.Series(reasons, dtype=pl.String)).otherwise(pl.lit("no area")),
        )

    @cached_property
    def _trees(self) -> dict[str, Trees]:
        tables = self.trees.filter(uses_b_factors=True), self.trees.filter(uses_b_factors=False), self.mixed_trees
        return dict(zip(_SETS, map(Trees, tables), strict=True))

    def _explain(self, rows: pl.DataFrame) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        log_odds = np.zeros(len(rows))
        moves = {heading: np.zeros(len(rows)) for heading in (*_HEADINGS, *SIGNALS, *MIXED_THEMES)}
        kinds = np.where(rows.select(HAS_B_FACTORS).to_series().to_numpy(), "B-factors", "plain")
        if "peptides" in rows:
            kinds[rows["peptides"].is_not_null().to_numpy()] = "mixed"
        for kind in np.unique(kinds).tolist():
            trees, is_own = self._trees[kind], kinds == kind
            log_odds[is_own], by_feature = trees.explain(rows.filter(is_own))
            for heading, names in _SETS[kind].items():
                moves[heading][is_own] = by_feature[:, np.isin(trees.features, names)].sum(axis=1)
        for signal, term in zip(self.weights["signal"], linear_terms(self.weights, rows).T, strict=True):
            log_odds += term
            moves[signal] += term
        return log_odds, moves


def feature_frame(matrix: np.ndarray, names: Sequence[str] = FEATURES) -> pl.DataFrame:
    """`feature_matrix`'s rows with named columns, and nulls for NaN."""
    return pl.DataFrame([pl.Series(name, matrix[:, k], nan_to_null=True) for k, name in enumerate(names)])


def _read_trees(path: Path, schema: pl.Schema) -> pl.DataFrame:
    return pl.read_parquet(path.read_bytes()).select(schema.names()).cast(schema)


@cache
def _shipped() -> Classifier:
    return Classifier._read(SHIPPED_MODEL)
