"""The RBF kernel, its inducing points, and the basis functions that they span."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from qedash import progress

JITTER = 1e-6  # on the diagonal of Kmm
BLOCK_ROWS = 1024  # rows of Knm that are held at a time


def rbf_kernel(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The unit-variance kernel between rows that are already divided by the lengthscales."""
    # Two more columns fold the squared norms into the one matrix product.
    left = np.column_stack([A, -0.5 * np.einsum("ij,ij->i", A, A), np.ones(len(A))])
    right = np.column_stack([B, np.ones(len(B)), -0.5 * np.einsum("ij,ij->i", B, B)])
    exponent = left @ right.T
    return np.exp(exponent, out=exponent)


def whitening(Kmm: np.ndarray) -> np.ndarray:
    """L⁻ᵀ, where Kmm = L Lᵀ."""
    identity = np.eye(len(Kmm))
    return solve_triangular(np.linalg.cholesky(Kmm + JITTER * identity), identity, lower=True).T


def choose_inducing(candidates: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Row numbers of up to `size` inducing points, by randomly pivoted Cholesky.

    Each point is drawn in proportion to the variance that the earlier ones leave unexplained. So
    every leading part of the result is a good smaller set, and duplicates are never drawn.
    """
    size = min(size, len(candidates))
    half_norms = 0.5 * np.einsum("ij,ij->i", candidates, candidates)
    unexplained = np.ones(len(candidates))
    factor = np.empty((size, len(candidates)))
    chosen: list[int] = []
    for step in progress.each(range(size), "Choosing inducing points"):
        cumulative = np.cumsum(unexplained)
        if cumulative[-1] == 0:
            break
        pivot = int(np.searchsorted(cumulative, rng.random() * cumulative[-1], side="right"))
        column = np.exp(candidates @ candidates[pivot] - half_norms - half_norms[pivot])
        column -= factor[:step, pivot] @ factor[:step]
        factor[step] = column / np.sqrt(unexplained[pivot])
        unexplained -= factor[step] ** 2
        unexplained[unexplained < JITTER] = 0  # nothing left to add
        chosen.append(pivot)
    return np.array(chosen)


@dataclass(frozen=True)
class Basis:
    """Functions φ such that φ(x)·φ(x') is the Nyström approximation of the kernel."""

    lengthscales: np.ndarray  # [F]
    inducing: np.ndarray  # [M, F]
    projection: np.ndarray  # [M, K]; φ(x) = kernel(x) @ projection

    def kernel(self, X: np.ndarray) -> np.ndarray:
        return rbf_kernel(X / self.lengthscales, self.inducing / self.lengthscales)  # [N, M]

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.kernel(X) @ self.projection  # [N, K]


def blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + BLOCK_ROWS] for start in range(0, len(rows), BLOCK_ROWS)]
