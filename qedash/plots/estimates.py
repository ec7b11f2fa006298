"""Named estimates as dots on their intervals: levels, noise, gains, labels and features."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from qedash.plots.names import MOST_NAMES, height_for, name_axis
from qedash.plots.theme import ACCENT, MUTED, hover, styled

_MOST_FEATURES = 12


def plot_levels(profiles: pd.DataFrame) -> hv.Overlay:
    """Draw each editor's level, from the `profiles` that `editor_profiles` returns."""
    return _dots(profiles, "level", f"Level ({profiles['level_unit'].iloc[0]})")


def plot_noise(profiles: pd.DataFrame) -> hv.Overlay:
    """Draw the noise in the frame of `editor_profiles`."""
    ranked = profiles.sort_values("noise", ascending=False)
    return _dots(ranked, "noise", f"Typical error on one segment ({profiles['noise_unit'].iloc[0]})")


def plot_sharing(gains: pd.DataFrame) -> hv.Overlay:
    """Draw the `gains` that `sharing_gains` returns."""
    return _dots(gains, "gain", "Gain in Pearson correlation, multitask over individual", against_zero=True)


def plot_label_agreement(pairs: pd.DataFrame) -> hv.Overlay:
    """Draw the frame of `label_agreement`."""
    named = pairs.assign(name=pairs["first"] + " and " + pairs["second"])
    limits = (min(pairs["correlation_lower"].min(), 0) - 0.03, 1.0)
    return _dots(named, "correlation", "Rank correlation within editors", against_zero=True, xlim=limits)


def plot_importance(features: pd.DataFrame) -> hv.Overlay:
    """Draw the leading rows of the frame of `feature_importance`."""
    top = features.head(_MOST_FEATURES).rename(columns={"meaning": "name"})
    top[["rise", "rise_lower", "rise_upper"]] *= 100
    return _dots(top, "rise", "Rise in squared error when the feature is shuffled (%)", against_zero=True)


def _dots(
    frame: pd.DataFrame, column: str, axis: str, *, against_zero: bool = False, **options: Any
) -> hv.Overlay:
    """`frame` has `name`, `segments`, and `column` with its `_lower` and `_upper`."""
    if len(frame) > MOST_NAMES:
        frame = frame.dropna(subset=column)
    ends = {column: "value", f"{column}_lower": "lower", f"{column}_upper": "upper"}
    lines = frame[["name", "segments", *ends]].rename(columns=ends).assign(place=np.arange(len(frame))[::-1])
    unsure = against_zero & (lines["lower"] <= 0) & (lines["upper"] >= 0)
    lines["colour"] = np.where(unsure, MUTED, ACCENT)
    known, few = lines[lines["value"].notna()], len(lines) <= MOST_NAMES
    intervals = hv.Segments(
        (known["lower"], known["place"], known["upper"], known["place"], known["colour"]), vdims="colour"
    )
    tooltip = hover(
        ("Name", "name"),
        ("Estimate", "value", "0.000"),
        ("90% interval from", "lower", "0.000"),
        ("to", "upper", "0.000"),
        ("Segments", "segments", "0,0"),
    )
    dots = hv.Points(known, ["value", "place"], ["name", "lower", "upper", "segments", "colour"])
    figure = intervals.opts(color="colour", line_width=3 if few else 1, alpha=0.6) * dots.opts(
        color="colour", size=10 if few else 4, tools=[tooltip]
    )
    if against_zero:
        figure = hv.VLines([0]).opts(color=MUTED, line_width=1) * figure
    if few and len(known) < len(lines):
        middle = (known[["lower", "value"]].min(axis=None) + known[["upper", "value"]].max(axis=None)) / 2
        absent = hv.Labels(
            [(middle, place, "too few segments") for place in lines["place"][lines["value"].isna()]]
        )
        figure *= absent.opts(text_color=MUTED, text_font_size="12px", text_font_style="italic")
    return styled(
        figure,
        height=height_for(len(lines)),
        xlabel=axis,
        ylabel="",
        ylim=(-0.7, len(lines) - 0.3),
        padding=0.05,
        show_legend=False,
        hooks=[name_axis(list(lines["name"])[::-1], "y")],
        **options,
    )
