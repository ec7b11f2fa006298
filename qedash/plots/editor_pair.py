"""The effort predicted for two editors on the same segments."""

from typing import Any

import holoviews as hv
import pandas as pd
from bokeh.models import PlainText

from qedash.plots.theme import ACCENT, MUTED, hover, styled


def plot_pair(pair: pd.DataFrame) -> hv.Overlay:
    """Draw the `pair` that `compare_editors` returns. The figure holds the segments' text, for hovering."""
    first, second, unit = pair.iloc[0][["first", "second", "unit"]]
    efforts = ["first_effort", "second_effort"]
    low, high = pair[efforts].min(axis=None), pair[efforts].max(axis=None)
    texts = [("Source", "source")] if "source" in pair else []
    tooltip = hover(*texts, ("Across", "first_effort", "0.000"), ("Up", "second_effort", "0.000"))
    shown = pair[efforts].assign(**{name: pair[name].str.slice(0, 120) for _, name in texts})
    dots = hv.Points(shown, efforts, [name for _, name in texts])

    def name_the_axes(rendered: Any, element: Any) -> None:
        rendered.state.xaxis.axis_label = PlainText(text=f"Predicted for {first} ({unit})")
        rendered.state.yaxis.axis_label = PlainText(text=f"Predicted for {second} ({unit})")

    equal = hv.Curve([(low, low), (high, high)]).opts(color=MUTED, line_dash="dashed", line_width=1)
    dots.opts(color=ACCENT, alpha=0.45, size=6, line_alpha=0, tools=[tooltip])
    return styled(dots * equal, height=440, padding=0.04, show_legend=False, hooks=[name_the_axes])
