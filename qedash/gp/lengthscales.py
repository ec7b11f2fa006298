"""Learns the kernel on a subsample with few inducing points, which is all that it needs."""

from collections.abc import Callable
from itertools import count

import GPy
import numpy as np
from GPy.inference.optimization import Optimizer
from scipy.linalg import block_diag
from scipy.optimize import Bounds, minimize

from qedash import progress
from qedash.gp.basis import choose_inducing
from qedash.gp.gpy_model import SharedInducingGP
from qedash.gp.inputs import Rows, rows_by_task
from qedash.gp.kinds import Kernel, Kind

_ROWS = 10_000
_ROWS_PER_TASK = 200  # with more tasks than can have this many, the smallest are left out
_INDUCING = (48, 80)  # from small data to large
_INDUCING_FOR_DETAIL = 160
_EVALUATIONS = 25
_REACH = 6.0  # how far the logarithm of a parameter may move
_PRIOR_SPREAD = 0.8  # of the log lengthscales


def learn_kernel(rows: Rows, kind: Kind, rng: np.random.Generator) -> Kernel:
    """All tasks get the same shared variance, private variance and noise here; the next step parts them."""
    sample = _subsample(rows, rng)
    tasks, F = sample.task.max() + 1, sample.X.shape[1]
    typical = 2 * np.sqrt(F)
    candidates = rng.permutation(sample.X)[: 4 * _INDUCING_FOR_DETAIL]
    with progress.stage(0.02):
        inducing = candidates[choose_inducing(candidates * 2 / np.sqrt(F), _INDUCING_FOR_DETAIL, rng)]
    size = int(np.clip(0.6 * np.sqrt(len(rows.y)), *_INDUCING))

    each = np.ones((tasks, 1))
    private = (0.1 if kind.shared else 0.5) * kind.private
    rbf = GPy.kern.RBF(F, lengthscale=np.full(F, typical / 3), ARD=True)
    coregion = GPy.kern.Coregionalize(1, tasks, W=0.8 * kind.shared * each, kappa=np.full(tasks, private))
    noise = GPy.Param("noise", np.full(tasks, 0.7))
    directions = []  # for each free parameter, how the optimiser's steps move its logarithm
    for parameter, steps in [
        (rbf.variance, None),
        (rbf.lengthscale, 0.5 * np.eye(F)),
        (coregion.W, 0.25 * each if kind.shared else None),
        (coregion.kappa, 0.5 * each if kind.private else None),
        (noise, 2 * each / np.sqrt(sample.weight.sum())),
    ]:
        parameter.unconstrain()
        if steps is None:
            parameter.fix()
        else:
            parameter.constrain(GPy.constraints.Exponent())
            directions.append(steps)
    rbf.lengthscale.set_prior(GPy.priors.LogGaussian(np.log(typical), _PRIOR_SPREAD), warning=False)

    # The trace term would smooth the kernel to suit these few inducing points.
    model = SharedInducingGP(
        *sample[:3],
        inducing[:size],
        rbf,
        coregion,
        noise,
        free_levels=True,
        weights=sample.weight,
        trace=False,
    )
    _leave_the_plateau(model)
    with progress.stage(0.7):
        model.optimize(_TiedLbfgs(block_diag(*directions)))
    clean_or_wiggly = model.noise[0] < 0.2 or model.rbf.lengthscale.values.min() < 0.5
    if clean_or_wiggly and len(inducing) > size:  # there may be finer detail to find
        model.Z = inducing
        with progress.stage():
            model.optimize(_TiedLbfgs(block_diag(*directions)))
    return Kernel(
        model.rbf.lengthscale.values.copy(),
        shared=float(model.coregion.W[0, 0] ** 2),
        private=float(model.coregion.kappa[0]),
        noise=float(model.noise[0]),
    )


def _leave_the_plateau(model: SharedInducingGP) -> None:
    """To long lengthscales a wiggly function looks like noise, with no gradient, so try shorter ones."""
    start, objective = model.rbf.lengthscale.values.copy(), model.objective_function()
    model.rbf.lengthscale[:] = start / 3
    if model.objective_function() > objective:
        model.rbf.lengthscale[:] = start


def _subsample(rows: Rows, rng: np.random.Generator) -> Rows:
    """An equal share for each task, where what small tasks cannot fill goes to the larger ones."""
    members = sorted(rows_by_task(rows.task).values(), key=len, reverse=True)
    sizes = np.array([len(own) for own in members])
    caps = np.arange(_ROWS_PER_TASK, _ROWS + 1, 20)
    cap = caps[np.searchsorted(np.minimum(sizes, caps[:-1, None]).sum(1), _ROWS)]
    kept = members[: np.searchsorted(np.cumsum(np.minimum(sizes, cap)), _ROWS) + 1]
    sample = rows.take(np.concatenate([rng.choice(own, min(cap, len(own)), replace=False) for own in kept]))
    return sample._replace(task=np.unique(sample.task, return_inverse=True)[1])


class _TiedLbfgs(Optimizer):
    """L-BFGS along the columns of `directions`, which tie parameters and even out their curvature."""

    def __init__(self, directions: np.ndarray) -> None:
        super().__init__(max_iters=_EVALUATIONS)
        self.directions = directions

    def opt(
        self, x_init: np.ndarray, f_fp: Callable[[np.ndarray], tuple[float, np.ndarray]], **unused: object
    ) -> None:
        evaluations = count()

        def objective(steps: np.ndarray) -> tuple[float, np.ndarray]:
            progress.report("Learning which features matter", next(evaluations) / self.max_iters)
            value, gradient = f_fp(x_init + self.directions @ steps)
            return value, gradient @ self.directions

        reach = _REACH / self.directions.max(0)
        # With one side open, L-BFGS-B makes its first step a short one instead of jumping to the bounds.
        bounds = Bounds(-reach, np.append(reach[:-1], np.inf))
        result = minimize(
            objective,
            np.zeros(len(reach)),
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"maxfun": self.max_iters, "gtol": 0.2, "maxcor": 30},
        )
        self.x_opt, self.f_opt, self.status = x_init + self.directions @ result.x, result.fun, result.message
