"""Word translation probabilities from IBM Model 1."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qedash import progress
from qedash.features.counts.tally import Tallies, Tally
from qedash.features.keys import KeyIndex, mix
from qedash.features.segments import Bitext
from qedash.features.text import Text, ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array

STEP = "Learning the lexicon"
LANES = 7
"""Each of these lexicons leaves out one part of the text. One more learns from all of it."""
ITERATIONS = 3  # after a start from co-occurrence counts
BAND = 64  # source words around the diagonal that a target word may translate
SMALLEST = 0.01


class Links(NamedTuple):
    """Every pair of a target token and a source token that it may translate, by target token."""

    starts: np.ndarray  # [T + 1]
    sources: np.ndarray  # [L] source token numbers

    @classmethod
    def between(cls, source: Text, target: Text) -> Links:
        available = target.spread(source.sizes)
        sizes = np.minimum(available, BAND)
        diagonal = target.positions * available // target.spread(target.sizes)
        firsts = target.spread(source.starts[:-1]) + np.clip(diagonal - BAND // 2, 0, available - sizes)
        sources, starts = ranges(firsts, sizes)
        return cls(starts, sources)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """[T] to [L]."""
        return np.repeat(values, np.diff(self.starts))

    def keys(self, source: Text, target: Text) -> np.ndarray:
        return mix(source.words.take(self.sources), self.spread(target.words))


class _Pairs(NamedTuple):
    """The word pairs that occur together at least twice, and where they do."""

    keys: np.ndarray  # [P]
    source_words: np.ndarray  # [P]
    target_words: np.ndarray  # [P]
    by_token: csr_array  # [T, P] the pairs that may account for each target token

    @classmethod
    def find(cls, bitexts: Sequence[Bitext]) -> _Pairs:
        links = [Links.between(bitext.source, bitext.target) for bitext in bitexts]
        keys = [link.keys(bitext.source, bitext.target) for link, bitext in zip(links, bitexts, strict=True)]
        progress.report(STEP, 0.3)
        ordered = np.concatenate(keys)
        ordered.sort()
        again = ordered[1:] == ordered[:-1]
        again[1:] &= ~again[:-1]  # each key's first repeat
        index, _ = KeyIndex.of(ordered[1:][again])
        source_words = np.zeros(len(index.keys) + 1, np.uint64)  # the last takes what id -1 writes
        ids: list[np.ndarray] = []
        sizes = [np.zeros(1, np.intp)]
        for link, link_keys, bitext in zip(progress.each(links, STEP), keys, bitexts, strict=True):
            found = index.find(link_keys)
            source_words[found] = bitext.source.words.take(link.sources)
            ids.append(found[found >= 0])
            sizes.append(np.add.reduceat(found >= 0, link.starts[:-1], dtype=np.intp))
        source_words = source_words[:-1]
        by_token = _incidence(np.concatenate(ids), np.cumsum(np.concatenate(sizes)), len(index.keys))
        target_words = index.keys - mix(source_words, np.uint64(0))  # mix adds its second key
        return cls(index.keys, source_words, target_words, by_token)


def _incidence(columns: np.ndarray, starts: np.ndarray, width: int) -> csr_array:
    from scipy.sparse import csr_array

    return csr_array(
        (np.ones(len(columns), np.float32), columns, starts.astype(np.int32)), (len(starts) - 1, width)
    )


def _shares(counts: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Each pair's count over the total of all pairs with the same word."""
    totals = _incidence(words, np.arange(len(words) + 1), words.max(initial=0) + 1).T @ counts
    return counts * (1 / (totals + 1e-12)).take(words, axis=0)


def learn_lexicons(bitexts: Sequence[Bitext], lanes: Sequence[int]) -> list[Tallies]:
    """Lexicon i never sees the bitexts of lane i; the last sees all.

    They run through EM together, as the columns of one table, for little more than the cost of one. The
    source's END serves as the empty word. "lexicon" holds p(target | source) and p(source | target) by pair;
    "translations" holds, by source word, how many p exceed 0.2 and 0.01, and the largest.
    """
    with progress.stage(0.4):
        pairs = _Pairs.find(bitexts)
    sources, source_of = KeyIndex.of(pairs.source_words)
    lane_of = np.repeat(lanes, [len(bitext.target.words) for bitext in bitexts])
    is_word = np.concatenate([bitext.target.is_word for bitext in bitexts])
    seen = ((lane_of[:, None] != np.arange(LANES + 1)) & is_word[:, None]).astype(np.float32)  # [T, lanes]
    counts = pairs.by_token.T @ seen  # [P, lanes]
    counts[counts < 2] = 0  # the same rule in every lane, so that a left-out text changes nothing
    forward = _shares(counts, source_of)
    with progress.stage(0.5):
        for _ in progress.each(range(ITERATIONS), STEP):
            counts = forward * (pairs.by_token.T @ (seen / (pairs.by_token @ forward + 1e-12)))
            forward = _shares(counts, source_of)
    backward = _shares(counts, KeyIndex.of(pairs.target_words)[1])

    lexicons, size = [], len(sources.keys)
    worth_keeping = np.ascontiguousarray((np.maximum(forward, backward) > SMALLEST).T)
    for lane, kept in enumerate(map(np.flatnonzero, progress.each(worth_keeping, STEP))):
        p, words, best = forward[kept, lane], source_of[kept], np.zeros(size, np.float32)
        np.maximum.at(best, words, p)
        summary = np.array([np.bincount(words, p > 0.2, size), np.bincount(words, p > SMALLEST, size), best])
        by_pair = Tally.of(pairs.keys[kept], [p, backward[kept, lane]])
        lexicons.append({"lexicon": by_pair, "translations": Tally.of(sources.keys, summary)})
    return lexicons
