"""Whether a new segment is like those that a model learned from: in its spelling, and in its features.

Limits come from training rows, each judged without its own block, so few rows of the same kind pass them.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from qedash.corpus.blocks import documents
from qedash.corpus.tokens import as_arrow, split_words
from qedash.features.counts.language_model import log_probabilities
from qedash.features.counts.tally import Tallies, Tally, pool, tallies_from_state, tallies_state
from qedash.features.segments import text_columns
from qedash.features.text import Text, hash_strings
from qedash.storage import State

SIDES = ("source_tokens", "mt_tokens")

_FOLDS = 8
_MOST_ROWS = 10_000  # that spelling is learned from
_ALLOWED = 0.008  # the share of training rows that may pass each limit
_LEAST_ODDNESS = 2.5  # standard deviations, however small the data
_COMMON_WORDS = 30
_FOREIGN_SHARE = 0.35  # of the usual share of common words; a new subject keeps more, a related language less


class Verdicts(NamedTuple):
    familiar: np.ndarray
    foreign: np.ndarray  # spelled so unlike the training text that it is taken for another language


class _Spelt(NamedTuple):
    """The words of N texts, each distinct word as a segment of letters."""

    letters: Text
    keys: np.ndarray  # of each distinct word
    word: np.ndarray  # of each token
    row: np.ndarray
    rows: int

    @classmethod
    def read(cls, texts: pd.Series) -> _Spelt:
        words = split_words(as_arrow(texts))
        is_word = pc.match_substring_regex(words.vocabulary, r"^[\pL\pM'’-]*\pL[\pL\pM'’-]*$")
        kept = is_word.to_numpy(zero_copy_only=False)[words.ids]
        spaced = pd.Series(pc.replace_substring_regex(words.vocabulary, "(.)", r"\1 "), dtype="str")
        row = np.repeat(np.arange(len(texts)), np.diff(words.starts))
        keys = hash_strings(pc.utf8_lower(words.vocabulary))
        return cls(Text.read(spaced.str.rstrip(" ")), keys, words.ids[kept], row[kept], len(texts))

    def counts(self, rows: np.ndarray) -> Tallies:
        uses = self.letters.spread(np.bincount(self.word[rows[self.row]], minlength=len(self.letters)))
        keys = {"all": np.zeros(len(uses), np.uint64)} | dict(zip("123", self.letters.ngrams, strict=True))
        return {name: Tally.of(found[uses > 0], [uses[uses > 0]]) for name, found in keys.items()}

    def surprise(self, counts: Tallies) -> np.ndarray:
        """[2, N] each text's mean negative log probability of a letter, and its number of letters."""
        if not len(self.word):
            return np.zeros((2, self.rows))
        seen = [counts[name][keys][0] for name, keys in zip("123", self.letters.ngrams, strict=True)]
        by_word = -self.letters.sum(
            log_probabilities(self.letters, seen, counts["all"][np.zeros(1, np.uint64)][0, 0])
        )
        total, letters = (
            np.bincount(self.row, x[self.word], self.rows) for x in (by_word, self.letters.sizes)
        )
        return np.array([total / np.maximum(letters, 1), letters])


