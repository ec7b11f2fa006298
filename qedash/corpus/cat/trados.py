"""Trados SDLXLIFF, which overwrites the MT as it is edited unless changes are tracked."""

import re
from collections.abc import Iterator
from dataclasses import replace

from qedash.corpus.cat.bilingual import Segment, percentage
from qedash.corpus.cat.markup import Element, text_of, tracked_change
from qedash.corpus.cat.xliff import marked_segments, units
from qedash.corpus.origins import IN_CONTEXT

NAMESPACE = "http://sdl.com/FileTypes/SdlXliff/1.0"
ADVICE = (
    "add the pre-translated SDLXLIFF or package from before post-editing, "
    "or export the work from the Qualitivity plug-in"
)

_MT_ORIGINS = ("mt", "nmt", "amt", "automatic-translation", "adaptive-machine-translation")
MEMORY_ORIGINS = ("tm", "auto-propagated", "auto-aligned", "document-match")
_UNCONFIRMED = ("", "Unspecified", "Draft")


def read(root: Element) -> Iterator[Segment]:
    # Without tracking only the unedited segments still show their MT, and those alone would mislead.
    tracked = any(map(tracked_change, root.iter("{*}mrk")))
    for unit, whole in units(root):
        if whole.locked:  # structure between paragraphs, not a segment
            continue
        targets = marked_segments(unit.find("{*}target"))
        details = {seg.get("id", ""): seg for seg in unit.iterfind("{*}seg-defs/{*}seg")}
        for mid, source in marked_segments(unit.find("{*}seg-source")).items():
            target = targets.get(mid)
            segment = replace(whole, id=mid, source=text_of(source), target=text_of(target), confirmed=False)
            if (seg := details.get(mid.replace("_x0020_", " "))) is not None:
                segment.filled_in = _add_details(segment, seg)
                before = text_of(target, before_changes=True)
                if tracked and segment.filled_in and (segment.pretranslated or before != segment.target):
                    segment.suggestion = before
            yield segment


def _add_details(segment: Segment, seg: Element) -> bool:
    """Returns whether MT or a translation memory ever filled the segment in."""
    values = {value.get("key"): value.text for value in seg.iterfind("{*}value")}
    segment.editor = values.get("last_modified_by") or values.get("created_by") or ""
    segment.locked = seg.get("locked") == "true"
    segment.typed = seg.get("origin") == "interactive"
    segment.confirmed = seg.get("conf", "") not in _UNCONFIRMED
    segment.from_memory, segment.match = seg.get("origin") in MEMORY_ORIGINS, _match(seg)
    if not segment.from_memory:  # an unedited match has the date of the memory's entry
        segment.date = re.sub(r"^(\d\d)/(\d\d)/(\d{4})", r"\3-\1-\2", values.get("modified_on") or "")
    for state in (seg, *seg.iter("{*}prev-origin")):
        if (origin := state.get("origin")) in (*_MT_ORIGINS, "tm"):
            segment.pretranslated = state is seg
            segment.from_memory, segment.match = origin == "tm", _match(state)
            segment.system = "" if segment.from_memory else state.get("origin-system", "")
            return True
    return False


def _match(state: Element) -> float:
    return IN_CONTEXT if state.get("text-match") == "SourceAndTarget" else percentage(state.get("percent"))
