"""Choosing among MT outputs by QE, against single systems."""

import holoviews as hv
import pandas as pd

from qedash.effort import Label
from qedash.plots.range_bars import MOST_BARS, range_bars
from qedash.plots.theme import ACCENT, GREY, PALETTE
from qedash.study.planning.systems import BEST_SINGLE, CHOICE


def plot_system_accuracy(choices: pd.DataFrame) -> hv.Rectangles:
    """How often each way of choosing finds the best output: the comparison of Specia's slides."""
    table = _named(choices[choices["choice"] != ""])
    return range_bars(table, "accuracy", "Sources where no other output was better, with 90% interval", ".0%")


def plot_system_effort(choices: pd.DataFrame, label: Label) -> hv.Rectangles:
    """The real effort of what each way of choosing, and each system, would have delivered."""
    table = _named(choices.head(MOST_BARS))
    direction = "higher" if label.high_is_good else "lower"
    title = f"{label.title}{' per word' * label.grows_with_length} ({direction} is better)"
    return range_bars(table, "effort", f"{title}, with 90% interval", ".1%" if label.is_share else ".2f")


def _named(choices: pd.DataFrame) -> pd.DataFrame:
    names = (choices["choice"] + ": " + choices["system"]).str.removeprefix(": ").str.removesuffix(": ")
    colours = choices["choice"].map({CHOICE: ACCENT, BEST_SINGLE: PALETTE[1]}).fillna(GREY)
    return choices.assign(name=names, colour=colours)
