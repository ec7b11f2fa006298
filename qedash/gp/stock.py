"""The reference engine: GPy's own `SparseGPCoregionalizedRegression`, set up in the usual way."""

from copy import copy
from dataclasses import asdict, dataclass
from itertools import count
from time import perf_counter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from qedash import progress
from qedash.errors import QedashError
from qedash.gp.basis import blocks, rbf_kernel
from qedash.gp.engine import Engine, Prediction
from qedash.gp.inputs import Rows, rows_by_task
from qedash.gp.kinds import NOISE_FLOOR

EVALUATIONS = 100
_MAX_CELLS = 40_000_000  # rows times inducing points; GPy needs about 200 bytes for each


@dataclass(frozen=True)
class _Trained:
    """What GPy predicts from, as plain arrays. The last of the D + 1 tasks is the average of the others."""

    lengthscales: np.ndarray  # [F]
    inducing: np.ndarray  # [M, F]
    inducing_task: np.ndarray  # [M]
    covariance: np.ndarray  # [D + 1, D + 1]
    levels: np.ndarray  # [D + 1]
    noise: np.ndarray  # [D + 1]
    woodbury_vector: np.ndarray  # [M]
    woodbury_inverse: np.ndarray  # [M, M]


class StockEngine(Engine):
    """`StockGP` without scikit-learn: it has no `score`, `get_params` or metadata routing.

    Parameters
    ----------
    n_inducing, rank, seed, kind
        As for `StockGP`.

    Examples
    --------
    >>> StockEngine(2).fit([[0], [1], [2]], [0, 1, 3], ["Bo", "Ann", "Bo"]).task_counts_
    array([1, 2])
    """

    engine = "gpy"
    _trained: _Trained

    def _trained_copy(self, X: ArrayLike, y: ArrayLike, tasks: ArrayLike | None) -> Self:
        import GPy  # noqa: F401  (here, so that its second or two is not counted)

        self._checked_settings()
        fresh, started = copy(self), perf_counter()
        rows = fresh._training_rows(X, y, tasks)
        if len(rows.y) * min(self.n_inducing, len(rows.y)) > _MAX_CELLS:
            raise QedashError(
                f"Stock GPy would need over 8 GB for {len(rows.y):,} rows and {self.n_inducing} inducing "
                "points: use fewer of either, or the fast engine."
            )
        levels = np.bincount(rows.task, rows.y) / np.bincount(rows.task)
        progress.report("Setting up stock GPy")
        model = fresh._gpy_model(rows._replace(y=rows.y - levels[rows.task]))
        evaluations = count(1)

        def report(*changed: object, **how: object) -> None:
            progress.report("Optimising with stock GPy", next(evaluations) / EVALUATIONS)

        model.add_observer(fresh, report, priority=-np.inf)
        with progress.stage():
            model.optimize("lbfgsb", max_iters=EVALUATIONS)
        fresh._trained, fresh.seconds_ = _as_arrays(model, levels), perf_counter() - started
        return fresh

    def _gpy_model(self, rows: Rows) -> Any:
        import GPy  # slow to import, and only training needs it

        rng = np.random.default_rng(self.seed)
        members = list(rows_by_task(rows.task).values())
        D, F = len(members), rows.X.shape[1]
        shares = [max(1, len(share)) for share in np.array_split(np.arange(self.n_inducing), D)]
        distinct = [np.unique(rows.X[own], axis=0) for own in members]
        inducing = [rng.permutation(X)[:share] for X, share in zip(distinct, shares, strict=True)]

        shared, private = self._parts
        rank = min(D, 1 if self.rank == "auto" or not (shared and private) else int(self.rank))
        W = np.full((D, rank), 0.5 * shared)
        W[:, 1:] = rng.normal(0, 0.1, (D, rank - 1))
        data = GPy.kern.RBF(F, lengthscale=np.full(F, np.sqrt(F)), ARD=True)
        coregion = GPy.kern.Coregionalize(
            1, D, rank, W, np.full(D, 0.1 if private else 1e-10), active_dims=[F]
        )
        if not (shared and private):
            coregion.W.fix()
        if not private:
            coregion.kappa.fix()
        noises = [GPy.likelihoods.Gaussian(name=f"noise_{task}") for task in range(D)]
        for noise in noises:
            noise.constrain_bounded(NOISE_FLOOR, 100, warning=False)
        X, y = [rows.X[own] for own in members], [rows.y[own, None] for own in members]
        return GPy.models.SparseGPCoregionalizedRegression(
            X, y, inducing, kernel=data * coregion, likelihoods_list=noises
        )

    @property
    def lengthscales_(self) -> np.ndarray:
        """One for each feature, in its standard deviations: the shorter, the more it matters."""
        return self._trained.lengthscales

    def _distribution(self, X: np.ndarray, task: np.ndarray) -> Prediction:
        trained = self._trained
        mean, variance = trained.levels[task], trained.covariance.diagonal()[task]
        for block in blocks(np.arange(len(X))):
            Knm = rbf_kernel(X[block] / trained.lengthscales, trained.inducing / trained.lengthscales)
            Knm *= trained.covariance[np.ix_(task[block], trained.inducing_task)]
            mean[block] += Knm @ trained.woodbury_vector
            variance[block] -= np.einsum("nm,nm->n", Knm @ trained.woodbury_inverse, Knm)
        unknown = task == len(trained.levels) - 1
        return Prediction(
            mean, np.maximum(variance, 0) + unknown * trained.levels[:-1].var(), trained.noise[task]
        )

    def _covariance(self) -> np.ndarray:
        return self._trained.covariance

    def _levels(self) -> np.ndarray:
        return self._trained.levels

    def _noises(self) -> np.ndarray:
        return self._trained.noise

    def _learned(self) -> dict[str, Any]:
        return asdict(self._trained)

    def _restore(self, learned: dict[str, Any]) -> None:
        self._trained = _Trained(**learned)


def _as_arrays(model: Any, levels: np.ndarray) -> _Trained:
    D = len(levels)
    with_average = np.vstack([np.eye(D), np.full(D, 1 / D)])
    M = model.kern.rbf.variance[0] * np.asarray(model.kern.coregion.B)
    covariance = with_average @ M @ with_average.T
    covariance[-1, -1] = M.diagonal().mean()  # a new task varies as much as any one, not as their average
    return _Trained(
        lengthscales=np.array(model.kern.rbf.lengthscale),
        inducing=np.array(model.Z[:, :-1]),
        inducing_task=np.array(model.Z[:, -1], dtype=int),
        covariance=covariance,
        levels=with_average @ levels,
        noise=with_average @ np.array(model.likelihood.param_array),
        woodbury_vector=np.array(model.posterior.woodbury_vector).ravel(),
        woodbury_inverse=np.array(model.posterior.woodbury_inv),
    )
