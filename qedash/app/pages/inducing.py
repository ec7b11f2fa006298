"""How many inducing points are enough."""

from typing import Any

from qedash.app.page import PairPage
from qedash.exhibits.curves import inducing_points


class InducingPage(PairPage):
    def build(self) -> list[Any]:
        return [self.controls("language"), self.exhibit(inducing_points, "language")]
