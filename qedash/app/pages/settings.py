"""The whole study of Shah and Specia (2016) on the chosen data, and one editor's learning curve."""

from typing import Any

import param

from qedash.app.pages.score_controls import ScoresPage
from qedash.exhibits import curves, data, scores
from qedash.study import Study

_FIGURE_TITLES = {
    2: "Figure 2: each editor's test set",
    3: "Figure 3: the pooled test set",
    5: "Figure 5: across languages, each editor's test set",
    6: "Figure 6: across languages, the pooled test set",
    7: "Figure 7: across languages, no shared sources",
}


class SettingsPage(ScoresPage):
    figure = param.Selector(objects={title: n for n, title in _FIGURE_TITLES.items()}, default=6)
    editor = param.Selector(label="Editor for the learning curve")

    def build(self) -> list[Any]:
        controls = self.score_controls("figure")
        controls[0].width = 420
        return [
            controls,
            self.exhibit(
                scores.all_settings,
                *("figure", "language", "metric", "first_editor"),
                button="Run all 13 settings",
                invitation="Repeat every experiment of Shah and Specia (2016) on this data, including "
                "models that learn across language pairs.",
            ),
            self.exhibit(data.papers_table_1),
            self.controls("editor"),
            self.exhibit(
                curves.learning,
                *("language", "editor"),
                button="Draw the learning curve",
                invitation="How much data does an editor need? This trains their own model and the "
                "multitask model on more and more of their segments.",
            ),
        ]

    def prepare(self, study: Study) -> None:
        self._segments = study.rows.groupby(["language", "editor"]).size().sort_values(ascending=False)
        super().prepare(study)
        self._offer_learners()
        if len(study.languages) == 1 and self.figure > 3:
            self.figure = 3

    @param.depends("language", watch=True)
    def _offer_learners(self) -> None:
        self.offer("editor", self._segments[self.language].index)
