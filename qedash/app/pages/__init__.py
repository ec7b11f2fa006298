"""The pages in order. Each is imported when it is first opened, which keeps the launch quick."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qedash.app.page import Page

PAGES = {
    "summary": "Summary",
    "accuracy": "Accuracy",
    "inducing": "Inducing points",
    "editors": "Editors",
    "settings": "Study",
    "calibration": "Calibration",
    "segments": "Segments",
    "forecast": "Forecast",
    "thresholds": "Thresholds",
    "systems": "MT systems",
    "data": "Data",
}
FIRST_PAGE = next(iter(PAGES))


def page_class(name: str) -> type[Page]:
    """The class `NamePage` of the module `name`."""
    return getattr(import_module(f"{__name__}.{name}"), f"{name.title()}Page")
