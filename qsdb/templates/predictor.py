"""Secondary structure and accessibility predicted from a sequence profile, by a network with one hidden layer."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from qsdb.evolution.alignment import GAP, STATES
from qsdb.sequence.alphabet import BLOSUM62

WINDOW = 15
_PSEUDOCOUNT = 3  # sequences' worth of BLOSUM62
_ODDS = 2 ** (BLOSUM62[:, :GAP] / 2)
_BACKGROUND = np.linalg.solve(_ODDS[:GAP], np.ones(GAP))  # the frequencies that the matrix implies
_SUBSTITUTES = _ODDS * _BACKGROUND


@dataclass(frozen=True, eq=False)
class Predictor:
    """Each matrix has a row for each input and, last, one for the bias."""

    hidden: np.ndarray
    output: np.ndarray

    def predict(self, profile: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each position, the probabilities of coil, helix and strand (L, 3), and of being exposed (L,)."""
        units = np.maximum(windows(profile) @ self.hidden[:-1] + self.hidden[-1], 0)
        values = 1 / (1 + np.exp(-(units @ self.output[:-1] + self.output[-1])))
        states = sliding_window_view(np.pad(values[:, :3], ((1, 1), (0, 0)), "edge"), 3, axis=0) @ [1, 2, 1]
        return states / states.sum(axis=1, keepdims=True), values[:, 3]

    def to_table(self) -> pl.DataFrame:
        layers = {"hidden": self.hidden, "output": self.output}
        return pl.concat(
            pl.DataFrame(
                {"layer": name, "weights": weights.tolist()}, {"layer": pl.String, "weights": pl.List(pl.Float32)}
            )
            for name, weights in layers.items()
        )

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> "Predictor":
        layers = (table.filter(layer=name)["weights"].to_list() for name in ("hidden", "output"))
        return cls(*(np.array(weights, np.float32) for weights in layers))


def make_profile(rows: np.ndarray) -> np.ndarray:
    """(L, 22) from aligned rows (N, L), the query first: 20 log-odds, the share of gaps, and the entropy.

    Sequences have Henikoff weights, and a column leans on BLOSUM62 as far as the alignment lacks diversity.
    """
    cells = rows + np.arange(rows.shape[1]) * STATES
    counts = np.bincount(cells.ravel(), minlength=rows.shape[1] * STATES).reshape(-1, STATES)
    kinds = np.maximum((counts[:, :GAP] > 0).sum(axis=1), 1)
    weights = ((rows != GAP) / (counts.ravel()[cells] * kinds)).sum(axis=1) + 1e-9
    shares = np.bincount(cells.ravel(), np.repeat(weights / weights.sum(), rows.shape[1]), counts.size)
    gaps, acids = shares[GAP::STATES], shares.reshape(-1, STATES)[:, :GAP] + 1e-9 * _BACKGROUND
    acids = acids / acids.sum(axis=1, keepdims=True)
    diversity = kinds.mean() - 1
    mixed = (diversity * acids + _PSEUDOCOUNT * acids @ _SUBSTITUTES[:GAP]) / (diversity + _PSEUDOCOUNT)
    entropy = -(acids * np.log(acids)).sum(axis=1) / np.log(GAP)
    return np.column_stack([np.log(mixed / _BACKGROUND) / 2, gaps, entropy]).astype(np.float32)


def windows(profile: np.ndarray) -> np.ndarray:
    """(L, WINDOW × 23): the last input of each place marks that it lies beyond the chain's ends."""
    padded = np.zeros((len(profile) + WINDOW - 1, profile.shape[1] + 1), np.float32)
    padded[:, -1] = 1
    padded[WINDOW // 2 : WINDOW // 2 + len(profile)] = np.pad(profile, ((0, 0), (0, 1)))
    return sliding_window_view(padded, WINDOW, axis=0).reshape(len(profile), -1)
