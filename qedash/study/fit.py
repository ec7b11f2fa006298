"""One trained model of a study, with its predictions for the held-out rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

import qedash.gp
from qedash import progress
from qedash.effort.calibration import Gaussian
from qedash.effort.labels import Label, word_counts
from qedash.effort.predictor import Predictor
from qedash.storage import State
from qedash.study.design import Scope

if TYPE_CHECKING:
    from qedash.gp import FastEngine, StockEngine

_TASK_COLUMNS = {"both": ["language", "editor"], "editor": ["editor"], "language": ["language"]}


@dataclass(frozen=True)
class FitSpec:
    model: str  # individual, pooled, multitask or offset
    scope: Scope
    tasks: str = "both"  # both, editor or language
    inducing: int | None = None  # None: the selection's


@dataclass(frozen=True, eq=False)
class Fit:
    spec: FitSpec
    tasks: pd.DataFrame  # language, editor, name; row i is the GP's task i
    _held_out: pd.DataFrame
    _state: State

    @property
    def seconds(self) -> float:
        """How long the GP took to train, when it was trained."""
        return self._state["seconds"]

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor.from_state(self._state["predictor"])

    @property
    def gp(self) -> FastEngine | StockEngine:
        return self.predictor.gp

    @cached_property
    def gaussian(self) -> Gaussian:
        """The GP's own prediction for the held-out rows."""
        predicted, rows = self._state["predictions"], self._held_out
        mean, variance = predicted["mean"].to_numpy(), predicted["variance"].to_numpy()
        return Gaussian(mean, variance, self.task_of(rows), word_counts(rows))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The held-out rows with `mean`, `variance`, `prediction`, `lower` and `upper`."""
        return self._held_out.assign(**{name: v.to_numpy() for name, v in self._state["predictions"].items()})

    @property
    def left_out(self) -> pd.Series:
        """Predictions for training rows, each made without its own block, by position in the scope's rows."""
        return pd.Series(self._state["left_out"]["prediction"], self._state["left_out"]["rows"])

    def task_of(self, rows: pd.DataFrame) -> np.ndarray:
        """Each row's task number, or -1 where its task has no training rows."""
        return task_numbers(self.tasks, rows, self.spec)


def find_tasks(training: pd.DataFrame, spec: FitSpec) -> pd.DataFrame:
    """Tasks in order of first appearance, so that pseudonyms give the very same model."""
    columns = _TASK_COLUMNS[spec.tasks]
    tasks = training[columns].drop_duplicates().reset_index(drop=True)
    tasks = tasks.reindex(columns=["language", "editor"], fill_value="")
    if len(columns) == 1:
        return tasks.assign(name=tasks[columns[0]])
    if len(spec.scope.languages) == 1:
        return tasks.assign(name=tasks["editor"])
    if tasks["editor"].nunique() == 1:
        return tasks.assign(name=tasks["language"])
    return tasks.assign(name=tasks["editor"] + " (" + tasks["language"] + ")")


def task_numbers(tasks: pd.DataFrame, rows: pd.DataFrame, spec: FitSpec) -> np.ndarray:
    columns = _TASK_COLUMNS[spec.tasks]
    return pd.MultiIndex.from_frame(tasks[columns]).get_indexer(pd.MultiIndex.from_frame(rows[columns]))


def train_and_predict(options: State, label: Label, X: np.ndarray, rows: pd.DataFrame) -> State:
    """Train on the rows that are not `held_out`, and predict the others. See `Predictor.calibrated`."""
    options = dict(options)
    engine = qedash.gp.StockEngine if options.pop("engine") == "gpy" else qedash.gp.FastEngine
    y, tasks, words, held_out = (rows[name].to_numpy() for name in ("y", "task", "words", "held_out"))
    training = X[~held_out], y[~held_out], tasks[~held_out]
    gp = engine(**options)
    with progress.stage(0.85):
        gp.fit(*training)
    progress.report("Calibrating the intervals")
    predictor, left_out = Predictor.calibrated(
        label, gp, X[~held_out], rows.reset_index(drop=True)[~held_out]
    )
    progress.report("Predicting the held-out segments")
    predictions = predictor.report(predictor.gaussian(X[held_out], tasks[held_out], words[held_out]))
    return {
        "predictor": predictor.state(),
        "seconds": gp.seconds_,
        "predictions": predictions,
        "left_out": {"rows": left_out.index.to_numpy(), "prediction": left_out.to_numpy()},
    }
