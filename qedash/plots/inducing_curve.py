"""Accuracy against the number of inducing points, with each fit's training time: the paper's Figure 1."""

import holoviews as hv
import pandas as pd

from qedash.plots.curves import banded_line, log_limits, marker_at
from qedash.plots.theme import hover, styled


def plot_inducing_curve(curve: pd.DataFrame) -> hv.Overlay:
    """Draw the `curve` that `inducing_curve` returns."""
    tooltip = hover(
        ("Inducing points", "inducing", "0,0"),
        ("Pearson", "pearson", "0.000"),
        ("Training seconds", "seconds", "0.00"),
    )
    enough = curve.loc[curve["enough"], "inducing"].iloc[0]
    figure = banded_line(curve, "inducing", tooltip)
    if enough < curve["inducing"].max():
        figure *= marker_at(enough, curve, "flattens here")
    return styled(
        figure,
        logx=True,
        xlim=log_limits(curve["inducing"]),
        xticks=[(row.inducing, f"{row.inducing:,}\n{row.seconds:.1f} s") for row in curve.itertuples()],
        xlabel="Inducing points, and training time",
        ylabel="Pearson correlation",
        show_legend=False,
    )
