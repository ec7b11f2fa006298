"""The four kinds of exhibit. They are plain values, which the dashboard and the report lay out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from html import escape
from typing import Any, Literal

import numpy as np
import pandas as pd

from qedash.plots.highlights import text_html


@dataclass(frozen=True, eq=False)
class Figure:
    """`plot(frame)` with a `title` over it and a `sentence` under it. The frame is the CSV download.

    A later exhibit with the same `key` takes its place. `on_tap` is called with the x and y of a click: a
    number, or the category on a categorical axis.
    """

    title: str
    plot: Callable[[pd.DataFrame], Any]
    frame: pd.DataFrame
    sentence: str = ""
    _: KW_ONLY
    key: str = ""
    on_tap: Callable[[Any, Any], None] | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """A paged, sortable table of any length.

    Parameters
    ----------
    title, sentence, key : str
        As for `Figure`.
    frame : DataFrame
        The rows, which are also the CSV download.
    columns : sequence of str, optional
        The columns to show, if not all.
    formats : mapping
        Python format specifications by column, such as `.0%`.
    markup : mapping
        Functions from a row to a cell's HTML, by column. They must escape what users wrote.
    page_size : int
        The number of rows on a page.
    """

    title: str
    frame: pd.DataFrame
    sentence: str = ""
    _: KW_ONLY
    key: str = ""
    columns: Sequence[str] | None = None
    formats: Mapping[str, str] = field(default_factory=dict)
    markup: Mapping[str, Callable[[pd.Series], str]] = field(default_factory=dict)
    page_size: int = 12

    @property
    def shown(self) -> list[str]:
        return list(self.frame.columns if self.columns is None else self.columns)

    def cells(self, positions: np.ndarray | slice = slice(None)) -> list[list[str]]:
        """The HTML of each shown cell in the rows at these `positions`."""
        rows = self.frame.iloc[positions].astype(object).iterrows()
        return [[self._cell(row, column) for column in self.shown] for _, row in rows]

    def _cell(self, row: pd.Series, column: str) -> str:
        if column in self.markup:
            return self.markup[column](row)
        value = row[column]
        if pd.isna(value):
            return "–"
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if column in self._formats:
            return escape(format(value, self._formats[column]))
        return text_html(str(value))

    @cached_property
    def _formats(self) -> dict[str, str]:
        numbers = self.frame[self.shown].select_dtypes("number")
        return {name: _number_format(values) for name, values in numbers.items()} | dict(self.formats)


@dataclass(frozen=True, eq=False)
class Text:
    """Plain `sentences` under a `title`, one paragraph each."""

    title: str
    sentences: Sequence[str]


@dataclass(frozen=True, eq=False)
class Note:
    """One plain `text` between the cards. Its `tone` sets its colour."""

    text: str
    tone: Literal["info", "warning"] = "info"


type Exhibit = Figure | Table | Text | Note


def key_of(exhibit: Exhibit) -> str:
    """A later exhibit with the same key takes an earlier one's place."""
    return exhibit.text if isinstance(exhibit, Note) else getattr(exhibit, "key", "") or exhibit.title


def _number_format(values: pd.Series) -> str:
    """One number of decimals for a whole column."""
    known = values.dropna().astype(float)
    if (known % 1 == 0).all():
        return ",.0f"
    return ",.3f" if known.abs().median() < 10 else ",.1f"
