"""Whether the predictions and their intervals can be taken at face value."""

from typing import Any

from qedash.app.page import PairPage
from qedash.exhibits.calibration import calibration


class CalibrationPage(PairPage):
    def build(self) -> list[Any]:
        return [self.controls("language"), self.exhibit(calibration, "language")]
