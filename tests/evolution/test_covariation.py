from dataclasses import replace

import numpy as np
import pytest
from sklearn.covariance import graphical_lasso

from qsdb.evolution import dca, diversity, glasso, psicov
from qsdb.evolution.couplings import Couplings, agreement, correct, find_couplings

PLANTED = [(2, 20), (7, 31), (12, 38)]


@pytest.fixture(scope="module")
def planted(family, protein):
    return family(protein(40), 600, coupled=PLANTED)


@pytest.fixture(scope="module")
def gapped(family, protein):
    rows = family(protein(9), 80, coupled=[(0, 7)]).rows
    rows[np.random.default_rng(1).random(rows.shape) < 0.1] = 20
    return rows, np.random.default_rng(2).uniform(0.2, 1, len(rows))


@pytest.mark.parametrize("shape", [(1, 5), (2100, 12), (40, 600)])
def test_weights_count_neighbours(shape):
    rows = np.random.default_rng(0).choice(np.array([0, 20], np.uint8), shape, p=[0.8, 0.2])
    differences = (rows[:, None] != rows).sum(axis=2)
    radii = np.array([1, shape[1] // 3 + 1])
    assert np.allclose(diversity.weigh(rows, radii), 1 / (differences < radii[:, None, None]).sum(axis=2))


def test_polishing_stops_at_the_diversity_rule(planted):
    polished = diversity.polish(planted)
    assert diversity.is_diverse(polished) and polished.identities.min() > planted.identities.min() + 0.1
    assert not diversity.is_diverse(polished.select(polished.identities > polished.identities.min()))
    shallow = planted.select(np.arange(planted.depth) < 20)
    assert diversity.polish(shallow) is shallow


def test_covariance_and_its_lowest_eigenvalue_match_the_definition(gapped):
    rows, weights = gapped
    total, one_hot = weights.sum() + 21, np.eye(21)[rows].reshape(len(rows), -1)
    singles = (weights @ one_hot + 1) / total
    expected = (one_hot.T * weights @ one_hot + 1 / 21) / total - np.outer(singles, singles)
    expected[np.kron(np.eye(9), np.ones((21, 21))) > 0] = 0
    np.fill_diagonal(expected, singles * (1 - singles))
    arguments, chosen = (rows, weights / total, singles.reshape(9, 21)), singles > 0.02
    assert np.allclose(psicov.covariance(*arguments, chosen.reshape(9, 21)), expected[chosen][:, chosen], atol=1e-6)
    assert psicov.lowest_eigenvalue(*arguments) == pytest.approx(np.linalg.eigvalsh(expected)[0], abs=1e-4)


@pytest.mark.parametrize("lowest", [-0.001, -0.04, -0.25])
def test_shrinkage_takes_the_fewest_steps(lowest):
    kept = psicov.shrinkage(lowest, 0.04)
    assert kept * lowest + (1 - kept) * 0.04 > 0 >= kept / 0.8 * lowest + (1 - kept / 0.8) * 0.04


def test_graphical_lasso_matches_scikit_learn():
    random = np.random.default_rng(0)
    mixing = np.kron(np.eye(3), random.normal(size=(8, 8))) + np.eye(24)
    sample = np.corrcoef((random.normal(size=(2000, 24)) @ mixing).T)
    first, second, values = glasso.sparse_inverse(sample.astype(np.float32), np.arange(24), 0.1)
    expected = graphical_lasso(sample + 0.1 * np.eye(24), 0.1, tol=1e-8, enet_tol=1e-10)[1]  # it spares the diagonal
    found = np.diag(np.diag(expected))
    found[first, second] = values
    assert np.allclose(found, expected, atol=5e-3)
    first, second, _ = glasso.sparse_inverse(sample.astype(np.float32), np.arange(24) // 2, 0.1)
    assert len(first) and (first // 2 != second // 2).all()


def test_pseudo_likelihood_and_its_gradient_pass_a_numerical_check(gapped):
    rows, weights = gapped
    model, columns = dca.PseudoLikelihood(rows, weights), np.array([0, 4])
    one_hot = np.eye(21)[rows].reshape(len(rows), -1)
    centred = one_hot - weights @ one_hot / weights.sum()

    def plain_loss(x):
        logits = (centred @ x[:-1] + x[-1]).reshape(len(rows), 2, 20)
        logs = logits - np.log(np.exp(logits).sum(axis=2, keepdims=True))
        fit = -(weights[:, None, None] * np.eye(21)[rows[:, columns]][:, :, :20] * logs).sum()
        return fit + model.penalty * (x[:-1] ** 2).sum() + dca.FIELD_PENALTY * (x[-1] ** 2).sum()

    is_free = np.ones((9 * 21 + 1, 40), bool)
    is_free[:21, :20] = is_free[4 * 21 : 5 * 21, 20:] = False
    random = np.random.default_rng(0)
    x = random.normal(0, 0.2, is_free.shape) * is_free
    loss, gradient = model.loss(x.astype(np.float32), columns)
    assert loss == pytest.approx(plain_loss(x), rel=1e-5)
    assert not gradient[~is_free].any()
    for _ in range(20):
        step = random.normal(0, 1e-5, x.shape) * is_free
        assert (gradient * step).sum() == pytest.approx((plain_loss(x + step) - plain_loss(x - step)) / 2, abs=1e-8)


def test_the_minimiser_finds_a_minimum_and_gives_up_on_none():
    curvature = np.linspace(1, 30, 50, dtype=np.float32)
    start, scale = np.zeros(50, np.float32), np.ones(50, np.float32)
    found = dca.minimise(lambda x: (float(curvature @ (x - 1) ** 2) + 1, 2 * curvature * (x - 1)), start, scale)
    assert np.allclose(found, 1, atol=0.05)
    rising = iter(range(dca.MAX_EVALUATIONS + 1))
    assert dca.minimise(lambda x: (next(rising), scale), start, scale) is start


@pytest.mark.parametrize("method", ["psicov", "dca"])
def test_planted_pairs_come_first_whatever_the_order_of_rows(planted, method):
    found = find_couplings(planted, method=method)
    i, j, _ = found.ranked()
    assert sorted(zip(i[:3], j[:3], strict=True)) == PLANTED
    assert (j - i).min() >= 5
    reordered = find_couplings(replace(planted, rows=planted.rows[::-1].copy()), method=method)
    assert np.allclose(np.nan_to_num(found.scores), np.nan_to_num(reordered.scores), atol=0.02)


@pytest.mark.parametrize("method", ["psicov", "dca"])
@pytest.mark.parametrize("depth", [1, 2, 20])
def test_a_shallow_alignment_has_a_reason_and_no_scores(planted, depth, method):
    shallow = planted.select(np.arange(planted.depth) < depth)
    found = find_couplings(shallow, method=method)
    assert found.scores is None and "too shallow" in found.reason
    forced = find_couplings(shallow, method=method, force=True)
    assert forced.reason or np.isfinite(forced.ranked()[2]).all()


def test_the_correction_removes_each_chains_own_rate():
    rates = np.random.default_rng(0).uniform(1, 2, 30)
    norms = np.outer(rates, rates)
    norms[:10, :10] *= 9
    np.fill_diagonal(norms, 0)
    assert np.allclose(correct(norms, [slice(0, 10), slice(10, 30)])[:10, 10:], 0)
    assert not np.allclose(correct(norms, [slice(0, 30)])[:10, 10:], 0, atol=0.5)


def test_agreement_counts_the_pairs_that_the_fold_does_not_explain():
    scores = np.full((4, 4), np.nan)
    scores[0, 1] = scores[0, 2] = scores[1, 3] = 1
    chain = np.array([[0, 0, 0], [5, 0, 0], [20, 0, 0], [40, 0, 0.0]])
    arrays = np.tile(np.arange(4), 2), np.repeat([0, 1], 4)
    assert agreement(Couplings(scores, 9), *arrays, np.vstack([chain, chain + [20, 5, 0]])) == 0.5
    assert agreement(Couplings(scores, 9), *arrays, np.vstack([chain, chain + 99])) == 0
    assert agreement(Couplings(None, 1, "shallow"), *arrays, np.vstack([chain, chain])) is None
