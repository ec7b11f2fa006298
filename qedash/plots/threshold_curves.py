"""What happens to slips and to speed as the light-review threshold lets more words through."""

from typing import Any

import holoviews as hv
import pandas as pd
from bokeh.models import NumeralTickFormatter

from qedash.plots.theme import ACCENT, GREY, INK, PALETTE, hover, styled
from qedash.study.planning.thresholds import EVERYONE

_FEWEST_SEGMENTS = 20  # a rate over fewer is mostly noise
_MOST_EDITORS = 25


def plot_slips(thresholds: pd.DataFrame, risk: float) -> hv.Overlay:
    """For one language pair: the share of lightly reviewed segments that needed real editing."""
    limit = hv.Curve([(0, risk), (1, risk)], "light_share", "slip_rate", label="Risk that you accept")
    limit = limit.opts(color=PALETTE[5], line_dash="dashed", line_width=1.5)
    return _curves(thresholds, "slip_rate", "Segments that slip through", "0%", limit)


def plot_speed(thresholds: pd.DataFrame) -> hv.Overlay:
    """For one language pair: words per second on the segments let through. At 100%, QE plays no part."""
    value = "words_per_second_with_qe"
    speed = thresholds.loc[thresholds["editor"] == EVERYONE, "words_per_second_without_qe"].iloc[0]
    without = hv.Curve([(0, speed), (1, speed)], "light_share", value, label="Everyone, without QE")
    without = without.opts(color=INK, line_dash="dashed", line_width=1.5)
    return _curves(thresholds, value, "Words per second", "0.00", without)


def _curves(thresholds: pd.DataFrame, value: str, title: str, style: str, reference: hv.Curve) -> hv.Overlay:
    table = thresholds[thresholds["light_segments"] >= _FEWEST_SEGMENTS].dropna(subset=value)
    team, editors = table[table["editor"] == EVERYONE], table[table["editor"] != EVERYONE]
    busiest = editors.groupby("editor")["segments"].first().nlargest(_MOST_EDITORS).index
    lines = [
        {"light_share": own["light_share"].to_numpy(), value: own[value].to_numpy(), "editor": name}
        for name, own in editors[editors["editor"].isin(busiest)].groupby("editor")
    ]
    tooltip = hover(
        ("Threshold", "threshold", "0.000"), ("Share of words", "light_share", "0%"), (title, value, style)
    )
    layers = [
        hv.Contours(lines, ["light_share", value], "editor", label="Single editors").opts(
            color=GREY, tools=[hover(("Editor", "editor"))], show_legend=True
        ),
        hv.Curve(team, "light_share", [value, "threshold"], label="Everyone").opts(
            color=ACCENT, line_width=3, tools=[tooltip]
        ),
        reference,
        hv.Scatter(team[team["chosen"]], "light_share", value, label="Chosen threshold").opts(
            color=ACCENT, size=13, line_color="white", line_width=2
        ),
    ]

    def format_axes(rendered: Any, element: Any) -> None:
        rendered.state.xaxis.formatter = NumeralTickFormatter(format="0%")
        rendered.state.yaxis.formatter = NumeralTickFormatter(format=style)

    highest = max(reference[value].max(), table[value].max())  # an empty table's NaN loses
    return styled(
        hv.Overlay([layer for layer in layers if len(layer)]),
        xlabel="Share of words let through, from the easiest as predicted",
        ylabel=title,
        xlim=(0, 1.02),
        ylim=(0, 1.08 * highest),
        legend_position="top",
        hooks=[format_axes],
    )
