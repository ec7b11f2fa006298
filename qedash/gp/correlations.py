"""Posterior draws of the correlations between tasks, by Gibbs sampling with the kernel fixed.

The fit shrinks a small task towards the others, which predicts best. Here the prior is wider, so that
only a task's own rows can make a relationship look certain: a loading is as likely negative as
positive, any task may have a large private part, and there is one more factor than the fit chose.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solve_triangular

from qedash import progress
from qedash.gp.factors import coupled, outer
from qedash.gp.posterior import Posterior
from qedash.gp.spectra import LEADING, Spectra, normalised
from qedash.gp.statistics import times

_BURN_IN = 60
_MAVERICK = 0.3  # the prior probability that a task's private variance is unlike the others'


def kernel_correlations(posterior: Posterior, n: int, rng: np.random.Generator) -> np.ndarray:
    """Draws of M, normalised, [n, D, D]."""
    return _sample(_Chain.kernel_covariance, posterior, n, rng)


def effort_correlations(posterior: Posterior, n: int, rng: np.random.Generator) -> np.ndarray:
    """Draws of the correlation between the tasks' functions over the training rows, [n, D, D]."""
    return _sample(_Chain.effort_covariance, posterior, n, rng)


def _sample(
    covariance_of: Callable[[_Chain], np.ndarray], posterior: Posterior, n: int, rng: np.random.Generator
) -> np.ndarray:
    chain = _Chain(posterior.take(np.arange(len(posterior.H) - 1)), rng)
    samples = np.empty((n, len(chain.H), len(chain.H)))
    for sweep in progress.each(range(-_BURN_IN, n), "Measuring how sure the relationships are"):
        chain.sweep()
        if sweep >= 0:
            covariance = covariance_of(chain)
            deviations = np.sqrt(covariance.diagonal())
            samples[sweep] = np.clip(covariance / deviations / deviations[:, None], -1, 1)
    return samples


class _Chain:
    """H[d, r] ~ N(0, scales[r]²), with scales[r] ~ |N(0, reach[r]²)|."""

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
        self.H = self._gaussian(precision + np.diag(self.scales**-2), linear)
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

    def _draw_scales(self, precision: np.ndarray, linear: np.ndarray) -> None:
        """First with H fixed, which mixes well on strong data, then with H / scales fixed, for weak data."""
        proposed = np.sqrt((self.H**2).sum(0) / self.rng.chisquare(len(self.H) - 1, len(self.scales)))
        self.scales = np.where(
            self._accept(self._log_prior(proposed) - self._log_prior(self.scales)), proposed, self.scales
        )
        unit = self.H / self.scales
        signed = self._gaussian(
            (outer(unit) * precision).sum(0) + np.diag(self.reach**-2), (unit * linear).sum(0)
        )
        self.H, self.scales = unit * signed, np.abs(signed)

    def _trade_with_factors(self) -> None:
        """Stretch and shear the factors against H. The likelihood stays the same, so the priors decide."""
        G, H = self.G, self.H
        R, K = G.shape
        stretch = np.sqrt(self.rng.chisquare(K, R) / (G**2).sum(1))
        odds = self._log_prior(self.scales / stretch) - self._log_prior(self.scales) - np.log(stretch)
        stretch = np.where(self._accept(odds), stretch, 1)
        G *= stretch[:, None]
        H /= stretch
        self.scales = self.scales / stretch
        for r, s in zip(*np.nonzero(1 - np.eye(R)), strict=True):
            precision = G[s] @ G[s] + H[:, r] @ H[:, r] / self.scales[s] ** 2
            linear = H[:, r] @ H[:, s] / self.scales[s] ** 2 - G[r] @ G[s]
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
