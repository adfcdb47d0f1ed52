"""Rigid operators, and mmCIF's expressions over them: `1`, `1,2`, `(1-60)`, `(X0)(1-15,21-35)`."""

import math
import re
from collections.abc import Mapping

import numpy as np

from qsdb.errors import InputError
from qsdb.structure.small_matrices import fitted_rotation, inverses

MAX_COPIES = 50_000  # chain copies in one assembly

_MAX_STRAIN = 0.05  # in a product of two rows of a rotation; rounding to two decimals gives under 0.02
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EXPRESSION = re.compile(r"(?:\([^()]+\)){1,16}|[^()]+")


def apply(operator: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    """Points (N, 3), moved."""
    return xyz @ operator[:, :3].T + operator[:, 3]


def compose(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """The operators that apply `inner` and then `outer`; leading axes broadcast."""
    product = outer[..., :3] @ inner
    product[..., 3] += outer[..., 3]
    return product


def invert(operators: np.ndarray) -> np.ndarray:
    """True inverses, since a deposited rotation may be too coarsely rounded for its transpose to do."""
    return inverses(np.array(operators, float, order="C").reshape(-1, 3, 4)).reshape(operators.shape)


def are_rigid(operators: np.ndarray) -> bool:
    """Whether operators (N, 3, 4) keep lengths and angles, as nearly as rounded ones can."""
    if not np.abs(operators).max() < 1e6:
        return False
    rotations = operators[:, :, :3]
    return bool(np.abs(rotations @ rotations.transpose(0, 2, 1) - np.eye(3)).max() < _MAX_STRAIN)


def superpose(moving: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """The operator that lays points (N, 3) on as many others with the least RMSD."""
    moving_center, fixed_center = moving.mean(axis=0), fixed.mean(axis=0)
    rotation = best_rotation(moving - moving_center, fixed - fixed_center)
    return np.column_stack([rotation, fixed_center - rotation @ moving_center])


def best_rotation(moving: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """The proper rotation about the origin that best lays `moving` on `fixed`."""
    return fitted_rotation(np.ascontiguousarray(moving.T @ fixed, float))


def expand(expression: str, operators: Mapping[str, np.ndarray]) -> tuple[list[str], np.ndarray]:
    """The names and matrices (N, 3, 4) that an expression stands for. A product applies from right to left."""
    text = "".join(expression.split())
    if not _EXPRESSION.fullmatch(text):
        raise InputError(f"the operator expression {expression[:60]!r} is malformed")
    factors = [_listed_ids(factor, operators) for factor in re.findall(r"[^()]+", text)]
    check_copies(math.prod(map(len, factors)))
    names, matrices = factors[0], np.array([operators[name] for name in factors[0]])
    for factor in factors[1:]:
        inner = np.array([operators[name] for name in factor])
        matrices = compose(matrices[:, None], inner[None]).reshape(-1, 3, 4)
        names = [f"{left}-{right}" for left in names for right in factor]
    return names, matrices


def check_copies(count: int) -> None:
    if count > MAX_COPIES:
        raise InputError(f"it makes over {MAX_COPIES:,} chain copies, which is the limit")


def _listed_ids(factor: str, operators: Mapping[str, np.ndarray]) -> list[str]:
    ids: list[str] = []
    for item in factor.split(","):
        span = None if item in operators else _RANGE.fullmatch(item)
        numbers = range(int(span[1]), int(span[2]) + 1) if span else range(0)
        check_copies(len(ids) + (len(numbers) or 1))
        ids += map(str, numbers) if numbers else [item]
    for name in ids:
        if name not in operators:
            raise InputError(f"it uses operator {name[:20]!r}, which the file does not define")
    return ids
