"""Each task's statistics in their own eigenbasis, where any private variance is a diagonal matrix."""

import numpy as np

from qedash.gp.statistics import Statistics, times

LEADING = 64  # basis functions from which M is learned; the rest say little about it
_RATIO_SPREAD = 1.0  # of log(α / σ²) between like tasks


class Spectra:
    """Tabulates each task's likelihood over a grid of L ratios λ = α / σ²: (2) in docs/task-matrix.md."""

    def __init__(self, stats: Statistics) -> None:
        self.stats = stats = stats.leading(LEADING)
        values, self.vectors = np.linalg.eigh(stats.P)  # p [D, K], U [D, K, K]
        self.values = np.maximum(values, 0)
        self.b = self.rotated(stats.b)
        self.ratios = np.geomspace(1e-3, 1e9, 80) / max(self.values.max(), 1e-3)  # [L]
        signal = self.ratios[:, None] * self.values[:, None, :]  # [D, L, K]
        self.logdet = np.log1p(signal).sum(2)  # [D, L]
        self._C = 1 / (1 + signal)

    def rotated(self, vectors: np.ndarray) -> np.ndarray:
        """Each task's vector [D, K] in its own eigenbasis."""
        return times(self.vectors.mT, vectors)

    def evidence(self, q: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The S [D, K, K] and t [D, K] of `qedash.gp.factors`, averaged over q(λ) [D, L]."""
        scale = times(self._C.mT, q) / noise[:, None]
        S = (self.vectors * (scale * self.values)[:, None, :]) @ self.vectors.mT
        return S, times(self.vectors, scale * self.b)

    def explained(self, residual_squares: np.ndarray) -> np.ndarray:
        """The squared error that a private part would remove, [D, L], given (b - P w)² in the eigenbasis."""
        return self.ratios * times(self._C, residual_squares)

    def log_likelihood(self, explained: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """Of each ratio, against no private part at all, [D, L]."""
        return 0.5 * (explained / noise[:, None] - self.logdet)

    def ratio_priors(self) -> np.ndarray:
        """Log-normal priors over the grid, one row for each ratio at its centre, [L, L]."""
        logs = np.log(self.ratios)
        return normalised(-0.5 * ((logs - logs[:, None]) / _RATIO_SPREAD) ** 2)


def normalised(log_weights: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis, none of them quite 0."""
    weights = np.exp(np.maximum(log_weights - log_weights.max(-1, keepdims=True), -200))
    return weights / weights.sum(-1, keepdims=True)
