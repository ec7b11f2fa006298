"""Held-out segments: the words that were expected to change, beside what the editor really did."""

from typing import Any

import param

from qedash.app.page import PairPage
from qedash.exhibits.examples import segments
from qedash.study import Study

_ORDERS = {"Hardest first": "hardest", "Easiest first": "easiest", "Worst predictions first": "missed"}


class SegmentsPage(PairPage):
    editor = param.Selector()
    order = param.Selector(objects=_ORDERS)
    search = param.String(label="Containing")

    def prepare(self, study: Study) -> None:
        super().prepare(study)
        self._offer_editors()

    def build(self) -> list[Any]:
        names = ("language", "editor", "order", "search")
        return [self.controls(*names), self.exhibit(segments, *names)]

    @param.depends("language", watch=True)
    def _offer_editors(self) -> None:
        rows = self.study.rows
        editors = sorted(rows["editor"][rows["language"] == self.language].unique())
        self.offer("editor", {"All editors": ""} | {editor: editor for editor in editors})
