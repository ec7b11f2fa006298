"""From the GP's Gaussian to intervals that hold for labels that pile up at 0 or have a long tail.

Everything is learned from errors on training rows, each predicted without its own block. Errors are scaled
by the GP's own spread, the task, the predicted effort and the segment's length; their quantiles are then
tabulated along the predicted effort, and each task's tail share is tuned until its intervals cover 90%.
"""

from dataclasses import asdict, dataclass, replace
from statistics import NormalDist
from typing import Any, NamedTuple, Self

import numpy as np

from qedash.effort.labels import Label
from qedash.stats.intervals import LEVEL
from qedash.storage import State

_PROBABILITIES = np.linspace(0.0025, 0.9975, 200)
_NORMAL_QUANTILES = np.array([NormalDist().inv_cdf(level) for level in _PROBABILITIES])
_ROWS_PER_BIN = 250
_ROWS_PER_LIMIT_BIN = 20
_MOST_BINS = 10
_PRIOR_ROWS = 30  # how many rows the Gaussian, or the whole team, counts for against scarce evidence
_PRIOR_ROWS_FOR_TAILS = 150  # tails need more evidence than means
_TAIL_SHARES = np.linspace(0.02, 0.3, 15)


class Gaussian(NamedTuple):
    """The GP's prediction for some rows, on the model's scale."""

    mean: np.ndarray
    variance: np.ndarray  # noise included
    tasks: np.ndarray  # -1 for a task that the model has not seen
    words: np.ndarray


