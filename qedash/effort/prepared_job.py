"""A job whose features are known, so that it can be predicted for any editor at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from qedash.corpus.pseudonyms import Pseudonyms
from qedash.effort.labels import word_counts
from qedash.effort.pair_model import PairModel
from qedash.effort.repetitions import repeated_in_job

if TYPE_CHECKING:
    from qedash.features import Features

_NEW_SUPPLIER_VARIANCE = 1.25  # an unseen engine is taken to be off by half a segment's usual error


@dataclass(frozen=True, eq=False)
class PairRows:
    """A job's rows in one language pair."""

    model: PairModel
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

    @cached_property
    def novelty(self) -> pd.DataFrame:
        """`familiar` and `foreign`, which a model of format 1 cannot tell, and `new_supplier`."""
        found = pd.DataFrame({"familiar": pd.NA, "foreign": pd.NA, "new_supplier": ""}, self.rows.index)
        if experience := self.model.experience:
            found = found.assign(
                **experience.familiarity.judge(self.rows, self.features.values)._asdict(),
                new_supplier=self.model.featurizer.given_.new_suppliers(self.rows),
            )
        return found.astype({"familiar": "boolean", "foreign": "boolean"})

    def predict(self, editor: str | None, threshold: float | None) -> pd.DataFrame:
        predictor, experience, tasks = self.model.predictor, self.model.experience, self.tasks(editor)
        gaussian = predictor.gaussian(self.features.values, tasks, word_counts(self.rows))
        doubt = np.where(self.novelty["new_supplier"] != "", _NEW_SUPPLIER_VARIANCE, 1.0)
        gaussian = gaussian._replace(variance=gaussian.variance * doubt)
        frame, cost, marks = predictor.report(gaussian), np.ones(len(tasks)), {}
        if experience and predictor.label.grows_with_length:
            marks["costed_as_repetition"] = repeated = repeated_in_job(
                self.rows, one_editor=editor is not None
            )
            cost[repeated] = experience.repetition_cost
            # It may be filled in unseen, or be worked on again in full.
            frame = frame.assign(prediction=frame["prediction"] * cost, lower=frame["lower"] * ~repeated)
        if threshold is not None:
            frame["exceeds"] = predictor.chance_above(gaussian, threshold / cost)
        marks = {"known_editor": tasks >= 0, "familiar": self.novelty["familiar"]} | marks
        return frame.join(pd.DataFrame(marks, dtype="boolean"))


@dataclass(frozen=True, eq=False)
class PreparedJob:
    """`editor=None` takes each row's own editor. Rows that the reader skipped come out as NaN."""

    table: pd.DataFrame
    _parts: list[PairRows]

    def predict(self, editor: str | None = None, threshold: float | None = None) -> pd.DataFrame:
        """The columns that `EffortModel.predict` adds, after `mean` and `variance`, row for row."""
        return self._joined([piece.predict(editor, threshold) for piece in self._parts])

    @cached_property
    def novelty(self) -> pd.DataFrame:
        """`familiar`; `foreign`, for another language; `new_supplier`, the name of an unseen MT system."""
        return self._joined([piece.novelty for piece in self._parts])

    def _joined(self, frames: list[pd.DataFrame]) -> pd.DataFrame:
        placed = [frame.set_axis(piece.positions) for frame, piece in zip(frames, self._parts, strict=True)]
        return pd.concat(placed).reindex(range(len(self.table))).set_axis(self.table.index)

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


def word_risk_of(features: Features, position: int) -> np.ndarray | None:
    if features.word_risk is None or features.word_starts is None:
        return None
    return features.word_risk[features.word_starts[position] : features.word_starts[position + 1]]
