"""The assembly model: a candidate's score is the sum of its joints', and a softmax makes scores probabilities.

A joint's score is a line in its features plus one small hidden layer. There are two such networks: one for the crystal
alone, and one that also knows how interfaces recur in a database. Different proteins were nearly always put in
one crystal because they bind each other, so that share of the probability goes to the candidates that hold them all.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import polars as pl

from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.interface import SHIPPED_MODEL
from qsdb.interface.candidates import Candidates
from qsdb.interface.joints import joint_features

NETWORKS_FILE, RATES_FILE = "joints.parquet", "rates.tsv"
OUTPUT = "output"  # the row of a network that has what each unit adds to the score
TOGETHER = ("proteins", "together")  # the rate at which a crystal's different proteins are one complex
NETWORKS_SCHEMA = pl.Schema({"uses_recurrence": pl.Boolean(), "feature": pl.String(), "weights": pl.List(pl.Float64)})
RATES_SCHEMA = pl.Schema({"source": pl.String, "term": pl.String, "value": pl.Float64})


@dataclass(frozen=True, eq=False)
class Network:
    features: list[str]
    weights: np.ndarray  # (F, 1 + H): the line, and then each hidden unit
    output: np.ndarray  # (1 + H,)

    def scores(self, features: dict[str, np.ndarray]) -> np.ndarray:
        units = np.column_stack([features[name] for name in self.features]) @ self.weights
        units[:, 1:] = np.tanh(units[:, 1:])
        return units @ self.output

    def table(self, uses_recurrence: bool) -> pl.DataFrame:
        weights = np.vstack([self.weights, self.output]).round(6).tolist()
        rows = [(uses_recurrence, *row) for row in zip([*self.features, OUTPUT], weights, strict=True)]
        return pl.DataFrame(rows, NETWORKS_SCHEMA, orient="row")


@dataclass(frozen=True, eq=False)
class Assembler:
    networks: pl.DataFrame
    rates: pl.DataFrame  # how deposited records err, and what recurrence adds to an interface's log-odds

    @staticmethod
    def load(folder: PathLike | None = None) -> "Assembler":
        """The one that `qsdb train classifier` left in a folder; if it left none, the shipped one."""
        path = SHIPPED_MODEL if folder is None else Path(folder).expanduser()
        return _read(path) if path != SHIPPED_MODEL and (path / NETWORKS_FILE).exists() else _shipped()

    def save(self, folder: Path) -> None:
        self.networks.write_parquet(folder / NETWORKS_FILE, compression_level=19, statistics=False)
        self.rates.write_csv(folder / RATES_FILE, separator="\t", float_precision=5)

    def probabilities(
        self, found: Candidates, log_odds: np.ndarray, recurrence: np.ndarray | None = None
    ) -> np.ndarray:
        """(K,): of each candidate."""
        if len(found) == 1:
            return np.ones(1)
        joints = self._networks[recurrence is not None].scores(joint_features(found, log_odds, recurrence)[0])
        scores = [0.0]
        for parent, joint in zip(found.parents[1:].tolist(), joints.tolist(), strict=True):
            scores.append(scores[parent] + joint)
        probabilities = _softmax(np.array(scores))
        if not found.is_complete.any():
            return probabilities
        together = self.rate[TOGETHER]
        return together * _softmax(np.where(found.is_complete, scores, -np.inf)) + (1 - together) * probabilities

    @cached_property
    def rate(self) -> dict[tuple[str, str], float]:
        return {(source, term): value for source, term, value in self.rates.iter_rows()}

    @cached_property
    def _networks(self) -> dict[bool, Network]:
        networks = {}
        for uses in self.networks["uses_recurrence"].unique():
            own = self.networks.filter(uses_recurrence=uses)
            weights = np.array(own["weights"].to_list())
            networks[uses] = Network(own["feature"].to_list()[:-1], weights[:-1], weights[-1])
        return networks


def _softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()


def _read(folder: Path) -> Assembler:
    try:
        networks = pl.read_parquet((folder / NETWORKS_FILE).read_bytes()).select(NETWORKS_SCHEMA.names())
        rates = pl.read_csv((folder / RATES_FILE).read_bytes(), separator="\t", schema=RATES_SCHEMA)
        return Assembler(networks.cast(NETWORKS_SCHEMA), rates)
    except (OSError, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{folder} is not a model from `qsdb train classifier`: {cause}") from None


@cache
def _shipped() -> Assembler:
    return _read(SHIPPED_MODEL)
