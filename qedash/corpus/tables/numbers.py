"""Numbers as people write them. The column, or else its table, shows whether a comma is a decimal mark."""

import numpy as np
import pandas as pd

from qedash.corpus.messages import bad_row, quoted
from qedash.errors import QedashError

DECIMAL_MARK = "decimal_mark"
"""The key in a table's `attrs`, and so in each column's, of what `decimal_mark` found."""

_MISSING = ("", "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "<na>", "-", "--", "–", "—", "?", "\\n")
_TRUTHS = {"true": 1.0, "false": 0.0}
_PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?"
_GROUPED = r"[+-]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?"


def is_numeric(cells: pd.Series) -> bool:
    """Whether the file's format has typed the column, so that there is nothing to interpret."""
    return pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)


def tidy(cells: pd.Series) -> pd.Series:
    """Trimmed lower-case text, with "" for every way of saying that a value is missing."""
    text = cells.astype("str").fillna("").str.strip().str.lower()
    return text.mask(text.isin(_MISSING), "")


def is_true(cells: pd.Series) -> pd.Series:
    return tidy(cells).isin(("true", "yes", "1", "1.0", "wahr", "vrai"))


def decimal_mark(cells: pd.DataFrame, separator: str = "") -> str:
    """A comma or a point, if the table's numbers show only the one, which settles values such as 1,234."""
    sample = pd.Series(cells.head(1000).to_numpy().ravel(), dtype="str").str.strip()
    clear = r"-?(?:0{0}[0-9]+|[0-9]+{0}(?:[0-9]{{1,2}}|[0-9]{{4,}})) ?%?"
    marks = [mark for mark in ",." if sample.str.fullmatch(clear.format(f"[{mark}]")).any()]
    # Spreadsheets separate by semicolons where the comma is taken for decimals.
    if not marks and separator == ";" and sample.str.fullmatch("-?[0-9]+,[0-9]+").any():
        return ","
    return marks[0] if len(marks) == 1 else ""


def read_numbers(cells: pd.Series, origin: str, *, whole: bool = False) -> pd.Series:
    """Floats, NaN where missing. In a column of `whole` numbers, 1.234 and 1,234 are thousands."""
    if is_numeric(cells):
        numbers = cells.astype(float)
    else:
        text = tidy(cells)
        plain = "[0-9]+" if whole or cells.attrs.get(DECIMAL_MARK) == "," else _PLAIN
        if not _fits(text, plain).all():
            text = _with_decimal_point(text.str.normalize("NFKC").str.replace("−", "-"), cells, origin, whole)
        numbers = text.mask(text == "").astype("float64[pyarrow]").astype(float)
    refuse(np.isinf(numbers), cells, origin, "is not a finite number")
    return numbers


def without_percent_signs(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The cells without their signs, and which of them had one."""
    if is_numeric(cells):
        return cells, pd.Series(False, cells.index)
    text = cells.astype("str").str.strip()
    percent = text.str.endswith(("%", "％"))
    return (text.mask(percent, text.str.slice(stop=-1)) if percent.any() else cells), percent


def read_values(cells: pd.Series, origin: str) -> pd.Series:
    """Numbers without a unit of their own: 35% is 0.35, as in a workbook, and true is 1."""
    if not is_numeric(cells) and tidy(cells.head(100)).isin(_TRUTHS).any():
        text = tidy(cells)
        refuse(~text.isin([*_TRUTHS, ""]), cells, origin, "is not true or false, unlike others in its column")
        return text.map(_TRUTHS).astype(float)
    bare, percent = without_percent_signs(cells)
    numbers = read_numbers(bare, origin)
    if not percent.any():
        return numbers
    refuse(~percent & numbers.abs().gt(0), cells, origin, "has no % sign, unlike others in its column")
    return (numbers / 100).round(12)


def numbers_if_any(cells: pd.Series) -> pd.Series | None:
    """The column as numbers, unless it holds anything else. Codes such as 007 are not numbers."""
    if not is_numeric(cells):
        text = tidy(cells.head(1000))
        if (
            not _fits(text, r"[-+−]?[0-9.,'’ \x{a0}\x{202f}e+-]+[%％]?").all()
            or text.str.match("0[0-9]").any()
        ):
            return None
    try:
        numbers = read_values(cells, "")
    except QedashError:
        return None
    return numbers if numbers.notna().any() else None


def refuse(wrong: pd.Series, cells: pd.Series, origin: str, cause: str) -> None:
    """Stop at the first `wrong` cell, if there is one."""
    if wrong.any():
        row = wrong.idxmax()
        raise bad_row(origin, row, f"{quoted(str(cells[row])[:40])} in {quoted(cells.name)} {cause}")


def _fits(text: pd.Series, pattern: str) -> pd.Series:
    return text.str.fullmatch(f"(?:{pattern})?")


def _with_decimal_point(text: pd.Series, cells: pd.Series, origin: str, whole: bool) -> pd.Series:
    spaced = text.str.fullmatch(r"[+-]?[0-9]{1,3}(?:['’ ][0-9]{3})+(?:[.,][0-9]+)?")
    text = text.mask(spaced, text.str.replace(r"[^0-9.,+-]", "", regex=True))
    swapped = text.str.replace(".", "_").str.replace(",", ".").str.replace("_", ",")
    point, comma = (_fits(reading, f"{_PLAIN}|{_GROUPED}") for reading in (text, swapped))
    refuse(~point & ~comma, cells, origin, "is not a number")
    as_point, as_comma = text.str.replace(",", ""), swapped.str.replace(",", "")
    either = point & comma & (as_point != as_comma)  # such as 1,234
    if whole and (point & comma).all():
        # Unless every value ends in .000, as when a count is written with three decimals.
        decimals = (text.str.endswith((".000", ",000")) | text.eq("")).all()
        return text.str.replace("[.,]000$" if decimals else "[.,]", "", regex=True)
    if point.all() != comma.all():
        return as_comma if comma.all() else as_point
    mark = cells.attrs.get(DECIMAL_MARK)
    if point.all() and mark and not text.str.contains(".", regex=False).any():
        return as_comma if mark == "," else as_point
    refuse(either, cells, origin, "could have a decimal mark or a thousands mark, so write it another way")
    return as_point.where(point, as_comma)  # the marks are mixed, but each value is clear by itself
