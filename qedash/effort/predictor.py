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

_LONE_ROWS = 0.7  # with more blocks for each row than this, leaving out one row is close enough
_MOST_ROWS = 30_000


@dataclass(frozen=True)
class Predictor:
    label: Label
    gp: FastEngine | StockEngine
    calibration: Calibration

    @classmethod
    def calibrated(
        cls, label: Label, gp: FastEngine | StockEngine, X: np.ndarray, rows: pd.DataFrame
    ) -> tuple[Self, pd.Series]:
        """Wrap a GP that was trained on these rows: y, task, words, group, block and is_match.

        Also gives the prediction for each row that calibration used, made without the row's own block.
        """
        y, tasks, words, blocks = (rows[name].to_numpy() for name in ("y", "task", "words", "block"))
        in_blocks = len(np.unique(blocks)) < _LONE_ROWS * len(blocks)
        # Totals of a log label are corrected from these errors too, so it takes every row that is cheap.
        some = _some_of_each(
            tasks, blocks, len(y) if label.grows_with_length and not in_blocks else _MOST_ROWS
        )
        mean, variance, noise = gp.leave_one_out(
            X[some], y[some], tasks[some], blocks[some] if in_blocks else None
        )
        # A pooled model knows no editors, and neither may its intervals.
        known_tasks = np.full(len(some), -1) if gp.kind == "pooled" else tasks[some]
        left_out = Gaussian(mean, variance + noise, known_tasks, words[some])
        # Unchanged matches are always covered, and would hide too many misses on MT.
        is_mt = ~rows["is_match"].to_numpy()[some]
        calibration = Calibration.learn(
            label, label.bounds(y), left_out, y[some], is_mt | ~is_mt.any()
        ).widened(rows["group"].nunique())
        expected = label.to_reported(calibration.expected(left_out), words[some])
        return cls(label, gp, calibration), pd.Series(expected, rows.index[some])

    def gaussian(self, X: np.ndarray, tasks: np.ndarray, words: np.ndarray) -> Gaussian:
        if not len(X):
            return Gaussian(np.empty(0), np.empty(0), tasks, words)
        mean, variance, noise = self.gp.predict_distribution(X, tasks)
        return Gaussian(mean, variance + noise, tasks, words)

    def report(self, gaussian: Gaussian, coverage: float = LEVEL) -> pd.DataFrame:
        """`mean` and `variance` on the model's scale; the rest in the label's own unit."""
        expected = self.calibration.expected(gaussian)
        lower, upper = self.calibration.interval(gaussian, coverage)
        ends = {
            "prediction": expected,
            "lower": np.minimum(lower, expected),
            "upper": np.maximum(upper, expected),
        }
        return pd.DataFrame(
            {"mean": gaussian.mean, "variance": gaussian.variance}
            | {name: self.label.to_reported(y, gaussian.words) for name, y in ends.items()}
        )

    def chance_above(self, gaussian: Gaussian, threshold: float | np.ndarray) -> np.ndarray:
        """The probability that effort, in the label's own unit, is above the threshold."""
        if self.label.log_offset is not None and np.any(threshold + self.label.log_offset <= 0):
            return np.ones(len(gaussian.mean))
        limits = self.label.to_model(np.full(len(gaussian.mean), threshold, float), gaussian.words)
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


def _some_of_each(tasks: np.ndarray, blocks: np.ndarray, most: int) -> np.ndarray:
    """About `most` rows in whole blocks, with as many from a small task as from a large one."""
    order = np.argsort(np.random.default_rng(0).permutation(blocks.max() + 1)[blocks], kind="stable")
    turn = (
        pd.Series(order).groupby(tasks[order]).cumcount().groupby(blocks[order]).transform("min").to_numpy()
    )
    return np.sort(order[turn <= np.sort(turn)[:most][-1]])
