"""Word networks that each leave out some folds, so that every training row has one that never saw it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qedash import progress
from qedash.features.blocks import Lesson
from qedash.features.word_network.inputs import Inputs, Scaler
from qedash.features.word_network.network import Batch, Pass, Weights
from qedash.features.word_network.training import STEP, Example, Recipe, train
from qedash.storage import State

BATCH = 64


@dataclass(frozen=True)
class Ensemble:
    scaler: Scaler
    networks: list[Weights]
    label_mean: float
    label_spread: float

    @classmethod
    def learn(
        cls, folds: Sequence[Lesson], inputs: list[Inputs], seed: int
    ) -> tuple[Ensemble, list[np.ndarray]]:
        """The ensemble, and each fold's out-of-fold outputs. It empties `inputs` to free their memory."""
        y = np.concatenate([fold.y for fold in folds])
        ensemble = cls(Scaler.learn(inputs), [], float(y.mean()), float(y.std()))
        tokens = sum(len(found.words) for found in inputs)
        recipe = Recipe.choose(tokens, with_encoder=inputs[0].vectors.size > 0)
        with progress.stage(0.1):
            examples = [
                ensemble._examples(fold, inputs.pop(0), recipe.batch) for fold in progress.each(folds, STEP)
            ]

        count, like, terms = min(recipe.networks, len(folds)), examples[0][0].batch, ensemble.scaler.terms
        with progress.stage(0.8):
            for left_out in progress.each(range(count)):
                kept = [one for fold, some in enumerate(examples) if fold % count != left_out for one in some]
                rng = np.random.default_rng([seed, left_out])
                ensemble.networks.append(train(kept, like, terms, recipe, rng))
        outputs = []
        for number, own in enumerate(progress.each(examples, STEP)):
            outputs.append(ensemble._run([one.batch for one in own], [ensemble.networks[number % count]]))
        return ensemble, outputs

    def predict(self, inputs: Inputs) -> np.ndarray:
        """[T, 3] each token's estimate of the label, its risk of an edit, and that of a broken join."""
        return self._run([batch for _, _, batch in self.scaler.batches(inputs, BATCH)], self.networks)

    def _examples(self, fold: Lesson, inputs: Inputs, size: int) -> list[Example]:
        y = ((fold.y - self.label_mean) / (self.label_spread or 1)).astype(np.float32)
        faults = np.column_stack([fold.edited, fold.broken])
        return [
            Example(batch, y[rows], fold.judged[tokens], faults[tokens])
            for rows, tokens, batch in self.scaler.batches(inputs, size)
        ]

    def _run(self, batches: list[Batch], networks: list[Weights]) -> np.ndarray:
        means = [np.mean([Pass(weights, batch).outputs for weights in networks], axis=0) for batch in batches]
        outputs = np.concatenate(means, dtype=float)
        outputs[:, 0] = self.label_mean + self.label_spread * outputs[:, 0]
        return outputs

    def state(self) -> State:
        return vars(self) | {"scaler": self.scaler.state()}

    @classmethod
    def from_state(cls, state: State) -> Ensemble:
        scaler = Scaler.from_state(state["scaler"])
        return cls(scaler, state["networks"], state["label_mean"], state["label_spread"])
