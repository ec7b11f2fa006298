"""How far the total of a job may stray from the sum of its segments' expected amounts.

An amount is whatever adds up over segments: seconds, or edited words. Errors of one job are not
independent, so the variance has several parts, which docs/forecasts.md explains.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from qedash.stats.intervals import Z90

_PRIOR_ROWS = 30  # an editor's own record outweighs the team's after this many segments
_PRIOR_SWAY = 0.15  # how far documents and days move a total, until the data says otherwise
_PRIOR_SLOPES = np.array([1.5, 1.5])  # between counts (1) and a constant relative error (2)
_DAY = 200  # without dates, this many consecutive rows of one editor, some 3,000 words, stand for a day
_UNDATED_SWAY = 0.1  # the least that a day moves a total where the order of the work is unknown
_LEAST_RATE = 0.01
DOUBTS = {"unfamiliar": 0.5, "new_supplier": 0.25, "costed_as_repetition": 0.5}
"""How far the total of such segments is assumed to be off, all in the same direction."""


class Total(NamedTuple):
    """A job's expected total, and the variance of the real total relative to it."""

    expected: float
    relative_variance: float

    def quantile(self, z: np.ndarray) -> np.ndarray:
        """The total at `z` standard deviations, taking it to be log-normal."""
        variance = np.log1p(self.relative_variance)
        return self.expected * np.exp(z * np.sqrt(variance) - variance / 2)

    def interval(self) -> tuple[float, float]:
        """The central 90%."""
        lower, upper = self.quantile(np.array([-Z90, Z90]))
        return float(lower), max(float(upper), self.expected)


@dataclass(frozen=True)
class JobErrors:
    """The errors of one language pair's editors. In arrays by task, the last entry is an unknown editor's."""

    noise_slopes: np.ndarray  # one segment's variance is level * rate^slopes[0] * words^slopes[1]
    noise_levels: np.ndarray
    document_variance: float  # relative; shared by the segments of one document
    day_variance: float  # relative; shared by the whole job
    level_variances: np.ndarray  # relative; how well each editor's own level is known

    @classmethod
    def fit(cls, rows: pd.DataFrame) -> Self:
        """`rows` in the order of the files: task (0, 1, ...), words, document, amount, and expected.

        `day`, if it is there, is NaN for a row without a date. No row's expected amount may come from a
        model that saw the row.
        """
        tasks, expected = rows["task"].to_numpy(), rows["expected"].to_numpy(float)
        errors = rows["amount"].to_numpy(float) - expected
        covariates = _covariates(expected, rows["words"].to_numpy(float))
        slopes, levels = _fit_noise(covariates, errors**2, tasks)

        dated = "day" in rows and rows["day"].notna().mean() >= 0.5
        turn = rows["day"].fillna(-1) if dated else rows.groupby("task").cumcount() // _DAY
        days = rows.groupby(["task", turn]).ngroup().to_numpy()
        documents = rows.groupby(["task", "document"]).ngroup().to_numpy()
        noise = levels[tasks] * np.exp(covariates @ slopes)
        weights = expected / np.maximum(noise, 1e-12)  # steady segments say most about what is shared
        by_document, by_day = _shared_variances(
            weights * errors, weights * expected, documents, days, tasks.max() + 1
        )

        # An editor's level was measured on one long job, whose errors follow the same law.
        in_document, in_day = (np.bincount(ids, expected)[ids] for ids in (documents, days))
        shared = expected * (by_document * in_document + by_day * in_day)
        variances = np.bincount(tasks, noise + shared)
        counts = np.bincount(tasks)
        per_row = counts * variances / np.bincount(tasks, np.exp(covariates.sum(axis=1))) ** 2
        level_variances = np.append(per_row / (counts + _PRIOR_ROWS), np.median(per_row) / _PRIOR_ROWS)
        # A shuffled log hides its days, and nothing shows that it was shuffled.
        by_day = by_day if dated else max(by_day, _UNDATED_SWAY**2)
        return cls(slopes, levels, by_document, by_day, level_variances)

    def total(self, job: pd.DataFrame, task: int, model_variance: float) -> Total:
        """Add up a job: expected, words, document (integers) and any `DOUBTS` (booleans).

        `model_variance` is the GP's, relative.
        """
        task = min(task, len(self.noise_levels) - 1)  # an editor who was added since has the team's
        expected = job["expected"].to_numpy(float)
        covariates = _covariates(expected, job["words"].to_numpy(float))
        noise = self.noise_levels[task] * np.exp(covariates @ self.noise_slopes).sum()
        documents = self.document_variance * (np.bincount(job["document"], expected) ** 2).sum()
        # The GP's doubt includes the editor's level, so the two overlap and are not added.
        shared = self.day_variance + max(model_variance, self.level_variances[task])
        scale = np.exp(covariates.sum(axis=1)).sum()  # the expected total, kept away from zero
        doubts = sum(
            (sway * expected @ job[name].to_numpy(float)) ** 2 for name, sway in DOUBTS.items() if name in job
        )
        return Total(float(expected.sum()), float((noise + documents + doubts) / scale**2 + shared))


