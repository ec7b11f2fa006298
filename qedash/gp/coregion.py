"""Learns H, α, the noises and the rank from all rows, with the kernel fixed.

The tasks' loadings are draws from one population, H_d ~ N(μ, Σ), and so are their ratios λ_d = α_d / σ²_d.
Both are integrated out by variational Bayes. The symbols and equation numbers are those of
docs/task-matrix.md.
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
_LEVEL_PRIOR = 0.1  # τ₀², the variance between levels that is assumed until the tasks show otherwise
_ITERATIONS = 40


class Coregion(NamedTuple):
    """The last row of each [D + 1] array is the typical task."""

    H: np.ndarray  # [D + 1, R]
    alpha: np.ndarray  # [D + 1]
    noise: np.ndarray  # [D + 1]
    spread: np.ndarray  # [R, R], Σ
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
    best = _VariationalFit(Spectra(stats), kernel, kind)
    for rank in progress.each(range(1, highest + 1)):
        trial = best.with_another_factor() if rank > 1 else best
        trial.converge()
        if rank > ranks[0] and trial.bound < best.bound + _RANK_COST:
            break
        best = trial
    return best.result()


def shrunk_noise(squares: np.ndarray, nu: np.ndarray) -> np.ndarray:
    """Noise variances from squared errors and degrees of freedom (8), with the typical task's appended."""
    own = (squares + NOISE_FLOOR) / (nu + NOISE_FLOOR)  # [D]
    omega = (nu + NOISE_FLOOR) / (nu + NOISE_PRIOR_ROWS)  # [D]
    typical = np.average(own, weights=omega)
    return np.maximum(np.append(omega * own + (1 - omega) * typical, typical), NOISE_FLOOR)


