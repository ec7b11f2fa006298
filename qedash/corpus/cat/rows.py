"""Segments of CAT files become rows: post-edits to learn from, or a job to predict."""

from collections.abc import Sequence
from operator import attrgetter

import pandas as pd

from qedash.corpus.cat.bilingual import Export, Segment
from qedash.corpus.cat.pairing import is_untouched, pair_up
from qedash.corpus.dates import parse_dates
from qedash.corpus.messages import counted, joined
from qedash.corpus.origins import SCRATCH, TM
from qedash.corpus.part import ALREADY_TRANSLATED, LOCKED, Part
from qedash.errors import QedashError

_MEASURES = ("seconds", "keystrokes", "score")


def as_parts(sources: Sequence[Part | Export], job: bool) -> list[Part]:
    """Turn the exports into parts, in place among the others. Exports may pair up, so all come at once."""
    exports = [source for source in sources if isinstance(source, Export)]
    earlier = [] if job else pair_up(exports)
    paired = set(map(id, earlier))
    sources = [source for source in sources if id(source) not in paired]
    exports = [export for export in exports if id(export) not in paired]
    if not job and exports and len(exports) == len(sources) and not any(map(_has_mt, exports)):
        raise QedashError(_refusal(exports[0]))
    parts = [source if isinstance(source, Part) else _part(source, job) for source in sources]
    if earlier:
        parts[0].notes.append(f"Took the MT from before post-editing in {joined(e.origin for e in earlier)}.")
    if exports and not job:
        parts[0].notes += _notes([segment for export in exports for segment in export.segments])
    return parts


def _has_mt(export: Export) -> bool:
    return any(segment.suggestion for segment in export.segments)


def _refusal(export: Export) -> str:
    if not any(segment.target for segment in export.segments):
        return f"{export.origin} has no translations, so export it again once its MT has been post-edited."
    if is_untouched(export):
        return (
            f"{export.origin} has not been post-edited, so add the finished file or give this one as a job."
        )
    return f"{export.origin} has translations but not the raw MT that they started from, so {export.advice}."


def _part(export: Export, job: bool) -> Part:
    segments = export.segments

    def column(name: str, dtype: str = "str") -> pd.Series:
        return pd.Series(map(attrgetter(name), segments), dtype=dtype)

    rows = pd.DataFrame({name: column(name) for name in ("language", "editor", "source", "document")})
    if job:
        # An unconfirmed segment names whoever prepared the job, not its editor.
        rows["editor"] = rows["editor"].where(column("confirmed", "bool"), "")
        rows["mt"] = pd.Series(map(_mt_of_job, segments), dtype="str")
        rows["segment"] = column("id")
        reasons = [_why_not_predicted(segment) for segment in segments]
    else:
        rows["mt"], rows["post_edit"] = column("suggestion"), column("target")
        for name in _MEASURES:
            if (values := column(name, "float")).gt(0).any():  # all zeros mean that recording was off
                rows[name] = values
        rows["date"] = parse_dates(column("date"))
        without_mt = "" if _has_mt(export) else f"the file keeps no raw MT, so {export.advice}"
        reasons = [_why_unusable(segment, without_mt) for segment in segments]
    from_memory = column("from_memory", "bool")
    rows["origin"] = pd.Series("", rows.index, dtype="str").mask(rows["mt"].eq("") & (not job), SCRATCH)
    rows["origin"] = rows["origin"].mask(from_memory, TM)
    if (matches := column("match", "float").where(from_memory)).notna().any():
        rows["match"] = matches
    if (systems := column("system")).ne("").any():
        rows["system"] = systems
    rows["skipped"] = pd.Series(reasons, dtype="str")
    return Part(export.origin, rows.set_axis(pd.RangeIndex(1, len(rows) + 1)), simulated=export.simulated)


def _mt_of_job(segment: Segment) -> str:
    return segment.suggestion or segment.target


def _why_not_predicted(segment: Segment) -> str:
    if segment.locked:
        return LOCKED
    return ALREADY_TRANSLATED if segment.typed and segment.confirmed and not segment.suggestion else ""


def _why_unusable(segment: Segment, without_mt: str = "") -> str:
    """In a file that keeps its MT, `without_mt` is empty: a segment that has none was typed from scratch."""
    if segment.locked:
        return LOCKED
    if not segment.target:
        return "not translated yet"
    if not segment.suggestion:
        if segment.target == segment.source:
            return "a copy of the source, with no MT"
        lost = segment.filled_in or segment.from_memory or segment.pretranslated
        return without_mt or ("started from a suggestion that the file does not keep" if lost else "")
    if segment.target == segment.suggestion and not segment.confirmed:
        return "untouched, neither edited nor confirmed"
    return ""


def _notes(segments: list[Segment]) -> list[str]:
    used = [s for s in segments if s.suggestion and not _why_unusable(s)]
    counts = {
        "Kept {} confirmed without a change, at an HTER of 0.": sum(s.target == s.suggestion for s in used),
        "Kept {} edited but not confirmed.": sum(not s.confirmed for s in used),
    }
    return [note.format(counted(count, "segment")) for note, count in counts.items() if count]
