"""Labels on our scales: HTER from 0 to 1 and time in seconds, however the table gives them."""

import pandas as pd

from qedash.corpus.messages import counted, quoted
from qedash.corpus.tables.numbers import is_numeric, read_numbers, refuse, tidy, without_percent_signs
from qedash.errors import QedashError

_HIGHEST_UNCAPPED_HTER = 5

# Post-editing takes a few seconds a word. Between these two paces, the unit of a bare time is unclear.
_SLOWEST_IN_SECONDS, _FASTEST_IN_MILLISECONDS = 60, 200
_TYPICAL_WORDS = 15
# Faster than anyone reads: seconds under a header of milliseconds, or a spreadsheet's fractions of a day.
_IMPOSSIBLY_FAST = 0.01

_SECONDS_IN = {"seconds": 1.0, "milliseconds": 0.001, "minutes": 60.0, "time": 1.0}
_AMOUNT = r"([0-9]+(?:[.,][0-9]+)?)"
_CLOCK = r"^(?:0 days )?(?:([0-9]+):)?([0-9]+):([0-5][0-9](?:[.,][0-9]+)?)()$"
_SPELLED = (
    rf"^(?:pt)?(?:{_AMOUNT}\s*h(?:ours?|rs?)?\s*)?(?:{_AMOUNT}\s*m(?:in(?:ute)?s?)?\s*)?"
    rf"(?:{_AMOUNT}\s*s(?:ec(?:ond)?s?)?\s*)?(?:{_AMOUNT}\s*ms)?$"
)


def read_hter(cells: pd.Series, origin: str) -> tuple[pd.Series, list[str]]:
    """Fractions, percentages or a 0-100 scale, capped at 1."""
    notes = []
    unsigned, percent = without_percent_signs(cells)
    values = read_numbers(unsigned, origin)
    refuse(values < 0, cells, origin, "is negative, which an HTER cannot be")

    bare = values[~percent & (values > 0)]
    high = bare > _HIGHEST_UNCAPPED_HTER
    in_header = any(sign in str(cells.name).lower() for sign in ("%", "percent", "pct", "100"))
    # Excel shows 0.35 as 35%, so a header with a percent sign may stand over fractions.
    if (in_header and bare.gt(1).mean() > 0.5) or (high.any() and bare.le(1).mean() <= 0.1):
        percent[:] = True
        notes.append(f"HTER in {origin} runs from 0 to 100 and was divided by 100.")
    elif high.any() or bare.gt(1).mean() > (0 if percent.any() else 0.5):
        cause = "could be on a scale to 1 or to 100, so put a % sign after percentages and cap the rest at 1"
        refuse(high if high.any() else bare > 1, cells, origin, cause)
    values = values.mask(percent, (values / 100).round(12))
    if over := values.gt(1).sum():
        notes.append(f"HTER above 1 was capped at 1 in {counted(over, 'row')} of {origin}.")
    return values.clip(upper=1.0), notes


def read_seconds(
    cells: pd.Series, origin: str, unit: str, source: pd.Series | None
) -> tuple[pd.Series, list[str]]:
    """Numbers in the header's `unit` ("time" if it names none), mm:ss, h:mm:ss, or 1m 5s."""
    spelled, bare = pd.Series(float("nan"), cells.index), cells
    if not is_numeric(cells):
        text = tidy(cells)
        has_unit = text.str.contains("[:hms]")
        if has_unit.any():
            spelled = _read_durations(text[has_unit], cells, origin).reindex(cells.index)
            bare = cells.mask(has_unit, "")
    numbers = read_numbers(bare, origin, whole=unit == "milliseconds")
    refuse(numbers < 0, cells, origin, "is negative, which a time cannot be")

    notes, slowest = [], _FASTEST_IN_MILLISECONDS
    if unit == "time" and _seconds_per_word(numbers, source) >= _FASTEST_IN_MILLISECONDS:
        unit = "milliseconds"
        notes.append(f"The times in {origin} were read as milliseconds, going by their size.")
    elif unit == "time" and spelled.isna().all():
        slowest = _SLOWEST_IN_SECONDS
    seconds = (numbers * _SECONDS_IN[unit]).round(9).fillna(spelled)
    if (pace := _seconds_per_word(seconds, source)) > slowest or 0 < pace < _IMPOSSIBLY_FAST:
        amount = f"about {pace:,.0f}" if pace > slowest else f"under {_IMPOSSIBLY_FAST}"
        raise QedashError(
            f"{origin}: {quoted(cells.name)} would mean {amount} seconds a word, so name its true "
            "unit in the header (seconds, milliseconds or minutes) or remove it if it is no editing time."
        )
    return seconds, notes


def _read_durations(text: pd.Series, cells: pd.Series, origin: str) -> pd.Series:
    distinct = pd.Series(text.unique())
    amounts = distinct.str.extract(_CLOCK).fillna(distinct.str.extract(_SPELLED))
    amounts = amounts.apply(lambda amount: pd.to_numeric(amount.str.replace(",", ".")))
    seconds = text.map(amounts.mul([3600, 60, 1, 0.001]).sum(axis=1, min_count=1).set_axis(distinct))
    refuse(seconds.isna(), cells, origin, "is not a length of time")
    if distinct.str.fullmatch("[0-9]+:[0-9]+:00").all() and len(distinct) > 2:
        cause = (
            "looks like minutes and seconds that a spreadsheet took for hours and minutes, so give seconds"
        )
        refuse(seconds > 0, cells, origin, cause)
    return seconds.round(9)


def _seconds_per_word(seconds: pd.Series, source: pd.Series | None) -> float:
    """The median pace, roughly: six characters count as a word, and a segment takes a while to open."""
    words = _TYPICAL_WORDS if source is None else (source.str.len() / 6).clip(lower=5)
    paces = (seconds / words)[seconds > 0]
    return float(paces.median()) if len(paces) else 0.0
