"""A model for use on new jobs: it predicts, takes in new editors, and is saved as one file."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from qedash import progress
from qedash.corpus import Corpus, public_table
from qedash.corpus.pseudonyms import Pseudonyms
from qedash.effort.labels import Label
from qedash.effort.model_file import read_model, write_model
from qedash.effort.pair_model import PairModel, language_for
from qedash.effort.prepared_job import PairRows, PreparedJob
from qedash.errors import QedashError
from qedash.storage import State


@dataclass(frozen=True, eq=False)
class EffortModel:
    """A trained model for each language pair. It comes from `train` or `EffortModel.load`.

    Attributes
    ----------
    signature : str
        The version, data and settings that it was trained with.
    simulated : bool
        Whether any of that data was simulated.
    """

    _pairs: dict[str, PairModel]
    signature: str
    simulated: bool
    pseudonyms: Pseudonyms | None = None  # set if it was trained with names hidden
    _companions: dict[str, dict[str, State]] = field(default_factory=dict)  # by label and pair

    @property
    def label(self) -> Label:
        """What it predicts."""
        return next(iter(self._pairs.values())).predictor.label

    @property
    def languages(self) -> list[str]:
        """The language pairs that it knows."""
        return list(self._pairs)

    def editors(self, language: str) -> list[str]:
        """The editors that it knows in the pair `language`."""
        return sorted(self._pairs[language_for(language, self.languages)].editors)

    @progress.reported
    def predict(
        self, job: Corpus, *, editor: str | None = None, threshold: float | None = None
    ) -> pd.DataFrame:
        """The job's rows in order, with `prediction` and a 90% interval from `lower` to `upper`.

        `known_editor` says whether the model has learned from the editor, and `familiar` whether from such
        text. Times and keystrokes are less where `costed_as_repetition` is true.

        Parameters
        ----------
        job : Corpus
            The segments, usually from `load(..., job=True)`. Post-edits and labels in it are not read.
        editor : str, optional
            Predict every row for this editor, in place of the row's own.
        threshold : float, optional
            Add `exceeds`, the chance that effort is above this value.
        """
        if threshold is not None:
            self.label.check_threshold(threshold)
        predicted = self.prepare(job.table).predict(editor, threshold).drop(columns=["mean", "variance"])
        table = public_table(job).assign(**({"editor": editor} if editor else {}))
        return table.drop(columns=predicted.columns, errors="ignore").join(predicted)

    def new_suppliers(self, job: Corpus) -> list[str]:
        """The MT systems of `job` that it has not learned from, and the memory if it has seen no match."""
        rows = job.table.iloc[_usable(job.table)]
        found = [
            self._pairs[language].featurizer.given_.new_suppliers(rows.iloc[own])
            for language, own in self._by_language(rows).items()
            if self._pairs[language].experience
        ]
        return sorted({name for names in found for name in names.unique()} - {""})

    def measuring(self, label: str, language: str) -> Self | None:
        """Its model of `label` in the pair `language`, if any. `train` adds those that forecasts need."""
        if label == self.label.name and language in self._pairs:
            return replace(self, _pairs={language: self._pairs[language]}, _companions={})
        if saved := self._companions.get(label, {}).get(language):
            return replace(self, _pairs={language: PairModel.from_state(saved)}, _companions={})
        return None

    def with_companions(self, others: Iterable[EffortModel]) -> Self:
        companions = {label: dict(pairs) for label, pairs in self._companions.items()}
        for other in others:
            companions.setdefault(other.label.name, {}).update(other._states())
        return replace(self, _companions=companions)

    def pair(self, language: str) -> PairModel:
        return self._pairs[language]

    def prepare(self, job: pd.DataFrame) -> PreparedJob:
        """Compute the features of `job`, a corpus's table, once for any number of predictions."""
        usable = _usable(job)
        if not len(usable):
            raise QedashError("The job has no segment that can be predicted.")
        read = self.pseudonyms.covering(job).in_table(job) if self.pseudonyms else job
        parts = []
        for language, found in progress.each(self._by_language(job.iloc[usable]).items()):
            model, rows = self._pairs[language], read.iloc[usable[found]].reset_index(drop=True)
            parts.append(
                PairRows(model, usable[found], rows, model.featurizer.transform(rows), self.pseudonyms)
            )
        return PreparedJob(job, parts)

    @progress.reported
    def adapted(self, corpus: Corpus) -> Self:
        """A copy that has also learned from `corpus`, the post-edits of new or known editors.

        Nothing is retrained. Rows that the model has already learned from are passed over.
        """
        corpus = corpus.pseudonymised(self.pseudonyms) if self.pseudonyms else corpus
        pairs = self._adapted_pairs(corpus.table)
        if pairs == self._pairs:
            raise QedashError(
                f"The data has no row with a usable {self.label.name} value that is new to the model."
            )
        companions = []
        for language, found in self._by_language(corpus.table).items():
            for label in filter(corpus.table.__contains__, self._companions):
                if other := self.measuring(label, language):
                    companions.append(replace(other, _pairs=other._adapted_pairs(corpus.table.iloc[found])))
        return replace(
            self.with_companions(companions),
            _pairs=pairs,
            signature=f"{self.signature}|adapted:{corpus.fingerprint[:12]}",
            simulated=self.simulated or corpus.simulated,
            pseudonyms=self.pseudonyms and corpus.pseudonyms,
        )

    def save(self, path: str | Path) -> None:
        """Write the model to the file `path`, which only its owner can read."""
        state = {
            "signature": self.signature,
            "simulated": self.simulated,
            "pseudonyms": self.pseudonyms and asdict(self.pseudonyms),
            "languages": self._states(),
            "companions": self._companions,
        }
        write_model(state, Path(path))

    @classmethod
    def load(cls, path: str | Path, *, companions: bool = True) -> Self:
        """Open the file `path`, saved by this release or an earlier one.

        Without its `companions`, the models of other labels that `forecast` uses, it opens sooner.
        """
        state = read_model(Path(path), companions=companions)
        pairs = {language: PairModel.from_state(saved) for language, saved in state["languages"].items()}
        pseudonyms = Pseudonyms(**state["pseudonyms"]) if state["pseudonyms"] else None
        return cls(pairs, state["signature"], state["simulated"], pseudonyms, state["companions"])

    def _states(self) -> dict[str, State]:
        return {language: model.state() for language, model in self._pairs.items()}

    def _adapted_pairs(self, table: pd.DataFrame) -> dict[str, PairModel]:
        rows, _ = self.label.usable_rows(table)
        return self._pairs | {
            language: self._pairs[language].adapted(rows.iloc[found])
            for language, found in progress.each(self._by_language(rows).items())
        }

    def _by_language(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        served_by = rows["language"].map(
            {name: language_for(name, self.languages) for name in rows["language"].unique()}
        )
        return {language: np.flatnonzero(served_by == language) for language in served_by.unique()}


def _usable(job: pd.DataFrame) -> np.ndarray:
    """The positions of the rows that the reader did not skip."""
    return np.flatnonzero(job["skipped"] == "") if "skipped" in job else np.arange(len(job))


@progress.reported
def predict(
    model: EffortModel, job: Corpus, *, editor: str | None = None, threshold: float | None = None
) -> pd.DataFrame:
    """The same as `model.predict(job, editor=editor, threshold=threshold)`."""
    return model.predict(job, editor=editor, threshold=threshold)
