"""Forecast held-out jobs whose real hours are known, beside two words-per-hour rules."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from qedash import progress
from qedash.effort.labels import word_counts
from qedash.errors import QedashError
from qedash.study import Study
from qedash.study.planning.estimates import estimate
from qedash.study.testing import folds
from qedash.study.training import study_for


def backtest(study: Study, size: int = 200) -> pd.DataFrame:
    """One row a job: real `hours`, the `forecast` with `lower` and `upper`, `flat_rate`, `editor_rate`.

    A job is `size` consecutive held-out segments of one editor, and no two jobs share one.
    """
    jobs: list[dict[str, object]] = []
    for language in progress.each(study.languages):
        if timed := study_for(study, language, "seconds", testing=True):
            for fold in progress.each(folds(timed, language)):
                jobs += _forecast_jobs(fold, size)
    if not jobs:
        raise QedashError(f"No editor has {size} held-out segments with editing times to check forecasts on.")
    return pd.DataFrame(jobs)


def _forecast_jobs(study: Study, size: int) -> Iterator[dict[str, object]]:
    rows = study.rows.assign(words=word_counts(study.rows))
    training, test = rows[~rows["held_out"]], rows[rows["held_out"]]
    test = test[test["editor"].isin(training["editor"])]
    teams = [(editor, own) for editor, own in test.groupby("editor") if len(own) >= size]
    if not teams:
        return
    model = study.model()
    sums = training.groupby("editor")[["actual", "words"]].sum()
    for editor, own in progress.each(teams):
        jobs = np.arange(len(own) // size * size).reshape(-1, size)
        for job in progress.each(jobs, "Forecasting held-out jobs"):
            _, estimates = estimate(model, own.iloc[job], [editor])
            total, words = estimates[editor].total(), own["words"].iloc[job].sum()
            seconds = {
                "hours": own["actual"].iloc[job].sum(),
                "forecast": total.expected,
                **dict(zip(("lower", "upper"), total.interval(), strict=True)),
                "flat_rate": words * sums["actual"].sum() / sums["words"].sum(),
                "editor_rate": words * sums.at[editor, "actual"] / sums.at[editor, "words"],
            }
            yield {"language": study.languages[0], "editor": editor} | {
                k: v / 3600 for k, v in seconds.items()
            }


def backtest_errors(jobs: pd.DataFrame) -> pd.Series:
    """Each method's mean absolute error as a share of the real hours; the forecast's bias and coverage."""
    errors = jobs[["forecast", "flat_rate", "editor_rate"]].div(jobs["hours"], axis=0) - 1
    summary = {
        "jobs": len(jobs),
        "bias": jobs["forecast"].sum() / jobs["hours"].sum() - 1,
        "coverage": jobs["hours"].between(jobs["lower"], jobs["upper"]).mean(),
    }
    return pd.concat([errors.abs().mean(), pd.Series(summary)])
