"""The XML export of Qualitivity, a Trados plug-in that records every visit to a segment."""

import math
from collections.abc import Iterator

from qedash.corpus.cat.bilingual import Segment, number, pair_of, percentage
from qedash.corpus.cat.markup import Element, attributes, text_of
from qedash.corpus.cat.trados import MEMORY_ORIGINS

ADVICE = "pre-translate with MT before Qualitivity starts recording"

_UNCONFIRMED = ("", "unspecified", "nottranslated", "draft")


def read(root: Element) -> Iterator[Segment]:
    visits: dict[tuple[str, ...], list[Element]] = {}
    for document in root.iter("{*}Document"):
        language = pair_of(document.get("sourceLang"), document.get("targetLang"))
        for record in document.iterfind("{*}Record"):
            ids = (document.get("id", ""), record.get("paragraphId", ""), record.get("segmentId", ""))
            visits.setdefault((language, document.get("name", ""), *ids), []).append(record)
    for (language, name, *_, segment_id), records in visits.items():
        distinct = {tuple(record.items()): record for record in records}.values()  # exports repeat records
        first, *_ = records = sorted(distinct, key=lambda record: record.get("started", ""))
        start = attributes(first.find("{*}translationOrigins/{*}original"))
        end = attributes(records[-1].find("{*}translationOrigins/{*}updated"))
        origin = start.get("originType", "").lower()
        # Text that a person had typed, or copied from the source, before recording began is no MT.
        suggestion = "" if origin in ("interactive", "source") else _text(first, "targetOriginal")
        updates = [text for record in records if (text := _text(record, "targetUpdated"))]
        yield Segment(
            segment_id,
            _text(first, "source"),
            updates[-1] if updates else _text(first, "targetOriginal"),
            language,
            name,
            suggestion,
            from_memory=origin in MEMORY_ORIGINS,
            match=percentage(start.get("translationStatus")),
            filled_in=origin != "source" and bool(_text(first, "targetOriginal")),
            system="" if origin in MEMORY_ORIGINS else start.get("originSystem", ""),
            date=records[-1].get("stopped") or records[-1].get("started", ""),
            seconds=round(sum(map(_seconds, records)), 3),
            keystrokes=sum(len(record.findall("{*}keyStrokes/{*}ks")) for record in records),
            confirmed=end.get("confirmationLevel", "translated").lower().replace(" ", "") not in _UNCONFIRMED,
        )


def _text(record: Element, name: str) -> str:
    return text_of(record.find(f"{{*}}contentText/{{*}}{name}"))


def _seconds(record: Element) -> float:
    exact = number(record.get("activeMiliseconds"), 1000)
    return number(record.get("activeseconds")) if math.isnan(exact) else exact
