"""The graphical lasso (Friedman, Hastie and Tibshirani 2008), in single precision, with active sets."""

import numpy as np

from qsdb.kernels import kernel

TOLERANCE = 1e-4
MAX_SWEEPS = 50  # over all variables
MAX_ROUNDS = 20  # of growing one variable's active set
MAX_PASSES = 200  # of coordinate descent on one active set

Entries = tuple[np.ndarray, np.ndarray, np.ndarray]  # row, column and value of a sparse matrix


def sparse_inverse(covariance: np.ndarray, groups: np.ndarray, penalty: float) -> Entries:
    """The off-diagonal entries of the L1-penalised inverse of `covariance`, (M, M) float32.

    Entries between variables of one group are held at zero. The problem splits exactly into the blocks that
    covariances above the penalty connect (Witten, Friedman and Simon 2011), and lone variables drop out.
    """
    labels = _blocks(covariance, np.float32(penalty))
    found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0, np.float32))]
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members = np.flatnonzero(labels == label)
        inverse = _solve(_submatrix(covariance, members), groups[members], np.float32(penalty))
        first, second = np.nonzero(inverse != 0)
        found.append((members[first], members[second], inverse[first, second]))
    first, second, values = map(np.concatenate, zip(*found, strict=True))
    return first, second, values


@kernel
def _blocks(covariance: np.ndarray, penalty: float) -> np.ndarray:
    size = len(covariance)
    labels = np.full(size, -1)
    queue = np.empty(size, np.int64)
    for seed in range(size):
        if labels[seed] >= 0:
            continue
        labels[seed] = seed
        queue[0] = seed
        waiting = 1
        while waiting:
            waiting -= 1
            row = covariance[queue[waiting]]
            for k in range(seed + 1, size):
                if labels[k] < 0 and abs(row[k]) > penalty:
                    labels[k], queue[waiting] = seed, k
                    waiting += 1
    return labels


@kernel
def _submatrix(matrix: np.ndarray, members: np.ndarray) -> np.ndarray:
    part = np.empty((len(members), len(members)), np.float32)
    for a in range(len(members)):
        source = matrix[members[a]]
        target = part[a]
        for b in range(len(members)):
            target[b] = source[np.uint32(members[b])]
    return part


@kernel(fastmath=True)
def _solve(sample: np.ndarray, groups: np.ndarray, penalty: float) -> np.ndarray:
    """Regress each variable on the others in turn, until the estimated covariance stops changing."""
    size = len(sample)
    estimate = sample.copy()
    slopes = np.zeros((size, size), np.float32)
    for j in range(size):
        estimate[j, j] += penalty
    fitted = np.empty(size, np.float32)
    for sweep in range(MAX_SWEEPS):
        step = np.float32(max(3e-3 / 3.0**sweep, 1e-5))  # early sweeps need not be exact
        change = np.float32(0)
        for j in range(size):
            _regress(estimate, sample[j], groups, j, penalty, step, slopes[j], fitted)
            fitted[j] = estimate[j, j]
            row = estimate[j]
            moved = np.float32(0)
            for k in range(size):
                moved += abs(fitted[k] - row[k])
                row[k] = fitted[k]
            for k in range(size):
                estimate[k, j] = fitted[k]
            change += moved
        if change < TOLERANCE * penalty * size * size:
            break
    for j in range(size):
        residual = estimate[j, j]
        for k in range(size):
            residual -= estimate[j, k] * slopes[j, k]
        for k in range(size):
            slopes[j, k] /= -residual
    return slopes


@kernel(fastmath=True, error_model="numpy")
def _regress(
    estimate: np.ndarray,
    target: np.ndarray,
    groups: np.ndarray,
    j: int,
    penalty: float,
    step: float,
    slopes: np.ndarray,
    fitted: np.ndarray,
) -> None:
    """One lasso, from the `slopes` of the last sweep. Leaves estimate @ slopes in `fitted`."""
    size = len(target)
    for _ in range(MAX_ROUNDS):
        active = np.nonzero(slopes)[0]
        _descend(_submatrix(estimate, active), active, target, penalty, step, slopes)
        fitted[:] = 0
        add_rows(estimate, active, slopes, fitted)
        largest = np.float32(0)
        for k in range(size):
            excess = abs(target[k] - fitted[k]) - penalty
            if excess > 0 and slopes[k] == 0 and groups[k] != groups[j]:
                row = estimate[k]
                slope = slopes[k] = np.copysign(excess / row[k], target[k] - fitted[k])
                largest = max(largest, abs(slope))
                for m in range(size):
                    fitted[m] += slope * row[m]
        if largest < 3 * step:
            break


@kernel(fastmath=True, error_model="numpy")
def _descend(
    gram: np.ndarray, active: np.ndarray, target: np.ndarray, penalty: float, step: float, slopes: np.ndarray
) -> None:
    """Coordinate descent on the active variables alone, whose covariances fit in the processor's cache."""
    size = len(active)
    own, residual, inverse = np.empty(size, np.float32), np.empty(size, np.float32), np.empty(size, np.float32)
    for a in range(size):
        own[a] = slopes[active[a]]
        inverse[a] = np.float32(1) / gram[a, a]
    for a in range(size):
        left = target[active[a]]
        for b in range(size):
            left -= gram[a, b] * own[b]
        residual[a] = left
    for _ in range(MAX_PASSES):
        largest = np.float32(0)
        for a in range(size):
            free = residual[a] + gram[a, a] * own[a]
            slope = (free - min(max(free, -penalty), penalty)) * inverse[a]
            move = slope - own[a]
            if abs(move) > step / 8:
                own[a] = slope
                largest = max(largest, abs(move))
                for b in range(size):
                    residual[b] -= move * gram[a, b]
        if largest < step:
            break
    for a in range(size):
        slopes[active[a]] = own[a]


@kernel(fastmath=True)
def add_rows(matrix: np.ndarray, chosen: np.ndarray, factors: np.ndarray, total: np.ndarray) -> None:
    """total += factors[chosen] @ matrix[chosen], four rows to each pass over `total`."""
    whole = len(chosen) // 4 * 4
    for n in range(0, whole, 4):
        a, b, c, d = chosen[n], chosen[n + 1], chosen[n + 2], chosen[n + 3]
        fa, fb, fc, fd = factors[a], factors[b], factors[c], factors[d]
        for m in range(len(total)):
            total[m] += fa * matrix[a, m] + fb * matrix[b, m] + fc * matrix[c, m] + fd * matrix[d, m]
    for a in chosen[whole:]:
        fa = factors[a]
        for m in range(len(total)):
            total[m] += fa * matrix[a, m]
