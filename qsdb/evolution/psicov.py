"""PSICOV (Jones et al. 2012): couplings from the sparse inverse of the columns' covariance."""

import numpy as np

from qsdb.evolution.alignment import GAP, STATES
from qsdb.evolution.diversity import count_states
from qsdb.evolution.glasso import sparse_inverse
from qsdb.kernels import kernel

MAX_GAPS = 0.9  # of a column that is scored
SHRINK_STEP = 0.8
LANCZOS_STEPS = 100
LANCZOS_RESIDUAL = 1e-5  # a laxer one can stop at the second lowest eigenvalue


def psicov_norms(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(L, L): the L1 norm of each pair of columns' 20 × 20 block of the inverse, before any correction."""
    length = rows.shape[1]
    total = weights.sum() + STATES
    frequencies = (count_states(rows, weights) + 1) / total
    shares = weights / total
    penalty = max(0.001, 1 / weights.sum())
    variance = float((frequencies * (1 - frequencies)).mean())
    kept = shrinkage(lowest_eigenvalue(rows, shares, frequencies), variance)

    # A state's covariances are smaller than its frequency, so most rare states cannot pass the penalty.
    can_couple = (kept * frequencies > penalty) & (frequencies[:, [GAP]] <= MAX_GAPS)
    columns, states = np.nonzero(can_couple)
    matrix = covariance(rows, shares, frequencies, can_couple)
    matrix *= np.float32(kept)
    matrix[np.diag_indices_from(matrix)] += (1 - kept) * variance

    first, second, values = sparse_inverse(matrix, columns, penalty)
    sizes = np.abs(values) * (states[first] != GAP) * (states[second] != GAP)
    norms = np.bincount(columns[first] * length + columns[second], sizes, length**2).reshape(length, length)
    return (norms + norms.T) / 2


def shrinkage(lowest: float, variance: float) -> float:
    """The share of the covariance left once steps towards its mean diagonal have made it positive definite."""
    if lowest > 0:
        return 1.0
    return SHRINK_STEP ** (int(np.log(variance / (variance - lowest)) / np.log(SHRINK_STEP)) + 1)


def lowest_eigenvalue(rows: np.ndarray, shares: np.ndarray, frequencies: np.ndarray) -> float:
    """Of the covariance of all 21 L states, by Lanczos' method, which needs neither the matrix nor its factors."""
    pseudocount = (1 - shares.sum()) / STATES**2
    basis = np.zeros((min(LANCZOS_STEPS, frequencies.size), frequencies.size))
    images = np.zeros_like(basis)
    vector = np.random.default_rng(0).standard_normal(frequencies.size) * frequencies.ravel()
    for step in range(len(basis)):
        basis[step] = vector / np.linalg.norm(vector)
        x = basis[step].reshape(frequencies.shape)
        sums = x.sum(axis=1, keepdims=True)
        means = (frequencies * x).sum(axis=1, keepdims=True)
        image = _times_counts(rows, shares, x) + pseudocount * (sums.sum() - sums + STATES * x)
        images[step] = (image - frequencies * (means.sum() - means + frequencies * x)).ravel()
        vector = images[step] - (basis @ images[step]) @ basis
        vector -= (basis @ vector) @ basis
        values, vectors = np.linalg.eigh(basis[: step + 1] @ images[: step + 1].T)
        if np.linalg.norm(vector) * abs(vectors[-1, 0]) < LANCZOS_RESIDUAL:
            break
    return float(values[0])


def covariance(rows: np.ndarray, shares: np.ndarray, frequencies: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """(M, M) float32: covariances of the states marked in `chosen`, (L, 21), with zeros between those of one column."""
    size = int(chosen.sum())
    # States left out are counted in spare slots, one a column, so that no two additions wait for each other.
    slots = np.where(chosen, np.cumsum(chosen).reshape(chosen.shape) - 1, size + np.arange(len(chosen))[:, None])
    variables = slots.astype(np.uint16)[np.arange(len(chosen)), rows]
    pseudocount = (1 - shares.sum()) / STATES**2
    return _covariance(variables, shares, frequencies[chosen], np.nonzero(chosen)[0], pseudocount)


@kernel(fastmath=True)
def _times_counts(rows: np.ndarray, shares: np.ndarray, vector: np.ndarray) -> np.ndarray:
    product = np.zeros_like(vector)
    for n in range(rows.shape[0]):
        dot = 0.0
        for i in range(rows.shape[1]):
            dot += vector[i, rows[n, i]]
        dot *= shares[n]
        for i in range(rows.shape[1]):
            product[i, rows[n, i]] += dot
    return product


@kernel
def _covariance(
    variables: np.ndarray, shares: np.ndarray, frequencies: np.ndarray, columns: np.ndarray, pseudocount: float
) -> np.ndarray:
    size = len(frequencies)
    depth, length = variables.shape
    matrix = np.zeros((size, size), np.float32)
    together, column = np.empty(size + length), np.empty(depth, np.uint16)
    first = 0
    for a in range(size):
        if a == 0 or columns[a] != columns[a - 1]:
            first = a
            for n in range(depth):
                column[n] = variables[n, columns[a]]
        together[:] = pseudocount
        for n in range(depth):
            if column[n] == a:
                share = shares[n]
                row = variables[n]
                for j in range(columns[a]):
                    together[row[j]] += share
        for b in range(first):
            matrix[a, b] = matrix[b, a] = together[b] - frequencies[a] * frequencies[b]
        matrix[a, a] = frequencies[a] * (1 - frequencies[a])
    return matrix
