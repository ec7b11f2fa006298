"""All the evidence for a block of segments, and its standardised form for the network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qedash import progress
from qedash.features.counts.outcomes import Outcomes
from qedash.features.counts.resources import Resources
from qedash.features.counts.tally import Tally
from qedash.features.encoder.model import Encoder
from qedash.features.evidence import Columns
from qedash.features.evidence.adequacy import adequacy_evidence
from qedash.features.evidence.meaning import meaning_evidence
from qedash.features.evidence.ngrams import edit_evidence, label_evidence, quest_evidence
from qedash.features.evidence.precedents import precedent_evidence
from qedash.features.evidence.surface import agreement_evidence, surface_evidence
from qedash.features.keys import KeyIndex, mix
from qedash.features.segments import Segments
from qedash.features.word_network.network import VECTOR_UNIT, Batch
from qedash.storage import State

MIN_USES = 5  # of a term, for an embedding of its own
MIN_FOLDS = 2  # a term found in one document alone is as new to the network as one in the next job
MOMENT_SAMPLE = 4_000  # tokens or segments of each fold


class Inputs(NamedTuple):
    starts: np.ndarray  # [N + 1]
    columns: Columns
    words: np.ndarray  # [T, F]
    segments: np.ndarray  # [N, S]
    terms: np.ndarray  # [T, slots]
    vectors: np.ndarray  # [T, D]

    @classmethod
    def gather(
        cls,
        segments: Segments,
        resources: Resources,
        outcomes: Outcomes,
        encoder: Encoder | None,
        *,
        reads_rivals: bool = False,
    ) -> Inputs:
        progress.report("Looking up each word's history")
        evidence = [
            quest_evidence(segments, resources),
            edit_evidence(segments, resources, outcomes),
            label_evidence(segments, outcomes),
            adequacy_evidence(segments, resources, outcomes),
            precedent_evidence(segments, outcomes),
            surface_evidence(segments),
            *([agreement_evidence(segments)] if reads_rivals else []),
        ]
        vectors = np.empty((len(segments.mt.words), 0), np.int8)
        if encoder:
            meaning, vectors = meaning_evidence(segments, encoder)
            evidence.append(meaning)
        columns = {name: values for found in evidence for name, values in found.segments.items()}
        words = np.array([values for found in evidence for values in found.words], np.float32).T
        terms = np.column_stack([keys for found in evidence for keys in found.terms])
        terms = mix(np.arange(terms.shape[1], dtype=np.uint64), terms)
        return cls(
            segments.mt.starts, columns, words, np.array(list(columns.values()), np.float32).T, terms, vectors
        )


@dataclass(frozen=True)
class Scaler:
    moments: dict[str, np.ndarray]  # [2, F] the mean, and one over the spread (0 where that is 0)
    vocabulary: KeyIndex

    @classmethod
    def learn(cls, folds: Sequence[Inputs]) -> Scaler:
        moments = {}
        for name in ("words", "segments", "vectors"):
            sample = np.concatenate([getattr(inputs, name)[:MOMENT_SAMPLE] for inputs in folds], dtype=float)
            mean, spread = sample.mean(axis=0), sample.std(axis=0)
            moments[name] = np.array([mean, (spread > 1e-6 * np.abs(mean)) / spread.clip(1e-12)], np.float32)
        uses = Tally.total(
            [
                Tally.of(keys, [np.ones(len(keys)), KeyIndex.firsts(keys)])
                for one in folds
                for keys in [one.terms.ravel()]
            ]
        )
        common = (uses.sums[:-1] >= [MIN_USES, MIN_FOLDS]).all(axis=1)
        return cls(moments, KeyIndex.of(uses.index.keys[common])[0])

    @property
    def terms(self) -> int:
        """The rows of the embedding table. Row 0 is for all rare terms."""
        return len(self.vocabulary.keys) + 1

    def batches(self, inputs: Inputs, size: int) -> Iterator[tuple[slice, slice, Batch]]:
        """Batches of `size` segments, each with the rows and the tokens that it covers."""

        def standardised(name: str, where: slice) -> np.ndarray:
            mean, scale = self.moments[name]
            values = getattr(inputs, name)[where] - mean
            values *= scale
            return values.clip(-5, 5, out=values)

        terms = self.vocabulary.find(inputs.terms.ravel()).reshape(inputs.terms.shape).astype(np.intp) + 1
        for first in range(0, len(inputs.segments), size):
            starts = inputs.starts[first : first + size + 1]
            rows, tokens = slice(first, first + size), slice(starts[0], starts[-1])
            words, segments = standardised("words", tokens), standardised("segments", rows)
            vectors = (standardised("vectors", tokens) * VECTOR_UNIT).round().astype(np.int8)
            yield rows, tokens, Batch(starts - starts[0], words, segments, terms[tokens], vectors)

    def state(self) -> State:
        return {"moments": self.moments, "vocabulary": self.vocabulary.keys}

    @classmethod
    def from_state(cls, state: State) -> Scaler:
        return cls(state["moments"], KeyIndex.of(state["vocabulary"])[0])
