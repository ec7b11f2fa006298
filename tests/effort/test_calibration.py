"""Simulated labels with the awkward shapes of real ones, and a Gaussian that ignores those shapes."""

import numpy as np
import pytest

from qedash.effort.calibration import Calibration, Gaussian
from qedash.effort.labels import LABELS

HTER = LABELS["hter"]
SECONDS = LABELS["seconds"]


def edit_rates(seed, n=12_000):
    rng = np.random.default_rng(seed)
    tasks, words, mean = rng.integers(3, size=n), rng.integers(3, 40, n), rng.uniform(0.02, 0.6, n)
    shape = np.array([3.0, 6.0, 20.0])[tasks]
    y = rng.binomial(words, rng.beta(mean * shape, (1 - mean) * shape)) / words
    return Gaussian(mean, np.full(n, 0.04), tasks, words), y


def log_paces(seed, n=12_000):
    rng = np.random.default_rng(seed)
    tasks, mean = rng.integers(3, size=n), rng.normal(size=n) / 2
    y = mean + (rng.gamma(4, size=n) - 4) * np.array([0.1, 0.2, 0.3])[tasks]
    return Gaussian(mean, np.full(n, 0.3), tasks, rng.integers(3, 40, n)), y


@pytest.mark.parametrize(("label", "draw"), [(HTER, edit_rates), (SECONDS, log_paces)])
def test_intervals_cover_nine_in_ten_for_every_task(label, draw):
    training, y = draw(0)
    calibration = Calibration.learn(label, label.bounds(y), training, y)
    new, y = draw(1)
    lower, upper = calibration.interval(new)
    inside = (lower <= y) & (y <= upper)
    assert inside.mean() == pytest.approx(0.9, abs=0.015)
    assert [inside[new.tasks == task].mean() for task in range(3)] == pytest.approx([0.9] * 3, abs=0.03)


def test_edit_rate_intervals_stay_in_range_and_are_narrower_when_easy():
    new, _ = edit_rates(1)
    lower, upper = Calibration.learn(HTER, (0.0, 1.0), *edit_rates(0)).interval(new)
    assert lower.min() == 0
    assert upper.max() <= 1
    assert (upper - lower)[new.mean < 0.1].mean() < 0.5 * (upper - lower)[new.mean > 0.5].mean()


@pytest.mark.parametrize("threshold", [-1.0, 0.0, 0.22, 0.52, 1.0])
def test_the_chance_of_exceeding_a_threshold_comes_true(threshold):
    new, y = edit_rates(1)
    chance = Calibration.learn(HTER, (0.0, 1.0), *edit_rates(0)).chance_above(new, np.full(len(y), threshold))
    for rows in (new.mean < 0.2, new.mean > 0.4):
        assert chance[rows].mean() == pytest.approx((y[rows] > threshold).mean(), abs=0.03)


def test_expected_seconds_add_up_for_every_task():
    new, y = log_paces(1)
    expected = Calibration.learn(SECONDS, (None, None), *log_paces(0)).expected(new)
    totals = [np.bincount(new.tasks, SECONDS.to_reported(values, new.words)) for values in (expected, y)]
    np.testing.assert_allclose(*totals, rtol=0.05)
