"""Scores of predictions on one test set, each with an interval from resampling blocks of alike rows.

Every metric is a function of a few sums over rows. The sums are taken once for each block, so a
thousand resamples are one matrix product.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from qedash.stats.intervals import LEVEL, with_interval
from qedash.stats.sizes import FEWEST_TO_SCORE, TOO_FEW

CONSTANT = "the label never varies"

_RESAMPLES = 1_000
_MAX_BUNDLES = 500  # beyond this, blocks are resampled in random bundles: same variance, bounded cost
_FEWEST_BLOCKS = 6
_RANKING = ("pearson", "spearman", "deltaavg")


@dataclass(frozen=True)
class Metric:
    title: str
    best: Literal["highest", "lowest", "nominal"]
    meaning: str

    def format(self, value: float) -> str:
        if self.best == "nominal":
            return f"{value:.0%}"
        return f"{value:z.3f}" if abs(value) < 10 else f"{value:,.1f}"


METRICS = {
    "pearson": Metric(
        "Pearson correlation", "highest", "1 means that predictions follow real effort exactly, 0 not at all"
    ),
    "spearman": Metric(
        "Spearman correlation", "highest", "1 means that segments are put in the right order, 0 a random one"
    ),
    "mae": Metric("Mean absolute error", "lowest", "it is how far off a prediction is on average"),
    "rmse": Metric("Root mean squared error", "lowest", "it is an average error that weighs big misses more"),
    "deltaavg": Metric(
        "DeltaAvg", "highest", "it is how much better than average the segments ranked first really are"
    ),
    "nlpd": Metric(
        "Negative log predictive density", "lowest", "it punishes both wrong predictions and false confidence"
    ),
    "coverage": Metric(
        "Coverage of 90% intervals", "nominal", "it is the share of real values inside the predicted range"
    ),
}


class Scorer:
    """Scores any number of models on the same rows and the same resamples.

    `rows` has `y` (model scale), `actual` (reported unit) and `group` (source id). Correlations, DeltaAvg
    and NLPD use the model scale; errors and coverage use the reported unit. It may also have `block`, for
    `independent_units`, and `fold`, for `within_folds`.
    """

    def __init__(self, rows: pd.DataFrame, *, high_is_good: bool = False, seed: int = 0) -> None:
        self._y = rows["y"].to_numpy(float)
        self._actual = rows["actual"].to_numpy(float)
        self._rows, self._ranked_y = rows, within_folds(self._y, rows)
        self._y_ranks = _by_rank(self._ranked_y, np.linspace(-1, 1, len(rows)))
        self._quality = 1.0 if high_is_good else -1.0
        self._delta_weights = delta_avg_weights(len(rows))

        unit, distinct = pd.factorize(independent_units(rows))
        self.sources = rows["group"].nunique()
        random = np.random.default_rng(seed)
        bundles = min(len(distinct), _MAX_BUNDLES)
        self._bundle = (random.permutation(len(distinct)) % bundles)[unit]
        draws = random.integers(bundles, size=(_RESAMPLES, bundles))
        draws += bundles * np.arange(_RESAMPLES)[:, None]
        counts = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
        counts = np.vstack([np.ones(bundles), counts])  # first, the rows as they are
        self._shares = counts / (counts @ np.bincount(self._bundle))[:, None]

    def score(self, predictions: pd.DataFrame) -> dict[str, float]:
        """Each metric with its `_lower` and `_upper` bound, NaN where it is undefined."""
        return self._summary(self._resampled(predictions))

    def pearson(self, mean: np.ndarray) -> dict[str, float]:
        """What `score` gives for Pearson's correlation alone."""
        return self._summary({"pearson": self._correlation(within_folds(mean, self._rows), self._ranked_y)})

    def why_undefined(self, predictions: pd.DataFrame) -> str:
        """The reason why these predictions have no correlation, or "" if they have one."""
        if self.sources < FEWEST_TO_SCORE:
            return TOO_FEW
        if is_constant(self._ranked_y):
            return CONSTANT
        constant = is_constant(within_folds(predictions["mean"].to_numpy(float), self._rows))
        return "the prediction never varies" if constant else ""

    def _summary(self, resampled: dict[str, np.ndarray]) -> dict[str, float]:
        scores: dict[str, float] = {}
        enough = self.sources >= FEWEST_TO_SCORE
        for name, values in resampled.items():
            defined = np.sort(values[np.isfinite(values)])
            tail = round((len(defined) - 1) * (1 - LEVEL) / 2)
            lower, upper = defined[[tail, -1 - tail]] if enough and len(defined) else (np.nan, np.nan)
            value = values[0] if enough or name not in _RANKING else np.nan
            scores |= with_interval(name, value, lower, upper)
        return scores

    def _resampled(self, predictions: pd.DataFrame) -> dict[str, np.ndarray]:
        mean, variance, prediction, lower, upper = (
            predictions[name].to_numpy(float) for name in ("mean", "variance", "prediction", "lower", "upper")
        )
        surprise = np.log(2 * np.pi * variance) + (self._y - mean) ** 2 / variance
        y, mean, actual, n = self._ranked_y, within_folds(mean, self._rows), self._actual, len(mean)
        if is_constant(mean):
            mean = np.full(n, mean[0])  # rounding noise is no ranking
        ranks = _by_rank(mean, np.linspace(-1, 1, n))  # kept in every resample, so that they too are summed
        error = prediction - actual
        covered = np.where(np.isnan(lower), np.nan, (lower <= actual) & (actual <= upper))
        return {
            "pearson": self._correlation(mean, y),
            "spearman": self._correlation(ranks, self._y_ranks),
            "mae": self._mean(np.abs(error)),
            "rmse": np.sqrt(self._mean(error**2)),
            "deltaavg": self._delta_avg(-self._quality * mean, self._quality * (y - y.mean())),
            "nlpd": self._mean(surprise) / 2,
            "coverage": self._mean(covered),
        }

    def _delta_avg(self, order: np.ndarray, gain: np.ndarray) -> np.ndarray:
        """A row drawn twice also moves every later row down a rank, which is added to first order."""
        weights = self._delta_weights
        _, level, ties = np.unique(order, return_inverse=True, return_counts=True)
        moved = np.diff(weights, append=weights[-1]) * np.repeat(np.bincount(level, gain) / ties, ties)
        moved = np.cumsum(moved[::-1])[::-1]
        kept_ranks = self._covariance(_shared_by_ties(weights, ties)[level], gain)
        return len(gain) * (kept_ranks + self._mean(_shared_by_ties(moved - moved.mean(), ties)[level]))

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return self._shares @ np.bincount(self._bundle, values)

    def _covariance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        a, b = a - a.mean(), b - b.mean()
        return self._mean(a * b) - self._mean(a) * self._mean(b)

    def _correlation(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if is_constant(a) or is_constant(b):
            return np.full(len(self._shares), np.nan)
        spread = self._covariance(a, a) * self._covariance(b, b)
        spread[spread < 1e-10 * spread[0]] = np.nan  # a resample that drew equal values only
        return np.clip(self._covariance(a, b) / np.sqrt(spread), -1, 1)


def independent_units(rows: pd.DataFrame) -> np.ndarray:
    """Each row's `block`, or its source where the blocks are too few to show how they vary."""
    return rows[
        "block" if "block" in rows and rows["block"].nunique() >= _FEWEST_BLOCKS else "group"
    ].to_numpy()


def within_folds(values: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    """The values with every `fold` brought to the same average.

    A model that is denied the hardest fold expects less, so across folds even a guess correlates negatively.
    """
    if "fold" not in rows or rows["fold"].nunique() < 2:
        return values
    return (
        values
        - pd.Series(values).groupby(rows["fold"].to_numpy()).transform("mean").to_numpy()
        + values.mean()
    )


def is_constant(values: np.ndarray) -> bool:
    """Whether the values differ by rounding at most."""
    return bool(np.ptp(values) <= 1e-9 * max(np.abs(values).max(), 1e-3))


def delta_avg_weights(size: int) -> np.ndarray:
    """Weights w such that DeltaAvg is `w @ scores`, with the scores in predicted order, best first.

    DeltaAvg averages, over n = 2 .. size/2 quantiles of q = size // n rows, the mean of the top i*q rows for
    i = 1 .. n-1. All n with the same q share those means, so the cost is size*log(size) and not size².
    """
    most = size // 2
    if most < 2:
        return np.zeros(size)
    counts = np.arange(2, most + 1)
    top = np.zeros(size + 1)  # the weight of the mean of the top k rows
    for same_q in np.split(counts, np.flatnonzero(np.diff(size // counts)) + 1):
        q, steps = size // same_q[0], same_q[-1] - 1
        weight = np.zeros(steps)
        weight[same_q - 2] = 1 / (same_q - 1)
        top[q : q * steps + 1 : q] += np.cumsum(weight[::-1])[::-1]
    per_row = top[1:] / np.arange(1, size + 1) / len(counts)
    return np.cumsum(per_row[::-1])[::-1] - 1 / size


def _by_rank(values: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Hand out `scores` in ascending order of `values`. Tied values share the mean of theirs."""
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    return _shared_by_ties(scores, ties)[level]


def _shared_by_ties(scores: np.ndarray, ties: np.ndarray) -> np.ndarray:
    return np.add.reduceat(scores, np.cumsum(ties) - ties) / ties
