"""Which model predicts effort best, for the whole team and for each editor."""

from typing import Any

from qedash.app.pages.score_controls import ScoresPage
from qedash.exhibits import scores


class AccuracyPage(ScoresPage):
    """Each model's scores on `study`.

    `AccuracyPage(study)` displays in a notebook. `jobs` and `params` are as for `Page`.
    """

    def build(self) -> list[Any]:
        return [
            self.score_controls(),
            self.exhibit(scores.accuracy_bars, "language", "metric", "first_editor"),
            self.exhibit(scores.accuracy_tables, "language"),
        ]
