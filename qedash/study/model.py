"""A model for use on new jobs: it predicts, takes in new editors, and is saved as one file."""

import re
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

import qedash.features  # loads Numba on first use, which a cached result never needs
from qedash.corpus import Corpus
from qedash.corpus.names import UNKNOWN, editor_key
from qedash.corpus.pseudonyms import EDITOR, Pseudonyms
from qedash.errors import QedashError
from qedash.progress import Progress, part, silent
from qedash.storage import DamagedFile, State, load_state, save_state
from qedash.study.design import word_risk_of
from qedash.study.labels import Label, word_counts
from qedash.study.predictor import Predictor
from qedash.study.rows import language_for

if TYPE_CHECKING:
    from qedash.features import Features, Featurizer

FORMAT = "qedash model"
FORMAT_VERSION = 2
IDENTIFYING_TEXTS = ("source_tokens", "mt_tokens", "post_edit_tokens")


@dataclass(frozen=True, eq=False)
class LanguageModel:
    """All that a model knows about one language pair."""

    featurizer: Featurizer
    predictor: Predictor
    editors: tuple[str, ...]  # editor i is the GP's task i
    learned_rows: np.ndarray  # hashes, so that adapting never counts a row twice

    def tasks(self, editors: pd.Series) -> np.ndarray:
        """Each editor's task number, or -1 for one that the model has not seen."""
        numbers = {editor_key(name): number for number, name in enumerate(self.editors)}
        return editors.map({name: numbers.get(editor_key(name), -1) for name in editors.unique()}).to_numpy(
            int
        )

    def adapted(self, rows: pd.DataFrame, progress: Progress) -> Self:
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
        X = self.featurizer.transform(rows, progress).values
        gp = self.predictor.gp.adapted(X, rows["y"].to_numpy(), grown.tasks(rows["editor"]))
        return replace(grown, predictor=replace(self.predictor, gp=gp))

    def state(self) -> State:
        return {
            "featurizer": self.featurizer.state(),
            "predictor": self.predictor.state(),
            "editors": self.editors,
            "learned_rows": self.learned_rows,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        featurizer, predictor = (
            qedash.features.Featurizer.from_state(state["featurizer"]),
            Predictor.from_state(state["predictor"]),
        )
        return cls(featurizer, predictor, tuple(state["editors"]), state["learned_rows"])


@dataclass(frozen=True, eq=False)
class _JobPart:
    """A job's rows in one language pair."""

    model: LanguageModel
    positions: np.ndarray
    rows: pd.DataFrame
    features: Features
    pseudonyms: Pseudonyms | None

    def tasks(self, editor: str | None) -> np.ndarray:
        if editor and self.pseudonyms:
            editor = self.pseudonyms.of(editor)
        return self.model.tasks(
            self.rows["editor"] if editor is None else pd.Series([editor] * len(self.rows))
        )


@dataclass(frozen=True, eq=False)
class PreparedJob:
    """A job whose features are known, so that it can be predicted for any editor at once.

    `editor=None` takes each row's own editor. Rows that the reader skipped come out as NaN.
    """

    table: pd.DataFrame
    _parts: list[_JobPart]

    def predict(self, editor: str | None = None, threshold: float | None = None) -> pd.DataFrame:
        """`prediction`, `lower`, `upper`, `known_editor` and, for a threshold, `exceeds`, row for row."""
        frames = []
        for piece in self._parts:
            predictor, tasks = piece.model.predictor, piece.tasks(editor)
            gaussian = predictor.gaussian(piece.features.values, tasks, word_counts(piece.rows))
            frame = predictor.report(gaussian, threshold).assign(known_editor=tasks >= 0)
            frames.append(frame.set_axis(piece.positions).astype({"known_editor": "boolean"}))
        return pd.concat(frames).reindex(range(len(self.table))).set_axis(self.table.index)

    def sample(self, editor: str | None = None, n: int = 400, seed: int = 0) -> np.ndarray:
        """[n, rows] joint draws of the expected effort: the model's doubt, without each segment's noise."""
        draws = np.full((n, len(self.table)), np.nan)
        for piece in self._parts:
            predictor, tasks, words = piece.model.predictor, piece.tasks(editor), word_counts(piece.rows)
            draws[:, piece.positions] = predictor.sample(piece.features.values, tasks, words, n, seed)
        return draws

    def word_risk(self, position: int) -> np.ndarray | None:
        """The chance of an edit for each MT token of the row at that position, if estimated."""
        for piece in self._parts:
            if position in piece.positions:
                return word_risk_of(piece.features, int(np.searchsorted(piece.positions, position)))
        return None


@dataclass(frozen=True, eq=False)
class EffortModel:
    _languages: dict[str, LanguageModel]
    signature: str
    simulated: bool
    pseudonyms: Pseudonyms | None = None  # set if it was trained with names hidden

    @cached_property
    def label(self) -> Label:
        return next(iter(self._languages.values())).predictor.label

    @property
    def languages(self) -> list[str]:
        return list(self._languages)

    def editors(self, language: str) -> list[str]:
        return sorted(self._languages[language_for(language, self.languages)].editors)

    def prepare(self, job: pd.DataFrame, progress: Progress = silent) -> PreparedJob:
        """Compute the features of a job's table, as `load(..., job=True)` gives it."""
        usable = np.flatnonzero(job["skipped"] == "") if "skipped" in job else np.arange(len(job))
        if not len(usable):
            raise QedashError("The job has no segment that can be predicted.")
        groups = self._by_language(job.iloc[usable])
        read = self.pseudonyms.covering(job).in_table(job) if self.pseudonyms else job
        parts = []
        for i, (language, found) in enumerate(groups.items()):
            model, rows = self._languages[language], read.iloc[usable[found]].reset_index(drop=True)
            features = model.featurizer.transform(
                rows, part(progress, i / len(groups), (i + 1) / len(groups))
            )
            parts.append(_JobPart(model, usable[found], rows, features, self.pseudonyms))
        return PreparedJob(job, parts)

    def predict(
        self,
        job: pd.DataFrame,
        editor: str | None = None,
        threshold: float | None = None,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        return self.prepare(job, progress).predict(editor, threshold)

    def adapted(self, corpus: Corpus, progress: Progress = silent) -> Self:
        """This model after also seeing some post-edits, of new or known editors. Nothing is retrained."""
        corpus = corpus.pseudonymised(self.pseudonyms) if self.pseudonyms else corpus
        rows, _ = self.label.usable_rows(corpus.table)
        languages = self._languages | {
            language: self._languages[language].adapted(rows.iloc[found], progress)
            for language, found in self._by_language(rows).items()
        }
        if languages == self._languages:
            raise QedashError(
                f"The data has no row with a usable {self.label.name} value that is new to the model."
            )
        signature = f"{self.signature}|adapted:{corpus.fingerprint[:12]}"
        return type(self)(
            languages, signature, self.simulated or corpus.simulated, self.pseudonyms and corpus.pseudonyms
        )

    def save(self, path: str | Path) -> None:
        state = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "signature": self.signature,
            "simulated": self.simulated,
            "pseudonyms": self.pseudonyms and asdict(self.pseudonyms),
            "languages": {language: model.state() for language, model in self._languages.items()},
        }
        save_state(state, Path(path))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            state = load_state(Path(path))
        except DamagedFile:
            state = {}
        if state.get("format") != FORMAT:
            raise QedashError(f"{Path(path).name} is not a qedash model, or it is damaged.")
        if state["version"] > FORMAT_VERSION:
            raise QedashError(f"{Path(path).name} was saved by a newer qedash, so upgrade to open it.")
        languages = {
            language: LanguageModel.from_state(saved) for language, saved in state["languages"].items()
        }
        saved = state["pseudonyms"] if state["version"] > 1 else _pseudonyms_of_version_1(state)
        return cls(languages, state["signature"], state["simulated"], Pseudonyms(**saved) if saved else None)

    def _by_language(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        served_by = rows["language"].map(
            {name: language_for(name, self.languages) for name in rows["language"].unique()}
        )
        return {language: np.flatnonzero(served_by == language) for language in served_by.unique()}


def _pseudonyms_of_version_1(state: State) -> State | None:
    """Numbered editors show that names were hidden. The file does not say whom they stand for."""
    editors = {name for model in state["languages"].values() for name in model["editors"]} - {UNKNOWN}
    if not editors or not all(re.fullmatch(r"Editor \d+", name) for name in editors):
        return None
    numbers = {int(name.removeprefix(EDITOR)): name for name in editors}
    return {
        "given": {
            str(number): numbers.get(number, f"{EDITOR}{number}") for number in range(1, max(numbers) + 1)
        }
    }


def row_hashes(rows: pd.DataFrame) -> np.ndarray:
    """One number for each piece of work: its text or features, and its label."""
    texts = [name for name in IDENTIFYING_TEXTS if name in rows]
    identity = rows[texts] if texts else rows.filter(regex="^feature_")
    editors = rows["editor"].map({name: editor_key(name) for name in rows["editor"].unique()})
    return pd.util.hash_pandas_object(
        identity.assign(editor=editors, y=rows["y"].round(4)), index=False
    ).to_numpy()
