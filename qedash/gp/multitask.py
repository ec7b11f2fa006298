"""The fast engine: a sparse multitask GP in which every task uses all the inducing points."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import asdict
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from qedash import progress
from qedash.errors import QedashError
from qedash.gp.adaptation import adapt
from qedash.gp.basis import Basis
from qedash.gp.correlations import effort_correlations, kernel_correlations
from qedash.gp.estimator import Estimator, Prediction
from qedash.gp.inputs import checked_tasks
from qedash.gp.posterior import Posterior
from qedash.gp.prediction import draws, means, moments
from qedash.storage import State
from qedash.threads import single_threaded


class MultitaskGP(Estimator):
    """Regression with the kernel RBF(x, x') M[d, d'], and a mean and a noise for each task.

    `kind` is "multitask" (M = H Hᵀ + diag(α)), "individual" (M diagonal), "pooled" (tasks ignored)
    or "offset" (pooled, but each task has its own mean and noise). `rank` is the number of columns
    of H; "auto" chooses it from the data. Features and labels may come in any units.
    """

    engine = "fast"
    _basis: Basis
    _posterior: Posterior

    @progress.reported
    def fit(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike) -> Self:
        """`tasks` holds one label a row, all text or all numbers."""
        (trained,) = self.fit_path(X, y, tasks, [self.n_inducing])
        vars(self).update(vars(trained))
        return self

    @progress.reported
    @single_threaded
    def fit_path(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike, sizes: Iterable[int]) -> list[Self]:
        """A model for each number of inducing points, smallest first.

        The largest is what `fit` gives. The others take its hyperparameters and its first inducing
        points, and their `seconds_` are the time for those plus their own pass over the rows.
        """
        from qedash.gp.training import train  # GPy is slow to import, and only training needs it

        models = [type(self)(size, self.rank, self.seed, self.kind) for size in sorted(set(sizes))]
        if not models:
            raise QedashError("Name at least one number of inducing points.")
        progress.report("Scaling the features")
        first = models[0]
        rows = first._training_rows(X, y, tasks)
        rank = None if self.rank == "auto" else int(self.rank)
        rng = np.random.default_rng(self.seed)
        with progress.stage():
            results = train(rows, first._parts, [model.n_inducing for model in models], rank, rng)
        for model, result in zip(models, results, strict=True):
            model.tasks_, model.task_counts_, model._scaler = first.tasks_, first.task_counts_, first._scaler
            model._basis, model._posterior, model.seconds_ = result
        return models

    @single_threaded
    def predict(self, X: ArrayLike, tasks: ArrayLike) -> np.ndarray:
        """The expected labels. This skips the variances, which cost several times more."""
        queries = self._queries(X, tasks)
        return means(self._basis, self._posterior, *queries) * self._scaler.y_scale + self._scaler.y_centre

    @single_threaded
    def leave_one_out(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike) -> Prediction:
        """What the model would predict for any training row without it, the hyperparameters kept.

        A row's repeats are in effect left out with it, since together they weigh about as much as one.
        """
        rows, posterior = self._labelled_rows(X, y, tasks), self._posterior
        mean, variance, missed = moments(self._basis, posterior, rows.X, rows.task)
        counts = np.bincount(self._known, self.task_counts_, minlength=len(posterior.H))
        weight = (posterior.rows_seen / np.maximum(counts, 1))[rows.task]
        noise = posterior.noise[rows.task]
        variance /= np.maximum(1 - weight * variance / noise, 0.01)
        return self._unscaled(Prediction(mean - (rows.y - mean) * variance / noise, variance + missed, noise))

    @single_threaded
    def sample(self, X: ArrayLike, tasks: ArrayLike, n: int, seed: int = 0) -> np.ndarray:
        """Joint draws of the latent mean, [n, rows]. All unknown tasks count as one new task."""
        queries = self._queries(X, tasks)
        scaled = draws(self._basis, self._posterior, *queries, n, np.random.default_rng(seed))
        return scaled * self._scaler.y_scale + self._scaler.y_centre

    @single_threaded
    def adapted(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike) -> Self:
        """A copy that has also seen these rows, of new or known tasks. The kernel is not learned again."""
        labels, places = checked_tasks(tasks, len(self._queries(X, tasks)[0]))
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
            self._basis, widened, model._labelled_rows(X, y, tasks), np.flatnonzero(origins == typical)
        )
        return model

    @progress.reported
    def correlation_samples(self, n: int = 400, seed: int = 0) -> np.ndarray:
        """Posterior draws of M as correlations, [n, D, D]: how alike the tasks are in every way they vary."""
        return self._correlations(kernel_correlations, n, seed)

    @progress.reported
    def effort_correlation_samples(self, n: int = 400, seed: int = 0) -> np.ndarray:
        """Posterior draws of how the tasks' expected labels correlate over the training rows, [n, D, D].

        This says whether two editors find the same segments hard. It weighs each way in which
        effort varies by its size, so a few strong features can settle it while M is still vague.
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
        return self._posterior.H.shape[1] if self._parts.shared else 0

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

    def _learned(self) -> State:
        return {"basis": asdict(self._basis), "posterior": self._posterior.state()}

    def _restore(self, learned: State) -> None:
        self._basis, self._posterior = Basis(**learned["basis"]), Posterior.from_state(learned["posterior"])
