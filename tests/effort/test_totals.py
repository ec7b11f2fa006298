import numpy as np
import pandas as pd
import pytest

from qedash.effort.totals import JobErrors

SPREADS = np.array([0.4, 0.7, 1.0])  # of each editor's log times


def work(rng, task, segments, by_document=0.0, by_day=0.0):
    """Log-normal times about a known mean, in documents of 10 segments and days of 200."""
    position, words = np.arange(segments), rng.integers(3, 40, segments)
    expected = words * rng.lognormal(1, 0.3, segments)
    amount = expected
    for spread, length in ((SPREADS[task], 1), (by_document, 10), (by_day, 200)):
        amount = amount * rng.lognormal(-(spread**2) / 2, spread, segments)[position // length]
    rows = pd.DataFrame({"task": task, "expected": expected, "words": words, "amount": amount})
    return rows.assign(document=position // 10, day=position // 200)


def history(rng, segments, **effects):
    return pd.concat([work(rng, task, segments, **effects) for task in range(3)], ignore_index=True)


@pytest.mark.parametrize(
    "effects", [{}, {"by_document": 0.3}, {"by_day": 0.2}, {"by_document": 0.3, "by_day": 0.2}]
)
def test_intervals_cover_nine_jobs_in_ten_for_steady_and_erratic_editors(effects):
    rng = np.random.default_rng(1)
    covered = []
    for _ in range(30):
        past = history(rng, 3_000, **effects)
        sums = past.groupby("task")[["amount", "expected"]].sum()
        levels = (sums["amount"] / sums["expected"]).to_numpy()  # a real model learns these too
        errors = JobErrors.fit(past.assign(expected=past["expected"] * levels[past["task"]]))
        for task in [0, 1, 2] * 10:
            job = work(rng, task, 200, **effects)
            lower, upper = errors.total(
                job.assign(expected=job["expected"] * levels[task]), task, 0.0
            ).interval()
            covered.append(lower <= job["amount"].sum() <= upper)
    by_editor = np.reshape(covered, (-1, 3)).mean(axis=0)
    assert by_editor.mean() == pytest.approx(0.9, abs=0.035)
    assert by_editor.min() > 0.84


def test_shared_errors_do_not_average_out_in_a_large_job():
    rng = np.random.default_rng(2)
    job = work(rng, 0, 10_000)
    steady, moody = (JobErrors.fit(history(rng, 5_000, by_day=by_day)) for by_day in (0.0, 0.2))
    assert steady.total(job, 0, 0.0).relative_variance < 0.05**2
    assert moody.total(job, 0, 0.0).relative_variance > 0.15**2
    assert steady.total(job, 0, 0.2**2).relative_variance > 0.2**2


def test_a_shuffled_log_keeps_its_day_effect_by_its_dates_or_else_by_assumption():
    rng = np.random.default_rng(5)
    past, job = history(rng, 5_000, by_day=0.2), work(rng, 0, 10_000)
    shuffled = past.sample(frac=1, random_state=0).assign(document=0)
    assert JobErrors.fit(shuffled).day_variance == pytest.approx(0.2**2, rel=0.35)
    assert JobErrors.fit(shuffled.drop(columns="day")).total(job, 0, 0.0).relative_variance > 0.1**2


def test_a_short_record_and_an_unknown_editor_get_wider_intervals():
    rng = np.random.default_rng(3)
    long, short = JobErrors.fit(history(rng, 3_000)), JobErrors.fit(history(rng, 11))
    job = work(rng, 1, 1_000)
    known = long.total(job, 1, 0.0).relative_variance
    assert short.total(job, 1, 0.0).relative_variance > 4 * known
    assert long.total(job, -1, 0.0).relative_variance > 4 * known


@pytest.mark.parametrize("segments", [1, 2, 100])
def test_nothing_edited_gives_a_total_of_zero(segments):
    rng = np.random.default_rng(4)
    errors = JobErrors.fit(history(rng, segments).assign(amount=0.0, expected=0.0))
    assert errors.total(work(rng, 0, 20).assign(expected=0.0), 0, 0.0).interval() == (0.0, 0.0)
