"""The first page: what the data says in plain sentences, the two key figures, and the report."""

from functools import partial
from typing import Any

import panel as pn
import param

from qedash.app.page import PairPage
from qedash.exhibits import scores, summary
from qedash.study import Study


class SummaryPage(PairPage):
    """The findings of `study` in plain sentences.

    `SummaryPage(study)` displays in a notebook. `jobs` and `params` are as for `Page`.
    """

    include_text = param.Boolean(default=False, label="Put example segments in the report")

    def build(self) -> list[Any]:
        columns = (summary.TRUST, summary.LIMITS), (summary.LEVELS, summary.ALIKE)
        return [
            self.controls(
                "language", self.download("Download report", "report.html", self.report), "include_text"
            ),
            pn.Row(
                *(
                    self.exhibit(partial(summary.findings, questions=column), "language")
                    for column in columns
                ),
                sizing_mode="stretch_width",
                margin=0,
                styles={"gap": "16px"},
            ),
            self.exhibit(scores.key_bars, "language"),
            self.exhibit(summary.key_heatmap, "language"),
        ]

    def report(self, study: Study) -> bytes:
        from qedash.report import report_html  # the launch should not wait for every other figure

        return report_html(study, include_text=self.include_text).encode()
