"""Checks and scales the arrays that callers hand to a model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from qedash.errors import QedashError

_LINEAR_RANGE = 3.0  # standard deviations; features grow logarithmically beyond it
_ROWS_FOR_QUANTILES = 20_000


class Rows(NamedTuple):
    """Scaled training rows."""

    X: np.ndarray  # [N, F]
    y: np.ndarray  # [N]
    task: np.ndarray  # [N], from 0 to D - 1
    weight: np.ndarray  # [N], how much of an independent observation each row is

    def take(self, index: np.ndarray) -> Rows:
        return Rows(*(column[index] for column in self))


def rows_by_task(task: np.ndarray) -> dict[int, np.ndarray]:
    """The row numbers of each task that has rows, in the order of tasks."""
    order = np.argsort(task, kind="stable")
    present, starts = np.unique(task[order], return_index=True)
    return dict(zip(present.tolist(), np.split(order, starts)[1:], strict=True))


def checked_features(X: ArrayLike) -> np.ndarray:
    """scikit-learn's estimator checks prescribe the wording of these messages."""
    values = _finite(X, "X")
    if values.ndim != 2:
        raise QedashError(f"Reshape your data: X must be a table of rows by features, not {values.shape}.")
    if values.shape[1] == 0:
        raise QedashError(f"X has 0 feature(s) (shape={values.shape}) while a minimum of 1 is required.")
    return values


def checked_labels(y: ArrayLike, rows: int) -> np.ndarray:
    values = _finite(y, "y")
    if values.shape not in ((rows,), (rows, 1)):
        raise QedashError(f"y must hold one label for each of {rows} rows, but its shape is {values.shape}.")
    if rows == 0:
        raise QedashError("There are no rows to learn from.")
    return values.ravel()


def checked_tasks(tasks: ArrayLike, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct labels, and each row's place among them."""
    labels = np.asarray(tasks, dtype=object if isinstance(tasks, list) else None)  # or NaN would become "nan"
    if labels.shape != (rows,):
        raise QedashError(
            f"tasks must hold one label for each of {rows} rows, but its shape is {labels.shape}."
        )
    try:
        distinct, places = np.unique(labels, return_inverse=True)
    except TypeError:
        raise QedashError("Task labels must be all text or all numbers, with none missing.") from None
    distinct = np.array(distinct.tolist())  # object arrays cannot be stored
    if distinct.dtype == object or distinct.ndim != 1 or np.any(distinct != distinct):
        raise QedashError("Task labels must be all text or all numbers, with none missing.")
    return distinct, places


def _finite(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
        if array.dtype.kind != "c":  # NumPy would drop the imaginary parts
            array = array.astype(float, copy=False)
    except TypeError, ValueError:
        raise QedashError(f"{name} must hold only numbers, in an array that is not sparse.") from None
    if array.dtype.kind == "c":
        raise QedashError(f"Complex data not supported: {name} must hold real numbers.")
    finite = np.isfinite(np.atleast_1d(array))
    if not finite.all():
        raise QedashError(f"{name} has a missing or infinite value in row {np.argwhere(~finite)[0, 0]}.")
    return array


@dataclass(frozen=True)
class Scaler:
    """Brings features and labels to unit scale, and pulls in the features' long tails."""

    x_centre: np.ndarray  # [F]
    x_factor: np.ndarray  # [F], 0 for a constant feature, which then has no say in predictions
    y_centre: float
    y_scale: float

    @classmethod
    def learn(cls, X: np.ndarray, y: np.ndarray) -> Scaler:
        sample = X[:: 1 + len(X) // _ROWS_FOR_QUANTILES]
        ordered, tail = np.sort(sample, axis=0), 1 + len(sample) // 100
        bulk = np.clip(sample, ordered[tail], ordered[-1 - tail]) if len(sample) > 10 else sample
        spread = _spread(bulk)
        rare = spread == 0  # such as an indicator that is seldom set
        spread[rare] = _spread(X[:, rare])
        factor = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        # Constant labels get a negligible scale, and so negligible variances.
        return cls(bulk.mean(0), factor, float(y.mean()), float(_spread(y)) or 1e-6)

    def features(self, X: np.ndarray) -> np.ndarray:
        scaled = X - self.x_centre
        scaled *= self.x_factor
        far = (scaled > _LINEAR_RANGE) | (scaled < -_LINEAR_RANGE)
        tails = scaled[far]
        scaled[far] = np.sign(tails) * (_LINEAR_RANGE + np.log1p(np.abs(tails) - _LINEAR_RANGE))
        return scaled

    def labels(self, y: np.ndarray) -> np.ndarray:
        return (y - self.y_centre) / self.y_scale

    def unscaled(self, labels: np.ndarray) -> np.ndarray:
        return labels * self.y_scale + self.y_centre


def _spread(values: np.ndarray) -> np.ndarray:
    """The standard deviation, or 0 where it is only rounding error."""
    spread = values.std(0)
    return np.where(spread > 1e-12 * np.abs(values.mean(0)), spread, 0.0)
