"""Evidence from an encoder: how well the words of the source and the MT match in meaning."""

import numpy as np

from qedash import progress
from qedash.features.encoder.model import Encoder
from qedash.features.evidence import Evidence
from qedash.features.evidence.adequacy import order_evidence
from qedash.features.segments import Segments

SHARPNESS = 15  # of the softmax that turns similarities into an alignment


def meaning_evidence(segments: Segments, encoder: Encoder) -> tuple[Evidence, np.ndarray]:
    """The evidence, and int8 [T, 2D]: the vector of each MT word, and of the source words that it matches."""
    source, mt = segments.source, segments.mt
    texts = [*segments.columns["source_tokens"], *segments.columns["mt_tokens"]]
    with progress.stage(0.95):
        encoded = encoder.vectors(texts)
    size = encoded[0].shape[1]
    vectors = np.empty((len(mt.words), 2 * size), np.int8)
    best, typical, certainty, mutual, claimed, echo = np.zeros((6, len(mt.words)), np.float32)
    covered, served = np.zeros((2, len(source.words)), np.float32)
    aligned, overall = np.zeros(len(mt.words), np.intp), np.zeros(len(mt))
    for row in range(len(mt)):
        if row % 500 == 0:
            progress.report("Aligning words")
        here, there = slice(*mt.starts[row : row + 2]), slice(*source.starts[row : row + 2])
        mt_vectors, source_vectors = _unit(encoded[len(mt) + row]), _unit(encoded[row])
        similarity = mt_vectors @ source_vectors.T
        affinity = np.exp(SHARPNESS * similarity)
        forward, backward = affinity / affinity.sum(axis=1, keepdims=True), affinity / affinity.sum(axis=0)
        both = forward * backward
        best[here], typical[here] = similarity.max(axis=1), similarity.mean(axis=1)
        certainty[here], mutual[here], claimed[here] = (
            forward.max(axis=1),
            both.sum(axis=1),
            backward.sum(axis=1),
        )
        covered[there], served[there] = similarity.max(axis=0), both.sum(axis=0)
        aligned[here] = there.start + similarity.argmax(axis=1)
        echo[here] = (mt_vectors @ mt_vectors.T - np.eye(len(mt_vectors), dtype=np.float32)).max(axis=1)
        overall[row] = _unit(mt_vectors.sum(axis=0)) @ _unit(source_vectors.sum(axis=0))
        paired = np.hstack([mt_vectors, forward @ source_vectors])
        vectors[here] = (paired * (20 * size**0.5)).clip(-127, 127).round()
    columns = {
        "meaning_precision": mt.mean(best),
        "meaning_recall": source.mean(covered),
        "meaning_overall": overall,
        "mt_aligned": mt.mean(mutual),
        "source_aligned": source.mean(served),
        "worst_covered": source.max(1 - covered),
    }
    words = [
        *(best, typical, certainty, mutual, np.sqrt(claimed), echo),
        *order_evidence(segments, aligned, mutual > 0.2, 1 - covered),
        *(source.shifted(served, by)[aligned] for by in (-1, 1)),
    ]
    return Evidence(columns, words, [source.words[aligned]]), vectors


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
