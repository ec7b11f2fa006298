"""CSV and TSV: the separator, the header row, and whether quotation marks are syntax or text."""

import csv
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO

import pandas as pd
import pyarrow as pa

from qedash import progress
from qedash.corpus.export import FORMULA_START
from qedash.corpus.files import File
from qedash.corpus.messages import bad_row
from qedash.corpus.tables.grid import HEAD_ROWS, header_row, under_headers
from qedash.errors import QedashError

_BATCH_ROWS = 20_000
_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}
_UNBALANCED = "a quotation mark is unbalanced, so double those within quoted text"
_QUOTED = r'(?s)"(?:[^"]|"")*"'


def read_delimited(file: File, columns: Mapping[str, str]) -> pd.DataFrame:
    """Text cells under the file's headers, indexed by the line on which each row starts."""
    text = file.text()
    size = text.seek(0, 2)
    text.seek(0)
    head = list(itertools.islice(text, HEAD_ROWS))
    headers = {mark: header_row([_split(line, mark) for line in head], columns) for mark in _SEPARATORS}
    mark = max(headers, key=lambda mark: headers[mark].evidence)
    skip = headers[mark].position

    def parse(quoting: int) -> pd.DataFrame:
        batches = list(_batches(text, file.name, mark, quoting, skip, size))
        if not batches:
            raise QedashError(f"{file.name} is empty.")
        return pd.concat(batches)

    grid = _tab_separated(parse) if mark == "\t" else parse(csv.QUOTE_MINIMAL)
    grid = _rectangular(grid, file.name, mark)
    if mark in ";|":  # commas are too common in text to tell
        _refuse_swallowed_rows(grid, file.name, mark)
    progress.report("Reading", 1.0)
    return under_headers(grid, file.name, mark)


def _rectangular(grid: pd.DataFrame, name: str, mark: str) -> pd.DataFrame:
    """Refuse a row whose cells may stand under the wrong headers. A line of one cell is a remark."""
    widths, cells = grid.notna().sum(axis=1), grid.fillna("")
    width, named = widths.iloc[0], cells.iloc[0].ne("")[::-1].cummax().sum()
    long, short = cells.iloc[:, width:].ne("").any(axis=1), widths.between(2, named - 1)
    if (long | short).any():
        row = (long | short).idxmax()
        fix = f"quote text that holds a {_SEPARATORS[mark]}" if long[row] else "write the empty ones too"
        raise bad_row(name, row, f"there are {widths[row]} cells under {named} headers, so {fix}")
    return cells.iloc[:, :width]


def _refuse_swallowed_rows(grid: pd.DataFrame, name: str, mark: str) -> None:
    """A quotation that spans segments turns whole rows into one cell, with a row's separators a line."""
    for _, cells in grid.items():
        multiline = cells[cells.str.contains("\n", regex=False)]
        separators = multiline.str.count(f"[{mark}]")
        swallowed = separators.eq(multiline.str.count("\n") * (grid.shape[1] - 1))
        if grid.shape[1] > 2 and swallowed.any():
            raise bad_row(name, swallowed.idxmax(), _UNBALANCED)


def _split(line: str, mark: str) -> list[str]:
    return next(csv.reader([line[:100_000].rstrip("\r\n")], delimiter=mark, skipinitialspace=True), [])


def _batches(
    text: IO[str], name: str, mark: str, quoting: int, skip: int, size: int
) -> Iterator[pd.DataFrame]:
    text.seek(0)
    lines = itertools.islice(text, skip, None)
    reader = csv.reader(lines, delimiter=mark, quoting=quoting, strict=True, skipinitialspace=mark != "\t")  # type: ignore[arg-type]
    rows: dict[int, list[str]] = {}
    line = skip + 1
    try:
        for row in reader:
            if any(row):
                rows[line] = row
            line = skip + reader.line_num + 1
            if len(rows) == _BATCH_ROWS:
                yield _frame(rows)
                rows = {}
                progress.report("Reading", text.buffer.tell() / size)  # type: ignore[attr-defined]
    except csv.Error as error:
        if "field limit" in str(error):
            raise bad_row(name, line, "a cell is too long, or a quotation mark is never closed") from None
        raise bad_row(name, line, _UNBALANCED) from None
    if rows:
        yield _frame(rows)


def _frame(rows: dict[int, list[str]]) -> pd.DataFrame:
    columns = itertools.zip_longest(*rows.values())
    return pd.DataFrame({i: _unguarded(cells) for i, cells in enumerate(columns)}, list(rows))


def _tab_separated(parse: Callable[[int], pd.DataFrame]) -> pd.DataFrame:
    """Spreadsheets quote cells in TSV and scripts do not, so an open quote must never swallow rows."""
    literal = parse(csv.QUOTE_NONE)
    with_quotes = pd.concat([cells[cells.str.contains('"', regex=False)] for _, cells in literal.items()])
    widths = literal.notna().sum(axis=1)
    a_row_a_line = widths.eq(widths.iloc[0]).all()
    if with_quotes.empty or (a_row_a_line and not with_quotes.str.fullmatch(_QUOTED).all()):
        return literal
    try:
        quoted = parse(csv.QUOTE_MINIMAL)
    except QedashError:
        return literal
    multiline = pd.concat([cells[cells.str.contains("[\r\n]")] for _, cells in quoted.items()])
    swallowed = multiline.str.count("\t").ge(widths.iloc[0] - 1).any()
    return literal if swallowed else quoted


def _unguarded(cells: Sequence[str | None]) -> pd.api.extensions.ExtensionArray:
    """Take off the apostrophe that keeps a spreadsheet from running text as a formula."""
    text = pd.Series(pa.array(cells, pa.large_string()), dtype="str")
    if text.str.startswith("'").any():
        text = text.mask(text.str.match(f"'{FORMULA_START}"), text.str.slice(1))
    return text.array
