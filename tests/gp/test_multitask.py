from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

from qedash import progress
from qedash.errors import Cancelled
from qedash.gp import MultitaskGP, restore
from qedash.storage import load_state, save_state
from qedash.threads import single_threaded

COUNTS = [500, 400, 300, 200, 30, 30]


@pytest.fixture(scope="module")
def team(world, camps):
    return world(camps(6, 0.95, 0.2))


@pytest.fixture(scope="module")
def training(team):
    return team.rows(COUNTS)


@pytest.fixture(scope="module")
def held_out(team):
    return team.rows([300] * 6)


@pytest.fixture(scope="module")
def gp(training):
    return MultitaskGP(100).fit(*training)


def test_multitask_beats_the_other_kinds_when_there_are_camps(gp, team, training, held_out):
    errors = {
        kind: team.error(MultitaskGP(100, kind=kind).fit(*training), held_out)
        for kind in ("individual", "pooled", "offset")
    }
    assert team.error(gp, held_out) < 0.8 * min(errors.values())
    assert errors["offset"] < errors["pooled"]


def test_multitask_does_not_lose_when_tasks_differ_only_in_level(world):
    team = world(np.ones((8, 8)))
    training, held_out = team.rows([400, 200, 100, 50, 20, 10, 5, 2]), team.rows([200] * 8)
    multitask, offset = (MultitaskGP(100, kind=kind).fit(*training) for kind in ("multitask", "offset"))
    assert multitask.rank_ == 1
    assert team.error(multitask, held_out) < 1.1 * team.error(offset, held_out)


@pytest.mark.parametrize(("kind", "shape"), [("individual", np.eye(6)), ("pooled", 1), ("offset", 1)])
def test_each_kind_has_the_papers_matrix(training, kind, shape):
    M = MultitaskGP(20, kind=kind).fit(*training).task_covariance_
    assert_allclose(M / M.diagonal(), np.broadcast_to(shape, (6, 6)))


@pytest.mark.parametrize("rank", [1, 3])
def test_a_given_rank_is_kept(training, rank):
    assert MultitaskGP(20, rank=rank).fit(*training).rank_ == rank


def test_predictive_variances_match_the_errors(gp, held_out):
    mean, variance, noise = gp.predict_distribution(held_out.X, held_out.tasks)
    assert_allclose(mean, gp.predict(held_out.X, held_out.tasks), atol=1e-8)
    assert np.mean((held_out.y - mean) ** 2 / (variance + noise)) == pytest.approx(1, abs=0.15)


def test_each_task_has_its_own_mean_and_noise_and_a_tiny_one_is_shrunk():
    rng = np.random.default_rng(0)
    tasks = np.repeat([0, 1, 2, 3], [600, 600, 600, 2])
    X = rng.normal(size=(len(tasks), 2))
    y = np.array([0, 0.3, 0.6, 0])[tasks] + np.array([0.5, 1, 2, 0])[tasks] * rng.normal(size=len(tasks))
    y[-2:] = 3
    gp = MultitaskGP(20).fit(X, y + 0.5 * X[:, 0], tasks)
    assert_allclose(gp.task_means_[:3], [0, 0.3, 0.6], atol=0.15)
    assert_allclose(np.sqrt(gp.task_noise_[:3]), [0.5, 1, 2], rtol=0.1)
    assert 0.3 < gp.task_means_[3] < 1.5
    assert 0.25 < gp.task_noise_[3] < 4


def test_harder_material_is_not_mistaken_for_a_stricter_editor():
    rng = np.random.default_rng(0)
    tasks = np.arange(1500) % 2
    X = rng.normal(size=(1500, 2)) + tasks[:, None]
    gp = MultitaskGP(30).fit(X, X[:, 0] + rng.normal(0, 0.5, 1500), tasks)
    assert np.ptp(gp.task_means_) < 0.1


