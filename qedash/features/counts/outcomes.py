"""What came of earlier segments: which n-grams were edited, and with what labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qedash import progress
from qedash.features.counts.neighbours import Neighbours
from qedash.features.counts.tally import Tallies, Tally, pool, tallies_from_state, tallies_state
from qedash.features.keys import mix
from qedash.features.segments import Lesson, row_weights, source_patterns
from qedash.features.text import END, Text
from qedash.storage import State


@dataclass(frozen=True)
class Outcomes:
    tallies: Tallies  # by n-gram
    precedents: Tallies  # by source, which only `neighbours` names
    neighbours: Neighbours

    @classmethod
    def learn(cls, folds: Sequence[Lesson]) -> tuple[Outcomes, list[Outcomes]]:
        """The outcomes of all folds, and for each fold those of the others."""
        with progress.stage(0.3):
            by_ngram = list(map(_count_ngrams, progress.each(folds, "Counting edits")))
        with progress.stage(0.2):
            by_source = list(map(_count_precedents, progress.each(folds, "Counting edits")))
        with progress.stage(0.3):
            total, others = pool(by_ngram)
        precedents, _ = pool(by_source)
        progress.report("Indexing the sources")
        neighbours, hiding = Neighbours.learn([lesson.segments for lesson in folds])
        views = [cls(tallies, precedents, near) for tallies, near in zip(others, hiding, strict=True)]
        return cls(total, precedents, neighbours), views

    @cached_property
    def usual_label(self) -> float:
        rows, total = self.tallies["source label 1"][END][:, 0]
        return total / max(rows, 1)

    def state(self) -> State:
        return {
            "tallies": tallies_state(self.tallies),
            "precedents": tallies_state(self.precedents),
            "neighbours": self.neighbours.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Outcomes:
        tallies, precedents = tallies_from_state(state["tallies"]), tallies_from_state(state["precedents"])
        return cls(tallies, precedents, Neighbours.from_state(state["neighbours"]))


def _count_ngrams(lesson: Lesson) -> Tallies:
    source, mt = lesson.segments.source, lesson.segments.mt
    tallies: Tallies = {}
    weights = row_weights(lesson.segments.source_keys)
    in_source, in_mt = source.spread(weights), mt.spread(weights)
    for side, text in (("source", source), ("mt", mt)):
        labels = [text.spread(weights), text.spread(weights * lesson.y)]
        tallies |= {f"{side} label {n}": Tally.of(text.ngrams[n - 1], labels) for n in (1, 2)}
    edited = [mt.shifted(lesson.edited, -back) for back in range(3)]  # the n-gram's last word first
    for name, (n, keys) in lesson.segments.mt_patterns.items():
        tallies[f"edits {name}"] = Tally.of(
            keys, [in_mt * x for x in (lesson.judged, lesson.broken, *edited[:n])]
        )
    # Source n-grams take the blame for faults at the same place in the MT. An alignment would be sharper,
    # but it is learned from post-edits, and would carry a fold's own answers into the other folds' counts.
    faults, facing = lesson.edited + lesson.broken.astype(np.float32), source.facing(mt)
    nearby = np.mean([mt.shifted(faults, by) for by in range(-2, 3)], axis=0) / 2
    for name, keys in source_patterns(source).items():
        tallies[f"source edits {name}"] = Tally.of(
            keys, [in_source * lesson.judged[facing], in_source * nearby[facing]]
        )
    return tallies


def _count_precedents(lesson: Lesson) -> Tallies:
    def by_source(text: Text, source_keys: np.ndarray) -> np.ndarray:
        return np.concatenate([mix(text.spread(source_keys), keys) for keys in text.ngrams[:2]])

    segments, bitext = lesson.segments, lesson.bitext
    in_mt, in_post_edit = (
        by_source(segments.mt, segments.source_keys),
        by_source(bitext.target, bitext.source_keys),
    )
    is_mt = np.arange(len(in_mt) + len(in_post_edit)) < len(in_mt)
    return {
        "label": Tally.of(segments.source_keys, [np.ones(len(lesson.y)), lesson.y, segments.source.sizes]),
        "source": Tally.counts(by_source(segments.source, segments.source_keys)),
        "target": Tally.of(np.concatenate([in_mt, in_post_edit]), [is_mt, ~is_mt]),
    }
