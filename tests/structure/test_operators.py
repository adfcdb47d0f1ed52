import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qsdb.errors import InputError
from qsdb.structure.operators import apply, best_rotation, compose, expand, invert, superpose
from qsdb.structure.small_matrices import diagonalize
from tests.synthetic import random_motion

RNG = np.random.default_rng(1)
OPERATORS = {name: random_motion(RNG) for name in ["X0", "P", *map(str, range(1, 89))]}


@pytest.mark.parametrize(
    ("expression", "count"),
    [("1", 1), ("1,2, 5", 3), ("(1-60)", 60), ("(1-60)(61-88)", 1680), ("(X0)(1-15,21-35)", 30), ("\n(1,2)\n(P)", 2)],
)
def test_counts(expression, count):
    names, matrices = expand(expression, OPERATORS)
    assert len(set(names)) == len(matrices) == count


def test_products_apply_from_right_to_left():
    point = RNG.normal(size=(1, 3))
    names, matrices = expand("(X0)(3)", OPERATORS)
    assert names == ["X0-3"]
    assert np.allclose(apply(matrices[0], point), apply(OPERATORS["X0"], apply(OPERATORS["3"], point)))


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("(1-60", "malformed"),
        ("", "malformed"),
        ("99", "does not define"),
        ("5-1", "does not define"),
        ("(1-999999999)", "limit"),
        ("(1-60)" * 8, "limit"),
    ],
)
def test_refusals(expression, cause):
    with pytest.raises(InputError, match=cause):
        expand(expression, OPERATORS)


def test_random_text_is_expanded_or_refused():
    rng, expanded = np.random.default_rng(2), 0
    for _ in range(3000):
        text = "".join(rng.choice(["(", ")", ",", "-", "1", "7", "88", "X0", " ", "٣", "(1-9)"], rng.integers(0, 9)))
        try:
            names, matrices = expand(text, OPERATORS)
        except InputError:
            continue
        assert matrices.shape == (len(names), 3, 4)
        expanded += 1
    assert expanded > 50


@pytest.mark.parametrize("seed", range(5))
def test_inverses_and_rotations_are_those_of_lapack(seed):
    rng = np.random.default_rng(seed)
    operators = rng.normal(size=(2, 4, 3, 4))
    assert compose(invert(operators), operators) == pytest.approx(np.broadcast_to(np.eye(3, 4), operators.shape))
    moving, fixed = rng.normal(size=(2, 9, 3))
    for goal in (fixed, moving * [1, -1, -1], moving * [1, 1, -1], moving):
        expected = Rotation.align_vectors(goal, moving)[0].as_matrix()
        assert best_rotation(moving, goal) == pytest.approx(expected, abs=1e-9)
    assert best_rotation(0 * moving, fixed) == pytest.approx(np.eye(3))
    matrix = moving.T @ moving
    vectors = diagonalize(values := matrix.copy())
    assert np.sort(values.diagonal()) == pytest.approx(np.linalg.eigvalsh(matrix))
    assert vectors @ values @ vectors.T == pytest.approx(matrix)


def test_superposition_recovers_a_motion():
    points, motion = RNG.normal(size=(10, 3)), OPERATORS["P"]
    assert np.allclose(compose(invert(motion), superpose(points, apply(motion, points))), np.eye(3, 4))