def test_lengthscales_single_out_the_features_that_matter():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(600, 3)), np.ones(600)])
    gp = MultitaskGP(50).fit(X, np.sin(2 * X[:, 0]) + rng.normal(0, 0.2, 600), np.zeros(600))
    assert 5 * gp.lengthscales_[0] < gp.lengthscales_[1:3].min()
    assert gp.lengthscales_[3] == np.inf


def test_units_do_not_matter(gp, training, held_out):
    scales = np.array([1e-6, 1, 1e6, 3, 50])
    other = MultitaskGP(100).fit(training.X * scales + 7, 100 * training.y - 3, training.tasks)
    expected = gp.predict(held_out.X, held_out.tasks)
    assert_allclose((other.predict(held_out.X * scales + 7, held_out.tasks) + 3) / 100, expected, atol=0.01)
    assert_allclose(other.task_covariance_, 1e4 * gp.task_covariance_, rtol=0.05)


def test_text_labels_are_sorted(training):
    names = np.array(["Zoë", "Ann", "007", "NA", "Bo", "Al"], dtype=object)
    gp = MultitaskGP(20).fit(training.X, training.y, names[training.tasks])
    assert gp.tasks_.tolist() == sorted(names)
    assert gp.task_counts_.tolist() == [COUNTS[place] for place in np.argsort(names)]


def test_leave_one_out_is_undone_by_adding_the_row(gp, held_out):
    row = held_out.X[-1:], held_out.y[-1:], held_out.tasks[-1:]
    assert_allclose(gp.adapted(*row).leave_one_out(*row), gp.predict_distribution(row[0], row[2]), rtol=1e-4)


def test_leave_one_out_is_not_flattered_by_other_editors_of_the_same_segment(world, camps):
    team = world(camps(6, 0.9, 0.9))
    training, held_out = team.shared_rows(150, 0.8), team.shared_rows(1000, 0.8)
    gp = MultitaskGP(100).fit(*training)
    left_out = np.mean((gp.leave_one_out(*training).mean - training.y) ** 2)
    fitted, new = (np.mean((gp.predict(X, tasks) - y) ** 2) for X, y, tasks in (training, held_out))
    assert abs(left_out - new) < 0.5 * abs(fitted - new)


@pytest.mark.parametrize("task", [0, 5, -1])
def test_samples_have_the_predicted_moments_and_move_together(gp, held_out, task):
    X, tasks = held_out.X[:40], np.full(40, task)
    draws, (mean, variance, _) = gp.sample(X, tasks, 3000, seed=1), gp.predict_distribution(X, tasks)
    assert_allclose((draws.mean(0) - mean) / np.sqrt(variance), 0, atol=0.08)
    assert_allclose(draws.var(0), variance, rtol=0.12)
    assert draws.sum(1).var() > 1.5 * variance.sum()  # independent draws would give 1


def test_an_unknown_task_is_typical_and_less_certain(gp, held_out):
    known = [gp.predict_distribution(held_out.X, np.full(1800, task)) for task in range(6)]
    unknown = gp.predict_distribution(held_out.X, np.full(1800, "stranger"))
    means = np.array([prediction.mean for prediction in known])
    assert np.corrcoef(unknown.mean, means.mean(0))[0, 1] > 0.95
    assert unknown.variance.mean() > max(means.var(0).mean(), *(p.variance.mean() for p in known))


def test_a_few_dozen_rows_place_a_new_editor_in_their_camp(team, held_out):
    training = team.rows([400, 400, 40, 400, 400, 30])
    others, own = training.tasks != 2, training.tasks == 2
    before = restore(MultitaskGP(100).fit(*(column[others] for column in training)).state())
    after = before.adapted(*(column[own] for column in training))
    new_rows = type(held_out)(*(column[held_out.tasks == 2] for column in held_out))
    retrained = team.error(MultitaskGP(100).fit(*training), new_rows)
    assert team.error(after, new_rows) < 1.2 * retrained < team.error(before, new_rows)
    assert after.tasks_.tolist() == list(range(6))
    assert after.task_counts_.tolist() == [400, 400, 40, 400, 400, 30]
    assert before.tasks_.tolist() == [0, 1, 3, 4, 5]
    likeness = after.task_covariance_[2] / np.sqrt(after.task_covariance_.diagonal())
    assert likeness[[0, 4]].min() > likeness[[1, 3]].max()
    assert after.correlation_samples(5).shape == (5, 6, 6)


