"""Jobs of PET, the Post-Editing Tool. A unit may have been visited several times."""

import math
import re
from collections.abc import Iterator

from qedash.corpus.cat.bilingual import Segment, number
from qedash.corpus.cat.markup import Element, attributes, text_of

ADVICE = "give a post-editing job (type pe) rather than a translation job"

# The milliseconds are not padded: "4s,46" is 4.046 seconds.
_DURATION = re.compile(r"(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?(?:,(\d+))?")


def read(root: Element) -> Iterator[Segment]:
    for unit in root.iterfind("{*}unit"):
        mt, visits = unit.find("{*}MT"), unit.findall("{*}annotations/{*}annotation")
        system = attributes(mt).get("producer", "")
        final = next(visits[-1].iterchildren("{*}PE", "{*}HT"), None) if visits else None
        ratings = [
            text_of(score) for visit in visits for score in visit.findall("{*}assessment/{*}score")[:1]
        ]
        indicators = [indicator for visit in visits for indicator in visit.iterfind("{*}indicator")]
        times = [_seconds(text_of(one)) for one in indicators if one.get("id") == "editing"]
        keys = [number(one.text) for one in indicators if one.get("id", "").endswith("-keys")]
        yield Segment(
            unit.get("id", ""),
            text_of(unit.find("{*}S")),
            text_of(final),
            document=root.get("id", ""),
            suggestion="" if unit.get("type") == "ht" else text_of(mt),
            system=system,
            editor=attributes(final).get("producer", "").removesuffix(f".{system}"),
            seconds=round(sum(times), 3) if times else math.nan,
            keystrokes=sum(keys) if keys else math.nan,
            score=number(re.split(r"\D", ratings[-1])[0]) if ratings else math.nan,
            confirmed=unit.get("status", "FINISHED") == "FINISHED",
        )


def _seconds(text: str) -> float:
    if not text or not (match := _DURATION.fullmatch(text)):
        return math.nan
    return sum(
        int(amount or 0) * size for amount, size in zip(match.groups(), (3600, 60, 1, 0.001), strict=True)
    )
