"""All that a model knows about one language pair."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

import qedash.features  # loads Numba on first use, which a cached result never needs
from qedash.corpus.names import UNKNOWN, editor_key
from qedash.effort.experience import Experience
from qedash.effort.predictor import Predictor
from qedash.errors import QedashError
from qedash.phrases import listed
from qedash.storage import State

if TYPE_CHECKING:
    from qedash.features import Featurizer

IDENTIFYING_TEXTS = ("source_tokens", "mt_tokens", "post_edit_tokens")


@dataclass(frozen=True, eq=False)
class PairModel:
    featurizer: Featurizer
    predictor: Predictor
    editors: tuple[str, ...]  # editor i is the GP's task i
    learned_rows: np.ndarray  # hashes, so that adapting never counts a row twice
    experience: Experience | None  # a model of format 1 has none

    def tasks(self, editors: pd.Series) -> np.ndarray:
        """Each editor's task number, or -1 for one that the model has not seen."""
        numbers = {editor_key(name): number for number, name in enumerate(self.editors)}
        return editors.map({name: numbers.get(editor_key(name), -1) for name in editors.unique()}).to_numpy(
            int
        )

    def adapted(self, rows: pd.DataFrame) -> Self:
        hashes = row_hashes(rows)
        rows = rows[~np.isin(hashes, self.learned_rows)].reset_index(drop=True)
        if rows.empty:
            return self
        if not hasattr(self.predictor.gp, "adapted"):
            raise QedashError("A model of the stock GPy engine cannot be adapted, only trained again.")
        newcomers = rows["editor"][self.tasks(rows["editor"]) < 0].unique()
        grown = replace(
            self, editors=(*self.editors, *newcomers), learned_rows=np.r_[self.learned_rows, hashes]
        )
        X = self.featurizer.transform(rows).values
        tasks = grown.tasks(rows["editor"])
        gp = self.predictor.gp.adapted(X, rows["y"].to_numpy(), tasks)
        if known := self.experience:
            records = np.bincount(tasks, minlength=len(grown.editors))
            records[: len(known.records)] += known.records
            grown = replace(grown, experience=replace(known, records=records))
        return replace(grown, predictor=replace(self.predictor, gp=gp))

    def state(self) -> State:
        return {
            "featurizer": self.featurizer.state(),
            "predictor": self.predictor.state(),
            "editors": self.editors,
            "learned_rows": self.learned_rows,
            "experience": self.experience and self.experience.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        featurizer, predictor = (
            qedash.features.Featurizer.from_state(state["featurizer"]),
            Predictor.from_state(state["predictor"]),
        )
        experience = state["experience"] and Experience.from_state(state["experience"])
        return cls(featurizer, predictor, tuple(state["editors"]), state["learned_rows"], experience)


def language_for(language: str, known: list[str]) -> str:
    """Which of the language pairs with a model serves rows of this one."""
    if language in known:
        return language
    if len(known) == 1 and UNKNOWN in (language, *known):
        return known[0]
    if language == UNKNOWN:
        raise QedashError(
            f"The job does not say its language pair, so add a language column ({listed(known)})."
        )
    raise QedashError(f"The model has not been trained on {language}; it knows {listed(known)}.")


def row_hashes(rows: pd.DataFrame) -> np.ndarray:
    """One number for each piece of work: its text or features, and its label."""
    texts = [name for name in IDENTIFYING_TEXTS if name in rows]
    identity = rows[texts] if texts else rows.filter(regex="^feature_")
    editors = rows["editor"].map({name: editor_key(name) for name in rows["editor"].unique()})
    return pd.util.hash_pandas_object(
        identity.assign(editor=editors, y=rows["y"].round(4)), index=False
    ).to_numpy()
