"""The variational fit of M, on simulated data. Run with -s to see the figures in docs/task-matrix.md."""

from collections import namedtuple

import GPy
import numpy as np
import pytest

from qedash.gp import MultitaskGP, training

Figures = namedtuple("Figures", "noise error coverage")

TASKS, RANK = 4, 2
# Maximum likelihood beats even the true M, by half a nat for each of its distinct entries on average.
TOLERANCE = 0.5 * TASKS * (TASKS + 1) / 2


def exact_gp(gp, rows):
    """GPy's exact GP with the fit's kernel and noises. A wide prior on each level integrates it out."""
    X, F = gp._scaler.features(rows.X), rows.X.shape[1]
    rbf = GPy.kern.RBF(F, lengthscale=gp.lengthscales_, ARD=True)
    W = np.random.default_rng(0).normal(0.5, 0.2, (TASKS, RANK))
    matrix = GPy.kern.Coregionalize(1, TASKS, RANK, W, active_dims=[F], name="matrix")
    levels = GPy.kern.Coregionalize(1, TASKS, 1, np.zeros((TASKS, 1)), np.full(TASKS, 10.0), [F])
    own = [rows.tasks == task for task in range(TASKS)]
    model = GPy.models.GPCoregionalizedRegression(
        [X[task] for task in own], [rows.y[task, None] for task in own], kernel=rbf * matrix + levels
    )
    model.kern.mul.rbf.fix()
    model.kern.coregion.fix()
    model.likelihood[:] = gp.task_noise_
    model.likelihood.fix()
    return model


def log_likelihood(model, M):
    task = model.X[:, -1].astype(int)
    K = model.kern.mul.rbf.K(model.X) * M[np.ix_(task, task)] + model.kern.coregion.K(model.X)
    K += np.diag(model.likelihood.param_array[task])
    y = model.Y[:, 0]
    return float(-0.5 * (y @ np.linalg.solve(K, y) + np.linalg.slogdet(2 * np.pi * K)[1]))


@pytest.mark.parametrize("seed", range(3))
def test_the_learned_matrix_is_about_as_likely_as_gpys_converged_one(world, camps, seed):
    planted = camps(TASKS, 0.9, 0.3)
    rows = world(planted, seed, lengthscale=2, noise=0.5).rows([80] * TASKS)
    gp = MultitaskGP(100, rank=RANK).fit(*rows)
    model = exact_gp(gp, rows)
    assert model.optimize("lbfgsb", max_iters=1000).status == "Converged"
    best, M = model.log_likelihood(), gp.task_covariance_
    assert log_likelihood(model, model.kern.mul.matrix.B) == pytest.approx(best, abs=1e-3)

    rivals = M, planted, np.diag(M.diagonal()), np.full_like(M, M.diagonal().mean())
    ours, true, individual, pooled = shortfalls = [best - log_likelihood(model, rival) for rival in rivals]
    print(
        f"Nats below GPy: ours {ours:.2f}, true {true:.2f}, diagonal {individual:.1f}, constant {pooled:.1f}"
    )
    assert min(shortfalls) > -1e-3  # or GPy has not found the maximum
    assert ours < TOLERANCE < min(individual, pooled)


def wiggly(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (3000, 2))
    return X, np.sin(11 * X[:, 0]) * np.cos(9 * X[:, 1]) + rng.normal(0, 0.05, 3000), np.zeros(3000)


@pytest.fixture
def without_and_with_correction(monkeypatch):
    def figures(rows, test):
        gp, (X, y, tasks) = MultitaskGP().fit(*rows), test
        mean, variance, noise = gp.predict_distribution(X, tasks)
        coverage = np.mean(np.abs(y - mean) < 1.645 * np.sqrt(variance + noise))
        return Figures(np.sqrt(gp.task_noise_.mean()), np.sqrt(np.mean((y - mean) ** 2)), coverage)

    def both(rows, test):
        corrected = figures(rows, test)
        monkeypatch.setattr(training, "_CORRECTIONS", 0)
        plain = figures(rows, test)
        print(f"Noise, error and coverage: {np.round(plain, 3)} → {np.round(corrected, 3)}")
        return plain, corrected

    return both


def test_a_wiggly_function_is_lost_without_the_correction(without_and_with_correction):
    plain, corrected = without_and_with_correction(wiggly(0), wiggly(1))
    assert corrected[:2] == pytest.approx((0.05, 0.05), rel=0.2)
    assert min(plain.noise, plain.error) > 0.1


@pytest.mark.parametrize(("lengthscale", "noise"), [(2.5, 0.1), (1.5, 0.3)])
def test_the_correction_narrows_intervals_that_are_too_wide(
    world, camps, without_and_with_correction, lengthscale, noise
):
    team = world(camps(4, 0.9, 0.3), 0, lengthscale, noise)
    plain, corrected = without_and_with_correction(team.rows([500] * 4), team.rows([501] * 4))
    assert 0.87 < corrected.coverage < 0.93 < plain.coverage


@pytest.mark.parametrize("noise", [0.3, 0.7])
def test_the_correction_leaves_noisy_labels_alone(world, camps, without_and_with_correction, noise):
    team = world(camps(4, 0.9, 0.3), noise=noise)
    plain, corrected = without_and_with_correction(team.rows([500] * 4), team.rows([501] * 4))
    assert plain == corrected
