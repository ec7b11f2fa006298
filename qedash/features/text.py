"""Tokenised segments as flat arrays of word hashes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from qedash.corpus.tokens import as_arrow
from qedash.features.keys import mix


def hash_strings(strings: pa.Array | pd.Series | list[str]) -> np.ndarray:
    """SipHash under a fixed key, so that a saved model finds its words in any process."""
    return pd.util.hash_array(
        np.asarray(strings, dtype=object), hash_key="qedash features1", categorize=False
    )


END = hash_strings([""])
"""The word that closes every segment, and stands for what comes before its first word."""
NUMBER = hash_strings(["0"])


@dataclass(frozen=True)
class Text:
    """N segments as T tokens. Each segment ends in END, so none is empty."""

    starts: np.ndarray  # [N + 1]
    words: np.ndarray  # [T] hashes of the lower-cased tokens
    endings: np.ndarray  # [T] hashes of case and last letters: a stand-in for word classes
    characters: np.ndarray  # [T]
    is_punctuation: np.ndarray
    is_number: np.ndarray
    is_capitalised: np.ndarray
    starts_with_letter: np.ndarray

    @classmethod
    def read(cls, tokens: pd.Series) -> Text:
        """From tokens joined by single spaces."""
        split = pc.split_pattern(as_arrow((tokens + " ").str.lstrip(" ")), " ")
        encoded = split.flatten().dictionary_encode()
        types, vocabulary = encoded.indices.to_numpy().astype(np.intp), encoded.dictionary
        lowered = pc.utf8_lower(vocabulary)

        def matches(pattern: str) -> np.ndarray:
            return pc.match_substring_regex(vocabulary, pattern).to_numpy(zero_copy_only=False)

        words, characters = hash_strings(lowered), pc.utf8_length(vocabulary).to_numpy()
        number, capitalised = matches(r"\p{Nd}"), matches(r"^\p{Lu}")
        endings = np.where(characters <= 4, words, hash_strings(pc.utf8_slice_codeunits(lowered, -2)))
        endings = mix((capitalised & ~number).astype(np.uint64), np.where(number, NUMBER, endings))
        traits = words, endings, characters, matches(r"^\p{P}+$"), number, capitalised, matches(r"^\p{L}")
        return cls(split.offsets.to_numpy().astype(np.intp), *(trait[types] for trait in traits))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> np.ndarray:
        """[N] tokens, END included."""
        return np.diff(self.starts)

    @cached_property
    def positions(self) -> np.ndarray:
        """[T] the place of each token in its segment."""
        return np.arange(len(self.words)) - self.spread(self.starts[:-1])

    @cached_property
    def remaining(self) -> np.ndarray:
        """[T] how many tokens follow in the segment."""
        return self.spread(self.sizes) - 1 - self.positions

    @cached_property
    def is_word(self) -> np.ndarray:
        return self.remaining > 0

    @cached_property
    def ngrams(self) -> list[np.ndarray]:
        """Keys of the 1-, 2- and 3-grams that end at each token."""
        return self.ngrams_of(self.words)

    @cached_property
    def clause_openers(self) -> np.ndarray:
        """[T] the first word after the last comma or other pause."""
        return self.latest(self.words, self.shifted(self.is_any_of(",;:.，、；：。،"), -1, np.True_))

    def is_any_of(self, marks: str) -> np.ndarray:
        return np.logical_or.reduce([self.words == mark for mark in hash_strings(list(marks))])

    def latest(self, values: np.ndarray, where: np.ndarray) -> np.ndarray:
        """For each token, the value at the nearest earlier token that `where` marks, or else at the first."""
        marked = np.maximum.accumulate(np.arange(len(where)) * (where | (self.positions == 0)))
        return self.shifted(values[marked], -1)

    def ngrams_of(self, units: np.ndarray) -> list[np.ndarray]:
        keys = [units]
        for _ in range(2):
            keys.append(mix(self.shifted(keys[-1], -1, END[0]), units))
        return keys

    def shifted(self, values: np.ndarray, by: int, outside: float | np.generic = 0) -> np.ndarray:
        """For each token, the value `by` places on; `outside` where that leaves the segment."""
        if not by:
            return values
        moved = np.concatenate([values[by:], values[:by]])
        moved[(self.remaining if by > 0 else self.positions) < abs(by)] = outside
        return moved

    def upcoming(self, values: np.ndarray, where: np.ndarray) -> np.ndarray:
        """For each token, the value at the nearest later token that `where` marks, or else at END."""
        marked = np.where(where | ~self.is_word, np.arange(len(where)), len(where))
        return self.shifted(values[np.minimum.accumulate(marked[::-1])[::-1]], 1)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """[N] to [T]."""
        return np.repeat(values, self.sizes, axis=0)

    def sum(self, values: np.ndarray) -> np.ndarray:
        """[T] to [N]."""
        return np.add.reduceat(values, self.starts[:-1], dtype=np.float64)

    def mean(self, values: np.ndarray, where: np.ndarray | None = None) -> np.ndarray:
        """[T] to [N], over the real words unless told where; 0 if there are none."""
        where = self.is_word if where is None else where
        return self.sum(values * where) / np.maximum(self.sum(where), 1)

    def max(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.starts[:-1])

    def facing(self, other: Text) -> np.ndarray:
        """[T] the token of `other` that is as far through the same segment."""
        share = (2 * self.positions + 1) * self.spread(other.sizes) // self.spread(2 * self.sizes)
        return self.spread(other.starts[:-1]) + share

    def within(self, keys: np.ndarray) -> np.ndarray:
        """Keys that match only in the same segment, of this text or of its translation."""
        return mix(self.spread(np.arange(len(self), dtype=np.uint64)), keys)


def ranges(firsts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Runs of consecutive integers laid end to end, and the offset of each run."""
    starts = np.concatenate([[0], np.cumsum(sizes)])
    return np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], sizes), starts
