"""A job whose features are known, so that it can be predicted for any editor at once."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from qedash.corpus.pseudonyms import Pseudonyms
from qedash.effort.labels import word_counts
from qedash.effort.pair_model import PairModel

if TYPE_CHECKING:
    from qedash.features import Features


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


@dataclass(frozen=True, eq=False)
class PreparedJob:
    """`editor=None` takes each row's own editor. Rows that the reader skipped come out as NaN."""

    table: pd.DataFrame
    _parts: list[PairRows]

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


def word_risk_of(features: Features, position: int) -> np.ndarray | None:
    if features.word_risk is None or features.word_starts is None:
        return None
    return features.word_risk[features.word_starts[position] : features.word_starts[position + 1]]
