"""The editors who are compared with each other: those of one language pair, or of all."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from qedash.corpus.blocks import DOCUMENTS, SOURCES, find_blocks
from qedash.errors import QedashError
from qedash.stats.metrics import CONSTANT, is_constant
from qedash.stats.sizes import FEWEST_TO_COMPARE, TOO_FEW
from qedash.storage import State
from qedash.study.design import Scope
from qedash.study.fit import Fit, FitSpec, find_tasks, task_numbers
from qedash.study.study import Study

ALL_LANGUAGES = "all"

ONE_EDITOR = "one editor"


def teams(study: Study) -> list[str]:
    """The pairs of `study` that have several editors, then `ALL_LANGUAGES` if there are several pairs."""
    editors = study.remember("team counts", lambda: study.rows.groupby("language")["editor"].nunique())
    return list(editors.index[editors > 1]) + ([ALL_LANGUAGES] if len(editors) > 1 else [])


def comparable(study: Study, language: str | None = None) -> bool:
    """Whether two editors of `study` have enough segments of varying effort in `language` to be compared."""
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
            if "document" in rows and (rows["basis"] == SOURCES).any():
                # Too few documents to test on are still part of the luck in who got what.
                by_document = find_blocks(self.study.with_text(rows, ["source_tokens"]), DOCUMENTS)
                rows = rows.assign(block=by_document["block"])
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

    def analysis(self, measure: Callable[[Team], State]) -> State:
        """What `measure` finds, kept in memory and on disk. It must hold task numbers, never names."""
        key = (f"{measure.__module__}.{measure.__name__}", self.spec.scope.languages)
        return self.study.remember(key, lambda: self.study.cached(*key, lambda: measure(self)))

    def fit(self) -> Fit:
        return self.study.fit(self.spec)

    def features(self) -> np.ndarray:
        return self.study.design(self.spec.scope).X

    def obstacle(self) -> str:
        """Why these editors cannot be compared: `ONE_EDITOR`, `CONSTANT` or `TOO_FEW`; "" if they can."""
        if len(self.sizes) < 2:
            return ONE_EDITOR
        if is_constant(self.rows["y"].to_numpy(float)):
            return CONSTANT
        return TOO_FEW if (self.sizes >= FEWEST_TO_COMPARE).sum() < 2 else ""

    def require_comparable(self) -> None:
        obstacle = self.obstacle()
        if obstacle == ONE_EDITOR:
            raise QedashError("There is only one editor here, so there is nobody to compare.")
        if obstacle == CONSTANT:
            raise QedashError(
                f"The {self.study.label.name} value never varies, so there is nothing to compare."
            )
        if obstacle:
            raise QedashError(
                f"There is too little data to compare editors: that takes two with {FEWEST_TO_COMPARE} "
                f"training segments each, and the second busiest has {np.sort(self.sizes)[-2]}."
            )

    def sample(self, positions: np.ndarray, most: int) -> np.ndarray:
        """At most that many of the positions, the same ones every time."""
        rng = np.random.default_rng(self.study.selection.seed)
        return np.sort(rng.choice(positions, min(most, len(positions)), replace=False))

    def named(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Put `name` in the place of `task`."""
        names = self.fit().tasks["name"].to_numpy()
        return frame.assign(task=names[frame["task"]]).rename(columns={"task": "name"})
