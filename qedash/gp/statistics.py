"""All that the model needs to know about each task's rows. Its size does not grow with them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from qedash import progress
from qedash.gp.basis import blocks
from qedash.gp.inputs import Rows, rows_by_task

_RIDGE = 1e-9  # per row; whitening magnifies rounding error, which could leave P indefinite


class Statistics(NamedTuple):
    """Sums of products of the basis functions φ and the labels y, taken about each task's averages."""

    count: np.ndarray  # type: ignore[assignment]  # [D], the sum of the rows' weights
    centre: np.ndarray  # [D, K], the average φ
    mean: np.ndarray  # [D], the average y
    P: np.ndarray  # [D, K, K], Σ φ φᵀ
    b: np.ndarray  # [D, K], Σ φ y
    yy: np.ndarray  # [D], Σ y²

    @classmethod
    def of_point(cls, count: np.ndarray, centre: np.ndarray, mean: float) -> Statistics:
        """For each task, `count` rows that all lie at one point."""
        D, K = len(count), len(centre)
        return cls(
            count,
            np.tile(centre, (D, 1)),
            np.full(D, mean),
            np.zeros((D, K, K)),
            np.zeros((D, K)),
            np.zeros(D),
        )

    @classmethod
    def of_block(cls, phi: np.ndarray, y: np.ndarray, weight: np.ndarray) -> Statistics:
        """One task's rows."""
        count, root = weight.sum(), np.sqrt(weight)
        centre, mean = weight @ phi / count, weight @ y / count
        phi, y = phi - centre, (y - mean) * root
        phi *= root[:, None]
        return cls(*(np.asarray(part)[None] for part in (count, centre, mean, phi.T @ phi, y @ phi, y @ y)))

    def merged(self, other: Statistics) -> Statistics:
        """Both sets of rows together, task by task (Chan's update of a scatter matrix)."""
        count = self.count + other.count
        share = other.count / count
        between = self.count * share
        step, y_step = other.centre - self.centre, other.mean - self.mean
        P = np.einsum("di,dj->dij", between[:, None] * step, step)
        P += self.P
        P += other.P
        return Statistics(
            count,
            self.centre + share[:, None] * step,
            self.mean + share * y_step,
            P,
            self.b + other.b + (between * y_step)[:, None] * step,
            self.yy + other.yy + between * y_step**2,
        )

    @property
    def gap(self) -> np.ndarray:
        """tr(Knn - Qnn) for each task: the kernel's variance that the basis misses."""
        return self.count * (1 - (self.centre**2).sum(1)) - np.einsum("dii->d", self.P)

    @property
    def overall_centre(self) -> np.ndarray:
        return self.count @ self.centre / self.count.sum()

    def take(self, tasks: np.ndarray) -> Statistics:
        return Statistics(*(part[tasks] for part in self))

    def leading(self, size: int) -> Statistics:
        """For the first `size` basis functions alone."""
        return self._replace(centre=self.centre[:, :size], P=self.P[:, :size, :size], b=self.b[:, :size])

    def projected(self, projection: np.ndarray) -> Statistics:
        """For the basis φ @ projection."""
        P = np.stack([projection.T @ scatter @ projection for scatter in self.P])
        diagonal = np.arange(P.shape[1])
        P[:, diagonal, diagonal] += _RIDGE * self.count[:, None]
        return self._replace(centre=self.centre @ projection, P=P, b=self.b @ projection)

    def residual_squares(self, weights: np.ndarray) -> np.ndarray:
        """Each task's sum of squared errors under `weights` [D, K]."""
        return self.yy + np.einsum("dk,dk->d", weights, times(self.P, weights) - 2 * self.b)


def times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Each task's matrix times its vector."""
    return (matrices @ vectors[..., None])[..., 0]


def stacked(parts: list[Statistics]) -> Statistics:
    return Statistics(*map(np.concatenate, zip(*parts, strict=True)))


def summarise(rows: Rows, basis: Callable[[np.ndarray], np.ndarray]) -> Statistics:
    """One pass over the rows, a block at a time. The result covers the tasks that have rows, in order."""
    totals: dict[int, Statistics] = {}
    task_blocks = [(d, block) for d, own in rows_by_task(rows.task).items() for block in blocks(own)]
    for d, block in progress.each(task_blocks, "Reading the training rows"):
        stats = Statistics.of_block(basis(rows.X[block]), rows.y[block], rows.weight[block])
        totals[d] = totals[d].merged(stats) if d in totals else stats
    return stacked(list(totals.values()))
