"""Word networks that each leave out some folds, so that every training row has one that never saw it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qedash import progress
from qedash.features.segments import Lesson
from qedash.features.word_network.inputs import MIN_FOLDS, Inputs, Scaler
from qedash.features.word_network.network import Batch, Pass, Weights
from qedash.features.word_network.training import STEP, Example, Recipe, train
from qedash.storage import State

BATCH = 64
_LEVELLING_BATCHES = 4  # of each fold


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
        has_term = np.zeros((len(folds), terms), bool)
        for found, own in zip(has_term, examples, strict=True):
            found[np.concatenate([one.batch.terms for one in own])] = True
        with progress.stage(0.8):
            for left_out in progress.each(range(count)):
                seen = np.flatnonzero(np.arange(len(folds)) % count != left_out)
                # To this network, a term that its own folds do not share is a rare one.
                row = np.arange(terms) * (has_term[seen].sum(axis=0) >= MIN_FOLDS)
                kept = [
                    one._replace(batch=one.batch._replace(terms=row[one.batch.terms]))
                    for fold in seen
                    for one in examples[fold]
                ]
                weights = train(kept, like, terms, recipe, np.random.default_rng([seed, left_out]))
                ensemble.networks.append(weights | {"terms": weights["terms"][row]})
        ensemble._level([one.batch for own in examples for one in own[:_LEVELLING_BATCHES]])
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

    def _level(self, batches: list[Batch]) -> None:
        """Make the networks agree on average.

        One that left out an easy document expects more effort, which would give that document's label away.
        """
        means = np.array(
            [
                np.concatenate([Pass(weights, one).outputs for one in batches]).mean(axis=0)
                for weights in self.networks
            ]
        )
        risks = means[:, 1:].clip(1e-4, 1 - 1e-4)
        means[:, 1:] = np.log(risks / (1 - risks))
        for weights, excess in zip(self.networks, means - means.mean(axis=0), strict=True):
            weights["offsets"] -= excess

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
