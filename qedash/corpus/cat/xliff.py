"""XLIFF 1.2, on which the tools' own formats build, and XLIFF 2."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from qedash.corpus.cat.bilingual import PAIRING, Segment, pair_of, percentage
from qedash.corpus.cat.markup import Element, attributes, document_name, text_of
from qedash.corpus.origins import EXACT, MT_NAME

ADVICE = f"export it with the MT as an alternative translation (alt-trans or mtc:match), or {PAIRING}"

_FROM_MEMORY = ("exact-match", "fuzzy-match", "id-match", "leveraged-tm", "tm-suggestion")
_LEAST_SIMILARITY = 0.5  # CAT tools offer no fuzzy match below this


def units(root: Element) -> Iterator[tuple[Element, Segment]]:
    """Each trans-unit of XLIFF 1.2, with what all dialects have in common."""
    for file in root.iterfind("{*}file"):
        language, document = (
            pair_of(file.get("source-language"), file.get("target-language")),
            document_name(file),
        )
        for unit in file.iter("{*}trans-unit"):
            source, target = text_of(unit.find("{*}source")), text_of(unit.find("{*}target"))
            yield unit, Segment(unit.get("id", ""), source, target, language, document, locked=_locked(unit))


def marked_segments(text: Element | None) -> dict[str, Element]:
    """The sentences of a paragraph, by their `mid`."""
    return (
        {}
        if text is None
        else {mark.get("mid", ""): mark for mark in text.iterfind(".//{*}mrk[@mtype='seg']")}
    )


def dialects(root: Element) -> set[str]:
    """The namespaces by which tools mark their own kinds of XLIFF 1.2."""
    unit = next(root.iter("{*}trans-unit"), root)
    elements = () if _is_version_2(root) else (root, unit, *unit)
    return {space for element in elements for space in element.nsmap.values()}


def read(root: Element) -> Iterator[Segment]:
    return _read_version_2(root) if _is_version_2(root) else _read_version_1(root)


def _is_version_2(root: Element) -> bool:
    return root.get("version", "").startswith("2")


def _read_version_1(root: Element) -> Iterator[Segment]:
    # Each file has its own phases, often under the same names.
    phases = {
        (file, phase.get("phase-name")): attributes(phase)
        for file in root.iterfind("{*}file")
        for phase in file.iter("{*}phase")
    }
    for unit, segment in units(root):
        marks = attributes(unit.find("{*}target"))
        state, qualifier = marks.get("state", ""), marks.get("state-qualifier", "")
        segment.confirmed = unit.get("approved") == "yes" or not state.startswith(("new", "needs-trans"))
        segment.pretranslated = state not in ("final", "signed-off") and (
            state.startswith("needs-") or bool(MT_NAME.search(qualifier))
        )
        segment.from_memory = qualifier in _FROM_MEMORY
        if qualifier == "exact-match":
            segment.match = EXACT
        file = next(unit.iterancestors("{*}file"))
        phase = phases.get((file, marks.get("phase-name", unit.get("phase-name"))), {})
        segment.editor, segment.date = phase.get("contact-name", ""), phase.get("date", "")
        matches = [
            m for m in unit.iterfind("{*}alt-trans") if m.get("alttranstype") not in ("rejected", "reference")
        ]
        sources, targets = (marked_segments(unit.find(f"{{*}}{name}")) for name in ("seg-source", "target"))
        # An alternative without a mid translates the whole paragraph.
        if (
            not sources
            or (segment.target and not targets)
            or (matches and not any(m.get("mid") for m in matches))
        ):
            yield _with_best(segment, matches)
            continue
        for mid, source in sources.items():
            sentence = replace(
                segment, id=f"{segment.id}:{mid}", source=text_of(source), target=text_of(targets.get(mid))
            )
            yield _with_best(sentence, [match for match in matches if match.get("mid") == mid])


def _read_version_2(root: Element) -> Iterator[Segment]:
    language = pair_of(root.get("srcLang"), root.get("trgLang"))
    for file in root.iterfind("{*}file"):
        for unit in file.iter("{*}unit"):
            matches, sentences = unit.findall("{*}matches/{*}match"), unit.findall("{*}segment")
            for place, sentence in enumerate(sentences, 1):
                source = sentence.find("{*}source")
                ids = {sentence.get("id"), *(mark.get("id") for mark in sentence.iterfind("{*}source//*"))}
                segment = Segment(
                    f"{unit.get('id', '')}:{sentence.get('id', place)}",
                    text_of(source),
                    text_of(sentence.find("{*}target")),
                    language,
                    document_name(file),
                    locked=_locked(unit),
                    confirmed=sentence.get("state") != "initial",
                )
                ids |= {unit.get("id"), ""} if len(sentences) == 1 else set()
                yield _with_best(
                    segment, [m for m in matches if re.split("[#/]|u=", m.get("ref", ""))[-1] in ids]
                )


def _locked(unit: Element) -> bool:
    """The nearest `translate` attribute decides."""
    marks = (element.get("translate") for element in (unit, *unit.iterancestors()))
    return next(filter(None, marks), "yes") == "no"


def _with_best(segment: Segment, matches: Iterable[Element]) -> Segment:
    """Take the first match that is MT, or else the first whose source resembles the segment's."""
    for match in sorted(matches, key=lambda match: not _is_mt(match)):
        text, source = text_of(match.find("{*}target")), text_of(match.find("{*}source")) or segment.source
        if text and (_is_mt(match) or _resembles(source, segment.source)):
            segment.suggestion, segment.from_memory = text, not _is_mt(match)
            segment.match = percentage(match.get("match-quality"), match.get("similarity"))
            segment.system = "" if segment.from_memory else match.get("origin", "")
            break
    return segment


def _is_mt(match: Element) -> bool:
    qualifier = attributes(match.find("{*}target")).get("state-qualifier", "")
    described = [match.get(name, "") for name in ("origin", "match-quality", "tool-id")]
    return (
        match.get("type") == "mt"
        if match.get("type")
        else bool(MT_NAME.search(" ".join([*described, qualifier])))
    )


def _resembles(one: str, other: str) -> bool:
    return one == other or SequenceMatcher(None, one[:500], other[:500], False).ratio() >= _LEAST_SIMILARITY
