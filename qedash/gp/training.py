"""The steps of a fit, from scaled rows to a posterior. Importing this module imports GPy."""

from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

import numpy as np

from qedash import progress
from qedash.errors import QedashError
from qedash.gp.basis import Basis, blocks, choose_inducing, whitening
from qedash.gp.coregion import Coregion, learn_coregion, shrunk_noise
from qedash.gp.inputs import Rows
from qedash.gp.kinds import Kernel, Kind
from qedash.gp.lengthscales import learn_kernel
from qedash.gp.posterior import Posterior
from qedash.gp.prediction import means
from qedash.gp.repeats import linear_residuals, repeat_groups, repeat_weights
from qedash.gp.statistics import Statistics, summarise

_MAX_NUMBERS = 200_000_000  # in all tasks' statistics; a fit holds about three copies
_MAX_UNKNOWNS = 6000  # rank times inducing points: the size of the system that couples the tasks
_MAX_AUTO_RANK = 6
_CANDIDATES = 1000
_PILOT_INDUCING = 100
_CORRECTIONS = 3


class Trained(NamedTuple):
    basis: Basis
    posterior: Posterior
    seconds: float


def train(
    rows: Rows, kind: Kind, sizes: list[int], rank: int | None, rng: np.random.Generator
) -> list[Trained]:
    """A model for each of the rising `sizes`, all with the hyperparameters of the last."""
    *smaller, size = sizes
    ranks = _affordable_ranks(rows, size, rank)
    started = perf_counter()
    with progress.stage(0.6 if smaller else 1):
        with progress.stage(0.45):
            rows, kernel, inducing = _weights_and_kernel(rows, kind, size, rng)
        shared_seconds = perf_counter() - started
        with progress.stage(0.3):
            basis, stats = read_rows(rows, kernel.lengthscales, inducing)
        resumed = perf_counter()
        with progress.stage(0.15):
            coregion = learn_coregion(stats, kernel, kind, ranks)
        shared_seconds += perf_counter() - resumed
        with progress.stage():
            largest = Trained(basis, _corrected_posterior(stats, coregion), perf_counter() - started)

    models = []
    for size in progress.each(smaller):
        started = perf_counter()
        with progress.stage(0.8):
            basis, stats = read_rows(rows, kernel.lengthscales, inducing[:size])
        with progress.stage():
            posterior = _corrected_posterior(stats, coregion)
        models.append(Trained(basis, posterior, shared_seconds + perf_counter() - started))
    return [*models, largest]


def _weights_and_kernel(
    rows: Rows, kind: Kind, size: int, rng: np.random.Generator
) -> tuple[Rows, Kernel, np.ndarray]:
    """The rows with their repeats weighed, the kernel, and up to `size` inducing points."""
    progress.report("Finding repeated segments")
    groups = repeat_groups(rows.X)
    progress.report("Weighing repeated segments")
    rows = rows._replace(weight=repeat_weights(groups, linear_residuals(rows)))
    with progress.stage(0.65):
        kernel = learn_kernel(rows, kind, rng)
    candidates = rows.X[rng.choice(len(rows.y), min(len(rows.y), max(_CANDIDATES, 2 * size)), replace=False)]
    with progress.stage(0.1):
        inducing = candidates[choose_inducing(candidates / kernel.lengthscales, size, rng)]
    if rows.weight.mean() < 0.9:  # what repeats have in common may be no error, only more than a line can fit
        with progress.stage():
            residuals = _pilot_residuals(rows, kernel, inducing[:_PILOT_INDUCING])
        rows = rows._replace(weight=repeat_weights(groups, residuals))
    return rows, kernel, inducing


def _affordable_ranks(rows: Rows, size: int, rank: int | None) -> range:
    tasks, size = int(rows.task.max()) + 1, min(size, len(rows.y))
    if tasks * size**2 > _MAX_NUMBERS:
        most = int(np.sqrt(_MAX_NUMBERS / tasks))
        raise QedashError(f"With {tasks} tasks, at most {most} inducing points fit in memory.")
    if rank is None:
        return range(1, min(_MAX_AUTO_RANK, _MAX_UNKNOWNS // size) + 1)
    if rank * size > _MAX_UNKNOWNS:
        raise QedashError(f"At rank {rank}, at most {_MAX_UNKNOWNS // rank} inducing points fit in memory.")
    return range(rank, rank + 1)


def read_rows(rows: Rows, lengthscales: np.ndarray, inducing: np.ndarray) -> tuple[Basis, Statistics]:
    """The basis is whitened, and turned so that the functions which vary most within tasks come first."""
    basis = Basis(lengthscales, inducing, np.eye(len(inducing)))
    raw = summarise(rows, basis.kernel)
    whiten = whitening(basis.kernel(inducing))
    scatter = np.einsum("d,dij->ij", 1 / np.sqrt(raw.count), raw.P)  # small tasks get more than their share
    projection = whiten @ np.linalg.eigh(whiten.T @ scatter @ whiten)[1][:, ::-1]
    return replace(basis, projection=projection), raw.projected(projection)


def _corrected_posterior(stats: Statistics, coregion: Coregion) -> Posterior:
    """M and the noises come from the leading basis functions, which take what the rest explain for noise.

    Where that matters, their scales are corrected by (12) and (13) of docs/task-matrix.md.
    """
    with progress.stage(0.6):
        posterior = _posterior(stats, coregion)
    for _ in progress.each(range(_CORRECTIONS)):
        w, noise = posterior.weights[:-1], coregion.noise[:-1]  # [D, K], [D]
        chi2 = (stats.yy - (stats.b * w).sum(1)) / noise  # [D]
        if 0.9 < chi2.sum() / stats.count.sum() < 1.1:
            break
        rss, gamma = np.maximum(stats.residual_squares(w), 0), posterior.parameters_used()[:-1]  # [D] each
        s = (max((chi2 - rss / noise).sum(), 0) + 1) / (gamma.sum() + 1)
        coregion = coregion.scaled(s)._replace(
            noise=shrunk_noise(rss, np.maximum(stats.count - 1 - gamma, 0))
        )
        posterior = _posterior(stats, coregion)
    return posterior


def _posterior(stats: Statistics, coregion: Coregion) -> Posterior:
    levels = Statistics.of_point(
        coregion.noise / coregion.level_variance, stats.overall_centre, coregion.level
    )
    usual_gap = float(stats.gap.sum() / stats.count.sum())
    prior = Posterior.prior(coregion.H, coregion.alpha, coregion.noise, coregion.spread, levels, usual_gap)
    return prior.updated(np.arange(len(stats.count)), stats)


def _pilot_residuals(rows: Rows, kernel: Kernel, inducing: np.ndarray) -> np.ndarray:
    """The errors of a small model in which all tasks are equally alike."""
    with progress.stage(0.5):
        basis, stats = read_rows(rows, kernel.lengthscales, inducing)
    each = np.ones(len(stats.count) + 1)
    H = np.sqrt(kernel.shared) * each[:, None]
    alike = Coregion(H, kernel.private * each, kernel.noise * each, np.zeros((1, 1)), 0.0, 1.0)
    with progress.stage(0.1):
        posterior = _posterior(stats, alike)
    pieces = progress.each(blocks(np.arange(len(rows.y))), "Predicting")
    return rows.y - np.concatenate([means(basis, posterior, rows.X[own], rows.task[own]) for own in pieces])
