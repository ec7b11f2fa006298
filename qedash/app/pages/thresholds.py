"""Which segments can go to light review, and which are not worth post-editing."""

from collections.abc import Iterator
from typing import Any

import param

from qedash.app.page import PairPage
from qedash.effort import Label
from qedash.errors import QedashError
from qedash.exhibits import Exhibit
from qedash.exhibits.thresholds import thresholds
from qedash.progress import Callback
from qedash.study import Study, planning


class ThresholdsPage(PairPage):
    tolerance = param.Number(label="Too bad for light review")
    risk = param.Number(default=10, label="Risk that you accept (%)")
    retranslate = param.Number(label="Retranslate beyond")
    light = param.Number(label="Threshold (0: recommended)")

    _label: Label | None = None

    def prepare(self, study: Study) -> None:
        super().prepare(study)
        if study.label != self._label:  # levels in another label's unit would make no sense
            self._label, policy, scale = study.label, planning.default_policy(study), _scale(study.label)
            self.param.update(
                tolerance=scale * policy.tolerance, retranslate=scale * policy.retranslate, light=0
            )

    def build(self) -> list[Any]:
        names = ("language", "tolerance", "risk", "retranslate", "light")
        return [self.controls(*names[:3]), self.controls(*names[3:]), self.section(self.outcomes, *names)]

    def outcomes(self, study: Study, progress: Callback) -> Iterator[Exhibit]:
        scale = _scale(study.label)
        if None in (self.tolerance, self.retranslate, self.risk):
            raise QedashError("Fill in the two levels and the risk.")
        light = self.light / scale if self.light else None
        policy = planning.Policy(self.tolerance / scale, self.retranslate / scale, self.risk / 100, light)
        yield from thresholds(study, self.language, policy)


def _scale(label: Label) -> int:
    """Managers read edit rates as percentages."""
    return 100 if label.is_share else 1
