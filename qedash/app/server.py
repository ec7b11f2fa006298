"""Starting the dashboard's server, and opening one browser tab of it."""

import socket
from collections.abc import Sequence
from pathlib import Path

import panel as pn

from qedash.app.access import guard_server, is_allowed
from qedash.app.pages import FIRST_PAGE, page_class
from qedash.app.patches import never_collected, patch_libraries
from qedash.app.shell import Shell
from qedash.app.state import State
from qedash.corpus import PUBLIC_SETS
from qedash.errors import QedashError

_LOOPBACK = "127.0.0.1"


def serve(data: Sequence[str], port: int, show: bool = False) -> None:
    """Serve this computer alone, until interrupted. Port 0 takes any free port."""
    for item in data:
        if item.lower() not in PUBLIC_SETS and not Path(item).expanduser().exists():
            raise QedashError(f"{item} is no file, folder or public set ({', '.join(PUBLIC_SETS)}).")
    try:
        with socket.create_server((_LOOPBACK, port)) as probe:
            port = probe.getsockname()[1]
    except OSError as error:
        raise QedashError(f"Port {port} is not free: choose another with --port.") from error
    prepare_server()
    print(f"The dashboard is at http://localhost:{port}/qedash (Ctrl+C stops it).", flush=True)
    origins = [f"localhost:{port}", f"{_LOOPBACK}:{port}"]
    pn.serve(
        {"qedash": lambda: open_tab(data)},
        port=port,
        address=_LOOPBACK,
        websocket_origin=origins,
        title="qedash",
        show=show,
        verbose=False,
    )


def prepare_server() -> None:
    """Guard the server, and get slow imports out of the way before a first tab has to wait for them."""
    guard_server()
    patch_libraries()
    with never_collected():
        page_class(FIRST_PAGE)


def open_tab(data: Sequence[str]) -> pn.viewable.ServableMixin:
    """The dashboard for one browser tab, on the data that the server was started with."""
    if not is_allowed():  # also holds where the server was started without `guard_server`
        return pn.pane.Str("This dashboard is private: it needs a login, or a browser on its own computer.")
    query = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
    return Shell(State(data), query).template
