"""Stock GPy, with the inducing inputs repeated for each task, is the oracle."""

import GPy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from qedash.gp.basis import JITTER
from qedash.gp.gpy_model import SharedInducingGP
from qedash.gp.inputs import Rows
from qedash.gp.posterior import Posterior
from qedash.gp.prediction import moments
from qedash.gp.statistics import Statistics, summarise
from qedash.gp.training import read_rows

TASKS, FEATURES = 3, 2


def make_model(seed, rank, counts=(25, 12, 6), inducing=7, **options):
    rng = np.random.default_rng(seed)
    tasks = np.repeat(np.arange(len(counts)), counts)
    X = rng.normal(size=(len(tasks), FEATURES))
    y = np.sin(X[:, 0]) + 0.3 * tasks * X[:, 1] + rng.normal(0, 0.3, len(tasks))
    Z = X if inducing is None else 1.5 * rng.normal(size=(inducing, FEATURES))
    D, rows = len(counts), Rows(X, y, tasks, np.ones(len(y)))
    rbf = GPy.kern.RBF(FEATURES, rng.uniform(0.5, 2), rng.uniform(0.5, 1.0, FEATURES), ARD=True)
    coregion = GPy.kern.Coregionalize(1, D, rank, rng.normal(size=(D, rank)), rng.uniform(0.1, 1, D))
    noise = GPy.Param("noise", rng.uniform(0.1, 0.5, D), GPy.constraints.Logexp())
    return SharedInducingGP(X, y, tasks, Z, rbf, coregion, noise, **options), rows


def on_other_rows(model, rows):
    holders = model.rbf.copy(), model.coregion.copy(), GPy.Param("noise", model.noise.values.copy())
    return SharedInducingGP(rows.X, rows.y, rows.task, model.Z, *holders, free_levels=model.free_levels)


def gpy_twin(model, rows, sparse):
    coregion = model.coregion
    kernel = GPy.kern.RBF(FEATURES, model.rbf.variance[0], model.rbf.lengthscale.values, ARD=True)
    kernel *= GPy.kern.Coregionalize(
        1,
        coregion.output_dim,
        coregion.rank,
        coregion.W.values.copy(),
        coregion.kappa.values.copy(),
        [FEATURES],
    )
    X = [rows.X[rows.task == d] for d in range(coregion.output_dim)]
    y = [rows.y[rows.task == d, None] for d in range(coregion.output_dim)]
    if sparse:
        twin = GPy.models.SparseGPCoregionalizedRegression(X, y, [model.Z] * len(X), kernel=kernel)
    else:
        twin = GPy.models.GPCoregionalizedRegression(X, y, kernel=kernel)
    twin.likelihood[:] = model.noise.values
    return twin


def zero_mean_posterior(model, rows):
    """Our posterior, with every level pinned to 0 as in GPy."""
    basis, stats = read_rows(rows, model.rbf.lengthscale.values, model.Z)
    variance, pad = model.rbf.variance[0], np.append(np.arange(TASKS), 0)
    H, alpha = np.sqrt(variance) * model.coregion.W.values[pad], variance * model.coregion.kappa.values[pad]
    pinned = Statistics.of_point(np.full(TASKS + 1, 1e10), np.zeros(len(model.Z)), 0.0)
    prior = Posterior.prior(H, alpha, model.noise.values[pad], np.zeros((H.shape[1],) * 2), pinned, 0.0)
    return basis, prior, stats


def assert_same_predictions(model, rows, twin, tolerance):
    basis, prior, stats = zero_mean_posterior(model, rows)
    X, task = np.random.default_rng(1).normal(size=(30, FEATURES)), np.arange(30) % TASKS
    mean, variance, missed = moments(basis, prior.updated(np.arange(TASKS), stats), X, task)
    expected_mean, expected_variance = twin.predict_noiseless(np.column_stack([X, task]))
    assert_allclose(mean, expected_mean.ravel(), atol=tolerance)
    assert_allclose(variance + missed, expected_variance.ravel(), atol=tolerance)