@dataclass(frozen=True)
class Calibration:
    floor: float | None
    ceiling: float | None
    task_scales: np.ndarray  # [D + 1]; the last serves unknown tasks
    mean_knots: np.ndarray  # [B]
    mean_scales: np.ndarray  # [B]
    length_knots: np.ndarray  # [B], log words
    length_scales: np.ndarray  # [B]
    quantiles: np.ndarray  # [B, levels] of the scaled error
    limit_knots: np.ndarray  # [L]; a share needs fewer rows than a quantile, so these are closer
    share_at_floor: np.ndarray  # [L]
    share_at_ceiling: np.ndarray  # [L]
    tail_shares: np.ndarray  # [D + 1]
    task_shifts: np.ndarray  # [D + 1]; with the next, what turns a mean of logs into the log of a mean
    length_shifts: np.ndarray  # [B]

    @classmethod
    def learn(
        cls,
        label: Label,
        bounds: tuple[float | None, float | None],
        left_out: Gaussian,
        y: np.ndarray,
        tuned_on: np.ndarray | slice = slice(None),
    ) -> Self:
        """`tuned_on` picks the rows whose coverage is brought to 90%."""
        error = (y - left_out.mean) / _spread(left_out)
        task_scales = np.r_[_relative_sizes(error, _task_rows(left_out.tasks)), 1.0]
        error /= _of_task(task_scales, left_out.tasks)
        mean_bins, length_bins = _bins(left_out.mean), _bins(np.log(left_out.words))
        mean_knots = np.array([left_out.mean[rows].mean() for rows in mean_bins])
        mean_scales = _relative_sizes(error, mean_bins)
        error /= np.interp(left_out.mean, mean_knots, mean_scales)
        length_knots = np.array([np.log(left_out.words[rows]).mean() for rows in length_bins])
        length_scales = _relative_sizes(error, length_bins)
        error /= np.interp(np.log(left_out.words), length_knots, length_scales)
        floor, ceiling = bounds
        limit_bins = _bins(left_out.mean, _ROWS_PER_LIMIT_BIN)
        untuned = cls(
            floor,
            ceiling,
            task_scales,
            mean_knots,
            mean_scales,
            length_knots,
            length_scales,
            quantiles=np.array(
                [
                    _shrunk(np.quantile(error[rows], _PROBABILITIES), len(rows), _NORMAL_QUANTILES)
                    for rows in mean_bins
                ]
            ),
            limit_knots=np.array([left_out.mean[rows].mean() for rows in limit_bins]),
            share_at_floor=np.array([np.mean(y[rows] == floor) for rows in limit_bins]),
            share_at_ceiling=np.array([np.mean(y[rows] == ceiling) for rows in limit_bins]),
            tail_shares=np.array([1 - LEVEL]),
            task_shifts=np.zeros(1),
            length_shifts=np.zeros(len(length_bins)),
        )
        chosen = Gaussian(*(column[tuned_on] for column in left_out))
        tuned = replace(untuned, tail_shares=untuned._tuned_tail_shares(chosen, y[tuned_on]))
        return tuned._with_unbiased_totals(left_out, y, length_bins) if label.grows_with_length else tuned

    def widened(self, sources: int) -> Self:
        """Allow for hyperparameters that were fitted to the very rows whose errors were measured.

        The constants come from small samples of training rows; see docs/intervals.md.
        """
        return replace(self, task_scales=self.task_scales * (1 + 0.8 / np.sqrt(sources) + 4 / sources))

    def expected(self, gaussian: Gaussian) -> np.ndarray:
        """The value whose reported form is the expected effort, so that predictions add up."""
        by_length = np.interp(np.log(gaussian.words), self.length_knots, self.length_shifts)
        return self._clip(gaussian.mean + by_length + _of_task(self.task_shifts, gaussian.tasks))

    def interval(self, gaussian: Gaussian, coverage: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        """The lower and upper ends. The tuning done at 90% carries over to other coverages as a power."""
        power = np.log1p(-_of_task(self.tail_shares, gaussian.tasks)) / np.log(LEVEL)
        return self._interval(gaussian, 1 - coverage**power)

    def chance_above(self, gaussian: Gaussian, threshold: np.ndarray) -> np.ndarray:
        error = (threshold - gaussian.mean) / self._scale(gaussian)
        by_bin = np.array(
            [1 - np.interp(error, quantiles, _PROBABILITIES) for quantiles in self.quantiles]
        )  # [B, N]
        below, above, weight = self._neighbours(gaussian.mean)
        rows = np.arange(len(error))
        chance = (1 - weight) * by_bin[below, rows] + weight * by_bin[above, rows]
        if self.floor is not None:
            not_at_floor = 1 - np.interp(gaussian.mean, self.limit_knots, self.share_at_floor)
            chance = np.where(threshold == self.floor, not_at_floor, np.minimum(chance, not_at_floor))
            chance[threshold < self.floor] = 1.0
        if self.ceiling is not None:
            chance[threshold >= self.ceiling] = 0.0
        return chance

    def state(self) -> State:
        return asdict(self)

    def _interval(self, gaussian: Gaussian, missed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An end that rests on the label's limit misses nothing, so the other end takes its share."""
        lower, upper = self._quantile(gaussian, missed / 2), self._quantile(gaussian, 1 - missed / 2)
        piled_low = np.interp(gaussian.mean, self.limit_knots, self.share_at_floor) >= missed / 2
        piled_high = np.interp(gaussian.mean, self.limit_knots, self.share_at_ceiling) >= missed / 2
        on_floor, on_ceiling = piled_low | (lower == self.floor), piled_high | (upper == self.ceiling)
        if on_floor.any():
            upper = np.where(on_floor, self._quantile(gaussian, 1 - missed), upper)
            lower[on_floor] = self.floor
        on_ceiling &= ~on_floor
        if on_ceiling.any():
            lower = np.where(on_ceiling, self._quantile(gaussian, missed), lower)
            upper[on_ceiling] = self.ceiling
        return lower, upper

    def _tuned_tail_shares(self, left_out: Gaussian, y: np.ndarray) -> np.ndarray:
        nominal = 1 - LEVEL
        ends = (self._interval(left_out, np.full(len(y), share)) for share in _TAIL_SHARES)
        misses = np.array([(y < lower) | (y > upper) for lower, upper in ends])  # [shares, N]

        def tuned(rows: np.ndarray, prior: float) -> float:
            if not len(rows):
                return prior
            rates = np.maximum.accumulate(misses[:, rows].mean(axis=1))
            return _shrunk(np.interp(nominal, rates, _TAIL_SHARES), len(rows), prior, _PRIOR_ROWS_FOR_TAILS)

        overall = tuned(np.arange(len(y)), nominal)
        return np.array([tuned(rows, overall) for rows in _task_rows(left_out.tasks)] + [overall])

    def _with_unbiased_totals(self, left_out: Gaussian, y: np.ndarray, length_bins: list[np.ndarray]) -> Self:
        """Shift a log label until predicted totals match true ones, by length and then by task."""
        true = left_out.words * np.exp(y)
        by_length = _log_ratios(true, left_out.words * np.exp(left_out.mean), length_bins)[:-1]
        shifted = replace(self, length_shifts=by_length)
        predicted = left_out.words * np.exp(shifted.expected(left_out))
        return replace(shifted, task_shifts=_log_ratios(true, predicted, _task_rows(left_out.tasks)))

    def _quantile(self, gaussian: Gaussian, level: np.ndarray) -> np.ndarray:
        below, above, weight = self._neighbours(gaussian.mean)
        place = np.interp(level, _PROBABILITIES, np.arange(len(_PROBABILITIES)))
        table = self.quantiles.ravel()
        below_error, above_error = (
            np.interp(bins * len(_PROBABILITIES) + place, np.arange(table.size), table)
            for bins in (below, above)
        )
        error = (1 - weight) * below_error + weight * above_error
        return self._clip(gaussian.mean + self._scale(gaussian) * error)

    def _neighbours(self, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The bins on either side of each mean, and the weight of the upper one."""
        place = np.interp(mean, self.mean_knots, np.arange(len(self.mean_knots)))
        below = place.astype(int)
        return below, np.minimum(below + 1, len(self.mean_knots) - 1), place - below

    def _scale(self, gaussian: Gaussian) -> np.ndarray:
        by_effort = np.interp(gaussian.mean, self.mean_knots, self.mean_scales)
        by_length = np.interp(np.log(gaussian.words), self.length_knots, self.length_scales)
        return _spread(gaussian) * _of_task(self.task_scales, gaussian.tasks) * by_effort * by_length

    def _clip(self, y: np.ndarray) -> np.ndarray:
        return np.clip(y, self.floor, self.ceiling)


def _spread(gaussian: Gaussian) -> np.ndarray:
    return np.sqrt(np.maximum(gaussian.variance, 1e-24))


def _bins(values: np.ndarray, size: int = _ROWS_PER_BIN) -> list[np.ndarray]:
    """Row numbers in bins of about equal size and rising value. Ties stay together."""
    count = int(np.clip(len(values) // size, 1, _MOST_BINS))
    bins = np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)
    return [np.flatnonzero(bins == number) for number in np.unique(bins)]


def _relative_sizes(error: np.ndarray, bins: list[np.ndarray]) -> np.ndarray:
    overall = max(np.abs(error).mean(), 1e-12)
    return np.array(
        [(np.abs(error[rows]).sum() / overall + _PRIOR_ROWS) / (len(rows) + _PRIOR_ROWS) for rows in bins]
    )


def _log_ratios(true: np.ndarray, predicted: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    """The log of true over predicted total in each group, and last in all rows."""
    overall = true.sum() / predicted.sum()
    ratios = [
        _shrunk(true[rows].sum() / predicted[rows].sum(), len(rows), overall) if len(rows) else overall
        for rows in groups
    ]
    return np.log([*ratios, overall])


def _task_rows(tasks: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(tasks == task) for task in range(tasks.max() + 1)]


def _of_task(values: np.ndarray, tasks: np.ndarray) -> np.ndarray:
    """Each row's value. Unknown tasks, and tasks added since calibration, take the last."""
    return values[np.minimum(tasks, len(values) - 1)]


def _shrunk(estimate: Any, rows: int, prior: Any, prior_rows: int = _PRIOR_ROWS) -> Any:
    return (rows * estimate + prior_rows * prior) / (rows + prior_rows)
