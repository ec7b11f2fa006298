"""A small convolutional network over the evidence for each word.

For each MT word it gives an estimate of the label, to be averaged over the segment, the risk that the word is
edited, and the risk that its join to the word before is broken. Plain NumPy makes it quick to load.
"""

from typing import NamedTuple

import numba
import numpy as np

Weights = dict[str, np.ndarray]
VECTOR_UNIT = 25
"""One standard deviation of an encoder dimension, in int8."""


class Batch(NamedTuple):
    starts: np.ndarray  # [N + 1]
    words: np.ndarray  # [T, F] standardised
    segments: np.ndarray  # [N, S] standardised
    terms: np.ndarray  # [T, slots] rows of the embedding table
    vectors: np.ndarray  # [T, D] int8; D is 0 without an encoder


@numba.njit(cache=True, nogil=True, fastmath=True)
def add_rows(
    target: np.ndarray, into: np.ndarray, source: np.ndarray, rows: np.ndarray, scales: np.ndarray
) -> None:
    """target[into] += scales * source[rows], where `into` may repeat."""
    for k in range(len(into)):
        to, values, scale = target[into[k]], source[rows[k]], scales[k]
        for column in range(len(values)):
            to[column] += scale * values[column]


class Pass:
    """One forward pass, which keeps what the backward pass needs."""

    def __init__(self, weights: Weights, batch: Batch) -> None:
        self.weights, self.batch = weights, batch
        sizes = np.diff(batch.starts)
        self.row = np.repeat(np.arange(len(sizes)), sizes)  # [T]
        self.member = (self.row == np.arange(len(sizes))[:, None]).astype(np.float32)  # [N, T]
        self.sizes = sizes[:, None].astype(np.float32)
        hidden = batch.words @ weights["words"]
        hidden += (batch.segments @ weights["segments"] + weights["bias"]).take(self.row, axis=0)
        self.token = np.arange(len(hidden)).repeat(batch.terms.shape[1])
        add_rows(
            hidden, self.token, weights["terms"], batch.terms.ravel(), np.ones(len(self.token), np.float32)
        )
        self.vectors = batch.vectors.astype(np.float32)
        if self.vectors.size:
            hidden += self.vectors @ (weights["vectors"] / VECTOR_UNIT)
        self.first = hidden = np.maximum(hidden, 0, out=hidden)
        self.layers = []
        for near, far, bias in zip(weights["near"], weights["far"], weights["biases"], strict=True):
            window, mean = self._window(hidden), self.member @ hidden / self.sizes
            update = window @ near
            update += (mean @ far + bias).take(self.row, axis=0)
            np.maximum(update, 0, out=update)
            self.layers.append((window, mean, update))
            hidden = hidden + update
        self.last = hidden
        self.outputs = hidden @ weights["outputs"] + weights["offsets"]  # [T, 3]
        self.outputs[:, 1:] = 0.5 + 0.5 * np.tanh(0.5 * self.outputs[:, 1:])  # the logistic function

    def _window(self, hidden: np.ndarray) -> np.ndarray:
        """[T, 3H] each word beside the words before and after it in its segment."""
        window = np.empty((len(hidden), 3, hidden.shape[1]), hidden.dtype)
        window[1:, 0], window[:, 1], window[:-1, 2] = hidden[:-1], hidden, hidden[1:]
        window[self.batch.starts[:-1], 0] = window[self.batch.starts[1:] - 1, 2] = 0
        return window.reshape(len(hidden), -1)

    def gradients(self, d_outputs: np.ndarray) -> tuple[Weights, np.ndarray]:
        """The gradients of the dense weights, and [T, H] that of each token's embeddings."""
        weights, batch = self.weights, self.batch
        found = {name: np.empty_like(weights[name]) for name in ("near", "far", "biases")}
        found["outputs"], found["offsets"] = self.last.T @ d_outputs, d_outputs.sum(axis=0)
        d_hidden = d_outputs @ weights["outputs"].T
        for layer, (window, mean, update) in reversed(list(enumerate(self.layers))):
            d_update = d_hidden * (update > 0)
            d_segment = self.member @ d_update
            found["near"][layer], found["far"][layer] = window.T @ d_update, mean.T @ d_segment
            found["biases"][layer] = d_segment.sum(axis=0)
            d_window = (d_update @ weights["near"][layer].T).reshape(len(window), 3, -1)
            d_window[batch.starts[:-1], 0] = d_window[batch.starts[1:] - 1, 2] = 0
            d_hidden += d_window[:, 1]
            d_hidden[:-1] += d_window[1:, 0]
            d_hidden[1:] += d_window[:-1, 2]
            d_hidden += (d_segment @ weights["far"][layer].T / self.sizes).take(self.row, axis=0)
        d_hidden *= self.first > 0
        d_segment = self.member @ d_hidden
        found["words"], found["vectors"] = batch.words.T @ d_hidden, self.vectors.T @ d_hidden / VECTOR_UNIT
        found["segments"], found["bias"] = batch.segments.T @ d_segment, d_segment.sum(axis=0)
        return found, d_hidden