@pytest.mark.parametrize("rank", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_bound_gradients_means_and_variances_equal_sparse_gpy(rank, seed):
    model, rows = make_model(seed, rank)
    twin = gpy_twin(model, rows, sparse=True)
    assert_allclose(model.log_likelihood(), twin.log_likelihood().item(), rtol=1e-4)  # the jitters differ
    expected = np.concatenate([twin.kern.gradient, twin.likelihood.gradient])
    assert_allclose(model.gradient, expected, rtol=1e-3, atol=1e-3)
    assert_same_predictions(model, rows, twin, 1e-3)


@pytest.mark.parametrize("rank", [1, 2])
def test_it_is_the_exact_gp_when_every_row_is_an_inducing_point(rank):
    model, rows = make_model(0, rank, counts=(8, 6, 4), inducing=None)
    twin = gpy_twin(model, rows, sparse=False)
    assert_allclose(model.log_likelihood(), twin.log_likelihood(), atol=1e3 * JITTER)
    assert_allclose(model.gradient, twin.gradient, atol=5e-3)
    assert_same_predictions(model, rows, twin, 1e-3)


@pytest.mark.parametrize("seed", range(15))
def test_the_bound_is_below_the_evidence_and_rises_with_inducing_points(seed):
    rng = np.random.default_rng(seed)
    model, rows = make_model(seed, rng.integers(1, 4), counts=rng.integers(1, 20, TASKS), inducing=12)
    evidence, all_points = gpy_twin(model, rows, sparse=False).log_likelihood(), model.Z
    bounds = []
    for size in (1, 3, 6, 12):
        model.Z = all_points[:size]
        model.parameters_changed()
        bounds.append(model.log_likelihood())
    assert bounds == sorted(bounds)
    assert bounds[-1] < evidence


@pytest.mark.parametrize("seed", range(5))
def test_the_bound_ignores_the_order_of_rows_and_a_rotation_of_h(seed):
    model, rows = make_model(seed, 2)
    rng = np.random.default_rng(seed)
    shuffled, rotation = rows.take(rng.permutation(len(rows.y))), np.linalg.qr(rng.normal(size=(2, 2)))[0]
    other = on_other_rows(model, shuffled)
    other.coregion.W[:] = model.coregion.W.values @ rotation
    assert_allclose(other.log_likelihood(), model.log_likelihood())


def test_free_levels_make_the_bound_blind_to_each_tasks_mean():
    model, rows = make_model(0, 1, free_levels=True)
    shifted = on_other_rows(model, rows._replace(y=rows.y + 5 * rows.task))
    assert_allclose(shifted.log_likelihood(), model.log_likelihood())


def test_a_row_of_weight_two_is_that_row_twice():
    model, rows = make_model(0, 1, weights=np.full(43, 2.0))
    twice = rows.take(np.tile(np.arange(43), 2))
    other = on_other_rows(model, twice)
    assert_allclose(other.gradient, model.gradient)


@pytest.mark.parametrize(
    "options", [{}, {"free_levels": True}, {"trace": False, "weights": np.linspace(0.3, 1, 43)}]
)
def test_checkgrad_passes_with_priors_and_constraints(options):
    model, _ = make_model(0, 2, **options)
    model.rbf.lengthscale.set_prior(GPy.priors.Gamma(2, 1), warning=False)
    model.noise.constrain_bounded(0.01, 2, warning=False)
    assert all(parameter.checkgrad(step=1e-5) for parameter in model.flattened_parameters)


@pytest.mark.parametrize("optimiser", ["lbfgsb", "scg"])
def test_gpys_optimisers_raise_the_bound_and_respect_constraints_and_priors(optimiser):
    model, _ = make_model(0, 1)
    model.rbf.variance.fix(1.0)
    model.noise.constrain_bounded(0.05, 1, warning=False)
    model.rbf.lengthscale.set_prior(GPy.priors.LogGaussian(np.log(3), 0.05), warning=False)
    before = model.log_likelihood()
    model.optimize(optimiser, max_iters=60)
    assert model.log_likelihood() > before + 10
    assert model.rbf.variance[0] == 1
    assert model.noise.min() >= 0.05
    assert_allclose(model.rbf.lengthscale, 3, rtol=0.1)


def test_rows_added_later_give_the_posterior_of_all_rows_at_once():
    model, rows = make_model(0, 2)
    basis, prior, stats = zero_mean_posterior(model, rows)
    late = (np.arange(len(rows.y)) % 3 == 0) & (rows.task != 1)
    in_two_steps = prior
    for batch in (rows.take(~late), rows.take(late)):
        in_two_steps = in_two_steps.updated(np.unique(batch.task), summarise(batch, basis))
    at_once = prior.updated(np.arange(TASKS), stats)
    assert_allclose(
        moments(basis, in_two_steps, rows.X, rows.task), moments(basis, at_once, rows.X, rows.task), atol=1e-5
    )
