"""Spacing and widgets that make the shell and the pages look alike."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn
import param

from qedash.app.components.chooser import Chooser

_STYLE = Path(__file__).with_name("widgets.css").read_text(encoding="utf-8")
_LOOK = {"margin": 0, "stylesheets": [_STYLE]}
_WIDTH = 205
_WIDGETS = {
    param.Selector: pn.widgets.Select,
    param.Integer: pn.widgets.IntInput,
    param.Number: pn.widgets.FloatInput,
    param.String: pn.widgets.TextInput,
}


def stack(*items: Any, gap: int = 0, **options: Any) -> pn.Column:
    """A full-width column. Cards and notices bring their own margin, so empty ones take no room."""
    style = f":host {{ gap: {gap}px }} .scroll-button {{ display: none }}"  # an unseen child of every Column
    return pn.Column(*items, sizing_mode="stretch_width", margin=0, stylesheets=[style], **options)


def row(*items: Any) -> pn.Row:
    """A line of controls that wraps on a narrow screen."""
    style = ":host { gap: 10px 14px; flex-wrap: wrap }"
    return pn.Row(*items, sizing_mode="stretch_width", margin=(0, 0, 16, 0), stylesheets=[style])


def widget(parameter: param.Parameter, **options: Any) -> pn.viewable.Viewable:
    """The widget that suits a parameter, linked to it both ways."""
    options["align"] = "end"
    if isinstance(parameter, param.Boolean):
        return _checkbox(parameter, **options)
    if "sizing_mode" not in options:
        options |= {"sizing_mode": None, "width": _WIDTH}
    if isinstance(parameter, param.ListSelector):
        return Chooser(parameter, **options)
    return _WIDGETS[type(parameter)].from_param(parameter, description=None, **_LOOK, **options)


def select(label: str, options: dict[str, Any], value: Any) -> pn.widgets.Select:
    """A choice that has no parameter behind it."""
    return pn.widgets.Select(label=label, options=options, value=value, width=_WIDTH, **_LOOK)


def button(label: str, action: Callable[[], None], look: str = "quiet", **options: Any) -> pn.widgets.Button:
    """`look` is primary, outlined or quiet."""
    return pn.widgets.Button(label=label, on_click=lambda _: action(), css_classes=[look], **_LOOK, **options)


def _checkbox(parameter: param.Boolean, **options: Any) -> pn.widgets.CheckBoxGroup:
    """A group of one, because Panel's single `Checkbox` has no name for a screen reader."""
    owner, name, label = parameter.owner, str(parameter.name), parameter.label
    box = pn.widgets.CheckBoxGroup(options=[label], value=[label] * getattr(owner, name), **_LOOK, **options)
    box.param.watch(lambda ticked: setattr(owner, name, bool(ticked.new)), "value")
    owner.param.watch(lambda value: setattr(box, "value", [label] * value.new), name)
    return box
