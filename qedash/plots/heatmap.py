"""The coregionalisation matrix. It is drawn as an image, so 200 editors cost little more than 10."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import CustomJSHover, HoverTool

from qedash.plots.names import name_axis
from qedash.plots.theme import DIVERGING, INK, MUTED, PALETTE, styled

MOST_MARKED = 50  # a heatmap of more editors has no room for marks in its cells
_MOST_WITH_VALUES = 16
_MOST_WITH_INTERVALS = 10
_UNSUPPORTED = "#d6d5d2"


def plot_heatmap(cells: pd.DataFrame, measure: str = "correlation") -> hv.Overlay:
    """Draw the `cells` that `correlations` returns. `measure` is correlation, covariance or normalised."""
    names = list(cells["first"].cat.categories)
    size, places = len(names), np.arange(len(names))
    limit = float(cells[measure].abs().max()) if measure == "covariance" else 1.0
    layers = cells[["correlation", "covariance", "lower", "upper"]].assign(
        verdict=cells["verdict"].cat.codes, material=cells["different_material"]
    )
    has_intervals = bool(cells["lower"].notna().any())  # the stock engine gives none
    layers.insert(0, "shown", cells[measure].where(cells["supported"] | (not has_intervals)))
    if not has_intervals:  # HoloViews warns of a layer without numbers
        layers = layers.drop(columns=["lower", "upper"])
    images = [layers[name].to_numpy(np.float32).reshape(size, size) for name in layers]
    figure = hv.Image((places, places, *images), vdims=list(layers)).opts(
        cmap=DIVERGING,
        clim=(-limit, limit),
        clipping_colors={"NaN": _UNSUPPORTED},
        colorbar=True,
        clabel="Covariance" if measure == "covariance" else "Correlation",
        colorbar_opts={"width": 14, "title_text_font_style": "normal", "title_text_color": MUTED},
        tools=[_tooltip(names, list(cells["verdict"].cat.categories), has_intervals)],
    )
    if size <= MOST_MARKED:
        edges = [(edge, -0.5, edge, size - 0.5) for edge in places[1:] - 0.5]
        lines = hv.Segments(edges + [(y0, x0, y1, x1) for x0, y0, x1, y1 in edges])
        figure *= (
            _hatching(cells[layers["shown"].isna()])
            * lines.opts(color="white", line_width=2)
            * _material_marks(cells)
        )
    figure *= _camp_outlines(cells["first_camp"].to_numpy()[::size])
    if size <= _MOST_WITH_VALUES:
        figure *= _values(cells, layers["shown"].to_numpy() / limit, measure)
    return styled(
        figure,
        height=int(np.clip(130 + 48 * size, 320, 800)),
        xlabel="",
        ylabel="",
        xlim=(-0.55, size - 0.45),
        ylim=(-0.55, size - 0.45),
        invert_yaxis=True,
        xrotation=0 if size * max(map(len, names)) <= 100 else 45,
        show_grid=False,
        show_legend=False,
        hooks=[name_axis(names, "x"), name_axis(names, "y")],
    )


def _hatching(muted: pd.DataFrame) -> hv.Segments:
    """Grey alone is too like the pale colours near 0."""
    corners = np.tile(np.column_stack([muted["second"].cat.codes, muted["first"].cat.codes]) - 0.5, 2)
    strokes = np.array([(0, 0.5, 0.5, 0), (0, 1, 1, 0), (0.5, 1, 1, 0.5)])
    return hv.Segments((corners[:, None] + strokes).reshape(-1, 4)).opts(color="white", alpha=0.6)


def _material_marks(cells: pd.DataFrame) -> hv.Points:
    marked = cells[cells["different_material"] & cells["correlation"].notna()]
    corners = hv.Points((marked["second"].cat.codes + 0.38, marked["first"].cat.codes - 0.3))
    return corners.opts(marker="diamond", size=9, fill_color=PALETTE[1], line_color="white", line_width=0.5)


def _camp_outlines(camps: np.ndarray) -> hv.Rectangles:
    starts = np.flatnonzero(np.diff(camps, prepend=-1))
    runs = [
        (start, end) for start, end in zip(starts, [*starts[1:], len(camps)], strict=True) if camps[start]
    ]
    boxes = hv.Rectangles([(start - 0.5, start - 0.5, end - 0.5, end - 0.5) for start, end in runs])
    return boxes.opts(fill_alpha=0, line_color=INK, line_width=2.5)


def _values(cells: pd.DataFrame, depth: np.ndarray, measure: str) -> hv.Overlay:
    size = len(cells["first"].cat.categories)
    style = ".2g" if measure == "covariance" else "z.2f"
    text = pd.DataFrame(
        {
            "x": cells["second"].cat.codes,
            "y": cells["first"].cat.codes,
            "value": ["" if np.isnan(value) else format(value, style) for value in cells[measure]],
            "doubt": [
                f"{low:z.2f} to {high:z.2f}" for low, high in zip(cells["lower"], cells["upper"], strict=True)
            ],
            "ink": np.where(np.isnan(depth), MUTED, np.where(np.abs(depth) > 0.6, "white", INK)),
        }
    )
    with_doubt = measure == "correlation" and size <= _MOST_WITH_INTERVALS and cells["lower"].notna().any()
    text["doubt"] = text["doubt"].where(with_doubt & (text["x"] != text["y"]), "")
    text.loc[cells[measure].isna(), "doubt"] = "too few\nsegments"
    raised = (text["doubt"] != "") & (text["value"] != "")
    values = hv.Labels(text.assign(y=text["y"] - 0.14 * raised), ["x", "y"], ["value", "ink"])
    doubts = hv.Labels(text.assign(y=text["y"] + 0.22 * raised), ["x", "y"], ["doubt", "ink"])
    return values.opts(text_color="ink", text_font_size="14px") * doubts.opts(
        text_color="ink", text_font_size="10px"
    )


def _tooltip(names: list[str], verdicts: list[str], intervals: bool) -> HoverTool:
    def word(choices: list[Any]) -> CustomJSHover:
        return CustomJSHover(args={"choices": choices}, code="return choices[Math.round(value)] ?? ''")

    def number(code: str) -> CustomJSHover:
        return CustomJSHover(code=f"return isNaN(value) ? '–' : value.{code}")

    return HoverTool(
        tooltips=[
            ("Pair", "$y{custom} and $x{custom}"),
            ("Verdict", "@verdict{custom}"),
            ("Correlation", "@correlation{custom}"),
            *[("90% interval", "@lower{custom} to @upper{custom}")] * intervals,
            ("Covariance", "@covariance{custom}"),
            ("Material", "@material{custom}"),
        ],
        formatters={
            "$x": word(names),
            "$y": word(names),
            "@verdict": word(verdicts),
            "@material": word(["no difference found", "different"]),
            "@covariance": number("toPrecision(3)"),
            **{f"@{name}": number("toFixed(2)") for name in ("correlation", "lower", "upper")},
        },
    )
