"""The one look of every figure, in the dashboard, the report and notebooks."""

import threading
from collections.abc import Callable, Iterable
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh  # registers the back end, with no notebook output
import pandas as pd
from bokeh.document import Document
from bokeh.models import HoverTool
from bokeh.palettes import RdBu11, interp_palette

FONT = "Inter, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif"
INK = "#1d2733"
MUTED = "#66727f"
GRID = "#e6eaee"
ACCENT = "#0072b2"

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
PALETTE = (ACCENT, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a900", "#44484d")
GREY = "#a9b1ba"
DIVERGING = list(interp_palette(RdBu11[::-1], 255))
"""Red through white to blue. Give it limits that are symmetric about 0."""

_drawing = threading.Lock()


def hover(*rows: tuple[str, ...]) -> HoverTool:
    """A tooltip of (caption, column) or (caption, column, number format) rows. Values stay text."""
    return HoverTool(
        tooltips=[
            (caption, f"@{{{column}}}" + "".join(f"{{{style}}}" for style in number))
            for caption, column, *number in rows
        ]
    )


def styled(figure: Any, *, height: int = 380, hooks: Iterable[Callable] = (), **options: Any) -> Any:
    """Give a finished element or overlay the shared look. `options` are HoloViews's own."""
    shared = {"responsive": True, "show_grid": True, "active_tools": [], "shared_axes": False, "title": ""}
    return figure.opts(**{**shared, **options}, height=height, hooks=[_polish, *hooks])


def render(plot: Callable[[pd.DataFrame], Any], frame: pd.DataFrame) -> Any:
    """Draw `plot(frame)` as a Bokeh model. HoloViews keeps options in one store, so threads take turns."""
    with _drawing:
        hv.Store.set_current_backend("bokeh")  # a notebook may have chosen another
        # `hv.render` would change Bokeh's current document, which may be another user's tab.
        renderer = hv.renderer("bokeh").instance(mode="server")
        return renderer.get_plot(plot(frame), doc=Document()).state


def _polish(rendered: Any, element: Any) -> None:
    plot = rendered.state
    plot.output_backend = "canvas"  # browsers allow few WebGL contexts, and none at all on some desktops
    plot.outline_line_color = None
    plot.toolbar.logo = None
    plot.toolbar.autohide = True
    for grid in plot.grid:
        if grid.grid_line_color is not None:
            grid.grid_line_color = GRID
    for axis in plot.axis:
        axis.update(
            axis_line_color=GRID, major_tick_line_color=GRID, minor_tick_line_color=None, major_tick_in=0
        )
        axis.update(axis_label_text_font=FONT, axis_label_text_font_style="normal", axis_label_standoff=10)
        axis.update(axis_label_text_font_size="14px", axis_label_text_color=MUTED)
        axis.update(major_label_text_font=FONT, major_label_text_color=INK)
        if "major_label_text_font_size" not in axis.properties_with_values(include_defaults=False):
            axis.major_label_text_font_size = "13px"
    for legend in plot.legend:
        legend.update(title=None, border_line_color=None, label_text_color=INK)
        legend.update(label_text_font=FONT, label_text_font_size="13px", spacing=12)
