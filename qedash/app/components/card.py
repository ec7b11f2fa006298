"""Cards: a title, a figure or a table, the sentences that explain it, and its downloads."""

import re
from typing import Any

import numpy as np
import panel as pn
import param
from bokeh.events import Tap
from bokeh.models import FactorRange, Plot, Range
from panel.custom import Child

from qedash.app.components.base import Component, script
from qedash.app.widgets import stack
from qedash.corpus.export import table_bytes
from qedash.exhibits import Figure, Table, Text


class Card(Component):
    """Sentences under a title."""

    title = param.String()
    sentences = param.List(item_type=str)
    stem = param.String(doc="The name of downloaded files.")
    figure = Child(default=None)
    grid = param.Dict(default=None, doc="The visible page of a table.")

    _esm = script("card")

    def write(self, text: Text) -> None:
        self.param.update(title=text.title, sentences=list(text.sentences))


class _DataCard(Card):
    def _describe(self, result: Figure | Table) -> None:
        self._frame = result.frame
        stem = re.sub(r"\W+", "-", result.title.lower()).strip("-")[:60]
        self.param.update(
            title=result.title, sentences=[result.sentence] if result.sentence else [], stem=stem
        )

    def _handle_msg(self, data: dict[str, Any]) -> None:
        if "csv" in data:
            self._save(f"{self.stem}.csv", table_bytes(self._frame, ".csv"))


class FigureCard(_DataCard):
    def __init__(self) -> None:
        self._pane = pn.pane.Bokeh(margin=0)
        super().__init__(figure=stack(self._pane))  # a new child of its own would rebuild the whole card

    def draw(self, figure: Figure, model: Plot) -> None:
        self._describe(figure)
        if on_tap := figure.on_tap:

            def tapped(tap: Any) -> None:
                on_tap(_at(tap.x, model.x_range), _at(tap.y, model.y_range))

            model.on_event(Tap, tapped)
        self._pane.object = model


class TableCard(_DataCard):
    """Sends the browser one page at a time. Panel's `Tabulator` takes twice as long to show a large table."""

    def fill(self, table: Table) -> None:
        self._describe(table)
        self._table = table
        self._columns = table.shown
        self._order = np.arange(len(table.frame))
        self._sorted: int | None = None
        self._descending = False
        self._turn_to(0)

    def _handle_msg(self, data: dict[str, Any]) -> None:
        if "sort" in data:
            self._descending = data["sort"] == self._sorted and not self._descending
            self._sorted = data["sort"]
            values = self._frame[self._columns[data["sort"]]].reset_index(drop=True)
            self._order = values.sort_values(ascending=not self._descending, kind="stable").index.to_numpy()
            self._turn_to(0)
        elif "first" in data:
            self._turn_to(data["first"])
        else:
            super()._handle_msg(data)

    def _turn_to(self, first: int) -> None:
        positions = self._order[first : first + self._table.page_size]
        self.grid = {
            "columns": [
                {"title": str(column), "numeric": self._frame[column].dtype.kind in "iuf"}
                for column in self._columns
            ],
            "rows": self._table.cells(positions),
            "first": first,
            "size": self._table.page_size,
            "total": len(self._frame),
            "sorted": self._sorted,
            "descending": self._descending,
        }


def _at(position: Any, extent: Range) -> Any:
    """A click's coordinate. Bokeh places category i between i and i + 1."""
    if isinstance(extent, FactorRange) and isinstance(position, int | float):
        return extent.factors[int(np.clip(position, 0, len(extent.factors) - 1))]
    return position
