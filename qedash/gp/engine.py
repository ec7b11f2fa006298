"""What the fast and the stock engine have in common: settings, checks, scaling and task labels."""

from abc import ABC, abstractmethod
from dataclasses import asdict
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from qedash import progress
from qedash.errors import QedashError
from qedash.gp.inputs import Rows, Scaler, checked_features, checked_labels, checked_tasks
from qedash.gp.kinds import KINDS, Kind
from qedash.limits import MAX_INDUCING, MAX_RANK
from qedash.threads import single_threaded


class Prediction(NamedTuple):
    """What a model expects of some rows. A new label has the variance `variance + noise`.

    Parameters
    ----------
    mean, variance, noise : ndarray of shape (rows,)
        The expected label, the variance of that expectation, and the variance of a label around it.

    Examples
    --------
    >>> mean, variance, noise = Prediction(np.zeros(1), np.full(1, 9.0), np.full(1, 16.0))
    >>> np.sqrt(variance + noise)
    array([5.])
    """

    mean: np.ndarray
    variance: np.ndarray
    noise: np.ndarray


class Engine(ABC):
    """Subclasses see scaled values and numbered tasks, where the number after the last is a typical task."""

    engine: ClassVar[str]
    tasks_: np.ndarray
    task_counts_: np.ndarray
    seconds_: float
    _scaler: Scaler
    _not_fitted: ClassVar[type[QedashError]] = QedashError

    def __init__(
        self, n_inducing: int = 300, rank: int | str = "auto", seed: int = 0, kind: str = "multitask"
    ) -> None:
        self.n_inducing, self.rank, self.seed, self.kind = n_inducing, rank, seed, kind

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self.n_inducing, self.rank, self.seed, self.kind}"

    @progress.reported
    def fit(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None = None) -> Self:
        """Train the model. A fit that fails or is cancelled leaves it as it was.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            The features.
        y : array-like of shape (rows,)
            The labels.
        tasks : array-like of shape (rows,), optional
            Each row's task, all text or all numbers. Without it, all rows belong to one task.
        progress : callable, optional
            Called with the share done and the current step. It may raise `Cancelled`.

        Returns
        -------
        self
        """
        self.__dict__ = vars(self._trained_copy(X, y, tasks))
        return self

    @single_threaded
    def predict(self, X: ArrayLike, tasks: ArrayLike | None = None) -> np.ndarray:
        """Predict the labels.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            The features.
        tasks : array-like of shape (rows,), optional
            Each row's task, needed if the model tells several apart. An unknown task is a typical one.

        Returns
        -------
        ndarray of shape (rows,)
        """
        queries = self._queries(X, tasks)
        return self._scaler.unscaled(self._means(*queries))

    @single_threaded
    def predict_distribution(self, X: ArrayLike, tasks: ArrayLike | None = None) -> Prediction:
        """Predict the labels with their uncertainty, which costs several times more than `predict`.

        Parameters
        ----------
        X, tasks : array-like
            As for `predict`. An unknown task's variance includes the spread between tasks.

        Returns
        -------
        Prediction
        """
        return self._unscaled(self._distribution(*self._queries(X, tasks)))

    @single_threaded
    def leave_one_out(
        self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Prediction:
        """Predict each training row as if it and its repeats had not been seen, the hyperparameters kept.

        Stock GPy cannot do this and predicts in-sample, which is close when there are many rows.

        Parameters
        ----------
        X, y, tasks : array-like
            Any of the rows that were given to `fit`.
        groups : array-like of shape (rows,), optional
            Each row's group, such as its document. The whole group is then left out with the row.

        Returns
        -------
        Prediction
        """
        rows = self._labelled_rows(X, y, tasks)
        if groups is not None and np.shape(groups) != rows.y.shape:
            raise QedashError(f"groups must hold one label for each of {len(rows.y)} rows.")
        return self._unscaled(self._left_out(rows, None if groups is None else np.asarray(groups)))

    @property
    def n_features_in_(self) -> int:
        """The number of features that the model was trained on."""
        return len(self._scaler.x_centre)

    @property
    def task_covariance_(self) -> np.ndarray:
        """The coregionalisation matrix M, in the order of `tasks_` and the squared unit of y."""
        return self._covariance()[np.ix_(self._known, self._known)] * self._scaler.y_scale**2

    @property
    def task_means_(self) -> np.ndarray:
        """Each task's level. The fast engine gives it on average material."""
        return self._scaler.unscaled(self._levels()[self._known])

    @property
    def task_noise_(self) -> np.ndarray:
        """Each task's noise variance."""
        return self._noises()[self._known] * self._scaler.y_scale**2

    def state(self) -> dict[str, Any]:
        """Export the trained model, for `restore` or `restore_engine`.

        Returns
        -------
        dict
            Nested dicts of arrays and JSON values.
        """
        self._require_fit()
        common = {"tasks": self.tasks_, "counts": self.task_counts_, "scaler": asdict(self._scaler)}
        return {
            "engine": self.engine,
            "settings": self._checked_settings(),
            **common,
            "learned": self._learned(),
        }

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        model = cls(**state["settings"])
        model._checked_settings()
        model.tasks_, model.task_counts_ = state["tasks"], state["counts"]
        model._scaler = Scaler(**state["scaler"])
        model._restore(state["learned"])
        return model

    def _checked_settings(self) -> dict[str, Any]:
        """The settings as JSON values."""
        size, rank, seed, kind = self.n_inducing, self.rank, self.seed, self.kind
        if not (isinstance(kind, str) and kind in KINDS):
            raise QedashError(f"The model type must be one of {', '.join(KINDS)}, not {kind!r}.")
        if not (isinstance(size, Integral) and 1 <= size <= MAX_INDUCING):
            raise QedashError(
                f"The number of inducing points must be a whole number from 1 to {MAX_INDUCING}."
            )
        if not (rank == "auto" or (isinstance(rank, Integral) and 1 <= (rank := int(rank)) <= MAX_RANK)):
            raise QedashError(f"The rank must be 'auto' or a whole number from 1 to {MAX_RANK}.")
        if not (isinstance(seed, Integral) and seed >= 0):
            raise QedashError("The seed must be a whole number, 0 or more.")
        return {"n_inducing": int(size), "rank": rank, "seed": int(seed), "kind": kind}

    def _training_rows(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None) -> Rows:
        """Learn the scaling and the task labels."""
        features = checked_features(X)
        labels = checked_labels(y, len(features))
        self.tasks_, places = checked_tasks(
            np.zeros(len(labels), int) if tasks is None else tasks, len(labels)
        )
        self.task_counts_ = np.bincount(places)
        self._scaler = scaler = Scaler.learn(features, labels)
        return Rows(
            scaler.features(features), scaler.labels(labels), self._known[places], np.ones(len(labels))
        )

    def _labelled_rows(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None) -> Rows:
        features, numbers = self._queries(X, tasks)
        return Rows(
            features, self._scaler.labels(checked_labels(y, len(features))), numbers, np.ones(len(features))
        )

    def _queries(self, X: ArrayLike, tasks: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
        self._require_fit()
        features = checked_features(X)
        if features.shape[1] != self.n_features_in_:
            raise QedashError(
                f"X has {features.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        labels, places = self._task_labels(tasks, len(features))
        return self._scaler.features(features), self._numbers(labels)[places]

    def _task_labels(self, tasks: ArrayLike | None, rows: int) -> tuple[np.ndarray, np.ndarray]:
        if tasks is None and self._known.any():
            raise QedashError("This model tells several tasks apart, so pass each row's task as tasks.")
        return checked_tasks(np.full(rows, self.tasks_[0]) if tasks is None else tasks, rows)

    def _numbers(self, labels: np.ndarray) -> np.ndarray:
        if self.kind == "pooled":
            return np.zeros(len(labels), dtype=int)
        known = {label: number for number, label in enumerate(self.tasks_.tolist())}
        return np.array([known.get(label, len(known)) for label in labels.tolist()], dtype=int)

    @property
    def _known(self) -> np.ndarray:
        return self._numbers(self.tasks_)

    @property
    def _parts(self) -> Kind:
        """A lone task has nothing to tell its private part from the shared one."""
        return KINDS[self.kind if len(self.tasks_) > 1 else "offset"]

    def _unscaled(self, scaled: Prediction) -> Prediction:
        square = self._scaler.y_scale**2
        return Prediction(self._scaler.unscaled(scaled.mean), scaled.variance * square, scaled.noise * square)

    def _require_fit(self) -> None:
        if not hasattr(self, "_scaler"):
            raise self._not_fitted("The model has not been trained yet: call fit first.")

    def _means(self, X: np.ndarray, task: np.ndarray) -> np.ndarray:
        return self._distribution(X, task).mean

    def _left_out(self, rows: Rows, groups: np.ndarray | None) -> Prediction:
        return self._distribution(rows.X, rows.task)

    @abstractmethod
    def _trained_copy(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None) -> Self: ...

    @abstractmethod
    def _distribution(self, X: np.ndarray, task: np.ndarray) -> Prediction: ...

    @abstractmethod
    def _covariance(self) -> np.ndarray: ...

    @abstractmethod
    def _levels(self) -> np.ndarray: ...

    @abstractmethod
    def _noises(self) -> np.ndarray: ...

    @abstractmethod
    def _learned(self) -> dict[str, Any]: ...

    @abstractmethod
    def _restore(self, learned: dict[str, Any]) -> None: ...
