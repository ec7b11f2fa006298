"""A table's `origin`, `match` and `date`.

Such headers often stand over other things, so the values decide, and none of them gets a table refused.
"""

from collections.abc import Mapping

import pandas as pd

from qedash.corpus.dates import day_order, parse_dates
from qedash.corpus.messages import counted, quoted
from qedash.corpus.origins import HIGHEST_MATCH, MT, NO_MATCH, SCRATCH, TM, Start, described
from qedash.corpus.part import Part
from qedash.corpus.tables.headers import header_key, headers_for
from qedash.corpus.tables.numbers import tidy

_LOWEST_FUZZY = 50  # CAT tools offer no match below this
_BARE_NUMBER = "[0-9.,]+"


def read_origins(
    part: Part, cells: pd.DataFrame, found: Mapping[str, str], columns: Mapping[str, str]
) -> dict[str, str]:
    """Add `origin` and `match` to the part's rows. Returns the headers that they came from."""
    rows, used = part.rows, dict[str, str]()
    has_mt = rows["mt"].ne("") if "mt" in rows else pd.Series(True, rows.index)
    origin, match = pd.Series("", rows.index, dtype="str"), pd.Series(float("nan"), rows.index)
    beside_origin = "origin" in cells and tidy(cells["origin"]).eq(TM).any()
    for name in ("match", "origin"):  # a stated origin has the last word
        for header in headers_for(name, cells, {**found, **used}, columns):
            text = tidy(cells[header])
            starts = _starts(text)
            if name in found or _fits(name, text, starts, has_mt, beside_origin):
                used[name] = header
                said = starts["origin"].fillna("")
                if name == "origin":
                    said = said.mask(starts["match"].eq(0), NO_MATCH)
                origin, match = said.where(said.ne(""), origin), match.fillna(starts["match"])
                _note_unread(part, cells[header], starts["origin"].isna(), "is no known origin or match")
                break
    if used:
        origin = origin.mask(origin.eq(NO_MATCH), has_mt.map({True: MT, False: SCRATCH}))
        origin = origin.mask(origin.eq("") & match.gt(0), TM)
        rows["origin"] = origin.replace("", MT) if "origin" in used else origin
        match = match.where(origin.eq(TM) & match.gt(0))
        if used.get("match") == "match" or match.notna().any():
            rows["match"] = match
    return used


def read_dates(
    part: Part, cells: pd.DataFrame, found: Mapping[str, str], columns: Mapping[str, str]
) -> dict[str, str]:
    """Add `date` to the part's rows. Returns the header that it came from."""
    for header in headers_for("date", cells, found, columns):
        text = tidy(cells[header])
        day_first, doubtful = day_order(text)
        dates = parse_dates(text, day_first=day_first)
        unread = dates.isna() & text.ne("")
        if "date" not in found and header_key(header) != "date" and unread.sum() >= dates.notna().sum():
            continue
        if doubtful.any():
            part.notes.append(
                f"The dates in {quoted(header)} of {part.origin} were not used: the column does not show "
                f"whether {_first(cells[header], doubtful)} starts with the day or the month, "
                "so write the year first, as in 2024-01-31."
            )
        else:
            part.rows["date"] = dates
            _note_unread(part, cells[header], unread, "is not a date such as 2024-01-31")
        return {"date": header}
    return {}


def _starts(text: pd.Series) -> pd.DataFrame:
    """Each cell's `origin` and `match`. Numbers without a sign are fractions if none is much above 1."""
    codes, distinct = pd.factorize(text)
    starts = pd.DataFrame(map(described, distinct), columns=Start._fields)
    starts = starts.astype({"origin": "str", "match": float})
    bare = starts["match"].where(distinct.str.fullmatch(_BARE_NUMBER))
    if bare.max() <= HIGHEST_MATCH / 100:
        starts["match"] = (bare * 100).round(9).fillna(starts["match"])
    return starts.take(codes).set_axis(text.index)


def _fits(name: str, text: pd.Series, starts: pd.DataFrame, has_mt: pd.Series, beside_origin: bool) -> bool:
    """Whether the values are what the header suggests, and not places, ids, flags or ratings."""
    filled = text.ne("")
    bare, known = text.str.fullmatch(_BARE_NUMBER), starts["origin"].notna()
    if not filled.any():
        return True
    if known[filled].mean() <= 0.5 or (starts["origin"].eq(SCRATCH) & has_mt).all():
        return False
    if not bare[filled].all():
        return True
    if name == "origin" or not known.all():
        return False
    return beside_origin or (
        starts["match"].max() >= _LOWEST_FUZZY and not text[filled].isin(["0", "1"]).all()
    )


def _note_unread(part: Part, cells: pd.Series, unread: pd.Series, cause: str) -> None:
    if unread.any():
        part.notes.append(
            f"Ignored {counted(unread.sum(), 'value')} in {quoted(cells.name)} of {part.origin}: "
            f"{_first(cells, unread)} {cause}."
        )


def _first(cells: pd.Series, marked: pd.Series) -> str:
    row = marked.idxmax()
    return f"{quoted(str(cells[row])[:40])} in row {row}"
