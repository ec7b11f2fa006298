"""Posterior draws of the correlations between tasks, by Gibbs sampling with the kernel fixed.

The fit shrinks a small task towards the others, which predicts best. Here the prior is wider, so that
only a task's own rows can make a relationship look certain: a loading is as likely negative as
positive, any task may have loadings unlike the others' or a large private part, and there is one more
factor than the fit chose.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.sparse import csr_array

from qedash import progress
from qedash.gp.basis import Basis
from qedash.gp.factors import coupled, outer
from qedash.gp.inputs import Rows, rows_by_task
from qedash.gp.posterior import Posterior
from qedash.gp.spectra import LEADING, Spectra, normalised
from qedash.gp.statistics import times
from qedash.threads import single_threaded

if TYPE_CHECKING:
    from qedash.gp.fast import FastEngine

_BURN_IN = 60
_MAVERICK = (
    0.3  # the prior probability that a task's loadings, or its private variance, are unlike the others'
)
_CHECKED_ROWS, _CHECKED_BLOCKS = 600, 30  # of each task, at least, if it has them
_BORROWED_FREEDOM = 10  # what the team's design effect counts for in a task's
_MOST_LEVERAGE = 0.9


def kernel_correlations(posterior: Posterior, n: int, rng: np.random.Generator) -> np.ndarray:
    """Draws of M, normalised, [n, D, D]."""
    return _sample(_Chain.kernel_covariance, posterior, n, rng)


def effort_correlations(posterior: Posterior, n: int, rng: np.random.Generator) -> np.ndarray:
    """Draws of the correlation between the tasks' functions over the training rows, [n, D, D]."""
    return _sample(_Chain.effort_covariance, posterior, n, rng)


@single_threaded
def robust_effort_correlations(
    gp: FastEngine, X: np.ndarray, y: np.ndarray, tasks: np.ndarray, blocks: np.ndarray, n: int, seed: int
) -> np.ndarray:
    """`effort_correlations` for noise that varies from row to row, or is alike within `blocks`.

    The model takes a task's errors for independent and equal in size. Its training rows, which are passed
    here, show how much less they really say, and the chain multiplies the task's noise by that.
    """
    rng = np.random.default_rng(seed)
    checked = _some_blocks(tasks, blocks, rng)
    rows = gp._labelled_rows(X[checked], y[checked], tasks[checked])
    effects = _design_effects(gp._basis, gp._posterior, rows, blocks[checked])
    return _sample(_Chain.effort_covariance, gp._posterior, n, rng, effects)


class _DesignEffects(NamedTuple):
    size: np.ndarray  # [D], the variance of each fitted function, over what the model takes it to be
    freedom: np.ndarray  # [D], of that estimate


