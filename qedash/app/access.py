"""Who may see the data: this computer, and people who have logged in."""

import ipaddress
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import panel as pn

_PROXY_HEADERS = {"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"}


LOGIN_COOKIE = "user"

_logged_out: set[str] = set()  # Panel's cookies stay valid until they expire
_tabs: dict[Callable[[], None], str] = {}  # how to end each open tab, and the login that opened it


def is_local(remote_ip: str, headers: Mapping[str, str]) -> bool:
    """Whether a request was made on this computer, and for it.

    A reverse proxy also connects from loopback, and so does a web page whose own host name has been
    pointed at loopback. Their headers give them away.
    """
    headers = {name.lower(): value for name, value in headers.items()}
    addresses = [f"//{headers.get('host', '')}", headers.get("origin", "//localhost")]
    try:
        hosts = [remote_ip, *(urlsplit(address).hostname or "" for address in addresses)]
        return all(map(_is_loopback, hosts)) and _PROXY_HEADERS.isdisjoint(headers)
    except ValueError:  # any other host name
        return False


def is_allowed() -> bool:
    """Whether the request that is being served may have data."""
    has_login = pn.config.basic_auth or pn.config.oauth_provider
    if has_login and pn.state.user not in (None, "guest"):
        return pn.state.cookies[LOGIN_COOKIE] not in _logged_out
    document: Any = pn.state.curdoc  # Bokeh's types leave the request out
    request = document.session_context.request
    return is_local(request.remote_ip, request.headers)


def on_log_out(end: Callable[[], None]) -> None:
    """Call `end` if the login that opened the current tab logs out while the tab is open."""

    def forget(session: object) -> None:
        del _tabs[end]

    if login := pn.state.cookies.get(LOGIN_COOKIE):
        _tabs[end] = login
        pn.state.on_session_destroyed(forget)


def log_out(login: str) -> None:
    _logged_out.add(login)
    for end in [end for end, opened_by in _tabs.copy().items() if opened_by == login]:
        end()


def guard_server() -> None:
    """Have Panel ask before it serves a page, a script or a websocket. Where the operator has
    set a rule of their own, it stays, and `open_tab` makes the check.
    """
    if pn.config.authorize_callback is None:
        pn.config.authorize_callback = lambda user: is_allowed()
        pn.config.auth_template = str(Path(__file__).with_name("refused.html"))


def _is_loopback(host: str) -> bool:
    if host == "localhost":
        return True
    address = ipaddress.ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback
