"""Degenerate data gives a sound model, and bad input one plain sentence."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from qedash.errors import QedashError
from qedash.gp import MultitaskGP, StockGP

_rng = np.random.default_rng(0)
X = _rng.normal(size=(60, 3))
Y = X[:, 0] + _rng.normal(0, 0.3, 60)
TASKS = np.arange(60) % 3

DEGENERATE = {
    "one task": (X, Y, np.zeros(60)),
    "a task with one row": (X, Y, np.append(TASKS[1:], 7)),
    "one row for every task": (X[:12], Y[:12], np.arange(12)),
    "one row": (X[:1], Y[:1], TASKS[:1]),
    "two rows": (X[:2], Y[:2], TASKS[:2]),
    "labels all zero": (X, np.zeros(60), TASKS),
    "one task's labels constant": (X, Y * (TASKS > 0), TASKS),
    "labels constant within tasks": (X, TASKS / 10, TASKS),
    "constant features": (np.ones_like(X), Y, TASKS),
    "one binary feature": ((X[:, :1] > 0).astype(int), Y, TASKS),
    "one row repeated": (np.tile(X[:1], (60, 1)), np.ones(60), TASKS),
    "duplicates": (np.tile(X[:4], (15, 1)), np.tile(Y[:4], 15), TASKS),
    "a huge outlier": (np.vstack([X[1:], [1e12, 0, -1e9]]), Y, TASKS),
    "no noise": (X, X[:, 0], TASKS),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", ["multitask", "individual", "pooled"])
@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_data_gives_finite_answers_in_the_labels_range(case, kind):
    features, y, tasks = DEGENERATE[case]
    gp = MultitaskGP(kind=kind).fit(features, y, tasks)
    adapted = gp.adapted(features[:1], y[:1], [99])
    margin = 0.5 * np.ptp(y) + 1e-6
    for mean, variance, noise in (
        gp.predict_distribution(features, tasks),
        gp.predict_distribution(features, np.full(len(y), -1)),
        gp.leave_one_out(features, y, tasks),
        adapted.predict_distribution(features, np.full(len(y), 99)),
    ):
        assert y.min() - margin <= mean.min() <= mean.max() <= y.max() + margin
        assert np.isfinite(variance + noise).all()
        assert min(variance.min(), noise.min()) > 0
    assert np.isfinite(gp.sample(features, tasks, 2)).all()
    assert (gp.task_covariance_.diagonal() > 0).all()
    if kind == "multitask":
        assert (np.abs(gp.effort_correlation_samples(3)) <= 1).all()


def test_noise_free_labels_are_interpolated_at_any_size():
    x = np.linspace(0, 1, 20_000)[:, None]
    gp = MultitaskGP().fit(x, np.sin(6 * x[:, 0]), np.arange(len(x)) % 2)
    assert_allclose(gp.predict(x[::500], np.zeros(40)), np.sin(6 * x[::500, 0]), atol=0.01)


def test_a_wild_feature_value_does_not_spoil_the_other_rows():
    gp = MultitaskGP().fit(np.vstack([X, [1e12, 0, 0]]), np.append(Y, 0), np.append(TASKS, 0))
    assert np.corrcoef(gp.predict(X, TASKS), X[:, 0])[0, 1] > 0.95


@pytest.mark.parametrize("engine", [MultitaskGP, StockGP])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((X[:, 0], Y, TASKS), "table of rows by features"),
        ((X, Y[1:], TASKS), "one label for each of 60 rows"),
        ((X, Y, TASKS[1:]), "one label for each of 60 rows"),
        ((X[:0], Y[:0], TASKS[:0]), "no rows"),
        ((np.where(np.arange(60)[:, None] == 4, np.nan, X), Y, TASKS), "X has a missing .* row 4"),
        ((X, np.append(Y[1:], np.inf), TASKS), "y has a missing .* row 59"),
        ((X, ["much"] * 60, TASKS), "only numbers"),
        ((X * 1j, Y, TASKS), "real numbers"),
        ((X, None, TASKS), "y is None"),
        ((X, Y, ["Ann"] * 59 + [None]), "none missing"),
        ((X, Y, ["Ann"] * 59 + [np.nan]), "none missing"),
        ((X, Y, np.append(TASKS[1:], np.nan)), "none missing"),
    ],
)
def test_bad_training_data_is_named(engine, data, message):
    with pytest.raises(QedashError, match=message):
        engine().fit(*data)


@pytest.mark.parametrize(
    "settings",
    [{"kind": "best"}, {"n_inducing": 0}, {"n_inducing": 10**6}, {"rank": 0}, {"rank": "2"}, {"seed": -1}],
)
@pytest.mark.parametrize("engine", [MultitaskGP, StockGP])
def test_bad_settings_are_refused_by_fit(engine, settings):
    gp = engine(**settings)
    with pytest.raises(QedashError, match="must be"):
        gp.fit(X, Y, TASKS)


@pytest.mark.parametrize(("settings", "tasks"), [({"rank": 5}, 5), ({}, 100)])
def test_a_model_that_would_not_fit_in_memory_is_refused(settings, tasks):
    with pytest.raises(QedashError, match="inducing points fit in memory"):
        MultitaskGP(2000, **settings).fit(np.ones((2000, 1)), np.ones(2000), np.arange(2000) % tasks)


def test_bad_queries_are_named_and_no_rows_is_no_error():
    with pytest.raises(QedashError, match="not been trained"):
        MultitaskGP().predict(X, TASKS)
    gp = MultitaskGP(5).fit(X, Y, TASKS)
    with pytest.raises(QedashError, match="X has 2 features, but MultitaskGP is expecting 3"):
        gp.predict(X[:, :2], TASKS)
    with pytest.raises(QedashError, match="same type"):
        gp.adapted(X[:1], Y[:1], ["Ann"])
    assert gp.predict(X[:0], []).shape == gp.predict_distribution(X[:0], []).variance.shape == (0,)
