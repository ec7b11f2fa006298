"""90% intervals of means, shares and correlations."""

from typing import Any

import numpy as np
import pandas as pd

LEVEL = 0.9
Z90 = 1.6449


def with_interval(name: str, value: Any, lower: Any, upper: Any) -> dict[str, Any]:
    """The three columns that every estimate has in a frame of results."""
    return {name: value, f"{name}_lower": lower, f"{name}_upper": upper}


def standard_error(values: np.ndarray, groups: np.ndarray) -> float:
    """Of the mean of `values`, where those of one group may err together."""
    by_group = np.bincount(pd.factorize(groups)[0], values - values.mean())
    return float(np.sqrt((by_group**2).sum() * len(by_group) / (len(by_group) - 1)) / len(values))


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
