"""The most similar earlier segments: their labels, and what became of the same words there."""

import numpy as np

from qedash.features.counts.outcomes import Outcomes
from qedash.features.evidence import Evidence
from qedash.features.keys import mix
from qedash.features.segments import Segments
from qedash.features.text import Text


def precedent_evidence(segments: Segments, outcomes: Outcomes) -> Evidence:
    source, mt = segments.source, segments.mt

    def occurs(side: str, text: Text, neighbour: np.ndarray) -> np.ndarray:
        """[2, V, T] whether the word, and the word pair, occur in the neighbour."""
        tally, neighbours = outcomes.precedents[side], text.spread(neighbour)
        return np.array([tally[mix(neighbours, keys)] > 0 for keys in text.ngrams[:2]])

    similarities, excesses, fates = [], [], []
    for neighbour in outcomes.neighbours.nearest(source):
        rows, total, tokens = outcomes.precedents["label"][neighbour]
        overlap = source.sum(occurs("source", source, neighbour).sum(axis=(0, 1)))
        similarities.append(np.minimum(overlap / (source.sizes + tokens / np.maximum(rows, 1)), 1))
        excesses.append((total - outcomes.usual_label * rows) / np.maximum(rows, 1))
        in_mt, in_post_edit = occurs("target", mt, neighbour).swapaxes(0, 1)
        kept, removed, added = in_mt & in_post_edit, in_mt & ~in_post_edit, in_post_edit & ~in_mt
        fates.append(np.concatenate([kept, removed, added, ~in_post_edit]))  # [8, T]
    weights = np.array(similarities, np.float32) ** 2
    weights /= weights.sum(axis=0) + 0.05  # distant neighbours do not get a full vote
    votes = np.sum(
        [fate[:6] * mt.spread(weight) for fate, weight in zip(fates, weights, strict=True)], axis=0
    )
    columns = {"neighbour_similarity": similarities[0], "neighbour_effort": (weights * excesses).sum(axis=0)}
    return Evidence(columns, [*votes, *fates[0][6:] * mt.spread(similarities[0])])
