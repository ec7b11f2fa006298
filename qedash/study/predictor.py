"""A trained GP with its calibration: feature rows in, effort and intervals out."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

import qedash.gp
from qedash.errors import QedashError
from qedash.storage import State
from qedash.study.calibration import COVERAGE, Calibration, Gaussian
from qedash.study.labels import Label

if TYPE_CHECKING:
    from qedash.gp import MultitaskGP, StockGP

_CALIBRATION_ROWS_PER_TASK = 4000


@dataclass(frozen=True)
class Predictor:
    label: Label
    gp: MultitaskGP | StockGP
    calibration: Calibration

    @classmethod
    def calibrated(
        cls,
        label: Label,
        gp: MultitaskGP | StockGP,
        X: np.ndarray,
        y: np.ndarray,
        tasks: np.ndarray,
        words: np.ndarray,
    ) -> Self:
        """Wrap a GP that was trained on these rows."""
        # Totals of a log label are corrected from these errors too, and there every row counts.
        rows = _some_of_each(tasks) if label.log_offset is None else np.arange(len(y))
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
        self, gaussian: Gaussian, threshold: float | None = None, coverage: float = COVERAGE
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
        return {"label": asdict(self.label), "gp": self.gp.state(), "calibration": self.calibration.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(
            Label(**state["label"]), qedash.gp.restore(state["gp"]), Calibration(**state["calibration"])
        )


def _some_of_each(tasks: np.ndarray) -> np.ndarray:
    shuffled = np.random.default_rng(0).permutation(len(tasks))
    turn = pd.Series(shuffled).groupby(tasks[shuffled]).cumcount().to_numpy()
    return np.sort(shuffled[turn < _CALIBRATION_ROWS_PER_TASK])
