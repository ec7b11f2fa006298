"""The engines as scikit-learn estimators. Importing this module imports scikit-learn."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.utils.validation import column_or_1d, validate_data

from qedash.errors import QedashError
from qedash.gp.engine import Engine
from qedash.gp.fast import FastEngine
from qedash.gp.inputs import Rows
from qedash.gp.stock import StockEngine


class _NotFitted(QedashError, NotFittedError):
    pass


class _Regressor(RegressorMixin, BaseEstimator, Engine):
    """Adds scoring, the routing of `tasks`, and a check of a data frame's column names."""

    __metadata_request__fit: ClassVar = {"tasks": True}
    __metadata_request__predict: ClassVar = {"tasks": True}
    __metadata_request__score: ClassVar = {"tasks": True}
    _not_fitted = _NotFitted

    def score(
        self,
        X: ArrayLike,
        y: ArrayLike,
        tasks: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """Measure the predictions by R².

        Parameters
        ----------
        X, y, tasks : array-like
            Test rows, in the form that `fit` takes.
        sample_weight : array-like of shape (rows,), optional
            Each row's weight in the score.

        Returns
        -------
        float
        """
        return r2_score(y, self.predict(X, tasks), sample_weight=sample_weight)

    def _training_rows(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None) -> Rows:
        self._check_names(X, y=y, reset=True)
        rows = super()._training_rows(X, y, tasks)
        column_or_1d(y, warn=True)  # scikit-learn warns about labels that come as a column
        return rows

    def _queries(self, X: ArrayLike, tasks: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
        queries = super()._queries(X, tasks)
        self._check_names(X, reset=False)
        return queries

    def _check_names(self, X: ArrayLike, **options: Any) -> None:
        try:
            validate_data(self, X, skip_check_array=True, ensure_2d=False, **options)
        except (TypeError, ValueError) as error:
            raise QedashError(str(error)) from None


class MultitaskGP(_Regressor, FastEngine):
    """Sparse multitask Gaussian process regression, with a mean and a noise for each task.

    The kernel is RBF(x, x') M[d, d'] for rows of tasks d and d'. Features and labels may have any units.

    Parameters
    ----------
    n_inducing : int, default=300
        The number of inducing points, from 1 to 2,000. More are slower and more exact.
    rank : int or "auto", default="auto"
        The number of columns of H in M = H Hᵀ + diag(α), from 1 to 20. "auto" chooses it from the data.
    seed : int, default=0
        The same seed and data give the same model.
    kind : {"multitask", "individual", "offset", "pooled"}, default="multitask"
        "multitask" learns M in full and "individual" only its diagonal. "pooled" ignores the tasks.
        "offset" is pooled too, but each task has its own mean and noise.

    Attributes
    ----------
    tasks_, task_counts_ : ndarray of shape (tasks,)
        The sorted task labels, and the number of training rows of each.
    seconds_ : float
        The training time, without the import of GPy. It is not saved in the state.

    Examples
    --------
    >>> import numpy as np
    >>> X, tasks = np.linspace(0, 3, 40)[:, None], ["Ann", "Bo"] * 20
    >>> gp = MultitaskGP(n_inducing=10).fit(X, X[:, 0] + [0, 1] * 20, tasks)
    >>> gp.predict([[1], [1]], ["Ann", "Bo"]).round(1)
    array([1., 2.])
    """


class StockGP(_Regressor, StockEngine):
    """GPy's own `SparseGPCoregionalizedRegression`: far slower than `MultitaskGP`, and there to check it.

    Parameters
    ----------
    n_inducing, rank, seed, kind
        As for `MultitaskGP`, but each inducing point belongs to one task, and a rank of "auto" is 1.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.linspace(0, 3, 20)[:, None]
    >>> StockGP(n_inducing=5).fit(X, 2 * X[:, 0]).predict([[1]]).round(1)
    array([2.])
    """


def restore(state: dict[str, Any]) -> MultitaskGP | StockGP:
    """Rebuild a trained estimator, without importing GPy.

    Parameters
    ----------
    state : dict
        What the `state` method of an estimator or an engine returned.

    Returns
    -------
    MultitaskGP or StockGP
    """
    return (StockGP if state["engine"] == StockGP.engine else MultitaskGP)._from_state(state)
