"""The sparse multitask GP as a GPy model. GPy holds the parameters; the inference is ours."""

import GPy
import numpy as np

from qedash.gp.basis import rbf_kernel, whitening
from qedash.gp.bound import collapsed_bound
from qedash.gp.inputs import rows_by_task
from qedash.gp.statistics import Statistics, stacked


class SharedInducingGP(GPy.Model):
    """`SparseGPCoregionalizedRegression` with the inducing inputs `Z` given to every task.

    The bound is the same, at about the cost of a single task's. `rbf`, `coregion` and `noise` take
    GPy's constraints and priors.

    Parameters
    ----------
    X, y, tasks : ndarray
        Scaled features, scaled labels, and each row's task, numbered from 0.
    Z : ndarray of shape (points, features)
        The inducing inputs.
    rbf : GPy.kern.RBF
        With a lengthscale for each feature.
    coregion : GPy.kern.Coregionalize
        Its W is H, and its kappa is α.
    noise : GPy.Param
        A variance for each task.
    free_levels : bool, default=False
        Add an unknown constant to each task, and integrate it out.
    weights : ndarray of shape (rows,), optional
        A row with a weight of ½ counts as half an observation.
    trace : bool, default=True
        Without its trace term, the bound is the evidence of the model that makes the predictions (DTC).

    Examples
    --------
    >>> import GPy
    >>> import numpy as np
    >>> X, tasks = np.linspace(-2, 2, 20)[:, None], np.arange(20) % 2
    >>> parts = GPy.kern.RBF(1, ARD=True), GPy.kern.Coregionalize(1, 2), GPy.Param("noise", np.ones(2))
    >>> bool(SharedInducingGP(X, np.sin(X[:, 0]), tasks, X[::4], *parts).checkgrad())
    True
    """

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        tasks: np.ndarray,
        Z: np.ndarray,
        rbf: GPy.kern.RBF,
        coregion: GPy.kern.Coregionalize,
        noise: GPy.Param,
        *,
        free_levels: bool = False,
        weights: np.ndarray | None = None,
        trace: bool = True,
    ) -> None:
        super().__init__("shared_inducing_gp")
        weights = np.ones(len(y)) if weights is None else weights
        self._tasks = [(X[own], y[own], weights[own]) for own in rows_by_task(tasks).values()]
        self.Z, self.free_levels, self.trace = Z, free_levels, trace
        self.rbf, self.coregion, self.noise = rbf, coregion, noise
        self.link_parameters(self.rbf, self.coregion, self.noise)

    def log_likelihood(self) -> float:
        """The bound at the current parameters."""
        return self._bound

    def parameters_changed(self) -> None:
        """Compute the bound and its gradients. GPy calls this whenever a parameter changes."""
        lengthscales, variance = self.rbf.lengthscale.values, self.rbf.variance.values[0]
        W, kappa = self.coregion.W.values, self.coregion.kappa.values
        Z = self.Z / lengthscales
        Kmm = rbf_kernel(Z, Z)
        whiten = whitening(Kmm)
        kernels = [rbf_kernel(X / lengthscales, Z) for X, _, _ in self._tasks]  # [N_d, M] each
        raw = stacked(
            [Statistics.of_block(Knm, y, w) for Knm, (_, y, w) in zip(kernels, self._tasks, strict=True)]
        )
        centred = raw.projected(whiten)
        plain = _about_zero(centred)
        stats = _with_free_levels(centred) if self.free_levels else plain

        bound = collapsed_bound(
            stats, self.trace * centred.gap, np.sqrt(variance) * W, variance * kappa, self.noise.values
        )
        self._bound = bound.value
        self.noise.gradient = bound.noise
        self.coregion.W.gradient = np.sqrt(variance) * bound.H
        self.coregion.kappa.gradient = variance * bound.alpha
        self.rbf.variance.gradient = 0.5 * (W * bound.H).sum() / np.sqrt(variance) + kappa @ bound.alpha

        by_gap = self.trace * bound.gap
        by_whitened_Kmm = (
            np.tensordot(by_gap, plain.P, 1) - (stats.P @ bound.P).sum(0) - 0.5 * stats.b.T @ bound.b
        )
        by_log_lengthscale = _through_rbf(whiten @ by_whitened_Kmm @ whiten.T * Kmm, Z, Z)
        for d, ((X, y, w), Knm) in enumerate(zip(self._tasks, kernels, strict=True)):
            by_Knm = Knm @ (2 * whiten @ (bound.P[d] - by_gap[d] * np.eye(len(Z))) @ whiten.T)
            slopes = np.array([bound.b[d], -2 * stats.centre[d] @ bound.P[d]]) @ whiten.T
            by_Knm += np.column_stack([y - stats.mean[d], np.ones(len(y))]) @ slopes
            by_Knm *= Knm
            by_Knm *= w[:, None]
            by_log_lengthscale += _through_rbf(by_Knm, X / lengthscales, Z)
        self.rbf.lengthscale.gradient = by_log_lengthscale / lengthscales


def _with_free_levels(stats: Statistics) -> Statistics:
    """The level uses up one observation."""
    return stats._replace(count=np.maximum(stats.count - 1, 0))


def _about_zero(stats: Statistics) -> Statistics:
    count, centre, mean = stats.count, stats.centre, stats.mean
    P = stats.P + np.einsum("d,di,dj->dij", count, centre, centre)
    b = stats.b + (count * mean)[:, None] * centre
    return Statistics(count, np.zeros_like(centre), np.zeros_like(mean), P, b, stats.yy + count * mean**2)


def _through_rbf(by_log_kernel: np.ndarray, A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The gradient by the log lengthscales: Σ_ij by_log_kernel[i, j] (A[i] - B[j])², without the pairs."""
    cross = np.einsum("jf,jf->f", by_log_kernel.T @ A, B)
    return by_log_kernel.sum(1) @ A**2 + by_log_kernel.sum(0) @ B**2 - 2 * cross
