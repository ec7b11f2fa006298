"""Every change that qedash makes to a library or to the process. They run when a server starts."""

import gc
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import holoviews.plotting.bokeh.plot
import panel as pn
from panel.auth import LogoutHandler

from qedash.app import access


def patch_libraries() -> None:
    _keep_login_pages_local()
    _end_tabs_at_log_out()
    keep_validation_on()
    # Bokeh gives this warning at the first click in any card that was added after the page loaded.
    warnings.filterwarnings("ignore", "reference already known")
    # The event loop waits one switch interval for a busy worker at every read and write.
    sys.setswitchinterval(0.001)


@contextmanager
def never_collected() -> Iterator[None]:
    """Libraries imported in this block never become garbage, and searching them would stall every tab."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


def keep_validation_on() -> None:
    """HoloViews switches Bokeh's validation off for the whole process while it draws.

    A figure that the server sent meanwhile would have its columns of colours taken for single colours.
    """
    holoviews.plotting.bokeh.plot.validate = nullcontext


def _keep_login_pages_local() -> None:
    """Unless told otherwise, Panel's login, log-out and error pages fetch a font from Google and an icon."""
    logo = str(Path(__file__).with_name("logo.svg"))
    look = {
        "typography": {"fontFamily": "system-ui, sans-serif"},
        "palette": {"primary": {"main": "#0072b2"}},
    }
    ours = {"title": "qedash", "logo": logo, "favicon": logo, "theme_config": look}
    pn.config.page_config = ours | pn.config.page_config  # type: ignore[misc]


def _end_tabs_at_log_out() -> None:
    """Panel's log-out only clears the browser's cookies, so tabs that are open would go on working."""

    def prepare(handler: LogoutHandler) -> None:
        if handler.get_signed_cookie(access.LOGIN_COOKIE):
            access.log_out(handler.get_cookie(access.LOGIN_COOKIE, ""))

    LogoutHandler.prepare = prepare  # type: ignore[method-assign, assignment]
