"""What was read, what was set aside, and whose work it is."""

from typing import Any

from qedash.app.page import Page
from qedash.exhibits import data


class DataPage(Page):
    def build(self) -> list[Any]:
        return [
            self.exhibit(data.what_was_read),
            self.exhibit(data.what_is_used),
            self.exhibit(data.every_row),
        ]
