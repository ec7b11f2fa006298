"""Each model's score for each editor, side by side: the paper's Figures 2 and 5."""

import math
from typing import Any

import holoviews as hv
import pandas as pd
from bokeh.core.properties import value
from bokeh.models.annotations.legends import Legend, LegendItem

from qedash.plots.names import name_axis
from qedash.plots.score_bars import STAR, bar_table, bars, finish, labels, value_range, whiskers
from qedash.plots.theme import FONT, INK, MUTED, styled
from qedash.stats.metrics import METRICS

MOST_GROUPS = 14
_GROUP_WIDTH = 0.8
_LEGEND_COLUMNS = 4


def plot_editor_bars(scores: pd.DataFrame, metric: str = "pearson") -> hv.Rectangles:
    """Draw a `metric` of `evaluate`'s `scores`, with a group of bars for each editor or language pair."""
    table = bar_table(scores, metric)
    per_editor = (table["editor"] != "").any()
    table["group"] = table["editor"] if per_editor else table["language"]
    if per_editor and table["language"].nunique() > 1:
        table["group"] += " (" + table["language"] + ")"
    sizes = table.groupby("group", sort=False)["n"].max().sort_values(ascending=False, kind="stable")
    groups = sizes.index[:MOST_GROUPS]
    table = table[table["group"].isin(groups)]
    scored = table.groupby("contender")["value"].transform("count") > 0
    table = table[scored] if scored.any() else table  # such as the mean, which has no correlation for anyone

    slot, contenders = pd.factorize(table["contender"])
    width = _GROUP_WIDTH / len(contenders)
    centre = groups.get_indexer(table["group"])
    x = centre + (slot - (len(contenders) - 1) / 2) * width
    table = table.assign(centre=centre, x=x, left=x - 0.46 * width, right=x + 0.46 * width, base=0.0)

    # Where a whole group is missing for one reason, say it once.
    same_words = table.groupby("group")["missing"].transform("nunique") == 1
    gaps = table.assign(x=table["centre"].where(same_words, table["x"]))[table["missing"] != ""]
    gaps, stars = gaps.drop_duplicates("x"), table[table["star"]]
    annotations = [
        whiskers(table, "x", "height"),
        labels(stars["x"], stars["upper"], STAR, y_offset=10, text_align="center", text_font_size="17px"),
        labels(gaps["x"], 0.0, gaps["missing"], y_offset=8, angle=math.pi / 2, text_color=MUTED),
    ]

    def add_legend(rendered: Any, element: Any) -> None:
        drawn = table.dropna(subset="value")["contender"].reset_index(drop=True).drop_duplicates()
        renderers = rendered.state.renderers[:1]
        items = [LegendItem(label=value(name), renderers=renderers, index=i) for i, name in drawn.items()]
        legend = Legend()
        legend.update(items=items, orientation="horizontal", location="left", ncols=_LEGEND_COLUMNS)
        legend.update(border_line_color=None, label_text_font=FONT, label_text_color=INK, spacing=12)
        rendered.state.add_layout(legend, "above")

    noun = "Editors" if per_editor else "Language pairs"
    share = f": the {len(groups)} of {len(sizes)} with" if len(sizes) > len(groups) else ", from the one with"
    margin = 0.6 + max(0, 4 - len(groups)) / 2  # few groups should not make slabs
    return styled(
        bars(table, ["left", "base", "right", "value"], metric),
        height=400,
        xlabel=f"{noun}{share} the most test segments",
        ylabel=METRICS[metric].title,
        xlim=(-margin, len(groups) - 1 + margin),
        ylim=value_range(table, 0.1),
        xrotation=30 if len(groups) * groups.str.len().max() > 110 else 0,
        show_legend=False,
        hooks=[name_axis(list(groups), "x"), finish(metric, annotations, horizontal=False), add_legend],
    )
