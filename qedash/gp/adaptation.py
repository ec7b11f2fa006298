"""Adds rows to a trained model."""

import numpy as np

from qedash import progress
from qedash.gp.basis import Basis
from qedash.gp.coregion import NOISE_PRIOR_ROWS
from qedash.gp.inputs import Rows
from qedash.gp.posterior import Posterior
from qedash.gp.statistics import Statistics, summarise, times


def adapt(basis: Basis, posterior: Posterior, rows: Rows, new_tasks: np.ndarray) -> Posterior:
    """Add rows. The `new_tasks` among their tasks are still copies of the typical task."""
    tasks = np.unique(rows.task)
    with progress.stage(0):  # too brief to move the caller's bar
        stats = summarise(rows, basis.kernel).projected(basis.projection)
        return _introduce(posterior, new_tasks, stats.take(np.isin(tasks, new_tasks))).updated(tasks, stats)


def _introduce(posterior: Posterior, tasks: np.ndarray, stats: Statistics) -> Posterior:
    """Regress each new task on the shared factors, to give it loadings and a noise of its own."""
    G, spread, typical_noise = posterior.factors, posterior.spread, posterior.noise[-1]
    precision, linear = G @ stats.P @ G.T / typical_noise, stats.b @ G.T / typical_noise
    covariance = spread @ np.linalg.inv(np.eye(len(G)) + precision @ spread)  # of the loadings

    result = posterior.take(np.arange(len(posterior.H)))  # a copy of every task's arrays
    result.H[tasks] += times(covariance, linear - precision @ posterior.H[-1])
    result.alpha[tasks] += np.einsum("drr->d", covariance).clip(0)
    result.weights[tasks] = result.H[tasks] @ G
    squares = stats.residual_squares(result.weights[tasks]) + NOISE_PRIOR_ROWS * typical_noise
    result.noise[tasks] = squares / (stats.count - 1 + NOISE_PRIOR_ROWS)
    result.seen.count[tasks] *= result.noise[tasks] / typical_noise  # keeps the prior variance of the level
    return result
