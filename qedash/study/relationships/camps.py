"""What the matrix of correlations says about the team as a whole."""

from itertools import combinations

import numpy as np
import pandas as pd

from qedash.stats.sizes import TOO_FEW
from qedash.study.relationships.clusters import ALIKE

UNMEASURED, CAMPS, ONE_CAMP, AGREE, DIFFER, UNCLEAR = (
    "no uncertainty",
    "camps differ",
    "one camp",
    "agree in part",
    "differ",
    "cannot tell",
)


class Camps:
    """Reads the frame of `correlations`. Groups of editors are arrays of positions in `names`."""

    def __init__(self, cells: pd.DataFrame) -> None:
        self._cells = cells
        editors = cells[cells["first"] == cells["second"]]
        self.names = editors["first"].astype(str).to_numpy()
        self.languages = editors["first_language"].astype(str).to_numpy()
        camp, known = editors["first_camp"].to_numpy(), (editors["verdict"] != TOO_FEW).to_numpy()
        self.camps = [np.flatnonzero(camp == number) for number in range(1, camp.max() + 1)]
        self.known, self.scarce = np.flatnonzero(known), np.flatnonzero(~known)
        others = ~np.eye(len(camp), dtype=bool) & known
        # Apart: surely not alike with anyone whose own work is well enough known.
        judged = others & self._square("supported")
        unlike = np.where(judged, self._square("upper") < ALIKE, True).all(axis=1)
        apart = known & (camp == 0) & unlike & (2 * judged.sum(axis=1) > others.sum(axis=1))
        self.apart, self.unplaced = np.flatnonzero(apart), np.flatnonzero(known & (camp == 0) & ~apart)

    @property
    def verdict(self) -> str:
        if self._cells["lower"].isna().all():
            return UNMEASURED
        if self.camps:
            several = len(self.camps) > 1 and all(self.differ(*two) for two in combinations(self.camps, 2))
            return CAMPS if several else ONE_CAMP
        if self.between(self.known, self.known)[1] > 0:
            return AGREE
        return DIFFER if self.differ(self.known, self.known) else UNCLEAR

    @property
    def on_other_material(self) -> np.ndarray:
        """As few editors as explain every difference of material within a language pair."""
        different = self._square("different_material") & (self.languages[:, None] == self.languages)
        different, odd_ones = different[np.ix_(self.known, self.known)], []
        while different.any():
            odd_ones.append(odd := different.sum(axis=1).argmax())
            different[odd] = different[:, odd] = False
        return self.known[odd_ones]

    def between(self, some: np.ndarray, others: np.ndarray) -> list[float]:
        """The mean correlation and mean interval ends, self-correlations left out."""
        pairs = some[:, None] != others
        return [
            self._square(end)[np.ix_(some, others)][pairs].mean() for end in ("correlation", "lower", "upper")
        ]

    def differ(self, some: np.ndarray, others: np.ndarray) -> bool:
        return self.between(some, others)[2] < ALIKE

    def _square(self, column: str) -> np.ndarray:
        return self._cells[column].to_numpy().reshape(len(self.names), -1)
