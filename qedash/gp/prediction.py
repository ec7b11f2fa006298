"""Means, variances and joint draws from a posterior, a block of rows at a time."""

import numpy as np
from scipy.linalg import solve_triangular

from qedash.gp.basis import Basis, blocks
from qedash.gp.inputs import rows_by_task
from qedash.gp.posterior import Posterior


def means(basis: Basis, posterior: Posterior, X: np.ndarray, task: np.ndarray) -> np.ndarray:
    on_kernel = posterior.weights @ basis.projection.T  # [T, M]
    result = posterior.intercepts[task]
    for block in blocks(np.arange(len(X))):
        result[block] += np.einsum("nm,nm->n", basis.kernel(X[block]), on_kernel[task[block]])
    return result


def moments(basis: Basis, posterior: Posterior, X: np.ndarray, task: np.ndarray) -> np.ndarray:
    """The mean, the variance within the basis and the variance outside it, [3, N]."""
    result = np.empty((3, len(X)))
    for d, own in rows_by_task(task).items():
        covariance = posterior.weight_covariance(d)
        for block in blocks(own):
            phi = basis(X[block])
            result[2, block] = posterior.missed_variance(d, phi)
            phi -= posterior.seen.centre[d]
            result[0, block] = posterior.seen.mean[d] + phi @ posterior.weights[d]
            result[1, block] = posterior.level_variance[d] + np.einsum("nk,nk->n", phi @ covariance, phi)
    return result


def draws(
    basis: Basis, posterior: Posterior, X: np.ndarray, task: np.ndarray, n: int, rng: np.random.Generator
) -> np.ndarray:
    """[n, N]. What lies outside the basis is drawn for each row alone."""
    R, K = posterior.factors.shape
    root = np.linalg.cholesky(posterior.precision)
    factors = solve_triangular(root, rng.standard_normal((R * K, n)), lower=True, trans="T").reshape(R, K, n)
    result = np.empty((n, len(X)))
    for d, own in rows_by_task(task).items():
        C = posterior.left_to_others(d)
        private = np.sqrt(posterior.alpha[d]) * np.linalg.cholesky(C) @ rng.standard_normal((K, n))
        weights = posterior.weights[d] + (C @ np.tensordot(posterior.H[d], factors, 1) + private).T  # [n, K]
        if d == len(posterior.H) - 1:
            weights += rng.multivariate_normal(np.zeros(R), posterior.spread, n) @ posterior.factors
        levels = rng.normal(posterior.seen.mean[d], np.sqrt(posterior.level_variance[d]), (n, 1))
        for block in blocks(own):
            phi = basis(X[block])
            missed = np.sqrt(posterior.missed_variance(d, phi)) * rng.standard_normal((n, len(block)))
            result[:, block] = levels + weights @ (phi - posterior.seen.centre[d]).T + missed
    return result
