"""The tabs, and the few live parts of `frame.html`."""

import param

from qedash.app.components.base import Component, script


class Frame(Component):
    """The browser switches pages itself, without waiting for the server."""

    views = param.List(doc="The name and title of each page.")
    view = param.String()
    query = param.String(doc="For the address bar. It replaces the last one, so Back leaves the dashboard.")
    corpus = param.String()
    simulated = param.Boolean()
    stale = param.Boolean()
    signature = param.String()
    ended = param.Boolean(doc="Set when the user has logged out.")

    _esm = script("frame")
