"""Tables as files in which text stays text: no cell can become a formula in a spreadsheet."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import pandas as pd

from qedash.errors import QedashError
from qedash.storage import replacing

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")

FORMULA_START = r"'*(?:\s*[=+@＝＋＠－-]|[\t\r])"
"""Text that starts like this gets an apostrophe before it in CSV and TSV, which reading takes off again."""

_NUMBER = r"[+-]?[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?"
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_575, 32_767

type Sheets = pd.DataFrame | Mapping[str, pd.DataFrame]
"""One table, or several by name. Formats other than Excel hold only the first."""


def write_table(tables: Sheets, path: str | Path) -> None:
    """Write in the format that the suffix names. An existing file is replaced only by a complete one."""
    path = Path(path)
    check_suffix(path.suffix)
    with replacing(path) as draft, draft.open("wb") as file:
        _write(tables, path.suffix.lower(), file)


def table_bytes(tables: Sheets, suffix: str) -> bytes:
    """The file's content for a download, such as `table_bytes(frame, ".csv")`."""
    suffix = "." + suffix.lower().lstrip(".")
    check_suffix(suffix)
    file = io.BytesIO()
    _write(tables, suffix, file)
    content = file.getvalue()
    # Downloads are opened in Excel, which garbles UTF-8 without a byte-order mark.
    return "\ufeff".encode() + content if suffix in (".csv", ".tsv") and not content.isascii() else content


def check_suffix(suffix: str) -> None:
    if suffix.lower() not in SUFFIXES:
        raise QedashError(f"The name of a table must end in one of {', '.join(SUFFIXES)}.")


def _write(tables: Sheets, suffix: str, file: IO[bytes]) -> None:
    sheets = {"Sheet1": tables} if isinstance(tables, pd.DataFrame) else tables
    frame = next(iter(sheets.values()))
    if suffix == ".xlsx":
        file.write(_workbook(sheets))
    elif suffix == ".parquet":
        frame.to_parquet(file, index=False)
    elif suffix == ".jsonl":
        frame.to_json(
            file, orient="records", lines=True, force_ascii=False, double_precision=15, date_format="iso"
        )
    else:
        guarded = pd.DataFrame({i: _guarded(frame.iloc[:, i]) for i in range(frame.shape[1])})
        headers = _guarded(pd.Series(frame.columns, dtype="str")).tolist()
        guarded.to_csv(
            file, sep="," if suffix == ".csv" else "\t", header=headers, index=False, lineterminator="\n"
        )


def _guarded(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    text = cells.astype("str")
    risky = text.str.match(FORMULA_START) & ~text.str.fullmatch(_NUMBER)
    return text.mask(risky, "'" + text) if risky.any() else text


def _workbook(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    # In memory, since XlsxWriter would otherwise put client text in the system's temporary folder.
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        dated = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for name, frame in sheets.items():
            if len(frame) > _EXCEL_ROWS:
                raise QedashError(
                    f"Excel holds at most {_EXCEL_ROWS:,} rows, so write CSV or Parquet instead."
                )
            sheet = workbook.add_worksheet(re.sub(r"[][:*?/\\']", " ", name)[:31])
            sheet.freeze_panes(1, 0)
            for column, (header, cells) in enumerate(frame.items()):
                numeric = pd.api.types.is_numeric_dtype(cells)
                longest = (
                    0 if numeric else int(cells.astype("str").str.len().fillna(0).to_numpy().max(initial=0))
                )
                if longest > _EXCEL_CHARACTERS:
                    raise QedashError(
                        f"An Excel cell holds at most {_EXCEL_CHARACTERS:,} characters, so write CSV."
                    )
                if pd.api.types.is_datetime64_any_dtype(
                    cells
                ):  # Excel shows ### for a date that does not fit
                    longest = len(dated.num_format)
                sheet.set_column(column, column, min(max(longest, len(str(header)), 8) + 2, 60))
                sheet.write_string(0, column, str(header), bold)
                for row, cell in cells.reset_index(drop=True).dropna().items():
                    if isinstance(cell, int | float):
                        sheet.write(row + 1, column, cell)
                    elif isinstance(cell, pd.Timestamp):
                        sheet.write_datetime(row + 1, column, cell.tz_localize(None), dated)
                    elif cell != "":
                        sheet.write_string(row + 1, column, str(cell))
    return content.getvalue()
