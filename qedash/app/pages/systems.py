"""Whether it pays to choose among several MT systems segment by segment."""

from typing import Any

import param

from qedash.app.page import Page
from qedash.exhibits.systems import system_choice
from qedash.study import Study, planning


class SystemsPage(Page):
    language = param.Selector(label="Language pair")
    systems = param.ListSelector(default=[], label="Systems (all if empty)")
    afresh = param.Boolean(default=False, label="Hold out a quarter, not the published test set")

    def prepare(self, study: Study) -> None:
        self.offer("language", planning.languages_with_choice(study))
        self._controls[-1].visible = "split" in study.corpus.table
        self._controls.visible = self.language is not None
        self.offer("systems", sorted(study.rows["system"].dropna().unique()) if self.language else [])

    def build(self) -> list[Any]:
        self._controls = self.controls("language", "systems", "afresh")
        return [self._controls, self.exhibit(system_choice, "language", "systems", "afresh")]
