"""Learns H, α, the noises and the rank from all rows, with the kernel fixed.

The tasks are treated as draws from one population, whose centre and spread are learned too. That
shrinks a small task towards the typical one, and describes a task that has not been seen. Loadings
and private variances are integrated out by variational Bayes, so the bound charges for each rank.
"""

from copy import copy
from typing import NamedTuple

import numpy as np

from qedash import progress
from qedash.gp.factors import Factors, outer
from qedash.gp.kinds import NOISE_FLOOR, Kernel, Kind
from qedash.gp.spectra import Spectra, normalised
from qedash.gp.statistics import Statistics, times

NOISE_PRIOR_ROWS = 10  # a task's noise is shrunk as if by this many typical rows
_RANK_COST = 3.0  # nats by which one more factor must raise the bound
_LEVEL_PRIOR = 0.1  # the variance between levels that is assumed until the tasks show otherwise
_ITERATIONS = 40


class Coregion(NamedTuple):
    """The last row of each [D + 1] array is the typical task."""

    H: np.ndarray  # [D + 1, R]
    alpha: np.ndarray  # [D + 1]
    noise: np.ndarray  # [D + 1]
    spread: np.ndarray  # [R, R], the covariance of H's rows between tasks
    level: float  # the typical task's mean on average material
    level_variance: float  # between tasks

    def scaled(self, factor: float) -> Coregion:
        """With M multiplied by `factor`."""
        return self._replace(
            H=self.H * np.sqrt(factor), alpha=self.alpha * factor, spread=self.spread * factor
        )


def learn_coregion(stats: Statistics, kernel: Kernel, kind: Kind, ranks: range) -> Coregion:
    """Beyond the lowest of `ranks`, factors are added for as long as they pay."""
    highest = min(ranks[-1], len(stats.count)) if kind.shared and kind.private else 1
    best = _Fit(Spectra(stats), kernel, kind)
    for factors in progress.each(range(highest)):
        wider = best.with_another_factor() if factors else best
        wider.converge()
        if factors >= ranks[0] and wider.bound < best.bound + _RANK_COST:
            break
        best = wider
    return best.result()