def _covariates(expected: np.ndarray, words: np.ndarray) -> np.ndarray:
    return np.log(np.column_stack([np.maximum(expected / words, _LEAST_RATE), words]))


def _fit_noise(
    covariates: np.ndarray, squares: np.ndarray, tasks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Quasi-Poisson regression of squared errors, whose fitted values add up to each task's real sum."""
    scaled, slopes = squares / squares.mean() if squares.any() else squares, _PRIOR_SLOPES
    for _ in range(10):  # Newton steps, with the levels profiled out and a ridge towards the prior
        shape = np.exp(covariates @ slopes)
        weights = shape / np.bincount(tasks, shape)[tasks]
        fitted = weights * np.bincount(tasks, scaled)[tasks]
        centred = covariates - np.column_stack([np.bincount(tasks, weights * x)[tasks] for x in covariates.T])
        ridge = 1.0 + 4 * np.mean((scaled - fitted) ** 2)  # the prior is good to about 0.5
        curvature = centred.T @ (centred * fitted[:, None]) + ridge * np.eye(2)
        gradient = centred.T @ (scaled - fitted) - ridge * (slopes - _PRIOR_SLOPES)
        slopes = (slopes + np.linalg.solve(curvature, gradient).clip(-0.5, 0.5)).clip(0.0, 2.5)
    shape, counts = np.exp(covariates @ slopes), np.bincount(tasks)
    own, team = np.bincount(tasks, squares) / np.bincount(tasks, shape), squares.sum() / shape.sum()
    return slopes, np.append(team + (own - team) * counts / (counts + _PRIOR_ROWS), team)


def _shared_variances(
    errors: np.ndarray, expected: np.ndarray, documents: np.ndarray, days: np.ndarray, editors: int
) -> tuple[float, float]:
    """How far the relative errors of two segments agree when they share a document, and a day."""

    def pairs(groups: np.ndarray) -> np.ndarray:
        """Over all pairs within a group: the sum of products of errors, and of expected amounts."""
        return np.array([(np.bincount(groups, x) ** 2).sum() - x @ x for x in (errors, expected)])

    def estimate(products: np.ndarray, groups: np.ndarray) -> float:
        count = int(np.count_nonzero(np.bincount(groups) > 1))
        free = max(count - editors, 0)  # each editor's own level hides one group's worth of variance
        seen = max(products[0] / products[1], 0.0) if free and products[1] > 1e-9 else 0.0
        return float(seen * count + _PRIOR_SWAY**2) / (free + 1)

    both = pairs(np.unique(documents * (days.max() + 1) + days, return_inverse=True)[1])
    across = pairs(days) - both
    if across[1] <= 0.2 * both[1]:  # days seldom span two documents, so the two cannot be told apart
        return 0.0, estimate(pairs(days), days)
    by_day = estimate(across, days)
    return estimate(pairs(documents) - [by_day * both[1], 0.0], documents), by_day
