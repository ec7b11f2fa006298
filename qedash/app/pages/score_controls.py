"""The controls that the Accuracy and Study pages share."""

from typing import Any

import param

from qedash.app.page import PairPage
from qedash.plots.editor_bars import MOST_GROUPS
from qedash.stats.metrics import METRICS
from qedash.study import Study


class ScoresPage(PairPage):
    """Offers a language pair, a metric, and a large team's editors a screenful at a time."""

    metric = param.Selector(objects={about.title: name for name, about in METRICS.items()})
    first_editor = param.Selector(label="Editors, by size")

    def prepare(self, study: Study) -> None:
        self.editor_counts = study.rows.groupby("language")["editor"].nunique()
        super().prepare(study)
        self._offer_editors()

    def score_controls(self, *more: str) -> Any:
        controls = self.controls(*more, "language", "metric", "first_editor")
        self._editor_widget = controls.objects[-1]
        return controls

    @param.depends("language", watch=True)
    def _offer_editors(self) -> None:
        count = self.editor_counts.get(self.language, 1)
        starts = range(0, count, MOST_GROUPS)
        self.offer("first_editor", {f"{i + 1} to {min(i + MOST_GROUPS, count)}": i for i in starts})
        self._editor_widget.visible = len(starts) > 1
