"""Sums by 64-bit key, from which one fold's own share can be taken away."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numba
import numpy as np

from qedash import progress
from qedash.storage import State


def mix(first: np.ndarray, second: np.ndarray | np.uint64) -> np.ndarray:
    """One key for each ordered pair: a step of a rolling hash. Of the two, `second` should be a hash."""
    return first * np.uint64(0x9E3779B97F4A7C15) + second


@numba.njit(cache=True, nogil=True)
def _probe(slots: np.ndarray, known: np.ndarray, keys: np.ndarray, ids: np.ndarray, insert: bool) -> int:
    """Linear probing. Writes the id of each key, or -1, and returns how many keys were inserted."""
    mask, inserted = len(slots) - 1, 0
    for i in range(len(keys)):
        slot = keys[i] & mask
        while slots[slot] >= 0 and known[slots[slot]] != keys[i]:
            slot = (slot + 1) & mask
        if insert and slots[slot] < 0:
            slots[slot] = inserted
            known[inserted] = keys[i]
            inserted += 1
        ids[i] = slots[slot]
    return inserted


@dataclass(frozen=True)
class KeyIndex:
    """Numbers distinct keys in order of appearance. The keys must be hashes already."""

    keys: np.ndarray
    slots: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray) -> tuple[KeyIndex, np.ndarray]:
        """The index, and the id of each of `keys`."""
        slots = np.full(2 << len(keys).bit_length(), -1, np.int32)
        known, ids = np.empty(len(keys), np.int64), np.empty(len(keys), np.int32)
        distinct = _probe(slots, known, keys.view(np.int64), ids, True)
        return cls(known[:distinct].view(np.uint64).copy(), slots), ids

    @classmethod
    def firsts(cls, keys: np.ndarray) -> np.ndarray:
        """Whether each key appears for the first time."""
        return np.diff(np.maximum.accumulate(cls.of(keys)[1]), prepend=-1) > 0

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The id of each key, or -1."""
        ids = np.empty(len(keys), np.int32)
        _probe(self.slots, self.keys.view(np.int64), keys.view(np.int64), ids, False)
        return ids


@dataclass(frozen=True)
class Tally:
    index: KeyIndex
    sums: np.ndarray  # [keys + 1, V]; the last row, which id -1 reaches, is zero
    own: Tally | None = None

    @classmethod
    def of(cls, keys: np.ndarray, columns: Sequence[np.ndarray] | np.ndarray) -> Tally:
        """Add up each column's values by key."""
        index, ids = KeyIndex.of(keys)
        sums, ids = np.empty((len(index.keys) + 1, len(columns)), np.float32), ids.astype(np.intp)
        for i, column in enumerate(columns):
            sums[:, i] = np.bincount(ids, column, len(sums))
        return cls(index, sums)

    @classmethod
    def counts(cls, keys: np.ndarray) -> Tally:
        return cls.of(keys, [np.ones(len(keys))])

    @classmethod
    def total(cls, parts: Sequence[Tally]) -> Tally:
        keys = np.concatenate([part.index.keys for part in parts])
        return cls.of(keys, np.concatenate([part.sums[:-1].T for part in parts], axis=1))

    def without(self, own: Tally) -> Tally:
        """The same tally as if one of its parts had never been counted."""
        return replace(self, own=own)

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        """[V, keys] sums, zero for unknown keys."""
        sums = self.sums.take(self.index.find(keys), axis=0).T
        return sums if self.own is None else sums - self.own[keys]


Tallies = dict[str, Tally]


def pool(parts: Sequence[Tallies]) -> tuple[Tallies, list[Tallies]]:
    """The total of all parts, and for each part the total of the others."""
    total = {}
    for name in progress.each(parts[0], "Counting n-grams"):
        total[name] = Tally.total([tallies[name] for tallies in parts])
    return total, [{name: total[name].without(own) for name, own in tallies.items()} for tallies in parts]


def tallies_state(tallies: Tallies) -> State:
    return {name: {"keys": tally.index.keys, "sums": tally.sums} for name, tally in tallies.items()}


def tallies_from_state(state: State) -> Tallies:
    return {name: Tally(KeyIndex.of(saved["keys"])[0], saved["sums"]) for name, saved in state.items()}