@dataclass(frozen=True)
class _Spelling:
    """A model of one language's letters. The surprise of n letters has variance `spread · (1, 1/n)`."""

    counts: Tallies
    usual: float
    spread: np.ndarray
    limit: float
    common: np.ndarray  # the keys of its commonest words
    common_share: float

    @classmethod
    def learn(cls, texts: pd.Series, folds: np.ndarray) -> Self:
        spelt, own = _Spelt.read(texts), [folds == fold for fold in np.unique(folds)]
        counts, others = pool([spelt.counts(rows) for rows in own])
        unseen = [spelt.surprise(rest) * rows for rest, rows in zip(others, own, strict=True)]
        surprise, letters = np.sum(unseen, axis=0)
        surprise, letters = surprise[letters > 0], letters[letters > 0]
        if not len(letters):
            return cls(counts, 0.0, np.ones(2), np.inf, spelt.keys[:0], 0.0)
        shares = pd.Series(spelt.keys[spelt.word]).value_counts(normalize=True).head(_COMMON_WORDS)
        usual = float(np.median(surprise))
        variance = (
            np.mean((surprise - usual) ** 2 / (1 + 100 / letters)) + 1e-4
        )  # half is luck at 100 letters
        spread = variance * np.array([1.0, 100.0])
        oddness = (surprise - usual) / np.sqrt(spread[0] + spread[1] / letters)
        limit = max(float(np.quantile(oddness, 1 - _ALLOWED)), _LEAST_ODDNESS)
        return cls(counts, usual, spread, limit, shares.index.to_numpy(), float(shares.sum()))

    def judge(self, texts: pd.Series, document: np.ndarray) -> Verdicts:
        spelt = _Spelt.read(texts)
        surprise, letters = spelt.surprise(self.counts)
        gap = (surprise - self.usual) * (letters > 0)
        odd = gap / np.sqrt(self.spread[0] + self.spread[1] / np.maximum(letters, 1)) > self.limit
        words, common = (
            np.bincount(spelt.row, x, len(texts))
            for x in (None, np.isin(spelt.keys, self.common)[spelt.word])
        )
        uncommon = common <= _FOREIGN_SHARE * self.common_share * words
        # A heading says little alone, so in a document that is mostly foreign, either sign will do.
        abroad = pd.Series(odd & uncommon).groupby(document).transform("mean").to_numpy() > 0.5
        foreign = np.where(abroad, odd | uncommon, odd & uncommon)
        return Verdicts(~(odd | foreign), foreign)


@dataclass(frozen=True)
class Familiarity:
    spellings: dict[str, _Spelling]  # by side; empty for a table of features
    centre: np.ndarray  # [F]
    factor: np.ndarray  # [F] one over the spread, or 0
    farthest: float

    @classmethod
    def learn(cls, rows: pd.DataFrame, X: np.ndarray) -> Self:
        """From training rows with their `block`, and their out-of-fold features."""
        some = rows.iloc[:: 1 + len(rows) // _MOST_ROWS]
        folds = np.unique(some["block"], return_inverse=True)[1] % _FOLDS
        spellings = {side: _Spelling.learn(some[side], folds) for side in SIDES if side in rows}
        centre, spread = X.mean(axis=0), X.std(axis=0)
        factor = (spread > 1e-9 * np.abs(centre)) / spread.clip(1e-12)
        # In a small table each row pulls the centre and the spread its way, which a new row cannot do.
        farthest = np.quantile(_distances(X, centre, factor), 1 - _ALLOWED) * (1 + 20 / len(X))
        return cls(spellings, centre, factor, float(farthest))

    def judge(self, rows: pd.DataFrame, X: np.ndarray) -> Verdicts:
        familiar = _distances(X, self.centre, self.factor) <= self.farthest
        foreign, texts = np.zeros(len(rows), bool), text_columns(rows, SIDES)
        for side, spelling in self.spellings.items():
            found = spelling.judge(texts[side], documents(rows))
            familiar, foreign = familiar & found.familiar, foreign | found.foreign
        return Verdicts(familiar, foreign)

    def state(self) -> State:
        spellings = {
            side: vars(one) | {"counts": tallies_state(one.counts)} for side, one in self.spellings.items()
        }
        return vars(self) | {"spellings": spellings}

    @classmethod
    def from_state(cls, state: State) -> Self:
        spellings = {
            side: _Spelling(**saved | {"counts": tallies_from_state(saved["counts"])})
            for side, saved in state["spellings"].items()
        }
        return cls(spellings, state["centre"], state["factor"], state["farthest"])


def _distances(X: np.ndarray, centre: np.ndarray, factor: np.ndarray) -> np.ndarray:
    return np.linalg.norm((X - centre) * factor, axis=1)
