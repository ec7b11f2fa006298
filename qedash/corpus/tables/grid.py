"""Finding the table in a sheet that also has titles, blank rows and repeated headers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from qedash.corpus.messages import bad_row
from qedash.corpus.tables.headers import count_known
from qedash.corpus.tables.numbers import DECIMAL_MARK, decimal_mark

HEAD_ROWS = 50

NESTED = "nested"
"""The key in a table's `attrs` of the first row at which each column holds a list or an object."""


class HeaderRow(NamedTuple):
    position: int
    evidence: tuple[int, int]  # headers that we know (if at least two), then filled cells


def header_row(rows: Sequence[Sequence[str]], columns: Mapping[str, str]) -> HeaderRow:
    """The row with the most known headers or, failing that, the first of the usual width."""
    known = [count_known(row, columns) for row in rows]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if max(known, default=0) >= 2:
        position = known.index(max(known))
        return HeaderRow(position, (known[position], filled[position]))
    usual = max((width for width in filled if width), key=lambda w: (filled.count(w), w), default=0)
    position = next((i for i, width in enumerate(filled) if width >= usual), 0)
    return HeaderRow(position, (0, min(usual, filled[position]) if rows else 0))


def under_headers(grid: pd.DataFrame, origin: str, separator: str = "") -> pd.DataFrame:
    """Make the first row of text the header, and drop what is blank or repeats it."""
    headers, cells = grid.iloc[0].str.strip(), grid.iloc[1:]
    blank = cells.apply(lambda column: column.str.strip() == "") if len(cells) else cells.astype(bool)
    filled = ~blank.all(axis=1)
    repeated = cells.index.isin(_repeated_headers(cells[filled], headers, origin))
    wanted = headers.ne("") | ~blank.all()
    cells = cells.set_axis(distinct_headers(headers.tolist()), axis=1)
    cells = cells.loc[filled & ~repeated, wanted.to_numpy()]
    cells.attrs[DECIMAL_MARK] = decimal_mark(cells, separator)
    return cells


def _repeated_headers(cells: pd.DataFrame, headers: pd.Series, origin: str) -> list[int]:
    """Tables that were pasted below one another keep their header rows, and may differ in their order."""
    keys = _comparable(headers).tolist()
    for column in cells.columns:
        cells = cells[_comparable(cells[column]).isin(keys)]
    repeated = []
    for row, texts in cells.iterrows():
        if (theirs := _comparable(texts).tolist()) == keys:
            repeated.append(row)
        elif sorted(theirs) == sorted(keys):
            raise bad_row(origin, row, "the headers return in another order, so start a new file here")
    return repeated


def _comparable(texts: pd.Series) -> pd.Series:
    return texts.str.strip(" \ufeff").str.lower()


def distinct_headers(headers: Sequence[object]) -> list[str]:
    """Blank headers are numbered. Repeats gain a space, so that they still match the same spelling."""
    distinct: list[str] = []
    for number, header in enumerate(headers, 1):
        name = str(header).strip() or f"column {number}"
        while name in distinct:
            name += " "
        distinct.append(name)
    return distinct
