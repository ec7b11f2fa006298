"""A bilingual file and its segments, which every CAT format is read into."""

import math
from dataclasses import dataclass

from qedash.corpus.names import UNKNOWN, language_code


@dataclass(slots=True)
class Segment:
    id: str
    source: str
    target: str  # as it stands in the file, edited or not
    language: str = ""
    document: str = ""
    suggestion: str = ""  # what the editor started from, where the file keeps that
    from_memory: bool = False  # the suggestion, or else the target, came from a translation memory
    system: str = ""
    editor: str = ""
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


def number(text: str | None, scale: float = 1.0) -> float:
    """A count or time, divided by `scale`. NaN if the file has none."""
    try:
        value = float(text or "nan")
    except ValueError:
        return math.nan
    return value / scale if 0 <= value < math.inf else math.nan
