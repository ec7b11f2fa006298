"""Phrase (formerly Memsource) MXLIFF."""

from collections.abc import Iterator

from qedash.corpus.cat.bilingual import PAIRING, Segment, number, percentage
from qedash.corpus.cat.markup import Element, attributes, text_of
from qedash.corpus.cat.xliff import units

NAMESPACE = "http://www.memsource.com/mxlf/2.0"
ADVICE = f"download the MXLIFF of the step that was pre-translated with MT, or {PAIRING}"


def read(root: Element) -> Iterator[Segment]:
    users = {user.get("id"): user.get("username") or user.get("fullname") for user in root.iter("{*}user")}
    for unit, segment in units(root):
        marks = attributes(unit)
        offers = {match.get("origin"): match for match in unit.iterfind("{*}alt-trans")}
        offered = {name: text_of(match.find("{*}target")) for name, match in offers.items()}
        mt, memory = offered.get("machine-trans", ""), offered.get("memsource-tm", "")
        origin = marks.get("trans-origin")
        if origin != "nt":  # non-translatable: the target is a copy of the source
            segment.from_memory = (
                origin == "tm" if bool(memory) == bool(mt) else bool(memory) and origin != "mt"
            )
            segment.suggestion = memory if segment.from_memory else mt
        quality = attributes(offers.get("memsource-tm")).get("match-quality")
        segment.match = percentage(quality, marks.get("score") if origin == "tm" else None)
        segment.filled_in = origin in ("mt", "tm", "nt")
        segment.date = marks.get("modified-at", "")
        user = marks.get("modified-by") or marks.get("created-by", "")
        segment.editor = users.get(user) or user
        # Editing time includes thinking time, the pause before the first key.
        segment.seconds = number(unit.findtext("{*}editing-stats/{*}editing-time"), 1000)
        segment.locked |= marks.get("locked") in ("true", "1")
        segment.confirmed = marks.get("confirmed", "1") not in ("0", "false")
        yield segment
