import numpy as np
import pytest

from qedash.features.word_network.network import Batch, Pass
from qedash.features.word_network.training import Example, Recipe, loss_gradient, train


@pytest.fixture
def example():
    rng = np.random.default_rng(0)
    words, segments = rng.standard_normal((9, 4), np.float32), rng.standard_normal((3, 2), np.float32)
    vectors = rng.integers(-50, 50, (9, 3), np.int8)
    batch = Batch(np.array([0, 4, 5, 9]), words, segments, rng.integers(0, 5, (9, 2)), vectors)
    return Example(batch, rng.standard_normal(3, np.float32), np.arange(9) < 5, rng.random((9, 2)) < 0.5)


def loss(weights, example):
    outputs = Pass(weights, example.batch).outputs.astype(float)
    estimates = np.array([part.mean() for part in np.split(outputs[:, 0], example.batch.starts[1:-1])])
    entropy = -np.log(np.where(example.faults, outputs[:, 1:], 1 - outputs[:, 1:]))[example.judged]
    return ((estimates - example.y) ** 2).sum() / 2 + entropy.sum(axis=0) @ [1, 0.5]


def test_gradients_match_finite_differences(example):
    rng = np.random.default_rng(1)
    shapes = train([], example.batch, 5, Recipe(1, width=6, depth=2, epochs=1, batch=3), rng)
    weights = {name: 0.2 * rng.standard_normal(values.shape) for name, values in shapes.items()}
    forward = Pass(weights, example.batch)
    gradients, d_terms = forward.gradients(loss_gradient(forward, example, label_weight=1))
    gradients["terms"] = np.zeros((5, 6))
    np.add.at(gradients["terms"], example.batch.terms.ravel(), d_terms[forward.token])
    for name, values in weights.items():
        nudge = 1e-6 * rng.standard_normal(values.shape)
        above, below = (loss(weights | {name: values + step}, example) for step in (nudge, -nudge))
        assert (above - below) / 2 == pytest.approx((gradients[name] * nudge).sum(), rel=1e-4), name