def shrunk_noise(squares: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Noise variances from squared errors and degrees of freedom, with the typical task's appended."""
    own = (squares + NOISE_FLOOR) / (rows + NOISE_FLOOR)
    say = (rows + NOISE_FLOOR) / (rows + NOISE_PRIOR_ROWS)  # large tasks have an equal say
    typical = np.average(own, weights=say)
    return np.maximum(np.append(say * own + (1 - say) * typical, typical), NOISE_FLOOR)


class _Fit:
    """Coordinate ascent at one rank. Steps replace arrays and never write into them."""

    def __init__(self, spectra: Spectra, kernel: Kernel, kind: Kind) -> None:
        self.spectra, self.kind = spectra, kind
        self.rows = np.maximum(spectra.stats.count - 1, 0)  # the level uses up one
        D = len(self.rows)
        self.centre = np.array([np.sqrt(kernel.shared)])  # [R]
        self.spread = np.array([[0.1 * kernel.shared * kind.private]])  # [R, R]
        self.H = np.tile(self.centre, (D, 1))
        self.HH = outer(self.H)
        self.noise = np.full(D, kernel.noise)
        self.bells = spectra.bells()
        self.prior = self.bells[np.abs(spectra.ratios - kernel.private / kernel.noise).argmin()]
        self.belief = np.tile(self.prior * kind.private, (D, 1))
        self.belief[:, 0] += not kind.private  # the lowest ratio is as good as none
        self.divergence = 0.0  # of the loadings and ratios from their priors
        self.bound = -np.inf

    def converge(self) -> None:
        tolerance = 0.02 + 0.002 * len(self.rows)
        self.bound = -np.inf
        for _ in progress.each(range(_ITERATIONS), "Learning how the tasks relate"):
            before = self.bound
            S, t = self.spectra.evidence(self.belief, self.noise)
            self.factors = Factors.infer(self.H, self.HH, S, t)
            self.bound = self._bound()
            if abs(self.bound - before) < tolerance:
                break
            self.divergence = 0.0
            if self.kind.shared:
                self._update_loadings(S, t)
            self._update_variances()
            if self.kind.shared:
                self._rescale()
        S, t = self.spectra.evidence(self.belief, self.noise)
        self.factors = Factors.infer(self.H, self.HH, S, t)
        self.residual = t - times(S, self.H @ self.factors.mean)  # [D, K]

    def _bound(self) -> float:
        spectra = self.spectra
        private = (self.belief * spectra.log_likelihood(spectra.explained(spectra.b**2), self.noise)).sum()
        alone = -0.5 * (self.rows * np.log(self.noise) + spectra.stats.yy / self.noise).sum()
        return alone + private + self.factors.evidence - self.divergence

    def _update_loadings(self, S: np.ndarray, t: np.ndarray) -> None:
        """Regress each task on the factors, under the population's prior."""
        G, identity = self.factors.mean, np.eye(len(self.centre))
        precision = G @ S @ G.T + self.factors.traces(S)  # [D, R, R]
        linear = t @ G.T  # [D, R]
        for _ in range(3):
            damping = np.linalg.inv(identity + precision @ self.spread)
            force = times(damping, linear - precision @ self.centre).sum(0)
            inertia = (damping @ precision).sum(0) + 1e-3 * identity  # without evidence, the centre stays put
            self.centre = self.centre + np.linalg.solve(inertia, force)
            pull = times(damping, linear - precision @ self.centre)
            offsets, covariance = pull @ self.spread, self.spread @ damping
            self.spread = (outer(offsets) + covariance).mean(0)
        self.H = self.centre + offsets
        self.HH = outer(self.H) + covariance
        traces = np.einsum("drr->", damping - identity)
        self.divergence += 0.5 * (traces + (pull * offsets).sum() - np.linalg.slogdet(damping)[1].sum())

    def _update_variances(self) -> None:
        spectra, G = self.spectra, self.factors.mean
        U, values, b = spectra.vectors, spectra.values, spectra.b
        rotated = G @ U  # [D, R, K]
        shared = np.einsum("dr,drk->dk", self.H, rotated)
        uncertainty = np.einsum("dik,dik->dk", U, self.factors.shared_covariance(self.HH) @ U)
        uncertainty += np.einsum("drk,drk->dk", rotated, (self.HH - outer(self.H)) @ rotated)
        squares = spectra.stats.yy + (values * (shared**2 + uncertainty) - 2 * b * shared).sum(1)
        if self.kind.private:
            explained = spectra.explained((b - values * shared) ** 2 + values**2 * uncertainty)
            log_likelihood = spectra.log_likelihood(explained, self.noise)
            self.prior = self.bells[np.log(normalised(log_likelihood) @ self.bells.T).sum(0).argmax()]
            self.belief = normalised(log_likelihood + np.log(self.prior))
            self.divergence += (self.belief * np.log(self.belief / self.prior)).sum()
            squares = squares - (self.belief * explained).sum(1)
        self.noise = shrunk_noise(np.maximum(squares, 0), self.rows)[:-1]

    def _rescale(self) -> None:
        """Move the factors' own covariance into H (MacKay's update). Plain ascent crawls this way."""
        G, identity = self.factors.mean, np.eye(len(self.centre))
        determined = G.shape[1] * identity - np.einsum("rskk->rs", self.factors.covariance)
        change = _root(G @ G.T + identity) @ np.linalg.inv(_root(determined + identity))
        self.H, self.centre = self.H @ change, self.centre @ change
        self.HH, self.spread = change.T @ self.HH @ change, change.T @ self.spread @ change

    def with_another_factor(self) -> _Fit:
        """Start the new factor on the strongest pattern that the tasks' private parts have in common."""
        directions = self.residual / (np.linalg.norm(self.residual, axis=1, keepdims=True) + 1e-12)
        likeness = directions @ directions.T
        np.fill_diagonal(likeness, 0)
        pattern = np.linalg.eigh(likeness)[1][:, -1]
        floor = 0.01 * (self.H**2).sum(1).mean()
        column = 0.7 * pattern / np.abs(pattern).max() * np.sqrt(self._alpha(self.belief, self.noise) + floor)
        wider = copy(self)
        wider.H = np.column_stack([self.H, column])
        wider.HH = outer(wider.H)
        wider.centre = np.append(self.centre, 0)
        wider.spread = np.pad(self.spread, (0, 1))
        wider.spread[-1, -1] = np.mean(column**2)
        return wider

    def _alpha(self, belief: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return noise * np.exp(belief @ np.log(self.spectra.ratios)) * self.kind.private

    def result(self) -> Coregion:
        noise = np.append(self.noise, shrunk_noise(self.noise * self.rows, self.rows)[-1])
        alpha = self._alpha(np.vstack([self.belief, self.prior]), noise)
        weights = self.H @ self.factors.mean + alpha[:-1, None] * self.residual
        # Doubt about a loading is variance too.
        alpha[:-1] += np.einsum("drr->d", self.HH - outer(self.H)).clip(0)
        levels = _population_of_levels(self.spectra.stats, weights, self.noise)
        return Coregion(np.vstack([self.H, self.centre]), alpha, noise, self.spread, *levels)


def _population_of_levels(stats: Statistics, weights: np.ndarray, noise: np.ndarray) -> tuple[float, float]:
    """A random-effects estimate of the mean and the variance of the tasks' levels."""
    levels = stats.mean - np.einsum("dk,dk->d", stats.centre - stats.overall_centre, weights)
    between = _LEVEL_PRIOR
    for _ in range(30):
        trust = between / (between + noise / stats.count)
        typical = np.average(levels, weights=trust)
        between = (((trust * (levels - typical)) ** 2).sum() + 2 * _LEVEL_PRIOR) / (trust.sum() + 1)
    return float(typical), between * (1 + 1 / trust.sum())  # the mean is itself uncertain


def _root(matrix: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(values) @ vectors.T
