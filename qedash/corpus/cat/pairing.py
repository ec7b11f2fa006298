"""The raw MT of a finished file, taken from a copy that was saved before post-editing.

Two editors' versions of one document must never be taken for MT and post-edit, so the earlier file
has to say what it is: by the status of its segments, or by its name.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from qedash.corpus.cat.bilingual import Export, Segment

_BEFORE = {"before", "pre", "mt", "raw", "pretranslated"}
_AFTER = {"after", "post", "pe", "mtpe", "final", "edited", "postedited"}

_Key = tuple[str, str, int]  # language, source, and which occurrence of it: ids change between exports


def pair_up(exports: Sequence[Export]) -> list[Export]:
    """Fill in missing suggestions. Returns the earlier copies that were used."""
    keyed = [_keyed(export) for export in exports]
    holders: dict[_Key, list[int]] = defaultdict(list)
    untouched = [is_untouched(export) for export in exports]
    touched = [_share_touched(export) for export in exports]
    for number, export in enumerate(exports):
        if untouched[number] or _is_named_before(export):
            for key in keyed[number]:
                holders[key].append(number)

    used = set()
    for number, after in enumerate(exports):
        shared = Counter(other for key in keyed[number] for other in holders.get(key, ()) if other != number)
        candidates = [
            (count, SequenceMatcher(None, exports[other].origin, after.origin).ratio(), other)
            for other, count in shared.items()
            if 2 * count > min(len(keyed[number]), len(keyed[other]))
            and _is_earlier(exports[other], after, untouched[other] and touched[other] < touched[number])
        ]
        if candidates:
            before = max(candidates)[2]
            used.add(before)
            for key in keyed[number].keys() & keyed[before].keys():
                _take_suggestion(keyed[number][key], keyed[before][key])
    return [exports[number] for number in sorted(used)]


def _keyed(export: Export) -> dict[_Key, Segment]:
    seen: Counter[tuple[str, str]] = Counter()
    keyed = {}
    for segment in export.segments:
        seen[segment.language, segment.source] += 1
        keyed[segment.language, segment.source, seen[segment.language, segment.source]] = segment
    return keyed


def is_untouched(export: Export) -> bool:
    """Pre-translated, with no sign of a person in nine segments of ten."""
    return _share_touched(export) <= 0.1


def _share_touched(export: Export) -> float:
    filled = [segment for segment in export.segments if segment.target and not segment.locked]
    return sum(map(_is_touched, filled)) / len(filled) if filled else 1.0


def _is_touched(segment: Segment) -> bool:
    if segment.suggestion and not segment.confirmed:
        return segment.target != segment.suggestion
    return not segment.pretranslated and (segment.confirmed or segment.typed)


def _is_named_before(export: Export) -> bool:
    """A file that holds post-edits of its own MT is data in itself, whatever it is called."""
    edited = any(segment.suggestion not in ("", segment.target) for segment in export.segments)
    return bool(_words(export) & _BEFORE) and not edited


def _words(export: Export) -> set[str]:
    return set(re.findall("[a-z]+", export.origin.lower()))


def _is_earlier(one: Export, other: Export, by_status: bool) -> bool:
    only_one, only_other = _words(one) - _words(other), _words(other) - _words(one)
    if only_one & _AFTER or (only_other & _BEFORE and not only_other & _AFTER):
        return False
    return by_status or bool(only_one & _BEFORE)


def _take_suggestion(after: Segment, before: Segment) -> None:
    after.filled_in |= bool(before.target)
    if not after.suggestion and not before.typed:
        after.suggestion, after.from_memory = before.suggestion or before.target, before.from_memory
        after.match = before.match
        after.system = before.system or after.system