def _some_blocks(tasks: np.ndarray, blocks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Row numbers. Blocks are kept whole, because a thinned one errs less together."""
    chosen = []
    for own in rows_by_task(tasks).values():
        block = np.unique(blocks[own], return_inverse=True)[1]
        turn = rng.permutation(block.max() + 1)[block]
        last = np.searchsorted(np.bincount(turn).cumsum(), _CHECKED_ROWS)
        chosen.append(own[turn <= max(last, _CHECKED_BLOCKS)])
    return np.concatenate(chosen)


def _design_effects(basis: Basis, posterior: Posterior, rows: Rows, blocks: np.ndarray) -> _DesignEffects:
    """The sandwich estimate of each function's variance over the team's rows, against the model's own."""
    values, vectors = np.linalg.eigh(posterior.seen.P[:-1, :LEADING, :LEADING].sum(0))
    over_rows = vectors * np.sqrt(np.maximum(values, 0))  # |w @ over_rows|² is a function's scatter
    on_kernel, intercepts = posterior.weights @ basis.projection.T, posterior.intercepts
    size, freedom = np.ones(len(posterior.H) - 1), np.zeros(len(posterior.H) - 1)
    for d, own in progress.each(rows_by_task(rows.task).items(), "Checking the errors"):
        kernel = basis.kernel(rows.X[own])
        residual = rows.y[own] - kernel @ on_kernel[d] - intercepts[d]
        phi = kernel @ basis.projection[:, :LEADING] - posterior.seen.centre[d, :LEADING]  # [N, K]
        ratio = (posterior.H[d] @ posterior.H[d] + posterior.alpha[d]) / posterior.noise[d]
        P = posterior.seen.P[d, :LEADING, :LEADING]
        gain = ratio * phi @ np.linalg.inv(np.eye(len(P)) + ratio * P)  # how a label moves w, [N, K]
        influence = gain @ over_rows
        block = np.unique(blocks[own], return_inverse=True)[1]
        members = csr_array((np.ones(len(own)), (block, np.arange(len(own)))))  # [B, N]
        counts = np.bincount(block)
        # The fit has absorbed a part of each error. Dividing as a jackknife does puts it back (HC3).
        row_left = 1 - np.minimum((gain * phi).sum(1), _MOST_LEVERAGE)
        block_left = 1 - np.minimum(((members @ gain) * (members @ phi)).sum(1) / counts, _MOST_LEVERAGE)
        found = ((members @ (influence * residual[:, None])) ** 2).sum(1) / block_left**2  # [B]
        assumed = members @ (influence**2).sum(1) * np.mean(residual**2 / row_left)
        if len(counts) > 1 and assumed.sum() > 0 and found.sum() > 0:
            size[d] = found.sum() / assumed.sum()
            scatter = ((found - size[d] * assumed) ** 2).sum() / found.sum() ** 2
            freedom[d] = min(2 / max(scatter, 1e-12), len(counts) - 1)
    team = (freedom @ size + _BORROWED_FREEDOM) / (freedom.sum() + _BORROWED_FREEDOM)
    size = (freedom * size + _BORROWED_FREEDOM * team) / (freedom + _BORROWED_FREEDOM)
    return _DesignEffects(np.maximum(size, 1), freedom + _BORROWED_FREEDOM)


def _sample(
    covariance_of: Callable[[_Chain], np.ndarray],
    posterior: Posterior,
    n: int,
    rng: np.random.Generator,
    effects: _DesignEffects | None = None,
) -> np.ndarray:
    chain = _Chain(posterior.take(np.arange(len(posterior.H) - 1)), rng)
    fitted_noise = chain.noise
    samples = np.empty((n, len(chain.H), len(chain.H)))
    for sweep in progress.each(range(-_BURN_IN, n), "Measuring how sure the relationships are"):
        if effects is not None:
            chain.noise = fitted_noise * effects.size * effects.freedom / rng.chisquare(effects.freedom)
        chain.sweep()
        if sweep >= 0:
            covariance = covariance_of(chain)
            deviations = np.sqrt(covariance.diagonal())
            samples[sweep] = np.clip(covariance / deviations / deviations[:, None], -1, 1)
    return samples


class _Chain:
    """H[d, r] ~ N(0, scales[r]²), with scales[r] ~ |N(0, reach[r]²)|.

    The scales are learned from the large tasks, and would pull a small one towards the strongest factor.
    So a task may be a maverick instead, whose loadings all have the widest scale, reach[0].
    """

    def __init__(self, posterior: Posterior, rng: np.random.Generator) -> None:
        # What the trailing basis functions explain is noise to the leading ones.
        trailing = (posterior.diagonal * posterior.weights**2)[:, LEADING:].sum(1) / posterior.seen.count
        self.rng, self.noise = rng, posterior.noise + trailing
        self.spectra = spectra = Spectra(posterior.seen)
        self.scatter = spectra.stats.P.sum(0) + 1e-12 * np.eye(spectra.b.shape[1])
        # With no signal to go by, the prior's scale is the signal that the largest task could just detect.
        detectable = self.noise.mean() / max(spectra.values.max(), 1e-3)
        variance = np.mean((posterior.H**2).sum(1) + posterior.alpha) + detectable
        spare = rng.normal(0, 0.1 * np.sqrt(variance), len(self.noise))
        self.H = np.column_stack([posterior.H, spare])
        self.reach = np.sqrt(variance) / np.arange(1, self.H.shape[1] + 1)
        self.scales = np.sqrt((self.H**2).mean(0)) + 0.01 * self.reach
        self.ratio = np.abs(spectra.ratios - (posterior.alpha / self.noise)[:, None]).argmin(1)  # on the grid

        share = spectra.ratios * self.noise.mean() / variance  # of a typical task's variance
        self.wide = normalised(0.25 * np.log(share) - 0.25 * share)
        maverick = normalised(0.5 * np.log(share) - 0.5 * share)
        self.priors = (1 - _MAVERICK) * spectra.ratio_priors() + _MAVERICK * maverick  # [L, L]

    def kernel_covariance(self) -> np.ndarray:
        return self.H @ self.H.T + np.diag(self.spectra.ratios[self.ratio] * self.noise)

    def effort_covariance(self) -> np.ndarray:
        """Draws the private parts too, which the chain itself has integrated out."""
        spectra, ratio = self.spectra, self.spectra.ratios[self.ratio, None]
        variance = ratio / (1 + ratio * spectra.values)  # in units of the noise
        private = self.rng.normal(variance * self._residual(), np.sqrt(variance * self.noise[:, None]))
        weights = self.H @ self.G + times(spectra.vectors, private)
        return weights @ self.scatter @ weights.T

    def _residual(self) -> np.ndarray:
        return self.spectra.b - self.spectra.values * self.spectra.rotated(self.H @ self.G)

    def sweep(self) -> None:
        S, t = self.spectra.evidence(np.eye(len(self.wide))[self.ratio], self.noise)
        self._draw_factors(S, t)
        precision, linear = self.G @ S @ self.G.T, t @ self.G.T  # of each task's loadings
        self._draw_mavericks(precision, linear)
        self.H = self._gaussian(precision + self._task_scales()[:, None] ** -2 * np.eye(len(self.G)), linear)
        self._draw_scales(precision, linear)
        self._trade_with_factors()
        self._draw_ratios()

    def _draw_factors(self, S: np.ndarray, t: np.ndarray) -> None:
        linear = (self.H.T @ t).ravel()
        root = np.linalg.cholesky(np.eye(len(linear)) + coupled(outer(self.H), S))
        whitened = solve_triangular(root, linear, lower=True, check_finite=False) + self.rng.standard_normal(
            len(linear)
        )
        self.G = solve_triangular(root, whitened, lower=True, trans="T", check_finite=False).reshape(
            self.H.shape[1], -1
        )

    def _task_scales(self) -> np.ndarray:
        return np.where(self.maverick[:, None], self.reach[0], self.scales)  # [D, R]

    def _draw_mavericks(self, precision: np.ndarray, linear: np.ndarray) -> None:
        """With the loadings integrated out."""
        scales = np.array([np.full_like(self.scales, self.reach[0]), self.scales])[:, None]  # [2, 1, R]
        A, a = np.eye(len(self.G)) + precision * scales[..., None] * scales[..., None, :], linear * scales
        evidence = (a * np.linalg.solve(A, a[..., None])[..., 0]).sum(-1) - np.linalg.slogdet(A)[1]  # [2, D]
        log_odds = 0.5 * (evidence[0] - evidence[1])
        self.maverick = self.rng.logistic(size=len(linear)) < log_odds + np.log(_MAVERICK / (1 - _MAVERICK))

    def _draw_scales(self, precision: np.ndarray, linear: np.ndarray) -> None:
        """First with H fixed, which mixes well on strong data, then with H / scales fixed, for weak data."""
        usual = ~self.maverick
        H = self.H[usual]
        if len(H) > 1:
            proposed = np.sqrt((H**2).sum(0) / self.rng.chisquare(len(H) - 1, len(self.scales)))
            self.scales = np.where(
                self._accept(self._log_prior(proposed) - self._log_prior(self.scales)), proposed, self.scales
            )
        unit = self.H / self.scales * usual[:, None]
        signed = self._gaussian(
            (outer(unit) * precision).sum(0) + np.diag(self.reach**-2), (unit * linear).sum(0)
        )
        self.H[usual], self.scales = unit[usual] * signed, np.abs(signed)

    def _trade_with_factors(self) -> None:
        """Stretch and shear the factors against H. The likelihood stays the same, so the priors decide."""
        G, H = self.G, self.H
        R, K = G.shape
        stretch = np.sqrt(self.rng.chisquare(K, R) / (G**2).sum(1))
        odds = self._log_prior(self.scales / stretch) - self._log_prior(self.scales) - np.log(stretch)
        unusual = H[self.maverick] / self.reach[0]  # their scale does not stretch with them
        odds -= len(unusual) * np.log(stretch) + 0.5 * (unusual**2).sum(0) * (stretch**-2 - 1)
        stretch = np.where(self._accept(odds), stretch, 1)
        G *= stretch[:, None]
        H /= stretch
        self.scales = self.scales / stretch
        weights = self._task_scales() ** -2
        for r, s in zip(*np.nonzero(1 - np.eye(R)), strict=True):
            precision = G[s] @ G[s] + H[:, r] ** 2 @ weights[:, s]
            linear = (H[:, r] * H[:, s]) @ weights[:, s] - G[r] @ G[s]
            shear = self.rng.normal(linear / precision, precision**-0.5)
            G[r] += shear * G[s]
            H[:, s] -= shear * H[:, r]

    def _draw_ratios(self) -> None:
        """The tasks' common centre with their own ratios summed out, and then each task's."""
        spectra = self.spectra
        likelihood = normalised(spectra.log_likelihood(spectra.explained(self._residual() ** 2), self.noise))
        centre = self._choose(normalised(np.log(likelihood @ self.priors.T).sum(0) + np.log(self.wide)))
        self.ratio = self._choose(likelihood * self.priors[centre])

    def _log_prior(self, scales: np.ndarray) -> np.ndarray:
        return -0.5 * (scales / self.reach) ** 2

    def _accept(self, log_odds: np.ndarray) -> np.ndarray:
        return -self.rng.standard_exponential(len(log_odds)) < log_odds

    def _choose(self, weights: np.ndarray) -> np.ndarray:
        cumulative = weights.cumsum(-1)
        return (cumulative < cumulative[..., -1:] * self.rng.random((*weights.shape[:-1], 1))).sum(-1)

    def _gaussian(self, precision: np.ndarray, linear: np.ndarray) -> np.ndarray:
        noisy = linear + times(np.linalg.cholesky(precision), self.rng.standard_normal(linear.shape))
        return np.linalg.solve(precision, noisy[..., None])[..., 0]
