"""Claims that are picked from many comparisons."""

from statistics import NormalDist
from typing import Any

import numpy as np

from qedash.stats.intervals import LEVEL, Z90


def beyond_chance(difference: Any, margin: Any, comparisons: float) -> Any:
    """Whether a difference with this 90% margin is significant at 5% after Bonferroni's correction."""
    return abs(difference) > NormalDist().inv_cdf(1 - 0.025 / comparisons) * margin / Z90


def proven_safe(slip_rates: np.ndarray, sources: np.ndarray, risk: float) -> np.ndarray:
    """Which of these ever laxer thresholds have a true slip rate within the risk, with 90% confidence.

    Exact binomial tests go from strict to lax and stop at the first failure, which costs no confidence.
    A small band can fail for want of evidence alone, so with much data the run starts afresh at larger
    ones, and the runs share the allowed error between them.
    """
    from scipy.special import betainc

    needed = np.log(1 - LEVEL) / np.log1p(-risk)  # flawless sources that prove the risk
    safe = np.zeros(len(sources), dtype=bool)
    if sources[-1] < needed:
        return safe
    sizes = needed * np.array([3, 24, 96])
    sizes = sizes[sizes <= sources[-1] / 2]
    starts = np.unique(np.searchsorted(sources, sizes if len(sizes) else max(needed, sources[-1] / 2)))
    slips = slip_rates * sources
    chance = np.where(slip_rates < risk, betainc(sources - slips, slips + 1, 1 - risk), 1.0)
    for start in starts:
        safe[start:] |= np.logical_and.accumulate(chance[start:] * len(starts) <= 1 - LEVEL)
    return safe
