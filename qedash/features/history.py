"""The history and encoder features: evidence from past post-edits, and networks that weigh it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qedash import progress
from qedash.features.counts.outcomes import Outcomes
from qedash.features.counts.resources import Resources
from qedash.features.descriptions import DESCRIPTIVE
from qedash.features.encoder.model import Encoder
from qedash.features.evidence import Columns
from qedash.features.segments import Bitext, Lesson, Segments
from qedash.features.text import Text
from qedash.features.word_network.ensemble import Ensemble
from qedash.features.word_network.inputs import Inputs
from qedash.storage import State


class Description(NamedTuple):
    columns: Columns
    word_risk: np.ndarray | None = None  # without the END tokens


@dataclass(frozen=True)
class History:
    resources: Resources
    outcomes: Outcomes
    encoder: Encoder | None
    ensemble: Ensemble
    knows_edits: bool
    reads_rivals: bool = False  # other systems' outputs in the same job, as models of format 1 do

    @classmethod
    def learn(
        cls, folds: Sequence[Lesson], parallel: Sequence[Bitext], encoder: Encoder | None, seed: int
    ) -> tuple[History, list[Description]]:
        """The history of all folds, and each fold as described by the history of the others."""
        with progress.stage(0.02 if encoder else 0.2):
            resources, fold_resources = Resources.learn(
                [fold.bitext for fold in folds], parallel, by_source=True
            )
        with progress.stage(0.01 if encoder else 0.1):
            outcomes, fold_outcomes = Outcomes.learn(folds)
        with progress.stage(0.87 if encoder else 0.3):
            inputs = [
                Inputs.gather(fold.segments, fold_resources.pop(0), fold_outcomes.pop(0), encoder)
                for fold in progress.each(folds)
            ]
        evidence, mts = [found.columns for found in inputs], [fold.segments.mt for fold in folds]
        with progress.stage():
            ensemble, outputs = Ensemble.learn(folds, inputs, seed)
        history = cls(resources, outcomes, encoder, ensemble, any(fold.judged.any() for fold in folds))
        return history, list(map(history._summarise, mts, evidence, outputs, strict=True))

    def describe(self, segments: Segments) -> Description:
        inputs = Inputs.gather(
            segments, self.resources, self.outcomes, self.encoder, reads_rivals=self.reads_rivals
        )
        progress.report("Computing features", 1.0)
        return self._summarise(segments.mt, inputs.columns, self.ensemble.predict(inputs))

    def _summarise(self, mt: Text, evidence: Columns, outputs: np.ndarray) -> Description:
        estimate, edited, broken = outputs.T
        columns = {"expected_effort": mt.sum(estimate) / mt.sizes}
        if self.knows_edits:
            columns["word_risk"] = mt.mean(edited)
            columns["phrase_risk"] = mt.sum(broken) / mt.sizes
            columns["highest_word_risk"] = mt.max(edited * mt.is_word)
        columns |= {name: evidence[name] for name in DESCRIPTIVE if name in evidence}
        return Description(columns, edited[mt.is_word].astype(np.float32) if self.knows_edits else None)

    def state(self) -> State:
        return {
            "resources": self.resources.state(),
            "outcomes": self.outcomes.state(),
            "encoder": self.encoder.state() if self.encoder else None,
            "ensemble": self.ensemble.state(),
            "knows_edits": self.knows_edits,
            "reads_rivals": self.reads_rivals,
        }

    @classmethod
    def from_state(cls, state: State) -> History:
        return cls(
            Resources.from_state(state["resources"]),
            Outcomes.from_state(state["outcomes"]),
            Encoder.from_state(state["encoder"]) if state["encoder"] else None,
            Ensemble.from_state(state["ensemble"]),
            state["knows_edits"],
            state.get("reads_rivals", True),
        )
