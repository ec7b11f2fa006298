"""One editor's own model against the multitask model, as the editor's training data grows."""

import holoviews as hv
import pandas as pd

from qedash.plots.curves import banded_line, log_limits, marker_at
from qedash.plots.theme import hover, styled


def plot_learning_curve(curve: pd.DataFrame) -> hv.Overlay:
    """Draw the `curve` that `learning_curve` returns."""
    individual, multitask = (
        banded_line(
            curve[curve["model"] == model],
            "rows",
            hover(("Model", "model"), ("Own segments", "rows", "0,0"), ("Pearson", "pearson", "0.000")),
        )
        for model in ("individual", "multitask")
    )
    figure = individual * multitask
    if curve["keeps_up"].any():
        figure *= marker_at(curve["rows"][curve["keeps_up"]].min(), curve, "level from here")
    return styled(
        figure,
        logx=True,
        xlim=log_limits(curve["rows"]),
        xticks=[(int(rows), f"{rows:,}") for rows in curve["rows"].unique()],
        xlabel="The editor's own training segments",
        ylabel="Pearson correlation",
        legend_position="bottom_right",
    )
