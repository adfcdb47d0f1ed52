"""Angles and local frames of points, in radians. Leading axes broadcast."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(_dot(vectors, vectors)), 1e-9)[..., None]


def angles(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    return np.arccos(np.clip(_dot(unit(a - b), unit(c - b)), -1, 1))


def dihedrals(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    axis = unit(c - b)
    first, second = np.cross(b - a, axis), np.cross(axis, d - c)
    return np.arctan2(_dot(np.cross(first, second), axis), _dot(first, second))


def frames(n: np.ndarray, ca: np.ndarray, c: np.ndarray) -> np.ndarray:
    """Orthonormal rows (..., 3, 3) at Cα, the first along the bisector so that neither bond is favoured."""
    to_n, to_c = unit(n - ca), unit(c - ca)
    x, y = unit(to_n + to_c), unit(to_n - to_c)
    return np.stack([x, y, np.cross(x, y)], axis=-2)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...k,...k->...", a, b)
