import numpy as np
import pytest

from qedash.errors import QedashError
from qedash.gp import FastEngine


@pytest.fixture(scope="module")
def clusters():
    """Each group has its own place and its own label, which no other group says anything about."""
    rng, groups = np.random.default_rng(0), np.arange(600) // 15
    X = rng.normal(size=(40, 6))[groups] + rng.normal(0, 0.05, (600, 6))
    y = rng.normal(size=40)[groups] + rng.normal(0, 0.3, 600)
    tasks = np.arange(600) % 3
    return FastEngine(60).fit(X, y, tasks), X, y, tasks, groups


def test_a_group_that_is_left_out_whole_is_not_recalled(clusters):
    gp, X, y, tasks, groups = clusters
    alone, together = gp.leave_one_out(X, y, tasks), gp.leave_one_out(X, y, tasks, groups)
    assert np.corrcoef(y, alone.mean)[0, 1] > 0.9
    assert np.corrcoef(y, together.mean)[0, 1] < 0.3


def test_leaving_a_group_out_undoes_adding_it(clusters):
    _, X, y, tasks, groups = clusters
    own = groups == 0
    before = FastEngine(60).fit(X[~own], y[~own], tasks[~own])
    after = before.adapted(X[own], y[own], tasks[own])
    undone = after.leave_one_out(X[own], y[own], tasks[own], groups[own])
    np.testing.assert_allclose(undone, before.predict_distribution(X[own], tasks[own]), rtol=1e-3)


def test_groups_of_one_row_give_leave_one_out():
    rng = np.random.default_rng(1)
    X, tasks = rng.normal(size=(20, 2)), np.arange(20) % 2
    y = X[:, 0] + tasks + rng.normal(0, 0.5, 20)
    gp = FastEngine(10).fit(X, y, tasks)
    np.testing.assert_allclose(
        gp.leave_one_out(X, y, tasks, np.arange(20)), gp.leave_one_out(X, y, tasks), atol=1e-6
    )


def test_groups_must_match_the_rows(clusters):
    gp, X, y, tasks, groups = clusters
    with pytest.raises(QedashError, match="one label for each of 600 rows"):
        gp.leave_one_out(X, y, tasks, groups[:5])
