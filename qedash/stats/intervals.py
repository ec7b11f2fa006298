"""90% intervals of means, shares and correlations."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

LEVEL = 0.9
Z90 = 1.6449

_BORROWED_FREEDOM = 10  # the most that the other tasks count for in one task's standard error
_MOST_ALIKE = 0.9  # the correlation within blocks; at 1, a lone block would have no scatter to scale up


def with_interval(name: str, value: Any, lower: Any, upper: Any) -> dict[str, Any]:
    """The three columns that every estimate has in a frame of results."""
    return {name: value, f"{name}_lower": lower, f"{name}_upper": upper}


def standard_error(values: np.ndarray, groups: np.ndarray) -> float:
    """Of the mean of `values`, where those of one group may err together."""
    by_group = np.bincount(pd.factorize(groups)[0], values - values.mean())
    return float(np.sqrt((by_group**2).sum() * len(by_group) / (len(by_group) - 1)) / len(values))


class MeanErrors(NamedTuple):
    """Of each task's mean. All are NaN for a task whose error cannot be measured."""

    error: np.ndarray  # the standard error
    freedom: np.ndarray  # its degrees of freedom
    design_effect: np.ndarray  # its square, over what independent rows would give


def mean_errors(values: np.ndarray, tasks: np.ndarray, blocks: np.ndarray) -> MeanErrors:
    """How sure the mean of each task's `values` is, where the rows of one block may err together.

    The scatter between a task's own blocks assumes least, but a few blocks measure it badly. So it is
    pooled with what the task's rows would give if they were as alike within blocks as all tasks' rows are.
    Tasks are numbered from 0 without gaps.
    """
    n = np.bincount(tasks)
    centred = values - (np.bincount(tasks, values) / n)[tasks]
    squares = np.maximum(np.bincount(tasks, centred**2), 1e-300)
    by_block = pd.Series(centred).groupby([tasks, blocks]).agg(["sum", "size"])
    task, size = by_block.index.get_level_values(0).to_numpy(), by_block["size"].to_numpy(float)
    scatter, share = np.bincount(task, by_block["sum"] ** 2), size / n[task]
    others = np.bincount(task, size * (size - 1)) / n  # rows in the block of an average row, besides itself

    def expected_scatter(variances: np.ndarray) -> np.ndarray:
        """Given the variance of each block's sum. Centring the values has removed a part of it."""
        return np.bincount(task, variances * (1 - 2 * share) + share**2 * np.bincount(task, variances)[task])

    # With the correlation ρ within blocks, E[scatter] / E[squares] = (A + ρ B) / (n - 1 - ρ others).
    A, B, ratio = expected_scatter(size), expected_scatter(size * (size - 1)), scatter / squares
    weight = 1 / (1 + others)
    rho = np.clip(weight @ (ratio * (n - 1) - A) / max(weight @ (B + ratio * others), 1e-12), 0, _MOST_ALIKE)
    variances = size * (1 + rho * (size - 1))
    total = np.bincount(task, variances)
    row_variance = squares / np.maximum(n - 1 - rho * others, 1e-12)

    own_freedom = total**2 / np.bincount(task, variances**2) - 1  # a large block leaves less (Satterthwaite)
    borrowed = np.minimum(own_freedom.sum() - own_freedom, _BORROWED_FREEDOM)
    freedom = np.where(own_freedom + borrowed > 1e-9, own_freedom + borrowed, np.nan)
    own = scatter / np.maximum(A + rho * B, 1e-12)
    variance = (own_freedom * own + borrowed * row_variance) / freedom * total / n**2
    return MeanErrors(np.sqrt(variance), np.maximum(freedom, 1), variance * n / row_variance)


def student_margin(error: Any, freedom: Any) -> Any:
    """Half the 90% interval of an estimate whose standard error was itself estimated."""
    from scipy.special import stdtrit

    return error * stdtrit(freedom, (1 + LEVEL) / 2)


def normal_score(t: Any, freedom: Any) -> Any:
    """The size of a normal deviate that is as rare as Student's `t`."""
    from scipy.special import ndtri, stdtr

    return -ndtri(stdtr(freedom, -abs(t)))


def share_interval(share: pd.Series, count: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Wilson's interval."""
    centre = (share + Z90**2 / (2 * count)) / (1 + Z90**2 / count)
    margin = Z90 * np.sqrt(share * (1 - share) / count + Z90**2 / (4 * count**2)) / (1 + Z90**2 / count)
    return centre - margin, centre + margin


def correlation_interval(correlation: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fisher's interval."""
    centre, margin = np.arctanh(np.clip(correlation, -1 + 1e-12, 1 - 1e-12)), Z90 / np.sqrt(count - 3)
    return np.tanh(centre - margin), np.tanh(centre + margin)


def credible_interval(draws: np.ndarray) -> np.ndarray:
    """The two ends for draws of correlations, which run along the first axis.

    A central interval could never hold 1, the value for two editors who are the same but for their
    level. Where the draws pile up against 1, so that the one-sided interval is the shorter, it is used.
    """
    lower, one_sided, upper = np.quantile(draws, [0.05, 0.1, 0.95], axis=0)
    return np.where(1 - one_sided < upper - lower, [one_sided, np.ones_like(upper)], [lower, upper])