class _VariationalFit:
    """Coordinate ascent on q(G) Π q(H_d) q(λ_d) at one rank. Steps replace arrays, never write into them."""

    def __init__(self, spectra: Spectra, kernel: Kernel, kind: Kind) -> None:
        self.spectra, self.kind = spectra, kind
        self.nu = np.maximum(spectra.stats.count - 1, 0)  # [D]; the level uses up one row
        D = len(self.nu)
        self.mu = np.array([np.sqrt(kernel.shared)])  # [R]
        self.Sigma = np.array([[0.1 * kernel.shared * kind.private]])  # [R, R]
        self.H = np.tile(self.mu, (D, 1))  # [D, R], E[H_d]
        self.HH = outer(self.H)  # [D, R, R], E[H_d H_dᵀ]
        self.noise = np.full(D, kernel.noise)  # [D], σ²
        self.priors = spectra.ratio_priors()  # [L, L], the candidates for π
        self.pi = self.priors[np.abs(spectra.ratios - kernel.private / kernel.noise).argmin()]  # [L]
        self.q = np.tile(self.pi * kind.private, (D, 1))  # [D, L], q(λ_d)
        self.q[:, 0] += not kind.private  # the lowest ratio is as good as none
        self.kl = 0.0  # of every q(H_d) and q(λ_d) from its prior
        self.bound = -np.inf

    def converge(self) -> None:
        tolerance = 0.02 + 0.002 * len(self.nu)
        self.bound = -np.inf
        for _ in progress.each(range(_ITERATIONS), "Learning how the tasks relate"):
            S, t = self._update_factors()
            before, self.bound = self.bound, self._bound()
            if abs(self.bound - before) < tolerance:
                break
            self.kl = self._update_loadings(S, t) if self.kind.shared else 0.0
            self.kl += self._update_variances()
            if self.kind.shared:
                self._rescale()
        S, t = self._update_factors()
        self.residual = t - times(S, self.H @ self.factors.mean)  # [D, K]

    def _update_factors(self) -> tuple[np.ndarray, np.ndarray]:
        """q(G) by (3). Returns the expected S [D, K, K] and t [D, K]."""
        S, t = self.spectra.evidence(self.q, self.noise)
        self.factors = Factors.infer(self.H, self.HH, S, t)
        return S, t

    def _bound(self) -> float:
        """(4), which holds just after q(G) is updated."""
        spectra = self.spectra
        noise_only = -0.5 * (self.nu * np.log(self.noise) + spectra.stats.yy / self.noise).sum()
        private = (self.q * spectra.log_likelihood(spectra.explained(spectra.b**2), self.noise)).sum()
        return noise_only + private + self.factors.evidence - self.kl

    def _update_loadings(self, S: np.ndarray, t: np.ndarray) -> float:
        """Each q(H_d) by (5), and μ and Σ by (6). Returns the sum of KL(q(H_d) ‖ N(μ, Σ))."""
        G, identity = self.factors.mean, np.eye(len(self.mu))
        A = G @ S @ G.T + self.factors.traces(S)  # [D, R, R]
        a = t @ G.T  # [D, R]
        for _ in range(3):
            B = np.linalg.inv(identity + A @ self.Sigma)  # [D, R, R]
            gradient = times(B, a - A @ self.mu).sum(0)  # [R]
            curvature = (B @ A).sum(0) + 1e-3 * identity  # [R, R]; without evidence, μ stays put
            self.mu = self.mu + np.linalg.solve(curvature, gradient)
            z = times(B, a - A @ self.mu)  # [D, R]
            delta, V = z @ self.Sigma, self.Sigma @ B  # [D, R], [D, R, R]
            self.Sigma = (outer(delta) + V).mean(0)
        self.H = self.mu + delta
        self.HH = outer(self.H) + V
        return 0.5 * (np.einsum("drr->", B - identity) + (z * delta).sum() - np.linalg.slogdet(B)[1].sum())

    def _update_variances(self) -> float:
        """π and each q(λ_d) by (7), and the noises by (8). Returns the sum of KL(q(λ_d) ‖ π)."""
        spectra, U, p, b = self.spectra, self.spectra.vectors, self.spectra.values, self.spectra.b
        GU = self.factors.mean @ U  # [D, R, K]
        u = np.einsum("dr,drk->dk", self.H, GU)  # [D, K], the mean of the shared weights
        v = np.einsum("dik,dik->dk", U, self.factors.shared_covariance(self.HH) @ U)  # [D, K], their variance
        v += np.einsum("drk,drk->dk", GU, (self.HH - outer(self.H)) @ GU)
        Q = spectra.stats.yy + (p * (u**2 + v) - 2 * b * u).sum(1)  # [D]
        kl = 0.0
        if self.kind.private:
            e = spectra.explained((b - p * u) ** 2 + p**2 * v)  # [D, L]
            ell = spectra.log_likelihood(e, self.noise)  # [D, L]
            self.pi = self.priors[np.log(normalised(ell) @ self.priors.T).sum(0).argmax()]
            self.q = normalised(ell + np.log(self.pi))
            kl = (self.q * np.log(self.q / self.pi)).sum()
            Q = Q - (self.q * e).sum(1)
        self.noise = shrunk_noise(np.maximum(Q, 0), self.nu)[:-1]
        return kl

    def _rescale(self) -> None:
        """Move the factors' own scale into H by (9). Plain ascent crawls in this direction."""
        G, identity = self.factors.mean, np.eye(len(self.mu))
        Gamma = G.shape[1] * identity - np.einsum("rskk->rs", self.factors.covariance)  # [R, R]
        J = _root(G @ G.T + identity) @ np.linalg.inv(_root(Gamma + identity))  # [R, R]
        self.H, self.mu = self.H @ J, self.mu @ J
        self.HH, self.Sigma = J.T @ self.HH @ J, J.T @ self.Sigma @ J

    def with_another_factor(self) -> _VariationalFit:
        """Start the new factor on the strongest pattern that the tasks' private parts have in common."""
        directions = self.residual / (np.linalg.norm(self.residual, axis=1, keepdims=True) + 1e-12)
        cosines = directions @ directions.T  # [D, D]
        np.fill_diagonal(cosines, 0)
        pattern = np.linalg.eigh(cosines)[1][:, -1]  # [D]
        floor = 0.01 * (self.H**2).sum(1).mean()
        column = 0.7 * pattern / np.abs(pattern).max() * np.sqrt(self._alpha(self.q, self.noise) + floor)
        wider = copy(self)
        wider.H = np.column_stack([self.H, column])
        wider.HH = outer(wider.H)
        wider.mu = np.append(self.mu, 0)
        wider.Sigma = np.pad(self.Sigma, (0, 1))
        wider.Sigma[-1, -1] = np.mean(column**2)
        return wider

    def _alpha(self, q: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return noise * np.exp(q @ np.log(self.spectra.ratios)) * self.kind.private

    def result(self) -> Coregion:
        """The point estimates (10)."""
        noise = np.append(self.noise, shrunk_noise(self.noise * self.nu, self.nu)[-1])
        alpha = self._alpha(np.vstack([self.q, self.pi]), noise)
        w = self.H @ self.factors.mean + alpha[:-1, None] * self.residual  # [D, K]
        alpha[:-1] += np.einsum("drr->d", self.HH - outer(self.H)).clip(0)  # tr V_d
        levels = _population_of_levels(self.spectra.stats, w, self.noise)
        return Coregion(np.vstack([self.H, self.mu]), alpha, noise, self.Sigma, *levels)


def _population_of_levels(stats: Statistics, w: np.ndarray, noise: np.ndarray) -> tuple[float, float]:
    """The mean and the variance of the tasks' levels, by the random-effects equations (11)."""
    beta = stats.mean - np.einsum("dk,dk->d", stats.centre - stats.overall_centre, w)  # [D]
    tau2 = _LEVEL_PRIOR
    for _ in range(30):
        kappa = tau2 / (tau2 + noise / stats.count)  # [D]
        beta0 = np.average(beta, weights=kappa)
        tau2 = (((kappa * (beta - beta0)) ** 2).sum() + 2 * _LEVEL_PRIOR) / (kappa.sum() + 1)
    return float(beta0), tau2 * (1 + 1 / kappa.sum())  # β₀ is itself uncertain


def _root(matrix: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(values) @ vectors.T
