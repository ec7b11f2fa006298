"""Each model's score on everyone's test segments together: the paper's Figures 3, 6 and 7."""

import holoviews as hv
import numpy as np
import pandas as pd

from qedash.plots.names import name_axis
from qedash.plots.score_bars import STAR, bar_table, bars, finish, labels, value_range, whiskers
from qedash.plots.theme import styled
from qedash.stats.metrics import METRICS

_MOST_INDIVIDUAL_BARS = 10


def plot_pooled_bars(scores: pd.DataFrame, metric: str = "pearson") -> hv.Rectangles:
    """Draw a `metric` of `evaluate`'s `scores`, a bar a model. Of many individual models, the extremes."""
    table = bar_table(scores, metric).sort_values("pearson", ascending=False, kind="stable")
    individual = table[table["trained_on"] != ""]
    place = individual.groupby("language").cumcount()
    count = individual.groupby("language")["n"].transform("size")
    extreme = np.minimum(place, count - 1 - place) < _MOST_INDIVIDUAL_BARS / 2
    shared = table[table["trained_on"] == ""]
    table = pd.concat([shared, individual[extreme]]).sort_values("language", kind="stable")

    names = table["contender"]
    if table["language"].nunique() > 1:
        names = table["language"] + ": " + names
    y = np.arange(len(table))[::-1]
    table = table.assign(y=y, bottom=y - 0.36, top=y + 0.36, base=0.0)
    text = table["shown"].mask(table["star"], table["shown"] + " " + STAR).where(table["missing"] == "")
    annotations = [
        whiskers(table, "y", "width"),
        labels(table["upper"].clip(0).fillna(0), y, text.fillna(table["missing"]), x_offset=8),
    ]
    xlabel = METRICS[metric].title
    if not extreme.all():
        xlabel += f" (the best and worst correlated of {len(individual)} individual models)"
    return styled(
        bars(table, ["base", "bottom", "value", "top"], metric),
        height=90 + 28 * len(table),
        xlabel=xlabel,
        ylabel="",
        xlim=value_range(table, 0.15),
        ylim=(-0.7, len(table) - 0.3),
        show_legend=False,
        hooks=[name_axis(list(names)[::-1], "y"), finish(metric, annotations, horizontal=True)],
    )
