"""The one linear system that couples the tasks.

Task d has weights w_d = Σ_r H[d, r] g_r + √α_d h_d on the basis functions. Once its private part h_d
is integrated out, its rows give the shared factors g a Gaussian likelihood with precision
H_d H_dᵀ ⊗ S_d and linear term H_d ⊗ t_d. docs/model.md has the derivation.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack


def outer(H: np.ndarray) -> np.ndarray:
    return H[:, :, None] * H[:, None, :]  # [D, R, R]


def inverse_and_logdet(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """For a positive definite matrix."""
    root = np.linalg.cholesky(matrix)
    inverse_root, _ = lapack.dtrtri(root.T)
    return inverse_root @ inverse_root.T, 2 * float(np.log(root.diagonal()).sum())


def coupled(HH: np.ndarray, S: np.ndarray) -> np.ndarray:
    """Σ_d HH_d ⊗ S_d, as [R K, R K]."""
    R, K = HH.shape[1], S.shape[1]
    return np.tensordot(HH, S, (0, 0)).transpose(0, 2, 1, 3).reshape(R * K, R * K)


def by_factor_pair(covariance: np.ndarray, rank: int) -> np.ndarray:
    """[R K, R K] rearranged as [R, R, K, K]."""
    K = len(covariance) // rank
    return np.ascontiguousarray(covariance.reshape(rank, K, rank, K).transpose(0, 2, 1, 3))


class Factors(NamedTuple):
    """The posterior of the shared factors."""

    mean: np.ndarray  # [R, K]
    covariance: np.ndarray  # [R, R, K, K]
    evidence: float  # what integrating them out adds to the log likelihood

    @classmethod
    def infer(cls, H: np.ndarray, HH: np.ndarray, S: np.ndarray, t: np.ndarray) -> Factors:
        """`HH` is `outer(H)`, or its expectation if H is uncertain."""
        linear = (H.T @ t).ravel()
        covariance, logdet = inverse_and_logdet(np.eye(len(linear)) + coupled(HH, S))
        mean = covariance @ linear
        rank = H.shape[1]
        return cls(mean.reshape(rank, -1), by_factor_pair(covariance, rank), 0.5 * (linear @ mean - logdet))

    def shared_covariance(self, HH: np.ndarray) -> np.ndarray:
        """The covariance of Σ_r H[d, r] g_r for each task, [D, K, K]."""
        return np.tensordot(HH, self.covariance, 2)

    def traces(self, S: np.ndarray) -> np.ndarray:
        """tr(S_d Cov(g_r, g_s)), [D, R, R]."""
        R = len(self.mean)
        return (S.reshape(len(S), -1) @ self.covariance.reshape(R * R, -1).T).reshape(-1, R, R)


class Private(NamedTuple):
    """What is left of each task's evidence once its private part is integrated out."""

    C: np.ndarray  # [D, K, K], (I + α P / σ²)⁻¹: the share of its weights that the task leaves to others
    S: np.ndarray  # [D, K, K], C P / σ²
    logdet: np.ndarray  # [D], of C⁻¹

    @classmethod
    def eliminate(cls, P: np.ndarray, alpha: np.ndarray, noise: np.ndarray) -> Private:
        identity = np.eye(P.shape[1])
        C, S, logdet = np.empty_like(P), P / noise[:, None, None], np.zeros(len(P))
        C[:] = identity
        for d in np.flatnonzero(alpha):
            C[d], logdet[d] = inverse_and_logdet(identity + alpha[d] * S[d])
            S[d] = C[d] @ S[d]
        return cls(C, S, logdet)
