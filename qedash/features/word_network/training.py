"""Training of the word network: cross-entropy for the words, and Huber loss for the label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qedash import progress
from qedash.features.word_network.network import Batch, Pass, Weights, add_rows

STEP = "Learning which words get edited"
RATE = 0.008
DECAY = 0.1
LABEL_WEIGHT = 0.2
TERM_RATE = 14
TRUSTED_USES = 400
"""Between epochs, the embedding of a term with this many uses shrinks by half, and rarer ones by more.

Otherwise a rare word's embedding recalls the answer from its last visit, and the network comes to rely on it.
"""
MUON_RATES = {"words": 0.9, "near": 0.9, "vectors": 0.25}


class Example(NamedTuple):
    batch: Batch
    y: np.ndarray  # [N] standardised
    judged: np.ndarray  # [T]
    faults: np.ndarray  # [T, 2] edited, and join broken


@dataclass(frozen=True)
class Recipe:
    networks: int
    width: int
    depth: int
    epochs: int
    batch: int  # segments

    @classmethod
    def choose(cls, tokens: int, *, with_encoder: bool) -> Recipe:
        """Little data needs small batches for enough steps, and can afford more networks.

        Beside the time that encoding takes, larger networks cost little.
        """
        if tokens < 60_000:
            return cls(networks=7 if with_encoder else 3, width=32, depth=1, epochs=3, batch=16)
        if not with_encoder:
            return cls(networks=2, width=32, depth=1, epochs=3, batch=64)
        if tokens < 200_000:
            return cls(networks=7, width=48, depth=1, epochs=2, batch=32)
        return cls(networks=4, width=48, depth=2, epochs=3, batch=64)


def train(
    examples: Sequence[Example], like: Batch, terms: int, recipe: Recipe, rng: np.random.Generator
) -> Weights:
    """Weights for batches such as `like`. Without examples, estimates are the mean and risks a half."""
    dense, uses = _initial(like, recipe, rng), np.zeros(terms, np.float32)
    table = np.zeros((terms, recipe.width), np.float32)
    weights = dense | {"terms": table}
    if not examples:
        return weights
    uses += np.bincount(np.concatenate([one.batch.terms.ravel() for one in examples]), minlength=terms)
    table += 0.1 * rng.standard_normal(table.shape, np.float32)
    faults = np.concatenate([one.faults[one.judged] for one in examples]).sum(axis=0) + 1
    dense["offsets"][1:] = np.log(faults / (sum(one.judged.sum() for one in examples) + 2 - faults))
    label_weight = (
        LABEL_WEIGHT * sum(len(one.judged) for one in examples) / sum(len(one.y) for one in examples)
    )
    term_rates, optimiser = TERM_RATE / np.sqrt(uses + 50), _Optimiser(dense)
    for epoch in range(recipe.epochs):
        table *= (uses / (uses + TRUSTED_USES))[:, None]
        for step, chosen in enumerate(rng.permutation(len(examples))):
            done = (epoch + step / len(examples)) / recipe.epochs
            if step % 20 == 0:
                progress.report(STEP, done)
            example = examples[chosen]
            forward = Pass(weights, example.batch)
            gradients, d_terms = forward.gradients(loss_gradient(forward, example, label_weight))
            optimiser.step(gradients, RATE * (1 - done))
            ids = example.batch.terms.ravel()
            add_rows(table, ids, d_terms, forward.token, (done - 1) * term_rates.take(ids))
    return weights


def loss_gradient(forward: Pass, example: Example, label_weight: float) -> np.ndarray:
    """[T, 3] with respect to each token's estimate and its two log odds."""
    sizes, gradient = forward.sizes[:, 0], np.empty_like(forward.outputs)
    error = (forward.member @ forward.outputs[:, 0] / sizes - example.y).clip(-3, 3)
    gradient[:, 0] = (label_weight * error / sizes).take(forward.row)
    gradient[:, 1:] = (forward.outputs[:, 1:] - example.faults) * example.judged[:, None]
    gradient[:, 2] *= 0.5
    return gradient


class _Optimiser:
    """Muon for the large matrices, which halves the epochs that they need, and Adam for the rest."""

    def __init__(self, weights: Weights) -> None:
        self.weights = {name: values for name, values in weights.items() if values.size}
        self.momenta = {name: np.zeros_like(values) for name, values in self.weights.items()}
        self.variances = {name: np.zeros_like(values) for name, values in self.weights.items()}
        self.steps = 0

    def step(self, gradients: Weights, rate: float) -> None:
        self.steps += 1
        for name, values in self.weights.items():
            momentum, variance = self.momenta[name], self.variances[name]
            momentum += 0.2 * (gradients[name] - momentum)
            if name in MUON_RATES:
                direction = _orthogonal(momentum) * (MUON_RATES[name] * momentum.shape[-2] ** 0.5)
            else:
                variance += max(0.01, 1 / self.steps) * (gradients[name] ** 2 - variance)
                direction = momentum / (np.sqrt(variance) + 1e-6)
            values -= rate * (direction + DECAY * values)


def _orthogonal(matrices: np.ndarray) -> np.ndarray:
    """Push every singular value towards 1 by Newton-Schulz steps."""
    matrices = matrices / (np.sqrt((matrices**2).sum(axis=(-2, -1), keepdims=True)) + 1e-12)
    for _ in range(4):
        gram = matrices.mT @ matrices
        matrices = 3.4445 * matrices + matrices @ (2.0315 * gram @ gram - 4.775 * gram)
    return matrices


def _initial(batch: Batch, recipe: Recipe, rng: np.random.Generator) -> Weights:
    width, depth = recipe.width, recipe.depth
    shapes_and_scales = {
        "words": ((batch.words.shape[1], width), 0.5 * batch.words.shape[1] ** -0.5),
        "vectors": ((batch.vectors.shape[1], width), 0),
        "segments": ((batch.segments.shape[1], width), 0.02),
        "bias": ((width,), 0),
        "near": ((depth, 3 * width, width), (3 * width) ** -0.5),
        "far": ((depth, width, width), 0.05),
        "biases": ((depth, width), 0),
        "outputs": ((width, 3), 0),
        "offsets": ((3,), 0),
    }
    return {
        name: rng.normal(0, scale, shape).astype(np.float32)
        for name, (shape, scale) in shapes_and_scales.items()
    }
