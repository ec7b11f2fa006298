"""A bilingual file and its segments, which every CAT format is read into."""

import math
from dataclasses import dataclass

from qedash.corpus.names import UNKNOWN, language_code
from qedash.corpus.origins import HIGHEST_MATCH, described


@dataclass(slots=True)
class Segment:
    id: str
    source: str
    target: str  # as it stands in the file, edited or not
    language: str = ""
    document: str = ""
    suggestion: str = ""  # what the editor started from, where the file keeps that
    from_memory: bool = False  # the suggestion, or else the target, came from a translation memory
    match: float = math.nan  # the memory's percentage, which is ignored unless `from_memory`
    filled_in: bool = False  # the file says that the editor started from some text, which it may not keep
    system: str = ""
    editor: str = ""
    date: str = ""  # of the editor's work, in ISO 8601 or as a Unix time
    seconds: float = math.nan
    keystrokes: float = math.nan
    score: float = math.nan
    locked: bool = False
    confirmed: bool = True  # also where the format does not say
    pretranslated: bool = False  # the file says that the target is as a machine left it
    typed: bool = False  # the file says that a person has typed in the target


@dataclass
class Export:
    origin: str
    segments: list[Segment]
    advice: str  # how to get the raw MT out of this tool
    simulated: bool = False


PAIRING = "add a copy saved before post-editing, with 'before' in its name"


def pair_of(source: str | None, target: str | None) -> str:
    return "-".join(language_code(code or UNKNOWN) for code in (source, target)) if source or target else ""


def percentage(*texts: str | None) -> float:
    """The first match that is given, as 85, 85% or 0.85. Tools write 0 where there is none."""
    value = next((match for text in texts if text and (match := described(text).match) > 0), math.nan)
    return round(value * 100, 9) if value <= HIGHEST_MATCH / 100 else value


def number(text: str | None, scale: float = 1.0) -> float:
    """A count or time, divided by `scale`. NaN if the file has none."""
    try:
        value = float(text or "nan")
    except ValueError:
        return math.nan
    return value / scale if 0 <= value < math.inf else math.nan
