"""The fast engine: a sparse multitask GP in which every task uses all the inducing points."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from qedash import progress
from qedash.errors import QedashError
from qedash.gp.adaptation import adapt
from qedash.gp.basis import Basis
from qedash.gp.correlations import effort_correlations, kernel_correlations
from qedash.gp.engine import Engine, Prediction
from qedash.gp.inputs import Rows
from qedash.gp.leave_out import without_own_group
from qedash.gp.posterior import Posterior
from qedash.gp.prediction import draws, means, moments
from qedash.threads import single_threaded


class FastEngine(Engine):
    """`MultitaskGP` without scikit-learn: it has no `score`, `get_params` or metadata routing.

    Parameters
    ----------
    n_inducing, rank, seed, kind
        As for `MultitaskGP`.

    Examples
    --------
    >>> FastEngine(2).fit([[0], [1], [2]], [0, 1, 3], ["Bo", "Ann", "Bo"]).task_counts_
    array([1, 2])
    """

    engine = "fast"
    _basis: Basis
    _posterior: Posterior

    @progress.reported
    @single_threaded
    def fit_path(
        self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None, sizes: Iterable[int]
    ) -> list[Self]:
        """Train a new model for each of several numbers of inducing points.

        The largest is what `fit` gives. The others take its hyperparameters and its first inducing
        points, and their `seconds_` are the time for those plus their own pass over the rows.

        Parameters
        ----------
        X, y, tasks : array-like
            As for `fit`.
        sizes : iterable of int
            The numbers of inducing points.
        progress : callable, optional
            As for `fit`.

        Returns
        -------
        list of models
            Smallest first.
        """
        from qedash.gp.training import train  # GPy is slow to import, and only training needs it

        sizes = sorted(set(sizes))
        for size in sizes:
            FastEngine(size, self.rank, self.seed, self.kind)._checked_settings()
        if not sizes:
            raise QedashError("Name at least one number of inducing points.")
        progress.report("Scaling the features")
        scaled = copy(self)
        rows = scaled._training_rows(X, y, tasks)
        rank = None if self.rank == "auto" else int(self.rank)
        with progress.stage():
            results = train(rows, scaled._parts, sizes, rank, np.random.default_rng(self.seed))
        models = [copy(scaled) for _ in sizes]
        for model, size, result in zip(models, sizes, results, strict=True):
            model.n_inducing = size
            model._basis, model._posterior, model.seconds_ = result
        return models

    @single_threaded
    def sample(self, X: ArrayLike, tasks: ArrayLike | None, n: int, seed: int = 0) -> np.ndarray:
        """Draw the expected labels of all rows jointly, as an interval for their total needs.

        Parameters
        ----------
        X, tasks : array-like
            As for `predict`. All unknown tasks count as one new task.
        n, seed : int
            The number of draws, and their seed.

        Returns
        -------
        ndarray of shape (n, rows)
        """
        queries, rng = self._queries(X, tasks), np.random.default_rng(seed)
        return self._scaler.unscaled(draws(self._basis, self._posterior, *queries, n, rng))

    @single_threaded
    def adapted(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None = None) -> Self:
        """Make a copy that has also seen more rows. The kernel is not learned again.

        Parameters
        ----------
        X, y, tasks : array-like
            As for `fit`. The tasks may be new or known.

        Returns
        -------
        model
        """
        labels, places = self._task_labels(tasks, len(self._queries(X, tasks)[0]))
        if (labels.dtype.kind == "U") != (self.tasks_.dtype.kind == "U"):
            raise QedashError(
                "New task labels must be of the same type as the model's: all text or all numbers."
            )
        model = copy(self)
        model.tasks_ = np.union1d(self.tasks_, labels)
        model.task_counts_ = np.zeros(len(model.tasks_), dtype=int)
        model.task_counts_[np.searchsorted(model.tasks_, self.tasks_)] += self.task_counts_
        model.task_counts_[np.searchsorted(model.tasks_, labels)] += np.bincount(places)
        typical = len(self._posterior.H) - 1
        origins = np.zeros(1, dtype=int) if self.kind == "pooled" else self._numbers(model.tasks_)
        widened = self._posterior.take(np.append(origins, typical))
        model._posterior = adapt(
            self._basis,
            widened,
            model._labelled_rows(X, y, labels[places]),
            np.flatnonzero(origins == typical),
        )
        return model

    @progress.reported
    def correlation_samples(self, n: int = 400, seed: int = 0) -> np.ndarray:
        """Draw M from its posterior, as correlations: how alike the tasks are in every way that they vary.

        Parameters
        ----------
        n, seed : int
            The number of draws, and their seed.
        progress : callable, optional
            As for `fit`.

        Returns
        -------
        ndarray of shape (n, tasks, tasks)
        """
        return self._correlations(kernel_correlations, n, seed)

    @progress.reported
    def effort_correlation_samples(self, n: int = 400, seed: int = 0) -> np.ndarray:
        """Draw from the posterior how the tasks' expected labels correlate over the training rows.

        This says whether two editors find the same segments hard. It weighs each way in which
        effort varies by its size, so a few strong features can settle it while M is still vague.

        Parameters
        ----------
        n, seed, progress
            As for `correlation_samples`.

        Returns
        -------
        ndarray of shape (n, tasks, tasks)
        """
        return self._correlations(effort_correlations, n, seed)

    @single_threaded
    def _correlations(self, sampler: Callable[..., np.ndarray], n: int, seed: int) -> np.ndarray:
        self._require_fit()
        if self._parts.shared and self._parts.private:
            return sampler(self._posterior, n, np.random.default_rng(seed))
        if len(self.tasks_) > 1:
            raise QedashError(f"Only a multitask model learns how tasks relate, and this one is {self.kind}.")
        return np.ones((n, 1, 1))

    @property
    def lengthscales_(self) -> np.ndarray:
        """In each feature's standard deviations: the shorter, the more it matters. Constants have inf."""
        return np.where(self._scaler.x_factor > 0, self._basis.lengthscales, np.inf)

    @property
    def rank_(self) -> int:
        """The number of columns of H that the fit used."""
        return self._posterior.H.shape[1] if self._parts.shared else 0

    def _trained_copy(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None) -> Self:
        (model,) = self.fit_path(X, y, tasks, [self.n_inducing])
        return model

    def _means(self, X: np.ndarray, task: np.ndarray) -> np.ndarray:
        return means(self._basis, self._posterior, X, task)

    def _left_out(self, rows: Rows, groups: np.ndarray | None) -> Prediction:
        posterior = self._posterior
        if groups is not None:
            mean, variance, missed = without_own_group(self._basis, posterior, rows, groups)
            return Prediction(mean, variance + missed, posterior.noise[rows.task])
        # A row's repeats are in effect left out with it, since together they weigh about as much as one.
        mean, variance, missed = moments(self._basis, posterior, rows.X, rows.task)
        counts = np.bincount(self._known, self.task_counts_, minlength=len(posterior.H))
        weight = (posterior.rows_seen / np.maximum(counts, 1))[rows.task]
        noise = posterior.noise[rows.task]
        variance /= np.maximum(1 - weight * variance / noise, 0.01)
        return Prediction(mean - (rows.y - mean) * variance / noise, variance + missed, noise)

    def _distribution(self, X: np.ndarray, task: np.ndarray) -> Prediction:
        mean, variance, missed = moments(self._basis, self._posterior, X, task)
        return Prediction(mean, variance + missed, self._posterior.noise[task])

    def _covariance(self) -> np.ndarray:
        return self._posterior.H @ self._posterior.H.T + np.diag(self._posterior.alpha)

    def _levels(self) -> np.ndarray:
        """On the average training row, so that an editor who got harder material does not look stricter."""
        return self._posterior.intercepts + self._posterior.weights @ self._posterior.seen.centre[-1]

    def _noises(self) -> np.ndarray:
        return self._posterior.noise

    def _learned(self) -> dict[str, Any]:
        return {"basis": asdict(self._basis), "posterior": self._posterior.state()}

    def _restore(self, learned: dict[str, Any]) -> None:
        self._basis, self._posterior = Basis(**learned["basis"]), Posterior.from_state(learned["posterior"])
