"""When the work was done, in UTC and in whole seconds, which every output format can hold."""

import pandas as pd

_YEARS = (1980, 2200)  # outside these lie the stand-ins for "never", such as 0001-01-01 and 1970-01-01
_DAY_AND_MONTH = r"^(?:[A-Z]+,? )?([0-9]{1,2}) ?([-/.]) ?([0-9]{1,2}) ?[-/.] ?[0-9]{2}"
_EXCEL_DAYS, _UNIX_TIME = r"[0-9]{5}(?:\.[0-9]+)?", r"[0-9]{9,19}(?:\.[0-9]+)?"
_EXCEL_DAY_OF_1970 = 25_569


def parse_dates(text: pd.Series, *, day_first: bool = False) -> pd.Series:
    """Dates in words or figures, Unix times and Excel's day numbers. Anything else is NaT."""
    codes, distinct = pd.factorize(text.fillna(""))
    values = pd.Series(distinct, dtype="str").str.strip().str.upper()
    stamped = values.str.fullmatch("20[0-9]{12}")  # 20240131093000
    unix, days = values.str.fullmatch(_UNIX_TIME) & ~stamped, values.str.fullmatch(_EXCEL_DAYS)
    seconds = values.where(unix).astype(float)
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        seconds = seconds.mask(seconds > 1e11, seconds / 1000)
    seconds = seconds.fillna((values.where(days).astype(float) - _EXCEL_DAY_OF_1970) * 86_400 + 0.5)
    dates = pd.to_datetime(seconds // 1, unit="s", utc=True).dt.as_unit("s")

    # The library would give a bare clock time today's date, and would swap the month and day of 2024-01-02.
    year_last = values.str.match(_DAY_AND_MONTH)
    others = values.str.contains("[0-9]{4}|[A-Z]{3}.*[0-9]{2}") & ~(year_last | unix | days)
    for rows, first in (year_last, day_first), (others, False):
        read = pd.to_datetime(values.where(rows), format="mixed", dayfirst=first, utc=True, errors="coerce")
        dates = dates.fillna(read.dt.as_unit("s"))
    dates = dates.where(dates.dt.year.between(*_YEARS)).dt.tz_localize(None).dt.as_unit("us")
    return dates.take(codes).set_axis(text.index)


def day_order(text: pd.Series) -> tuple[bool, pd.Series]:
    """Whether the day comes before the month, and the rows left in doubt if the column does not show it."""
    parts = text.str.upper().str.extract(_DAY_AND_MONTH)
    first, second = parts[0].astype(float), parts[2].astype(float)
    day_first, month_first = first.gt(12).any(), second.gt(12).any()
    if not month_first and parts[1].dropna().eq(".").all():  # no country writes month.day.year
        day_first = True
    return bool(day_first), first.notna() & first.ne(second) & (day_first == month_first)
