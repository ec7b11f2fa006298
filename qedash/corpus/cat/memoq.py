"""memoQ MQXLIFF. A unit's history repeats its elements, so only direct children are read."""

from collections.abc import Iterator

from qedash.corpus.cat.bilingual import PAIRING, Segment, number, percentage
from qedash.corpus.cat.markup import Element, attributes, text_of
from qedash.corpus.cat.xliff import units

NAMESPACE = "MQXliff"
ADVICE = f"export it from memoQ with the full version history, or {PAIRING}"

_TRANSLATOR_ROLE = "1000"
_MT_MATCH = "1"
_NEVER = "0001-"
_CONFIRMED = ("ManuallyConfirmed", "Reviewer1Confirmed", "Proofread")
_FILLED_IN = ("MachineTranslated", "PreTranslated")


def read(root: Element) -> Iterator[Segment]:
    for unit, segment in units(root):
        marks = attributes(unit)
        commits = unit.findall("{*}commitinfos/{*}commitinfo")
        # A reviewer's time and name count only where no translator has confirmed the segment.
        translated = [commit for commit in commits if commit.get("role") == _TRANSLATOR_ROLE]
        commit = attributes(next(iter(translated or commits), None))
        segment.editor = (
            commit.get("username")
            or marks.get("translatorcommitusername")
            or marks.get("lastchanginguser", "")
        )
        dates = (
            commit.get("timestamp"),
            marks.get("translatorcommittimestamp"),
            marks.get("lastchangedtimestamp"),
        )
        segment.date = next((date for date in dates if date and not date.startswith(_NEVER)), "")
        segment.match = percentage(marks.get("percent"))
        segment.seconds = number(commit.get("editingtime"), 1000)
        segment.locked |= marks.get("locked") == "locked"
        segment.confirmed = marks.get("status", _CONFIRMED[0]) in _CONFIRMED
        segment.from_memory = marks.get("status") == "PreTranslated"
        segment.typed = marks.get("status") == "PartiallyEdited"
        _find_suggestion(unit, segment)
        yield segment


def _find_suggestion(unit: Element, segment: Segment) -> None:
    """The inserted match or else a pre-translated version, MT before translation memory."""
    offers = [
        (match.get("matchtype") != _MT_MATCH, match, match.get("source", "").removeprefix("MT / "))
        for match in unit.iterfind("{*}insertedmatch")
    ] + [
        (status == "PreTranslated", version, "")
        for version in unit.iterfind("{*}minorversions/{*}historical-unit")
        if (status := attributes(version).get("status")) in _FILLED_IN
    ]
    segment.filled_in = bool(offers) or segment.match > 0
    for from_memory, offer, engine in sorted(offers, key=lambda offer: offer[0]):
        if text := text_of(offer.find("{*}target")):
            segment.suggestion, segment.from_memory = text, from_memory
            rates = offer.get("matchrate"), attributes(offer).get("percent"), attributes(unit).get("percent")
            segment.match = percentage(*rates)
            segment.system = "" if from_memory else engine
            return
