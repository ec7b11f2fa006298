"""64-bit keys, which stand for words and n-grams, and a hash table over them."""

from dataclasses import dataclass

import numba
import numpy as np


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
