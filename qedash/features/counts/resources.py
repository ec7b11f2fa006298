"""What QuEst asks its users to bring: n-gram counts for both languages, their quartiles, and a lexicon."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qedash import progress
from qedash.features.counts.lexicon import LANES, learn_lexicons
from qedash.features.counts.tally import Tallies, Tally, pool, tallies_from_state, tallies_state
from qedash.features.segments import Bitext, row_weights, target_patterns
from qedash.features.text import END
from qedash.storage import State

MIN_COUNT = 2
"""QuEst counts an n-gram as seen only above this count."""


@dataclass(frozen=True)
class Resources:
    tallies: Tallies
    quartiles: np.ndarray  # [3 orders, 2] the first and third quartile of source n-gram counts

    @classmethod
    def learn(
        cls, folds: Sequence[Bitext], parallel: Sequence[Bitext], *, by_source: bool = False
    ) -> tuple[Resources, list[Resources]]:
        """The resources from all the text, and for each fold those from the rest of it.

        QuEst counts every line. With `by_source`, the rows of one source in the folds count as one.
        """
        bitexts = [*folds, *parallel]
        with progress.stage(0.15):
            parts = [
                _count(bitext, by_source and number < len(folds))
                for number, bitext in enumerate(progress.each(bitexts, "Counting n-grams"))
            ]
        with progress.stage(0.15):
            total, others = pool(parts)
        quartiles = np.array([_quartiles(total[f"source {n}"].sums[:, 0]) for n in (1, 2, 3)])
        lanes = [fold % LANES for fold in range(len(folds))]
        with progress.stage():
            lexicons = learn_lexicons(bitexts, lanes + [-1] * len(parallel))
        views = [cls(others[fold] | lexicons[lane], quartiles) for fold, lane in enumerate(lanes)]
        return cls(total | lexicons[-1], quartiles), views

    def tokens(self, side: str) -> float:
        return float(self.tallies[f"{side} size"][END][0, 0])

    def state(self) -> State:
        return {"tallies": tallies_state(self.tallies), "quartiles": self.quartiles}

    @classmethod
    def from_state(cls, state: State) -> Resources:
        return cls(tallies_from_state(state["tallies"]), state["quartiles"])


def _count(bitext: Bitext, by_source: bool) -> Tallies:
    source, target = bitext.source, bitext.target
    by_row = row_weights(bitext.source_keys) if by_source else np.ones(len(source))
    in_source, in_target = ([text.spread(by_row)] for text in (source, target))
    tallies = {f"source {n}": Tally.of(source.ngrams[n - 1], in_source) for n in (1, 2, 3)}
    tallies |= {
        f"target {name}": Tally.of(keys, in_target) for name, (_, keys) in target_patterns(target).items()
    }
    for side, weights in (("source", in_source), ("target", in_target)):
        tallies[f"{side} size"] = Tally.of(END, [np.array([weights[0].sum()])])
    return tallies


def _quartiles(counts: np.ndarray) -> np.ndarray:
    seen = counts[counts > MIN_COUNT]
    return np.quantile(seen, [0.25, 0.75], method="lower") if len(seen) else np.zeros(2)
