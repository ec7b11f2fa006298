"""Who finds the same segments hard, who edits more, and how sure that is."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import param

from qedash.app.page import Page
from qedash.exhibits import Exhibit, Figure, agreement, heatmap, profiles
from qedash.study import Study, relationships


class EditorsPage(Page):
    """The heatmap and all else about the editors of `study`.

    `EditorsPage(study)` displays in a notebook. `jobs` and `params` are as for `Page`.
    """

    language = param.Selector(label="Language pair")
    measure = param.Selector(
        objects={
            "Correlation of effort": "correlation",
            "Model covariance": "covariance",
            "Model correlation": "normalised",
        },
        label="Show",
    )
    pair = param.Tuple(default=None, length=2, doc="The two names of the clicked cell.")

    def prepare(self, study: Study) -> None:
        teams = relationships.teams(study)
        choices = teams + [language for language in study.languages if language not in teams]
        self.offer(
            "language", {"All together" if c == relationships.ALL_LANGUAGES else c: c for c in choices}
        )
        self.pair = None

    def build(self) -> list[Any]:
        return [
            self.controls("language", "measure"),
            self.exhibit(self._heatmap, "language", "measure"),
            self.exhibit(_pair, "language", "pair"),
            self.exhibit(_each_editor, "language"),
            self.exhibit(agreement.between_editors, "language"),
            self.exhibit(agreement.between_labels, "language"),
            self.exhibit(agreement.important_features, "language"),
        ]

    def _heatmap(self, study: Study, language: str, measure: str) -> Iterator[Exhibit]:
        for exhibit in heatmap.heatmap(study, language, measure):
            if isinstance(exhibit, Figure):
                on_tap = partial(self._choose_pair, exhibit.frame["first"].cat.categories)
                exhibit = replace(
                    exhibit, sentence=f"{exhibit.sentence} Click a cell to compare the two.", on_tap=on_tap
                )
            yield exhibit

    def _choose_pair(self, names: Any, x: float, y: float) -> None:
        self.pair = tuple(names[np.clip(np.round([y, x]).astype(int), 0, len(names) - 1)])


def _pair(study: Study, language: str, pair: tuple[str, str] | None) -> Iterator[Exhibit]:
    if relationships.comparable(study, language):  # if not, the heatmap has said why
        yield from heatmap.two_editors(study, language, pair)


def _each_editor(study: Study, language: str) -> Iterator[Exhibit]:
    if relationships.comparable(study, language):
        for exhibits in (heatmap.tree, profiles.levels, profiles.noise, profiles.sharing):
            yield from exhibits(study, language)
