"""Each table format as cells under the user's headers, indexed by row number."""

import datetime
import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping

import pandas as pd
import pyarrow as pa

from qedash import progress
from qedash.corpus.files import File, check_unpacked_size
from qedash.corpus.messages import bad_row, quoted
from qedash.corpus.tables.delimited import read_delimited
from qedash.corpus.tables.grid import HEAD_ROWS, NESTED, distinct_headers, header_row, under_headers
from qedash.errors import QedashError

_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_NOT_SPACE = re.compile(r"[^ \t\n\r]")

type Sheets = dict[str, pd.DataFrame]
"""A file's tables, by the name to use for each in messages. Only a workbook has several."""


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame from elsewhere, with rows counted from 1 and text for whatever is not a number."""
    frame = frame.set_axis(distinct_headers(frame.columns), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
    frame = frame.infer_objects()
    for name in frame.select_dtypes("timedelta"):
        frame[name] = frame[name].dt.total_seconds().map("{:f} s".format, na_action="ignore").astype("str")
    frame.attrs[NESTED] = _nested(frame)
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude=["number", "bool"]), "str"))


def _nested(frame: pd.DataFrame) -> dict[str, int]:
    mixed = (cells for _, cells in frame.items() if pd.api.types.infer_dtype(cells).startswith("mixed"))
    nested = (cells.map(pd.api.types.is_list_like) for cells in mixed)
    return {rows.name: int(rows.idxmax()) for rows in nested if rows.any()}


def read_csv(file: File, columns: Mapping[str, str]) -> Sheets:
    return {file.name: read_delimited(file, columns)}


def read_parquet(file: File, columns: Mapping[str, str]) -> Sheets:
    import pyarrow.parquet as pq

    try:
        parquet = pq.ParquetFile(pa.BufferReader(file.read()))
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        check_unpacked_size(file.name, sum(group.total_byte_size for group in groups))
        frame = parquet.read().to_pandas()
        return {file.name: numbered(frame.reset_index(drop=not any(frame.index.names)))}
    except UnicodeDecodeError:
        raise QedashError(f"{file.name} has a column of bytes that are not text, so remove it.") from None
    except pa.ArrowException, OSError:
        raise QedashError(f"{file.name} is damaged or not a Parquet file.") from None


def read_json(file: File, columns: Mapping[str, str]) -> Sheets:
    """JSON Lines, or one list of objects. Numbers stay as they are written, so that ids keep their digits."""
    text = file.text(newline="\n").read()
    records: dict[int, dict[str, object]] = {}
    position, line, counted_to = 0, 1, 0
    while start := _NOT_SPACE.search(text, position):
        position = start.start()
        line, counted_to = line + text.count("\n", counted_to, position), position
        try:
            value, position = _json_value(text, position)
        except (json.JSONDecodeError, RecursionError) as error:
            if isinstance(error, json.JSONDecodeError) and text[position] == "[":
                line += error.lineno - 1
                raise QedashError(f"{file.name}, line {line}: this is not valid JSON.") from None
            raise bad_row(file.name, line, "this is not valid JSON") from None
        for record in value if isinstance(value, list) else [value]:
            row = len(records) + 1 if isinstance(value, list) else line
            if not isinstance(record, dict):
                raise bad_row(file.name, row, "expected an object with a key for each column")
            records[max(row, next(reversed(records), 0) + 1)] = record
            if len(records) % 20_000 == 0:
                progress.report("Reading", position / len(text))
    if not records:
        raise QedashError(f"{file.name} is empty.")
    try:
        frame = pd.DataFrame(list(records.values()), list(records), dtype=object)
        frame = frame.set_axis(distinct_headers(frame.columns), axis=1)
        frame.attrs[NESTED] = _nested(frame)
        return {file.name: frame.astype("str").fillna("")}
    except UnicodeEncodeError as error:
        raise QedashError(
            f"{file.name} holds half a character in {quoted(ascii(error.object[:40]))}."
        ) from None


def _json_value(text: str, start: int, window: int = 4096) -> tuple[object, int]:
    """The value at `start`, and where it ends. Copying all the rest for each value would be quadratic."""
    while True:
        try:
            value, length = _JSON.raw_decode(text[start : start + window])
            return value, start + length
        except json.JSONDecodeError:
            if start + window >= len(text):
                raise
            window *= 16


def read_workbook(file: File, columns: Mapping[str, str]) -> Sheets:
    sheets = dict(_visible_sheets(file, columns))
    if not sheets:
        raise QedashError(f"{file.name} is empty.")
    return {
        f"{file.name}, sheet {quoted(name)}" if len(sheets) > 1 else file.name: cells
        for name, cells in sheets.items()
    }


def _visible_sheets(file: File, columns: Mapping[str, str]) -> Iterator[tuple[str, pd.DataFrame]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content = io.BytesIO(file.read())
    merges = file.suffix != ".ods"  # where calamine cannot read them
    try:
        if zipfile.is_zipfile(content):
            check_unpacked_size(
                file.name, sum(entry.file_size for entry in zipfile.ZipFile(content).infolist())
            )
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
        shown = [
            sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
        ]
        for name in progress.each(shown, "Reading"):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
            rows = [[_cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
            for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
                for row in rows[top + 1 : bottom + 1]:  # a cell merged downwards holds for each of its rows
                    row[left : left + 1] = rows[top][left : left + 1]
            if any(map(any, rows)):
                grid = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1), dtype="str")
                start = header_row(rows[:HEAD_ROWS], columns).position
                yield name, under_headers(grid.iloc[start:], f"{file.name}, sheet {quoted(name)}")
    except CalamineError, zipfile.BadZipFile:
        raise QedashError(f"{file.name} is damaged, needs a password, or is not a workbook.") from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
