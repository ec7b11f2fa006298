"""What the two bar charts of scores share: bars with their colours, intervals and labels."""

from collections.abc import Callable
from typing import Any, Literal

import holoviews as hv
import pandas as pd
from bokeh.core.properties import value
from bokeh.models import ColumnDataSource, NumeralTickFormatter
from bokeh.models.annotations.geometry import Whisker
from bokeh.models.annotations.labels import LabelSet

from qedash.plots.theme import FONT, INK, hover
from qedash.stats.metrics import METRICS
from qedash.study.evaluation import SETTINGS
from qedash.study.model_types import MODEL_TYPES

STAR = "★"
_TASK_HATCHES = {"": "/", "both": "/", "editor": ".", "language": "\\"}


def bar_table(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The scores with what a bar needs. A row without an interval gets `missing` words in place of a bar."""
    lower, upper = scores[f"{metric}_lower"], scores[f"{metric}_upper"]
    cross_lingual = scores["setting"].map(lambda number: SETTINGS[number].cross_lingual).astype(bool)
    hatch = scores["tasks"].map(_TASK_HATCHES).where(cross_lingual, " ")
    variants = [
        name for name, model in MODEL_TYPES.items() if model.told_editor or model.oracle_of not in ("", "y")
    ]
    formatted = METRICS[metric].format
    reason = scores["reason"].where(scores["reason"] != "", "does not apply")
    return scores.assign(
        value=scores[metric].where(lower.notna()),
        lower=lower,
        upper=upper,
        shown=[formatted(score) for score in scores[metric]],
        interval=[f"{formatted(a)} to {formatted(b)}" for a, b in zip(lower, upper, strict=True)],
        colour=scores["model"].map(lambda name: MODEL_TYPES[name].colour),
        hatch=hatch.mask(scores["model"].isin(variants), "x"),
        star=scores["star"] & (metric == "pearson"),  # Williams's test is about Pearson's correlation
        missing=reason.where(lower.isna(), ""),
    )


def bars(table: pd.DataFrame, corners: list[str], metric: str) -> hv.Rectangles:
    """The rows that have a value, as rectangles between the four named columns."""
    tooltip = hover(
        ("Model", "contender"),
        ("Tested on", "test_set"),
        (METRICS[metric].title, "shown"),
        ("90% interval", "interval"),
        ("Segments", "n", "0,0"),
    )
    details = ["contender", "test_set", "shown", "interval", "n", "colour", "hatch"]
    test_set = table["editor"].where(table["editor"] != "", "everyone") + ", " + table["language"]
    drawn = table.assign(test_set=test_set).dropna(subset="value")
    return hv.Rectangles(drawn[corners + details], corners, details).opts(
        color="colour", line_color=None, tools=[tooltip]
    )


def whiskers(table: pd.DataFrame, position: str, dimension: Literal["width", "height"]) -> Whisker:
    """Intervals and labels are Bokeh annotations, which cost a fraction of a HoloViews element to draw."""
    drawn = table.dropna(subset="value").rename(columns={position: "at"})
    source = ColumnDataSource({name: drawn[name].to_numpy() for name in ("at", "lower", "upper")})
    look: dict[str, Any] = {"line_color": INK, "line_width": 1.5, "lower_head": None, "upper_head": None}
    return Whisker(source=source, base="at", dimension=dimension, level="annotation", **look)


def labels(x: Any, y: Any, text: Any, **style: Any) -> LabelSet:
    source = ColumnDataSource(pd.DataFrame({"x": x, "y": y, "text": text}).to_dict("list"))
    look: dict[str, Any] = {
        "text_font": value(FONT),
        "text_font_size": "13px",
        "text_color": INK,
        "text_baseline": "middle",
    }
    return LabelSet(source=source, **(look | style))


def value_range(table: pd.DataFrame, headroom: float) -> tuple[float, float]:
    """From zero to beyond the longest interval, with room for the labels."""
    low, high = min(0.0, table["lower"].min()), max(0.0, table["upper"].max())  # NaN loses both
    span = (high - low) or 1.0
    return low - 0.03 * span * (low < 0), (high if high > low else 1.0) + headroom * span


def finish(metric: str, annotations: list[Any], *, horizontal: bool) -> Callable[[Any, Any], None]:
    """A hook that hatches and annotates the bars."""

    def hook(rendered: Any, element: Any) -> None:
        plot = rendered.state
        values, names_grid = (plot.xaxis, plot.ygrid) if horizontal else (plot.yaxis, plot.xgrid)
        names_grid.grid_line_color = None
        if metric == "coverage":
            values.formatter = NumeralTickFormatter(format="0%")
        plot.renderers[0].glyph.update(hatch_pattern="hatch", hatch_color="white", hatch_scale=9)
        plot.center += annotations

    return hook
