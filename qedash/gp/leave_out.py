"""What the model would have predicted for a group of training rows had it seen none of them.

With Σ the posterior covariance of the group's expected labels and D its noise, taking the group out moves
their mean by -Σ (D - Σ)⁻¹ (y - mean) and adds Σ (D - Σ)⁻¹ Σ to their covariance.
"""

import numpy as np
from scipy.linalg import solve_triangular

from qedash import progress
from qedash.gp.basis import Basis
from qedash.gp.inputs import Rows, rows_by_task
from qedash.gp.posterior import Posterior
from qedash.gp.prediction import moments
from qedash.gp.repeats import repeat_groups, repeat_weights

_FEWEST_BUNDLES = 20
_BUNDLE_ROWS = 100  # small groups are taken out together, which saves time and changes little
_MOST_ROWS = 400  # of a larger group, these stand for all
_LEAST_LEFT = 0.002  # of D - Σ, which can even be negative, since Σ is approximate for a large team


def without_own_group(basis: Basis, posterior: Posterior, rows: Rows, groups: np.ndarray) -> np.ndarray:
    """The mean, the variance within the basis and the variance outside it, [3, N]."""
    result = moments(basis, posterior, rows.X, rows.task)
    residuals = rows.y - result[0]
    precisions = repeat_weights(repeat_groups(rows.X), residuals) / posterior.noise[rows.task]  # D⁻¹
    root = np.linalg.cholesky(posterior.precision)
    C = {d: posterior.left_to_others(d) for d in np.unique(rows.task).tolist()}
    bundles = np.unique(groups, return_inverse=True)[1] % max(_FEWEST_BUNDLES, len(groups) // _BUNDLE_ROWS)
    for own in progress.each(rows_by_task(bundles).values(), "Calibrating the intervals"):
        some = np.linspace(0, len(own) - 1, min(len(own), _MOST_ROWS)).astype(int)
        scale = np.sqrt(precisions[own[some]] * len(own) / len(some))  # [m]
        covariance = _covariance(basis, posterior, root, C, rows.take(own), some) * scale  # [n, m]
        leverages, directions = np.linalg.eigh(covariance[some] * scale[:, None])
        covariance, gains = covariance @ directions, 1 / np.maximum(np.abs(1 - leverages), _LEAST_LEFT)
        result[0, own] -= covariance @ (gains * (directions.T @ (scale * residuals[own[some]])))
        result[1, own] += covariance**2 @ gains
    return result


def _covariance(
    basis: Basis,
    posterior: Posterior,
    root: np.ndarray,
    C: dict[int, np.ndarray],
    rows: Rows,
    some: np.ndarray,
) -> np.ndarray:
    """Σ between all of the rows and some of them, [n, m]."""
    task = rows.task
    phi = basis(rows.X) - posterior.seen.centre[task]  # [n, K]
    left = np.empty_like(phi)
    for d, own in rows_by_task(task).items():
        left[own] = phi[own] @ C[d]
    on_factors = (posterior.H[task][:, :, None] * left[:, None, :]).reshape(len(task), -1)  # [n, R K]
    shared = solve_triangular(root, on_factors.T, lower=True, check_finite=False)
    private = posterior.alpha[task, None] * (left @ phi[some].T) + posterior.level_variance[task, None]
    return shared.T @ shared[:, some] + private * (task[:, None] == task[some])
