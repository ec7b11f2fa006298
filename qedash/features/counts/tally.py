"""Sums by 64-bit key, from which one fold's own share can be taken away."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qedash import progress
from qedash.features.keys import KeyIndex
from qedash.storage import State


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
