import numpy as np
import pytest

from qedash.errors import QedashError
from qedash.gp import MultitaskGP
from qedash.gp.correlations import robust_effort_correlations

PAIRS = np.triu_indices(6, 1)


def correlations(gp):
    deviations = np.sqrt(gp.task_covariance_.diagonal())
    return gp.task_covariance_ / deviations / deviations[:, None]


def interval(samples):
    return np.quantile(samples, [0.05, 0.95], axis=0)


def test_two_camps_show(world, camps):
    planted = camps(6, 0.9, 0.0)
    gp = MultitaskGP(100).fit(*world(planted, lengthscale=2).rows([500] * 6))
    assert gp.rank_ == 2
    assert correlations(gp)[planted > 0].min() > 0.7
    assert np.abs(correlations(gp)[planted == 0]).mean() < 0.2
    assert interval(gp.correlation_samples(200))[0][planted > 0].min() > 0
    lower, upper = interval(gp.effort_correlation_samples(200))
    assert lower[planted > 0].min() > upper[planted == 0].max()


@pytest.mark.parametrize("same_rows", [False, True])
def test_independent_editors_look_unrelated(world, same_rows):
    team = world(np.eye(6))
    gp = MultitaskGP(100).fit(*(team.shared_rows(400, 0) if same_rows else team.rows([400] * 6)))
    lower, upper = interval(gp.correlation_samples(200))
    assert np.abs(correlations(gp)[PAIRS]).max() < 0.2
    assert lower[PAIRS].max() < 0 < upper[PAIRS].min()
    assert (upper - lower).max() < 0.8


@pytest.mark.parametrize("shared_noise", [0, 0.9])
def test_pure_noise_does_not_look_confident(world, shared_noise):
    gp = MultitaskGP(100).fit(*world(np.zeros((6, 6))).shared_rows(300, shared_noise))
    for samples in (gp.correlation_samples(200), gp.effort_correlation_samples(200)):
        lower, upper = interval(samples)
        assert lower[PAIRS].max() < 0 < upper[PAIRS].min()
        assert (upper - lower)[PAIRS].min() > 1


def test_tiny_editors_get_wide_intervals_however_alike_the_others_are(world, camps):
    gp = MultitaskGP(60).fit(*world(camps(9, 0.98, 0.98)).rows([500] * 4 + [3] * 5))
    for samples in (gp.correlation_samples(200), gp.effort_correlation_samples(200)):
        lower, upper = interval(samples)
        assert lower[:4, :4].min() > 0.8
        assert np.median((upper - lower)[4:, :4]) > 1
        assert (upper - lower)[4:, :4].min() > 0.4


def test_intervals_cover_about_nine_in_ten_planted_correlations(world, camps):
    """Run with -s to see the shares."""
    plans = {
        "two camps": (camps(6, 0.8, 0.2), [300] * 6),
        "all alike": (camps(6, 0.97, 0.97), [300] * 6),
        "independent": (np.eye(6), [300] * 6),
        "some tiny": (camps(6, 0.7, 0.4), [600, 600, 300, 40, 10, 3]),
    }
    shares = []
    for place, (name, (planted, counts)) in enumerate(plans.items()):
        hits = []
        for seed in range(100 * place, 100 * place + 8):
            team = world(planted, seed)
            rows = team.rows(counts)
            gp = MultitaskGP(50, seed=seed).fit(*rows)
            realised = np.corrcoef([team.truth(rows.X, task) for task in range(6)])
            bounds = interval(gp.correlation_samples(200)), interval(gp.effort_correlation_samples(200))
            truths = planted, realised
            hits.append(
                [((low <= r) & (r <= high))[PAIRS] for (low, high), r in zip(bounds, truths, strict=True)]
            )
        shares.append(np.mean(hits, axis=(0, 2)))
        print(f"{name}: M {shares[-1][0]:.0%}, effort {shares[-1][1]:.0%}")
    assert np.min(shares) > 0.75
    assert np.mean(shares, axis=0) == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize("noise", ["uneven", "by document"])
def test_robust_intervals_hold_where_the_noise_is_not_as_the_model_assumes(noise):
    angles = np.array([0, 0.5, 1, 1.5, 2, 2.5])
    slopes, tasks = np.column_stack([np.cos(angles), np.sin(angles)]), np.repeat(np.arange(6), 300)
    plain, robust = [], []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X, errors, blocks = rng.normal(size=(1800, 2)), rng.normal(size=1800), np.arange(1800)
        if noise == "uneven":
            errors *= (X**2).sum(1) / 2
        else:
            blocks //= 10
            X = 0.7 * (X + rng.normal(size=(180, 2))[blocks])
            errors = errors + rng.normal(size=180)[blocks]
        truth = X @ slopes.T
        y = truth[np.arange(1800), tasks] + errors
        gp, realised = MultitaskGP(20, seed=seed).fit(X, y, tasks), np.corrcoef(truth.T)
        for hits, samples in [
            (plain, gp.effort_correlation_samples(200)),
            (robust, robust_effort_correlations(gp, X, y, tasks, blocks, 200, 0)),
        ]:
            lower, upper = interval(samples)
            hits.append(((lower <= realised) & (realised <= upper))[PAIRS])
    print(f"{noise}: plain {np.mean(plain):.0%}, robust {np.mean(robust):.0%}")
    assert np.mean(plain) < 0.8
    assert 0.84 < np.mean(robust) < 0.97


def test_only_a_multitask_model_has_correlations_to_sample(world):
    with pytest.raises(QedashError, match="Only a multitask model"):
        MultitaskGP(10, kind="individual").fit(*world(np.eye(2)).rows([20, 20])).correlation_samples()
