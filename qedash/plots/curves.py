"""What the two curves of Pearson correlation share."""

import holoviews as hv
import pandas as pd
from bokeh.models import HoverTool

from qedash.plots.theme import FONT, MUTED
from qedash.study.model_types import MODEL_TYPES


def banded_line(curve: pd.DataFrame, x: str, tooltip: HoverTool) -> hv.Overlay:
    """One model's points, joined, inside their interval."""
    model, drawn = curve["model"].iloc[0], curve.dropna(subset="pearson")
    colour, details = (
        MODEL_TYPES[model].colour,
        ["pearson", *drawn.columns.intersection(["model", "seconds"])],
    )
    band = hv.Area(drawn, x, ["pearson_lower", "pearson_upper"]).opts(color=colour, alpha=0.14, line_alpha=0)
    line = hv.Curve(drawn, x, "pearson", label=model).opts(color=colour, line_width=2.5)
    return (
        band * line * hv.Scatter(drawn[[x, *details]], x, details).opts(color=colour, size=9, tools=[tooltip])
    )


def marker_at(x: float, curve: pd.DataFrame, text: str) -> hv.Overlay:
    """A dashed line across the curve, with words above it."""
    low, high = curve["pearson_lower"].min(), curve["pearson_upper"].max()
    words = hv.Text(x, high + 0.06 * (high - low), text, valign="center")
    style = {
        "text_color": MUTED,
        "text_font": {"value": FONT},
        "text_font_size": "13px",
        "text_align": "center",
    }
    return hv.Curve([(x, low), (x, high + 0.02 * (high - low))]).opts(
        color=MUTED, line_dash="dashed", line_width=1.5
    ) * words.opts(**style)


def log_limits(x: pd.Series) -> tuple[float, float]:
    return x.min() / 1.4, x.max() * 1.4
