"""The posterior over every task's function, and how more rows change it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from qedash import progress
from qedash.gp.factors import Private, by_factor_pair, coupled, inverse_and_logdet, outer
from qedash.gp.spectra import LEADING
from qedash.gp.statistics import Statistics, times

_STORED_NUMBERS = 250_000  # for all tasks' P together, unless that leaves less than LEADING²
_NUMBERS_AT_ONCE = 2_000_000  # tasks are updated in batches of about this size


@dataclass(frozen=True)
class Posterior:
    """f_d(x) = seen.mean[d] + (φ(x) - seen.centre[d]) · w_d. The last of the T tasks is the typical one.

    The prior on a task's level enters `seen` as imaginary rows. To keep a model small, `seen.P` holds
    only the leading block of each P, and `diagonal` stands in for the rest. The means are found
    before that cut, so it touches only variances and later updates.
    """

    H: np.ndarray  # [T, R]
    alpha: np.ndarray  # [T]
    noise: np.ndarray  # [T]
    spread: np.ndarray  # [R, R], the covariance of the typical task's H
    usual_gap: float  # the share of a training row's prior variance that lies outside the basis
    seen: Statistics
    diagonal: np.ndarray  # [T, K]
    weights: np.ndarray  # [T, K], the mean of w
    factors: np.ndarray  # [R, K], the mean of g
    precision: np.ndarray  # [R K, R K], of g

    @classmethod
    def prior(
        cls,
        H: np.ndarray,
        alpha: np.ndarray,
        noise: np.ndarray,
        spread: np.ndarray,
        levels: Statistics,
        usual_gap: float,
    ) -> Posterior:
        (T, K), R = levels.centre.shape, H.shape[1]
        block = max(LEADING, int(np.sqrt(_STORED_NUMBERS / (T - 1))))
        seen = levels._replace(P=levels.P[:, :block, :block])
        return cls(
            H,
            alpha,
            noise,
            spread,
            usual_gap,
            seen,
            np.zeros((T, K)),
            np.zeros((T, K)),
            np.zeros((R, K)),
            np.eye(R * K),
        )

    def updated(self, tasks: np.ndarray, new: Statistics) -> Posterior:
        """The posterior after the rows `new`, which belong to `tasks`."""
        K, block = self.weights.shape[1], self.seen.P.shape[1]
        seen, diagonal = Statistics(*map(np.array, self.seen)), self.diagonal.copy()
        precision, t = self.precision.copy(), np.zeros_like(self.weights)
        C: dict[int, np.ndarray] = {}
        batches = np.array_split(
            np.arange(len(tasks)), min(len(tasks), 1 + len(tasks) * K**2 // _NUMBERS_AT_ONCE)
        )
        for batch in progress.each(batches, "Solving for each task"):
            own = tasks[batch]
            alpha, noise = self.alpha[own], self.noise[own]
            before = self._seen_in_full(own)
            after = before.merged(new.take(batch))
            private = Private.eliminate(after.P, alpha, noise)
            gained = private.S - Private.eliminate(before.P, alpha, noise).S if before.P.any() else private.S
            precision += coupled(outer(self.H[own]), gained)
            surprise = after.b - before.b - times(after.P - before.P, self.weights[own])
            t[own] = times(private.C, surprise) / noise[:, None]
            C.update(zip(own.tolist(), private.C, strict=True))
            diagonal[own] = np.einsum("dii->di", after.P)
            for whole, piece in zip(seen, after._replace(P=after.P[:, :block, :block]), strict=True):
                whole[own] = piece
        step = cho_solve(cho_factor(precision, lower=True), (self.H.T @ t).ravel()).reshape(
            self.factors.shape
        )
        shared = [
            (C[d] if d in C else self.left_to_others(d)) @ shift for d, shift in enumerate(self.H @ step)
        ]
        weights = self.weights + np.array(shared) + self.alpha[:, None] * t
        return replace(
            self,
            seen=seen,
            diagonal=diagonal,
            weights=weights,
            factors=self.factors + step,
            precision=precision,
        )

    def take(self, tasks: np.ndarray) -> Posterior:
        """These tasks, in this order. Taking the typical task again makes a new task."""
        own = {name: getattr(self, name)[tasks] for name in ("H", "alpha", "noise", "diagonal", "weights")}
        return replace(self, seen=self.seen.take(tasks), **own)

    def _seen_in_full(self, tasks: np.ndarray) -> Statistics:
        seen, block = self.seen.take(tasks), self.seen.P.shape[1]
        P = self.diagonal[tasks, :, None] * np.eye(self.diagonal.shape[1])
        P[:, :block, :block] = seen.P
        return seen._replace(P=P)

    def left_to_others(self, task: int) -> np.ndarray:
        """C = (I + α P / σ²)⁻¹. Given g, w has mean C Σ_r H_r g_r plus a constant, and covariance α C."""
        ratio, block = self.alpha[task] / self.noise[task], self.seen.P.shape[1]
        C = np.diag(1 / (1 + ratio * self.diagonal[task]))
        C[:block, :block] = inverse_and_logdet(np.eye(block) + ratio * self.seen.P[task])[0]
        return C

    @cached_property
    def factor_covariance(self) -> np.ndarray:
        return by_factor_pair(inverse_and_logdet(self.precision)[0], len(self.factors))  # [R, R, K, K]

    def weight_covariance(self, task: int) -> np.ndarray:
        C, h = self.left_to_others(task), self.H[task]
        covariance = C @ np.tensordot(np.outer(h, h), self.factor_covariance, 2) @ C + self.alpha[task] * C
        if task == len(self.H) - 1:
            covariance += self.factors.T @ self.spread @ self.factors
        return covariance

    @property
    def intercepts(self) -> np.ndarray:
        return self.seen.mean - np.einsum("dk,dk->d", self.seen.centre, self.weights)

    @property
    def rows_seen(self) -> np.ndarray:
        """The summed weights of each task's real rows."""
        return self.seen.count - self.noise / self.level_variance[-1]

    @property
    def level_variance(self) -> np.ndarray:
        """The variance of each f_d at its own centre, where it is independent of w."""
        return self.noise / self.seen.count

    def missed_variance(self, task: int, phi: np.ndarray) -> np.ndarray:
        """The prior variance outside the basis, beyond the usual amount, which the noise already holds."""
        gap = 1 - self.usual_gap - np.einsum("nk,nk->n", phi, phi)
        return (self.H[task] @ self.H[task] + self.alpha[task]) * np.maximum(gap, 0)

    def parameters_used(self) -> np.ndarray:
        """Roughly how many degrees of freedom each task's fit has used up."""
        private = [len(C) - np.trace(C) for C in map(self.left_to_others, range(len(self.H)))]
        shared = self.factors.size - np.einsum("rrkk->", self.factor_covariance)
        return np.array(private) + shared * self.seen.count / self.seen.count.sum()

    def state(self) -> dict[str, Any]:
        arrays = ("H", "alpha", "noise", "spread", "usual_gap", "diagonal", "weights", "factors")
        lower = self.precision[np.tril_indices(len(self.precision))]
        return {name: getattr(self, name) for name in arrays} | {
            "seen": self.seen._asdict(),
            "precision": lower,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Posterior:
        size = state["factors"].size
        precision = np.empty((size, size))
        rows, columns = np.tril_indices(size)
        precision[rows, columns] = precision[columns, rows] = state["precision"]
        fields: dict[str, Any] = state | {"seen": Statistics(**state["seen"]), "precision": precision}
        return cls(**fields)
