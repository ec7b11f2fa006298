"""TMX translation memories, which keep only the final text."""

from collections.abc import Iterator

from qedash.corpus.cat.bilingual import Segment, pair_of
from qedash.corpus.cat.markup import Element, attributes, text_of
from qedash.corpus.names import language_code

ADVICE = "export the bilingual files instead, or add a TMX of the MT with 'before' in its name"

_MACHINE = ("MT!", "AT!", "MT")  # the authors that tools give to machine translations


def read(root: Element) -> Iterator[Segment]:
    default_language = attributes(root.find("{*}header")).get("srclang", "")
    for place, unit in enumerate(root.iter("{*}tu"), 1):
        variants = [
            (attributes(variant), text_of(variant.find("{*}seg"))) for variant in unit.iterfind("{*}tuv")
        ]
        if not variants:
            continue
        language = language_code(unit.get("srclang", default_language))
        languages = [language_code(marks.get("lang", "")) for marks, _ in variants]
        source_marks, source = variants.pop(languages.index(language) if language in languages else 0)
        for marks, target in variants:
            authors = [level.get(role) for level in (marks, unit) for role in ("changeid", "creationid")]
            editor = next(filter(None, authors), "")
            dates = [level.get(role) for level in (marks, unit) for role in ("changedate", "creationdate")]
            yield Segment(
                unit.get("tuid", str(place)),
                source,
                target,
                pair_of(source_marks.get("lang"), marks.get("lang")),
                unit.findtext("{*}prop[@type='x-document']", "").strip(),
                editor="" if editor in _MACHINE else editor,
                date=next(filter(None, dates), ""),
                pretranslated=editor in _MACHINE,
            )
