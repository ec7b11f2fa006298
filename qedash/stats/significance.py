"""Williams's test of whether one model's predictions correlate better with the label than another's."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from qedash.stats.metrics import independent_units, within_folds

STAR_LEVEL = 0.01


def williams(r12: ArrayLike, r13: ArrayLike, r23: ArrayLike, n: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Williams's t for r12 - r13, where variable 1 is the label, and its two-sided p-value."""
    from scipy.special import stdtr

    r12, r13, r23, n = (np.asarray(value, float) for value in (r12, r13, r23, n))
    determinant = np.maximum(1 - r12**2 - r13**2 - r23**2 + 2 * r12 * r13 * r23, 0)
    spread = 2 * determinant * (n - 1) / (n - 3) + ((r12 + r13) / 2) ** 2 * (1 - r23) ** 3
    t = (r12 - r13) * np.sqrt((n - 1) * np.maximum(1 + r23, 1e-12) / np.maximum(spread, 1e-300))
    t = np.where(r23 > 1 - 1e-12, 0.0, t)  # the same predictions twice: 0/0
    return t, 2 * stdtr(n - 3, -np.abs(t))


def pairwise(y: np.ndarray, predictions: np.ndarray, groups: np.ndarray) -> pd.DataFrame:
    """Williams's test between all columns of `predictions` [N, K], none of them constant.

    One row a pair: the column numbers `better` and `worse`, `difference`, `effective_n`, `t` and `p`.
    """
    y = (y - y.mean()) / y.std()
    z = (predictions - predictions.mean(axis=0)) / predictions.std(axis=0)
    with_label, between = y @ z / len(y), z.T @ z / len(y)
    first, second = np.triu_indices(z.shape[1], 1)
    ahead = with_label[first] >= with_label[second]
    better, worse = np.where(ahead, first, second), np.where(ahead, second, first)

    # Rows of one group err together. Kish's design effect says how many independent rows they are worth:
    # the variance of the difference with each group's rows summed, over that with the rows kept apart.
    influence = z * y[:, None] - with_label / 2 * (z**2 + y[:, None] ** 2)  # of each row on each correlation
    by_source = pd.DataFrame(influence).groupby(groups).sum().to_numpy()
    together, apart = (_squared_distances(part)[better, worse] for part in (by_source, influence))
    design_effect = np.maximum(together / np.maximum(apart, 1e-12), 1)
    effective_n = np.maximum(len(y) / design_effect, 4)

    t, p = williams(with_label[better], with_label[worse], between[better, worse], effective_n)
    difference = with_label[better] - with_label[worse]
    return pd.DataFrame(
        {
            "better": better,
            "worse": worse,
            "difference": difference,
            "effective_n": effective_n,
            "t": t,
            "p": p,
        }
    )


def pairwise_on(rows: pd.DataFrame, predictions: np.ndarray) -> pd.DataFrame:
    """`pairwise` for the correlations that a `Scorer` of these rows gives."""
    y, *columns = (within_folds(values, rows) for values in (rows["y"].to_numpy(float), *predictions.T))
    return pairwise(y, np.column_stack(columns), independent_units(rows))


def starred(pairs: pd.DataFrame) -> np.ndarray:
    """The models that beat every one that they were compared with, at p < 0.01."""
    held_back = np.concatenate([pairs["worse"], pairs["better"][pairs["p"] >= STAR_LEVEL]])
    return np.setdiff1d(pairs["better"], held_back)


def _squared_distances(columns: np.ndarray) -> np.ndarray:
    gram = columns.T @ columns
    return np.diag(gram)[:, None] + np.diag(gram) - 2 * gram
