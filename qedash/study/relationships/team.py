"""The editors who are compared with each other: those of one language pair, or of all."""

from collections.abc import Callable
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from qedash.errors import QedashError
from qedash.progress import Progress, silent
from qedash.storage import State
from qedash.study.design import Scope
from qedash.study.evaluation.metrics import is_constant
from qedash.study.fit import Fit, FitSpec, find_tasks, task_numbers
from qedash.study.study import Study

ALL_LANGUAGES = "all"

FEWEST_SEGMENTS = 30
"""With fewer different source texts, nothing is said about an editor or a pair."""

Z90 = 1.6449


def teams(study: Study) -> list[str]:
    """The language pairs that have several editors, then `ALL_LANGUAGES` if there are several pairs."""
    editors = study.remember("team counts", lambda: study.rows.groupby("language")["editor"].nunique())
    return list(editors.index[editors > 1]) + ([ALL_LANGUAGES] if len(editors) > 1 else [])


def comparable(study: Study, language: str | None = None) -> bool:
    """Whether at least two editors have enough segments, of varying effort, to be compared."""
    return not Team(study, language).obstacle()


class Team:
    """The tasks of one multitask model. Without a `language`, it is the first of `teams`."""

    def __init__(self, study: Study, language: str | None = None) -> None:
        self.study = study
        self.language = language or (teams(study) or study.languages)[0]
        if self.language not in (*study.languages, ALL_LANGUAGES):
            raise QedashError(f"This study has no {language} rows.")
        languages = study.languages if self.language == ALL_LANGUAGES else [self.language]
        self.spec = FitSpec("multitask", Scope(tuple(languages)))

    @property
    def rows(self) -> pd.DataFrame:
        """The rows in the order of the design matrix, each with its `task` (-1: never in training)."""

        def numbered() -> pd.DataFrame:
            rows = self.study.rows_in(self.spec.scope)
            tasks = find_tasks(rows.loc[~rows["held_out"], ["language", "editor"]], self.spec)
            return rows.assign(task=task_numbers(tasks, rows, self.spec))

        return self.study.remember(("team rows", self.spec), numbered)

    @cached_property
    def training(self) -> np.ndarray:
        return np.flatnonzero(~self.rows["held_out"])

    @property
    def sizes(self) -> np.ndarray:
        """Each task's number of different source texts in training."""

        def count() -> np.ndarray:
            return (
                self.rows[["task", "group"]].iloc[self.training].groupby("task")["group"].nunique().to_numpy()
            )

        return self.study.remember(("team sizes", self.spec), count)

    def analysis(self, measure: Callable[[Team, Progress], State], progress: Progress) -> State:
        """What `measure` finds, kept in memory and on disk. It must hold task numbers, never names."""
        key = (f"{measure.__module__}.{measure.__name__}", self.spec.scope.languages)
        return self.study.remember(
            key, lambda: self.study.cached(*key, lambda: measure(self, progress), progress), progress
        )

    def fit(self, progress: Progress = silent) -> Fit:
        return self.study.fit(self.spec, progress)

    def features(self, progress: Progress = silent) -> np.ndarray:
        return self.study.design(self.spec.scope, progress).X

    def obstacle(self) -> str:
        """Why these editors cannot be compared; "" if they can."""
        if len(self.sizes) < 2:
            return "There is only one editor here, so there is nobody to compare."
        if (self.sizes >= FEWEST_SEGMENTS).sum() < 2:
            return (
                f"There is too little data to compare editors: that takes two with {FEWEST_SEGMENTS} "
                f"training segments each, and the second busiest has {np.sort(self.sizes)[-2]}."
            )
        if is_constant(self.rows["y"].to_numpy(float)):
            return f"The {self.study.label.name} value never varies, so there is nothing to compare."
        return ""

    def require_comparable(self) -> None:
        if obstacle := self.obstacle():
            raise QedashError(obstacle)

    def sample(self, positions: np.ndarray, most: int) -> np.ndarray:
        """At most that many of the positions, the same ones every time."""
        rng = np.random.default_rng(self.study.selection.seed)
        return np.sort(rng.choice(positions, min(most, len(positions)), replace=False))

    def named(self, frame: pd.DataFrame, progress: Progress = silent) -> pd.DataFrame:
        """Put `name` in the place of `task`."""
        names = self.fit(progress).tasks["name"].to_numpy()
        return frame.assign(task=names[frame["task"]]).rename(columns={"task": "name"})


def standard_error(values: np.ndarray, groups: np.ndarray) -> float:
    """Of the mean of `values`, where those of one source text may err together."""
    by_source = np.bincount(pd.factorize(groups)[0], values - values.mean())
    return float(np.sqrt((by_source**2).sum() * len(by_source) / (len(by_source) - 1)) / len(values))


def correlation_interval(correlation: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fisher's 90% interval."""
    centre, margin = np.arctanh(np.clip(correlation, -1 + 1e-12, 1 - 1e-12)), Z90 / np.sqrt(count - 3)
    return np.tanh(centre - margin), np.tanh(centre + margin)


def beyond_chance(difference: Any, margin: Any, comparisons: float) -> Any:
    """Whether a difference with this 90% margin is significant at 5%, though picked from so many."""
    return abs(difference) > NormalDist().inv_cdf(1 - 0.025 / comparisons) * margin / Z90
