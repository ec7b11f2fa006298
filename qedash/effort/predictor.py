"""A trained GP with its calibration: feature rows in, effort and intervals out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

import qedash.gp
from qedash.effort.calibration import Calibration, Gaussian
from qedash.effort.labels import Label, label_named
from qedash.errors import QedashError
from qedash.stats.intervals import LEVEL
from qedash.storage import State

if TYPE_CHECKING:
    from qedash.gp import FastEngine, StockEngine

_CALIBRATION_ROWS_PER_TASK = 4000


@dataclass(frozen=True)
class Predictor:
    label: Label
    gp: FastEngine | StockEngine
    calibration: Calibration

    @classmethod
    def calibrated(
        cls,
        label: Label,
        gp: FastEngine | StockEngine,
        X: np.ndarray,
        y: np.ndarray,
        tasks: np.ndarray,
        words: np.ndarray,
    ) -> Self:
        """Wrap a GP that was trained on these rows."""
        # Totals of a log label are corrected from these errors too, and there every row counts.
        rows = np.arange(len(y)) if label.grows_with_length else _some_of_each(tasks)
        mean, variance, noise = gp.leave_one_out(X[rows], y[rows], tasks[rows])
        # A pooled model knows no editors, and neither may its intervals.
        known_tasks = np.full(len(rows), -1) if gp.kind == "pooled" else tasks[rows]
        left_out = Gaussian(mean, variance + noise, known_tasks, words[rows])
        return cls(label, gp, Calibration.learn(label, label.bounds(y), left_out, y[rows]))

    def gaussian(self, X: np.ndarray, tasks: np.ndarray, words: np.ndarray) -> Gaussian:
        if not len(X):
            return Gaussian(np.empty(0), np.empty(0), tasks, words)
        mean, variance, noise = self.gp.predict_distribution(X, tasks)
        return Gaussian(mean, variance + noise, tasks, words)

    def report(
        self, gaussian: Gaussian, threshold: float | None = None, coverage: float = LEVEL
    ) -> pd.DataFrame:
        """`mean` and `variance` on the model's scale; the rest in the label's own unit."""
        expected = self.calibration.expected(gaussian)
        lower, upper = self.calibration.interval(gaussian, coverage)
        ends = {
            "prediction": expected,
            "lower": np.minimum(lower, expected),
            "upper": np.maximum(upper, expected),
        }
        frame = pd.DataFrame(
            {"mean": gaussian.mean, "variance": gaussian.variance}
            | {name: self.label.to_reported(y, gaussian.words) for name, y in ends.items()}
        )
        if threshold is not None:
            frame["exceeds"] = self.chance_above(gaussian, threshold)
        return frame

    def chance_above(self, gaussian: Gaussian, threshold: float) -> np.ndarray:
        """The probability that effort, in the label's own unit, is above the threshold."""
        if self.label.log_offset is not None and threshold + self.label.log_offset <= 0:
            return np.ones(len(gaussian.mean))
        limits = self.label.to_model(np.full(len(gaussian.mean), float(threshold)), gaussian.words)
        return self.calibration.chance_above(gaussian, limits)

    def sample(self, X: np.ndarray, tasks: np.ndarray, words: np.ndarray, n: int, seed: int) -> np.ndarray:
        """[n, N] joint draws of the expected effort, in the label's own unit."""
        if not hasattr(self.gp, "sample"):
            raise QedashError("The stock GPy engine cannot forecast a whole job, so choose the fast engine.")
        draws = Gaussian(self.gp.sample(X, tasks, n, seed), np.zeros(len(X)), tasks, words)
        return self.label.to_reported(self.calibration.expected(draws), words)

    def state(self) -> State:
        return {
            "label": {"name": self.label.name},
            "gp": self.gp.state(),
            "calibration": self.calibration.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(
            label_named(state["label"]["name"]),
            qedash.gp.restore_engine(state["gp"]),
            Calibration(**state["calibration"]),
        )


def _some_of_each(tasks: np.ndarray) -> np.ndarray:
    shuffled = np.random.default_rng(0).permutation(len(tasks))
    turn = pd.Series(shuffled).groupby(tasks[shuffled]).cumcount().to_numpy()
    return np.sort(shuffled[turn < _CALIBRATION_ROWS_PER_TASK])
