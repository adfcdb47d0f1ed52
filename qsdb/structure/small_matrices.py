"""Algebra on 3 × 3 and 4 × 4 matrices for kernels. A call of LAPACK costs many times the work at that size."""

import numpy as np

from qsdb.kernels import kernel

_SWEEPS = 20  # five are usual


@kernel(error_model="numpy")
def inverses(operators: np.ndarray) -> np.ndarray:
    """Of (N, 3, 4) operators, by cofactors."""
    found = np.zeros(operators.shape)
    for k in range(len(operators)):
        own, inverse = operators[k], found[k]
        for i in range(3):
            for j in range(3):
                a, b, c, d = (j + 1) % 3, (j + 2) % 3, (i + 1) % 3, (i + 2) % 3
                inverse[i, j] = own[a, c] * own[b, d] - own[a, d] * own[b, c]
        determinant = own[0, 0] * inverse[0, 0] + own[0, 1] * inverse[1, 0] + own[0, 2] * inverse[2, 0]
        for i in range(3):
            for j in range(3):
                inverse[i, j] /= determinant
                inverse[i, 3] -= inverse[i, j] * own[j, 3]
    return found


@kernel(error_model="numpy")
def diagonalize(matrix: np.ndarray) -> np.ndarray:
    """Turn a symmetric matrix into its eigenvalues, in place, and give its eigenvectors as columns (Jacobi 1846)."""
    size = len(matrix)
    vectors = np.zeros((size, size))
    for k in range(size):
        vectors[k, k] = 1
    for _ in range(_SWEEPS):
        is_done = True
        for p in range(size):
            for q in range(p + 1, size):
                if abs(matrix[p, q]) <= 1e-17 * (abs(matrix[p, p]) + abs(matrix[q, q])):
                    continue
                is_done = False
                ratio = (matrix[q, q] - matrix[p, p]) / (2 * matrix[p, q])
                tangent = np.copysign(1, ratio) / (abs(ratio) + np.sqrt(ratio * ratio + 1))
                cosine = 1 / np.sqrt(tangent * tangent + 1)
                sine = tangent * cosine
                for k in range(size):
                    a, b = matrix[k, p], matrix[k, q]
                    matrix[k, p], matrix[k, q] = cosine * a - sine * b, sine * a + cosine * b
                for k in range(size):
                    a, b = matrix[p, k], matrix[q, k]
                    matrix[p, k], matrix[q, k] = cosine * a - sine * b, sine * a + cosine * b
                    a, b = vectors[k, p], vectors[k, q]
                    vectors[k, p], vectors[k, q] = cosine * a - sine * b, sine * a + cosine * b
                matrix[p, q] = matrix[q, p] = 0
        if is_done:
            break
    return vectors


@kernel
def fitted_rotation(products: np.ndarray) -> np.ndarray:
    """The proper rotation that best lays points on others, from `moving.T @ fixed`, by its quaternion (Horn 1987)."""
    trace = products[0, 0] + products[1, 1] + products[2, 2]
    form = np.empty((4, 4))
    form[3, 3] = trace
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        form[i, i] = 2 * products[i, i] - trace
        form[i, j] = form[j, i] = products[i, j] + products[j, i]
        form[i, 3] = form[3, i] = products[j, k] - products[k, j]
    vectors = diagonalize(form)
    best = 3
    for column in range(3):
        if form[column, column] > form[best, best]:
            best = column
    rotation = np.empty((3, 3))
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        x, y, z, w = vectors[i, best], vectors[j, best], vectors[k, best], vectors[3, best]
        rotation[i, i] = 1 - 2 * (y * y + z * z)
        rotation[i, j] = 2 * (x * y - z * w)
        rotation[j, i] = 2 * (x * y + z * w)
    return rotation
