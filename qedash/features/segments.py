"""A batch of rows: what is known before post-editing, and apart from it what came of the work."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from qedash.features.keys import KeyIndex, mix
from qedash.features.sets import VISIBLE
from qedash.features.text import Text, hash_strings


def text_columns(rows: pd.DataFrame, names: tuple[str, ...]) -> pd.DataFrame:
    """These columns alone, with "" for what is missing, be it cells or a whole column."""
    return rows.reindex(columns=names).astype("str").fillna("")


def _source_keys(rows: pd.DataFrame) -> np.ndarray:
    return hash_strings(rows["source_tokens"].str.lower())


def row_weights(source_keys: np.ndarray) -> np.ndarray:
    """All the rows of one source count as one, or its wording would look commoner for having more editors."""
    ids = KeyIndex.of(source_keys)[1]
    return 1 / np.bincount(ids)[ids]


class Segments:
    """All that a prediction may read. It holds no post-edit, label or editor."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.columns = {name: rows[name] for name in VISIBLE}
        self.source, self.mt = Text.read(rows["source_tokens"]), Text.read(rows["mt_tokens"])
        self.source_keys = _source_keys(rows)

    @cached_property
    def mt_patterns(self) -> dict[str, tuple[int, np.ndarray]]:
        return target_patterns(self.mt)


def target_patterns(text: Text) -> dict[str, tuple[int, np.ndarray]]:
    """The kinds of n-gram counted in the target language: how many words each covers, and its keys."""
    endings = text.ngrams_of(text.endings)
    patterns = {f"words{n}": (n, text.ngrams[n - 1]) for n in (1, 2, 3)}
    patterns |= {f"endings{n}": (n, endings[n - 1]) for n in (2, 3)}
    # Some that reach further, for grammar: to the clause's first and last words, and to a function word.
    closes_clause = text.shifted(text.is_punctuation, 1).astype(np.uint64)
    function_word = text.latest(text.words, (text.characters <= 5) & ~text.is_capitalised)
    clause = mix(closes_clause, text.clause_openers)
    patterns["clause endings"] = 1, mix(clause, text.endings)
    patterns["clause words"] = 1, mix(clause, text.words)
    patterns["closed"] = (
        1,
        mix(text.upcoming(text.shifted(text.endings, -1), text.is_punctuation), text.words),
    )
    patterns["governed"] = 1, mix(function_word, text.words)
    return patterns


def source_patterns(source: Text) -> dict[str, np.ndarray]:
    endings = source.ngrams_of(source.endings)
    return {
        "words2": source.ngrams[1],
        "words3": source.ngrams[2],
        "endings2": endings[1],
        "endings3": endings[2],
    }


@dataclass(frozen=True)
class Bitext:
    """Sources with trusted translations."""

    source: Text
    target: Text
    source_keys: np.ndarray

    @classmethod
    def read(cls, rows: pd.DataFrame, target: str) -> Bitext:
        """The rows whose `target` column has text."""
        rows = rows[rows[target] != ""]
        return cls(Text.read(rows["source_tokens"]), Text.read(rows[target]), _source_keys(rows))


@dataclass(frozen=True)
class Lesson:
    """Training rows with their outcomes."""

    segments: Segments
    bitext: Bitext
    y: np.ndarray  # [N]
    judged: np.ndarray  # [T] whether the MT token has a post-edit to compare with
    edited: np.ndarray  # [T] whether it was replaced, deleted or moved
    broken: np.ndarray  # [T] whether it no longer follows the word before it, which insertions cause too

    @classmethod
    def read(cls, rows: pd.DataFrame, y: np.ndarray, target: str) -> Lesson:
        segments, edits = Segments(rows), rows["edits"]
        mt, post_edit = segments.mt, Text.read(rows[target])
        known = (edits != "").to_numpy() & (edits.str.len().to_numpy() == mt.sizes - 1)
        judged, edited = mt.spread(known), np.zeros(len(mt.words), bool)
        edited[judged & mt.is_word] = np.frombuffer("".join(edits[known]).encode(), np.uint8) != ord("K")
        surviving_pairs, _ = KeyIndex.of(post_edit.within(post_edit.ngrams[1]))
        broken = judged & (surviving_pairs.find(mt.within(mt.ngrams[1])) < 0)
        complete = (post_edit.sizes > 1).all()
        bitext = (
            Bitext(segments.source, post_edit, segments.source_keys)
            if complete
            else Bitext.read(rows, target)
        )
        return cls(segments, bitext, y, judged, edited, broken)
