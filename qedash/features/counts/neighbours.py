"""The earlier sources that are most like a new one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from qedash.features.keys import KeyIndex, mix
from qedash.features.segments import Segments
from qedash.features.text import Text, ranges
from qedash.storage import State

NEAREST = 3
POSTINGS = 24  # sources kept for each n-gram; a commoner n-gram says little, and would make search quadratic
_ARRAYS = ("starts", "postings", "sizes", "source_keys")


def _terms(source: Text) -> tuple[np.ndarray, np.ndarray]:
    """The words and word pairs of each segment, once each, and their segment numbers."""
    keys = np.column_stack(source.ngrams[:2]).ravel()
    rows = np.repeat(np.arange(len(source)), 2 * source.sizes)
    first = KeyIndex.firsts(mix(rows.astype(np.uint64), keys))
    return keys[first], rows[first]


@dataclass(frozen=True)
class Neighbours:
    """An inverted index over distinct sources."""

    terms: KeyIndex
    starts: np.ndarray  # [terms + 2] into postings; id -1 has none
    postings: np.ndarray
    sizes: np.ndarray  # [sources] tokens
    source_keys: np.ndarray
    hidden: range = range(0)

    @classmethod
    def learn(cls, folds: Sequence[Segments]) -> tuple[Neighbours, list[Neighbours]]:
        """The index, and for each fold a view that hides the fold's own sources."""
        keys, owners, sizes, source_keys, bounds = [], [], [], [], [0]
        for fold in folds:
            distinct = KeyIndex.firsts(fold.source_keys)
            found, rows = _terms(fold.source)
            keys.append(found[distinct[rows]])
            owners.append((bounds[-1] + np.cumsum(distinct) - 1)[rows[distinct[rows]]])
            sizes.append(fold.source.sizes[distinct])
            source_keys.append(fold.source_keys[distinct])
            bounds.append(bounds[-1] + distinct.sum())
        terms, ids = KeyIndex.of(np.concatenate(keys))
        counts = np.bincount(ids, minlength=len(terms.keys) + 1)
        rare = counts[ids] <= POSTINGS
        postings = np.concatenate(owners)[rare][np.argsort(ids[rare], kind="stable")].astype(np.int32)
        starts = np.concatenate([[0], np.cumsum(counts * (counts <= POSTINGS))]).astype(np.int32)
        index = cls(terms, starts, postings, np.concatenate(sizes), np.concatenate(source_keys))
        return index, [replace(index, hidden=range(*ends)) for ends in pairwise(bounds)]

    def nearest(self, source: Text) -> np.ndarray:
        """[NEAREST, N] source keys, nearest first; 0 where there is none."""
        keys, rows = _terms(source)
        ids = self.terms.find(keys)
        firsts = self.starts[:-1][ids]
        sizes = self.starts[1:][ids] - firsts
        hits, term = self.postings[ranges(firsts, sizes)[0]], np.repeat(np.arange(len(ids)), sizes)
        visible = (hits < self.hidden.start) | (hits >= self.hidden.stop)
        hits, term = hits[visible], term[visible]
        rarity = np.log(4 * POSTINGS / np.bincount(term)[term])
        pairs, pair_ids = np.unique(rows[term] * len(self.sizes) + hits, return_inverse=True)
        row, hit = np.divmod(pairs, len(self.sizes))
        scores = np.bincount(pair_ids, rarity) / (self.sizes[hit] + source.sizes[row])
        order = np.argsort(row - scores / (1 + scores), kind="stable")
        rank = np.arange(len(row)) - np.searchsorted(row, np.arange(len(source)))[row]
        nearest, top = np.zeros((NEAREST, len(source)), np.uint64), rank < NEAREST
        nearest[rank[top], row[top]] = self.source_keys[hit[order[top]]]
        return nearest

    def state(self) -> State:
        return {"terms": self.terms.keys} | {name: getattr(self, name) for name in _ARRAYS}

    @classmethod
    def from_state(cls, state: State) -> Neighbours:
        return cls(KeyIndex.of(state["terms"])[0], *(state[name] for name in _ARRAYS))
