"""Direct coupling analysis by pseudo-likelihood, with the weights, penalty and score of GREMLIN and CCMpred.

Each column is regressed on all the others and the two estimates of a coupling are averaged (Ekeberg, Hartonen and
Aurell 2014). A few columns' parameters then fit in the processor's cache, where the joint model's take gigabytes.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from qsdb.evolution.alignment import GAP, STATES
from qsdb.evolution.diversity import count_states, weigh
from qsdb.evolution.glasso import add_rows
from qsdb.kernels import kernel

ACIDS = 20
IDENTITY = 0.8  # sequences this similar share their weight
PAIR_PENALTY = 0.2  # times L - 1, on each squared coupling
FIELD_PENALTY = 0.01
BATCH = 8  # columns fitted together
TOLERANCE = 1e-3  # relative decrease of the loss
MAX_EVALUATIONS = 100


def dca_norms(rows: np.ndarray) -> np.ndarray:
    """(L, L): the Frobenius norm of each pair of columns' 20 × 20 couplings, before any correction."""
    length = rows.shape[1]
    weights = weigh(rows, np.array([np.ceil(length * (1 - IDENTITY))]))[0]
    model = PseudoLikelihood(rows, weights)
    waiting: list[np.ndarray] = []  # for each column i, its estimates of the couplings with later columns
    norms = np.zeros((length, length))
    for start in range(0, length, BATCH):
        columns = np.arange(start, min(start + BATCH, length))
        fitted = model.fit(columns)[:-1].reshape(length, STATES, len(columns), ACIDS)
        for offset, i in enumerate(columns):
            own = fitted[:, :ACIDS, offset]  # [j, state of j, state of i]
            waiting.append(own[i + 1 :].transpose(0, 2, 1).astype(np.float16))
            if i:
                both = (own[:i] + np.array([waiting[j][i - j - 1] for j in range(i)])) / 2
                both -= both.mean(axis=1, keepdims=True)
                both -= both.mean(axis=2, keepdims=True)
                norms[i, :i] = np.sqrt((both**2).sum(axis=(1, 2)))
    return norms + norms.T


class PseudoLikelihood:
    """The penalised loss of predicting some columns' amino acids from the states of all other columns.

    Parameters are (21 L + 1, 20 B) float32 for B columns: a row for each state of each column, then the fields.
    States are centred on their frequencies, which makes the fields independent of the couplings.
    """

    def __init__(self, rows: np.ndarray, weights: np.ndarray) -> None:
        depth, length = rows.shape
        self.rows = rows
        self.weights = weights.astype(np.float32)
        self.frequencies = (count_states(rows, weights) / weights.sum()).astype(np.float32)
        self.penalty = PAIR_PENALTY * max(length - 1, 1) / 2  # each coupling is fitted twice
        # A column's commonest state is implied by the others, which leaves about half as many terms to add.
        self.commonest = self.frequencies.argmax(axis=1)
        sequences, columns = np.nonzero(rows != self.commonest)
        states = (columns * STATES + rows[sequences, columns]).astype(np.uint16)
        order = np.argsort(states, kind="stable")
        self.by_sequence = np.searchsorted(sequences, np.arange(depth + 1)), states.astype(np.uint32)
        self.by_state = np.searchsorted(states[order], np.arange(length * STATES + 1)), sequences[order].astype("u4")

    def fit(self, columns: np.ndarray) -> np.ndarray:
        counts = self.frequencies[columns, :ACIDS] * self.weights.sum() + 0.5
        shares = counts / counts.sum(axis=1, keepdims=True)
        spread = (counts * (1 - shares)).ravel()
        variances = (self.frequencies * (1 - self.frequencies)).ravel()
        curvature = np.vstack([np.outer(variances, spread) + 2 * self.penalty, spread + 2 * FIELD_PENALTY])
        start = np.zeros_like(curvature)
        start[-1] = (np.log(shares) - np.log(shares).mean(axis=1, keepdims=True)).ravel()
        return minimise(lambda parameters: self.loss(parameters, columns), start, 1 / curvature)

    def loss(self, parameters: np.ndarray, columns: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss and its gradient. A sequence with a gap in a column is not asked to predict it."""
        length = len(self.commonest)
        common = np.arange(length), self.commonest
        couplings = parameters[:-1].reshape(length, STATES, -1)
        fields = parameters[-1]
        relative = (couplings - couplings[common][:, None]).reshape(length * STATES, -1)
        odds = _sparse_product(*self.by_sequence, relative)
        odds += fields - self.frequencies.ravel() @ relative
        np.exp(np.clip(odds, -40, 40, out=odds), out=odds)
        loss = _to_residuals(odds, np.ascontiguousarray(self.rows[:, columns]), self.weights)

        total = np.ones(len(odds), np.float32) @ odds
        slopes = _sparse_product(*self.by_state, odds).reshape(couplings.shape)
        slopes[common] = total - slopes.sum(axis=1)
        slopes -= self.frequencies[:, :, None] * total
        slopes.reshape(length, STATES, -1, ACIDS)[columns, :, np.arange(len(columns))] = 0
        gradient = np.float32(2 * self.penalty) * parameters
        gradient[:-1] += slopes.reshape(relative.shape)
        gradient[-1] = total + 2 * FIELD_PENALTY * fields
        return loss + self.penalty * _dot(couplings, couplings) + FIELD_PENALTY * _dot(fields, fields), gradient


def minimise(loss: Callable[[np.ndarray], tuple[float, np.ndarray]], x: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """L-BFGS preconditioned by `scale`, in single precision: SciPy's own steps would cost more than the loss."""
    value, gradient = loss(x)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=4)
    step = gradient * scale * np.float32(-0.1)
    for _ in range(MAX_EVALUATIONS):
        new_value, new_gradient = loss(moved := x + step)
        if new_value > value:
            step *= np.float32(0.3)
            continue
        change = new_gradient - gradient
        if value - new_value <= TOLERANCE * new_value and history or (bend := _dot(step, change)) <= 0:
            return moved
        x, value, gradient = moved, new_value, new_gradient
        history.append((step, change, bend))
        step = -gradient
        shares = []
        for past_step, past_change, past_bend in reversed(history):
            shares.append(_dot(past_step, step) / past_bend)
            step -= shares[-1] * past_change
        step *= scale * (bend / _dot(change, change * scale))
        for past_step, past_change, past_bend in history:
            step += (shares.pop() - _dot(past_change, step) / past_bend) * past_step
    return x


def _dot(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vdot(first, second))


@kernel
def _sparse_product(starts: np.ndarray, members: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Row r is the sum of the rows members[starts[r]:starts[r + 1]] of `matrix`."""
    product = np.zeros((len(starts) - 1, matrix.shape[1]), np.float32)
    ones = np.ones(len(matrix), np.float32)
    for r in range(len(product)):
        add_rows(matrix, members[starts[r] : starts[r + 1]], ones, product[r])
    return product


@kernel(fastmath=True, error_model="numpy")
def _to_residuals(odds: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> float:
    """Turn odds into weighted (predicted - observed) probabilities. Returns the negative log-likelihood."""
    loss = 0.0
    for n in range(len(observed)):
        row = odds[n]
        for i in range(observed.shape[1]):
            state = observed[n, i]
            total = np.float32(0)
            for a in range(ACIDS):
                total += row[i * ACIDS + a]
            weight = weights[n] if state != GAP else np.float32(0)
            seen = i * ACIDS + state % ACIDS
            loss -= weight * np.log(row[seen] / total)
            for a in range(ACIDS):
                row[i * ACIDS + a] *= weight / total
            row[seen] -= weight
    return loss
