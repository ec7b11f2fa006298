"""The feature matrix of a study's rows. Features are learned for one language pair at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

import qedash.features  # loads Numba on first use, which a cached result never needs
from qedash import progress
from qedash.cache import cached
from qedash.effort.prepared_job import word_risk_of
from qedash.features.sets import ANSWERS, MATCHES, VISIBLE
from qedash.hashing import content_hash
from qedash.storage import State
from qedash.study.executor import Executor
from qedash.study.selection import Selection

if TYPE_CHECKING:
    from qedash.features import Features, Featurizer


@dataclass(frozen=True)
class Scope:
    """The rows of some language pairs; without `overlap`, only sources found in one pair alone."""

    languages: tuple[str, ...]
    overlap: bool = True


@dataclass(frozen=True, eq=False)
class Design:
    """Training and held-out rows with their features, row for row."""

    rows: pd.DataFrame
    names: tuple[str, ...]
    X: np.ndarray
    _by_language: dict[str, LanguageFeatures]

    def word_risk(self, index: int) -> np.ndarray | None:
        """The chance of an edit for each MT token of the row with that index label, if estimated."""
        return self._by_language[self.rows.at[index, "language"]].word_risk(index)


class LanguageFeatures:
    """One language pair's features: out-of-fold for its training rows, plain for its held-out rows."""

    def __init__(
        self,
        rows: pd.DataFrame,
        with_text: Callable[[pd.DataFrame, Sequence[str]], pd.DataFrame],
        selection: Selection,
        executor: Executor,
    ) -> None:
        self._rows = rows
        self._with_text = with_text
        self._executor = executor
        self._options = {
            "kind": selection.features,
            "seed": selection.seed,
            "parallel": selection.parallel,
            "encoder": selection.encoder,
        }
        self._parts: list[tuple[pd.Index, Features]] = []

    @cached_property
    def key(self) -> str:
        return content_hash(self._learning_key, self._held_out())

    def featurizer(self) -> Featurizer:
        return qedash.features.Featurizer.from_state(self._learned()["featurizer"])

    def frame(self) -> pd.DataFrame:
        """The features, under the rows' index."""
        if not self._parts:
            state = cached(self.key, lambda: self._compute())
            self._parts = [
                (
                    self._rows.index[self._rows["held_out"] == held_out],
                    qedash.features.Features(**state[name]),
                )
                for name, held_out in (("training", False), ("held_out", True))
                if name in state
            ]
        return pd.concat(pd.DataFrame(f.values, index, list(f.names)) for index, f in self._parts)

    def word_risk(self, label: int) -> np.ndarray | None:
        index, features = next(found for found in self._parts if label in found[0])
        return word_risk_of(features, index.get_loc(label))

    @cached_property
    def _learning_key(self) -> str:
        return content_hash("features", self._options, self._training())

    def _training(self) -> pd.DataFrame:
        return self._columns(~self._rows["held_out"], (*VISIBLE, *MATCHES, *ANSWERS, "y", "block"))

    def _held_out(self) -> pd.DataFrame:
        return self._columns(self._rows["held_out"], (*VISIBLE, *MATCHES))

    def _columns(self, chosen: pd.Series, names: tuple[str, ...]) -> pd.DataFrame:
        rows = self._with_text(self._rows[chosen], names)
        return rows[[name for name in rows if name in names or name.startswith("feature_")]]

    def _learned(self) -> State:
        def learn() -> State:
            return self._executor.run(_learn, self._training(), self._options)

        return cached(self._learning_key, learn)

    def _compute(self) -> State:
        with progress.stage(0.9):
            learned, held_out = self._learned(), self._held_out()
        state = {"training": learned["features"]}
        if len(held_out):
            state["held_out"] = self._executor.run(_apply, learned["featurizer"], held_out)
        return state


def has_text(rows: pd.DataFrame) -> bool:
    return "mt_tokens" in rows and bool((rows["mt_tokens"].str.len() > 0).any())


def _learn(rows: pd.DataFrame, options: State) -> State:
    featurizer = qedash.features.Featurizer(**options)
    rows = rows.reset_index(drop=True)
    features = featurizer.fit_transform(rows.drop(columns="y"), rows["y"].to_numpy())
    return {"featurizer": featurizer.state(), "features": vars(features)}


def _apply(featurizer: State, rows: pd.DataFrame) -> State:
    return vars(qedash.features.Featurizer.from_state(featurizer).transform(rows.reset_index(drop=True)))
