"""What an editor started from: MT, a translation memory's match, or nothing."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from qedash.corpus.messages import counted

MT, TM, SCRATCH = "mt", "tm", "scratch"
NO_MATCH = "no match"
"""The memory had nothing, so the editor started from MT if there was any. Never a value of `origin`."""

EXACT, IN_CONTEXT = 100.0, 101.0
HIGHEST_MATCH = 110.0  # tools go a little past 100 to rank their matches in context

MT_NAME = re.compile(
    r"(?<![a-z])[nsa]?mt(?![a-z])|machine|deepl|google|microsoft|amazon|systran|modernmt", re.IGNORECASE
)

_NUMBER = r"([0-9]+(?:[.,][0-9]+)?)"
_PERCENTAGE = re.compile(rf"{_NUMBER}(?:\s*%?\s*(?:[-–_]|to)\s*{_NUMBER})?\s*%?")
_FILLER = re.compile(r"\b(?:match(?:es)?|translat(?:ion|ed)|from|segment|leveraged|high|low)\b|[\W_]")


class Start(NamedTuple):
    origin: str | None  # "" if the text names none, and None if it is about something else
    match: float = math.nan


_WORDS = {
    "": Start(""),
    "(?:tm)?(?:exact|full)|rep(?:etition)?s?|(?:auto)?propagated": Start(TM, EXACT),
    "(?:tm)?(?:ice|icm|cm|pm|perfect(?:match)?|(?:in|double)?context(?:exact)?)": Start(TM, IN_CONTEXT),
    "(?:tm|(?:translation)?memory)?(?:fuzzy)?|fuzzytm|(?:memsource|phrase)tm": Start(TM),
    "(?:from)?scratch|ht|human(?:translation)?|nomt": Start(SCRATCH),
    "no(?:match)?|new(?:words)?": Start(NO_MATCH),
    "mtpe|pemt|pe|postedit(?:ed|ing)?|at|automat(?:ic|ed)|llm": Start(MT),
}


def described(text: str) -> Start:
    """Read a label such as `NMT`, `ICE`, `Fuzzy 85%` or `85-94%`. A band counts as its middle."""
    text = text.lower()
    words = _FILLER.sub("", _PERCENTAGE.sub("", text).replace("_", " "))
    known = (start for pattern, start in _WORDS.items() if re.fullmatch(pattern, words))
    start = next(known, Start(MT if MT_NAME.search(text) else None))
    if start.origin in ("", TM) and (stated := _PERCENTAGE.search(text)):
        low, high = (float(end.replace(",", ".")) for end in (stated[1], stated[2] or stated[1]))
        if not low <= high <= HIGHEST_MATCH:
            return Start(None)
        return Start(start.origin, (low + high) / 2 if low else 0.0)
    return start


def is_scratch(table: pd.DataFrame) -> pd.Series:
    return table["origin"].eq(SCRATCH) if "origin" in table else pd.Series(False, table.index)


def clear_scratch(table: pd.DataFrame) -> None:
    """An MT that the editor never saw says nothing about their work."""
    scratch = is_scratch(table)
    for name, nothing in {"mt": "", "system": "", "hter": math.nan}.items():
        if name in table:
            table[name] = table[name].mask(scratch, nothing)


def settle_origins(table: pd.DataFrame) -> Iterator[str]:
    """Rows that state no origin are MT. Where no row states one, the column goes."""
    if "origin" not in table:
        return
    if table["origin"].eq("").all():
        del table["origin"]
        return
    table["origin"] = table["origin"].replace("", MT)
    used = table["origin"][table["skipped"] == ""] if "skipped" in table else table["origin"]
    if matches := used.eq(TM).sum():
        yield f"Used a translation memory's suggestion in place of MT in {counted(matches, 'row')}."
    if scratch := used.eq(SCRATCH).sum():
        yield f"Kept {counted(scratch, 'row')} translated from scratch, which no model learns from."


def is_match(table: pd.DataFrame) -> np.ndarray:
    """Whether each row's suggestion came from a translation memory."""
    return (table["origin"] == TM).to_numpy(bool) if "origin" in table else np.zeros(len(table), bool)


def match_percentages(table: pd.DataFrame) -> np.ndarray:
    return (
        table["match"].to_numpy(float, na_value=np.nan) if "match" in table else np.full(len(table), np.nan)
    )
