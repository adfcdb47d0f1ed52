"""Corrected coupling scores by either method, and what the two papers derive from them."""

from dataclasses import dataclass

import numpy as np

from qsdb.errors import InputError
from qsdb.evolution.alignment import Alignment
from qsdb.evolution.dca import dca_norms
from qsdb.evolution.diversity import informative_rows, psicov_weights, shortfall
from qsdb.evolution.psicov import psicov_norms

METHODS = ("psicov", "dca")
MAX_LENGTH = 1_500  # columns; memory grows with their square
MIN_SEPARATION = 5

FOLD_DISTANCE = 8.0  # Å between Cβ atoms: a closer pair of one chain covaries because of the fold
AGREEMENT_DISTANCE = 7.0
AGREEMENT_PAIRS = 1.5  # times the length


@dataclass(frozen=True, eq=False)
class Couplings:
    """Either the scores or the reason why there are none."""

    scores: np.ndarray | None  # (L, L) float32, symmetric; NaN for neighbours in sequence and for uncoupled pairs
    effective_sequences: float
    reason: str | None = None

    def ranked(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Columns i < j, from 0, and the score of each scored pair, best first."""
        scores = np.zeros((0, 0), np.float32) if self.scores is None else self.scores
        first, second = np.nonzero(np.triu(~np.isnan(scores)))
        order = np.argsort(-scores[first, second], kind="stable")
        return first[order], second[order], scores[first, second][order]


def find_couplings(alignment: Alignment, *, method: str = "psicov", force: bool = False) -> Couplings:
    """Score each pair of columns. An alignment that fails the diversity rule gets no scores unless forced."""
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose from: {', '.join(METHODS)}")
    length = alignment.length
    if length > MAX_LENGTH:
        return Couplings(None, 0.0, f"too long for covariation: {length:,} columns, over the limit of {MAX_LENGTH:,}")
    rows = informative_rows(alignment)
    weights = psicov_weights(rows)
    if (reason := shortfall(weights, length)) and not force:
        return Couplings(None, float(weights.sum()), reason)
    norms = psicov_norms(rows, weights) if method == "psicov" else dca_norms(rows)
    scores = np.where(norms > 0, correct(norms, alignment.parts), np.nan).astype(np.float32)
    for part in alignment.parts:
        positions = np.arange(part.stop - part.start)
        scores[part, part][np.abs(positions[:, None] - positions) < MIN_SEPARATION] = np.nan
    if np.isnan(scores).all():
        return Couplings(None, float(weights.sum()), reason or "no pair of columns covaries")
    return Couplings(scores, float(weights.sum()))


def correct(norms: np.ndarray, parts: list[slice]) -> np.ndarray:
    """Subtract the average product (Dunn et al. 2008).

    Two proteins evolve at different rates, so each block of a paired alignment, within a chain or between two,
    has its own averages (Ovchinnikov et al. 2014).
    """
    corrected = norms.copy()
    for first in parts:
        for second in parts:
            block = norms[first, second]
            if block.any():
                cells = len(block) / (len(block) - 1) if first == second else 1  # the diagonal holds no pairs
                corrected[first, second] -= np.outer(block.sum(axis=1), block.sum(axis=0)) / block.sum() * cells
    return corrected


def agreement(couplings: Couplings, columns: np.ndarray, copies: np.ndarray, cb: np.ndarray) -> float | None:
    """Bertoni's co-evolution agreement: the share of predicted contacts between chains that a complex has.

    The arrays run over all R residues of the complex: each one's alignment column (-1 for none), the number of its
    chain copy, and its Cβ, (R, 3). Of the best 1.5 L pairs, those that a chain's own fold explains are no prediction
    about interfaces. None if that leaves no pair.
    """
    if couplings.scores is None:
        return None
    first, second, _ = couplings.ranked()
    best = int(AGREEMENT_PAIRS * len(couplings.scores))
    found = []
    for i, j in zip(first[:best], second[:best], strict=True):
        here, there = np.flatnonzero(columns == i), np.flatnonzero(columns == j)
        distances = np.linalg.norm(cb[here, None] - cb[there], axis=2)
        is_within = copies[here, None] == copies[there]
        if distances.size and not (distances[is_within] <= FOLD_DISTANCE).any():
            found.append((distances[~is_within] < AGREEMENT_DISTANCE).any())
    return float(np.mean(found)) if found else None