def test_more_rows_improve_a_known_editor(gp, team, held_out):
    assert team.error(gp.adapted(*team.rows([0, 0, 0, 0, 300, 300])), held_out) < team.error(gp, held_out)


def test_a_pooled_model_ignores_tasks_even_after_adapting(training):
    gp = MultitaskGP(20, kind="pooled").fit(*training).adapted(training.X[:9], training.y[:9], np.full(9, 8))
    assert np.ptp(gp.predict_distribution(np.zeros((3, 5)), [0, 8, -1]), axis=1).max() < 1e-9


def test_the_path_ends_in_the_ordinary_fit_and_improves_on_the_way(gp, team, training, held_out):
    path = MultitaskGP().fit_path(*training, sizes=[100, 3, 12])
    assert [model.n_inducing for model in path] == [3, 12, 100]
    errors = [team.error(model, held_out) for model in path]
    assert errors[0] > errors[1] > errors[2] == team.error(gp, held_out)
    assert min(model.seconds_ for model in path) > 0


def test_a_saved_model_predicts_the_same(gp, held_out, tmp_path):
    path = tmp_path / "gp.zip"
    save_state(gp.state(), path)
    loaded, queries = restore(load_state(path)), (held_out.X, held_out.tasks)
    assert_array_equal(loaded.predict_distribution(*queries), gp.predict_distribution(*queries))
    assert_array_equal(loaded.correlation_samples(5), gp.correlation_samples(5))


def test_many_tasks_make_a_small_model_with_honest_variances(world, camps, tmp_path):
    team = world(camps(80, 0.8, 0.6), lengthscale=1.5)
    gp, held_out = MultitaskGP(150).fit(*team.rows([60] * 80)), team.rows([20] * 80)
    save_state(gp.state(), tmp_path / "gp.zip")
    assert (tmp_path / "gp.zip").stat().st_size < 80 * 150**2 * 8 / 3
    mean, variance, noise = gp.predict_distribution(held_out.X, held_out.tasks)
    assert np.mean((held_out.y - mean) ** 2 / (variance + noise)) == pytest.approx(1, abs=0.15)


def test_fits_in_several_threads_equal_a_lone_fit(gp, training):
    with ThreadPoolExecutor(3) as pool:
        for other in pool.map(lambda _: MultitaskGP(100).fit(*training), range(3)):
            assert_array_equal(other.task_covariance_, gp.task_covariance_)


def test_the_thread_limit_lasts_until_its_last_user_leaves():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        outside = threads()
        with single_threaded:
            with single_threaded:
                pass
            assert 1 in threads()
        assert threads() == outside


def test_without_a_callback_a_fit_reports_to_whoever_listens_and_predicting_does_not(training):
    shares = []
    with progress.listening(lambda done, step: shares.append(done)), progress.stage(0.5):
        gp = MultitaskGP(20).fit(*training)
    assert 0.4 < shares[-1] <= 0.5
    shares.clear()
    with progress.listening(lambda done, step: shares.append(done)):
        gp.predict(training.X, training.tasks)
        assert not shares
        gp.correlation_samples(5)
    assert shares[-1] > 0.9


def test_progress_rises_and_cancelling_leaves_the_model_as_it_was(training):
    shares = []
    gp = MultitaskGP(20).fit(*training, progress=lambda done, step: shares.append(done))
    assert shares == sorted(shares)
    assert 0 <= shares[0] < 0.8 < shares[-1] <= 1
    before = gp.task_covariance_
    for moment in (0.05, 0.5, 0.8):

        def cancel(done, step, moment=moment):
            if done > moment:
                raise Cancelled

        with pytest.raises(Cancelled):
            gp.fit(training.X, -5 * training.y, training.tasks, cancel)
        assert_array_equal(gp.task_covariance_, before)
