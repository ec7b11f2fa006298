"""The estimators behave as scikit-learn's do, and the engines work without scikit-learn."""

import doctest
import subprocess
import sys
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from qedash.errors import QedashError
from qedash.gp import FastEngine, MultitaskGP, StockEngine, StockGP, restore
from qedash.storage import load_state, save_state

_rng = np.random.default_rng(0)
X = _rng.normal(size=(90, 2))
TASKS = np.array(["Ann", "Bo"] * 45)
Y = np.where(TASKS == "Ann", 1, -1) * X[:, 0] + _rng.normal(0, 0.1, 90)  # no use without the tasks
FOLDS = KFold(3)

NOT_APPLICABLE = {
    "check_dtype_object": "It wants a TypeError for a dict in X; all bad input is a QedashError."
}


@parametrize_with_checks([MultitaskGP(20), StockGP(5)], expected_failed_checks=lambda _: NOT_APPLICABLE)
def test_scikit_learns_own_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check is skipped
    check(estimator)


@pytest.fixture
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


@pytest.mark.parametrize("estimator", [MultitaskGP(10), StockGP(6)])
def test_cross_validation_routes_the_tasks_through_a_pipeline_to_fit_and_score(estimator, routing):
    pipeline = make_pipeline(StandardScaler(), estimator)
    scores = cross_val_score(pipeline, X, Y, params={"tasks": TASKS}, cv=FOLDS, error_score="raise")
    assert scores.min() > 0.9


def test_cross_validation_scores_what_a_loop_over_the_folds_does(routing):
    expected = [
        r2_score(Y[test], FastEngine(10).fit(X[train], Y[train], TASKS[train]).predict(X[test], TASKS[test]))
        for train, test in FOLDS.split(X)
    ]
    assert_allclose(cross_val_score(MultitaskGP(10), X, Y, params={"tasks": TASKS}, cv=FOLDS), expected)


def test_a_grid_search_with_tasks_finds_the_kind_and_its_winner_can_be_saved(routing, tmp_path):
    grid = {"kind": ["pooled", "multitask"], "n_inducing": np.array([10]), "rank": np.array([1])}
    search = GridSearchCV(MultitaskGP(), grid, cv=FOLDS, error_score="raise").fit(X, Y, tasks=TASKS)
    assert search.best_params_["kind"] == "multitask"
    save_state(search.best_estimator_.state(), tmp_path / "gp.zip")
    assert restore(load_state(tmp_path / "gp.zip")).score(X, Y, TASKS) == search.score(X, Y, tasks=TASKS)


def test_without_tasks_all_rows_are_one_task():
    y, zeros = np.sin(X[:, 0]), np.zeros(90)
    search = GridSearchCV(make_pipeline(MultitaskGP()), {"multitaskgp__n_inducing": [1, 15]}, cv=FOLDS)
    assert_array_equal(search.fit(X, y).predict(X), MultitaskGP(15).fit(X, y, zeros).predict(X, zeros))
    assert MultitaskGP(5).fit(X, y).adapted(X[:3], y[:3]).task_counts_.tolist() == [93]


def test_a_model_of_several_tasks_does_not_guess_the_task():
    with pytest.raises(QedashError, match="pass each row's task"):
        MultitaskGP(5).fit(X, Y, TASKS).predict(X)


def test_a_clone_has_the_settings_and_is_not_fitted():
    gp = clone(MultitaskGP(5, rank=2).fit(X, Y, TASKS))
    assert gp.get_params() == {"n_inducing": 5, "rank": 2, "seed": 0, "kind": "multitask"}
    for use in (gp.state, gp.correlation_samples, lambda: gp.sample(X, TASKS, 1), lambda: gp.adapted(X, Y)):
        with pytest.raises(NotFittedError):
            use()


def test_a_frames_columns_must_keep_their_order_until_the_next_fit():
    frame = pd.DataFrame(X, columns=["length", "risk"])
    gp = MultitaskGP(5).fit(frame, Y)
    with pytest.raises(QedashError, match="same order"):
        gp.predict(frame[["risk", "length"]])
    assert not hasattr(gp.fit(X, Y), "feature_names_in_")


@pytest.mark.parametrize("engine", [FastEngine, StockEngine])
def test_restoring_an_engine_and_predicting_imports_no_slow_library(engine, tmp_path):
    gp = engine(4).fit(X, Y, TASKS)
    np.save(tmp_path / "state.npy", gp.state())
    script = """
import sys, numpy, qedash.gp
gp = qedash.gp.restore_engine(numpy.load(sys.argv[1], allow_pickle=True).item())
print(gp.predict_distribution([[1, 0]], ["Ann"]).mean[0])
if hasattr(gp, "adapted"):
    gp.adapted([[0, 0]], [1], ["Cy"]).predict([[0, 0]], ["Cy"])
assert not {"sklearn", "GPy", "pandas"} & set(sys.modules)
qedash.gp.restore(gp.state()).predict([[0, 0]], ["Ann"])
assert "GPy" not in sys.modules
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "state.npy"])
    assert float(printed) == pytest.approx(gp.predict([[1, 0]], ["Ann"])[0])


def test_importing_the_thread_limit_loads_no_library():
    script = "import sys, qedash.threads; assert not {'numpy', 'threadpoolctl'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("module", ["engine", "estimators", "fast", "gpy_model", "stock"])
def test_the_docstrings_examples_hold(module):
    failed, attempted = doctest.testmod(import_module(f"qedash.gp.{module}"))
    assert attempted > failed == 0
