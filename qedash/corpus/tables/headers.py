"""The headers that people give their columns, and which of ours each one means."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from qedash.corpus.columns import PROVENANCE
from qedash.corpus.messages import listed, quoted
from qedash.errors import QedashError

_WORK = r"(?:total)?(?:pe|postedit(?:ing)?|edit(?:ing)?|elapsed|active)?"
_TIME = rf"{_WORK}(?:time|duration)(?:spent|taken|toedit)?(?:in)?"
_POST_EDIT = r"postedit(?:ed|ing|ion|s)?"
_TEXT = r"(?:text|segment|sentence|seg|sent|string)?"
_DONE = r"(?:modified|changed?|confirmed|edit(?:ed)?|translated|completed|finished|updated|work)"
_LANGUAGE = r"(?:lang(?:uage)?|locale)(?:code|id)?"

# Matched against a header's letters and digits. Where several headers fit, the earlier pattern wins.
_SPELLINGS = {
    "language": (r"language|lang(?:uage)?pairs?|lp|langs|languages|direction", rf"{_LANGUAGE}|pair"),
    "source_language": (rf"(?:source|src|from){_LANGUAGE}|sl",),
    "target_language": (rf"(?:target|tgt|trg|to){_LANGUAGE}|tl",),
    "editor": (
        r"(?:post)?editor(?:name|id)?",
        r"(?:translator|linguist|annotator|rater|judge)(?:name|id)?",
        r"(?:user|subject|worker)(?:name|id)?|who|(?:post)?editedby|translatedby",
    ),
    "source": (rf"(?:source|src){_TEXT}", rf"(?:original|orig){_TEXT}|st"),
    "mt": (
        rf"(?:raw)?(?:mt|machinetranslat(?:ion|ed))(?:output|out|raw|translation|target|suggestion)?{_TEXT}",
        r"hyp(?:othesis)?|(?:system|machine|nmt|engine)output|nmt|pretranslation|(?:target|translation)mt",
    ),
    "post_edit": (
        rf"(?:human)?(?:pe|mtpe|{_POST_EDIT})(?:mt|output|translation|target|version)?{_TEXT}",
        rf"(?:final|edited|corrected|revised)(?:mt|translation|target|version)?{_TEXT}|targetpe",
    ),
    "target": (rf"(?:target|tgt|trg|translation){_TEXT}",),
    "hter": (r"hter(?:score|percent|pct|0100|01)?", r"(?:ter|editrate)(?:score|percent|pct)?"),
    "seconds": (rf"(?:{_TIME}|{_WORK})(?:seconds|secs?)|{_TIME}s",),
    "milliseconds": (rf"(?:{_TIME}|{_WORK})(?:ms|msecs?|millis|milliseconds)",),
    "minutes": (rf"(?:{_TIME})?(?:minutes|mins)|{_TIME}min",),
    "time": (rf"{_TIME}(?:h*mm?ss)?",),
    "keystrokes": (r"(?:n|num|total|numberof)?(?:keystrokes?|keypresses)(?:count)?", r"keys"),
    "score": (r"score", r"(?:quality|effort|human|pe)score(?:15)?|score15|rating", r"effort|quality"),
    "mqm": (r"mqm(?:penalty)?",),
    "system": (r"(?:mt)?(?:system|engine)(?:name|id)?", r"sys|(?:mt)?provider|mtmodel"),
    "document": (r"doc(?:ument)?(?:name)?", r"doc(?:ument)?id", r"file(?:name)?"),
    "origin": (
        r"(?:translation|trans|segment|target)?origin(?:type)?",
        r"(?:match|suggestion)(?:type|origin|source|category)|translationtype|startedfrom",
    ),
    "match": (
        r"(?:tm|fuzzy|memory)?match(?:rate|percent(?:age)?|pct|score|quality|value|band)?",
        r"fuzzy(?:score|percent|band)?|tm(?:score|percent)",
    ),
    "date": (
        rf"(?:last|date)?{_DONE}(?:on|at|date|timestamp)|(?:last|date){_DONE}|lastmodificationtime",
        r"date(?:time)?(?:utc)?|timestamp(?:utc|ms)?",
        rf"{_DONE}|day|when",
    ),
    "split": (r"split", r"partition|datasplit"),
    "tokenized": (r"tokeni[sz]ed",),
    "simulated": (r"simulated",),
}
TIME_COLUMNS = ("seconds", "milliseconds", "minutes", "time")
MAPPABLE = tuple(name for name in _SPELLINGS if name not in ("target", "time", "tokenized", "simulated"))
"""The names that the `columns` option may give a header to, or "" to say that the table has none."""

_OF_A_JOB = {
    *("language", "source_language", "target_language", "editor", "source", "mt", "target"),
    *("system", "document", "origin", "match", "tokenized", "simulated"),
}
_DATE = r"[0-9]+[-/.][0-9]+[-/.][0-9]"


class UnknownColumns(QedashError):
    """A table whose headers do not say what it holds. Load it again with `columns`."""

    def __init__(
        self, message: str, preview: pd.DataFrame, recognised: Mapping[str, str], headers: Sequence[str]
    ) -> None:
        super().__init__(message)
        self.preview = preview  # the first rows, to show
        self.headers = list(headers)  # of the preview's columns, as `columns` must give them
        self.recognised = dict(recognised)  # our name -> their header


def header_key(header: str) -> str:
    """Letters and digits alone, without a language in brackets: `Source (EN)` is `source`."""
    plain = re.sub(r"[(\[](?!(?:ms|mt|pe)\b)[a-z]{2}(?:[-_][a-z]{2})?[)\]]", "", header.casefold())
    return re.sub(r"[\W_]+", "", plain) or plain.strip()


def feature_name(header: str) -> str | None:
    match = re.fullmatch(r"feature[\s_-]+(.+)", header.strip(), re.IGNORECASE)
    return "feature_" + "_".join(match[1].lower().split()) if match else None


def is_numbering(header: str) -> bool:
    """Ids, row numbers and dates are numbers, but never labels."""
    counted = r"seg(?:ment)?|sent(?:ence)?|row|line|unit|item|job|project"
    pattern = rf"(?:{counted})?(?:id|no|nr|num|number)?|index|idx|#|(?:column|unnamed)\d+|date|timestamp"
    return bool(re.fullmatch(pattern, header_key(header)) or re.search(r"(?i:[ _]id)$|[a-z]I[dD]$", header))


def with_plain_headers(cells: pd.DataFrame) -> pd.DataFrame:
    """`Time To Edit` as `time_to_edit`, for the tables of tools that someone has tidied up."""
    plain = cells.columns.str.strip().str.lower().str.replace(r"[\s-]+", "_", regex=True)
    return cells.set_axis(plain, axis=1).loc[:, ~plain.duplicated()]


def count_known(headers: Sequence[str], columns: Mapping[str, str]) -> int:
    """How much a row looks like the header row."""
    given = {header_key(header) for header in columns.values()}
    keys = {header_key(header): header for header in headers if 0 < len(header) < 100}
    return sum(
        key in given or bool(feature_name(header)) or is_known_header(header) for key, header in keys.items()
    )


def is_known_header(header: str) -> bool:
    """Whether it is one of the usual spellings."""
    key = header_key(header)
    return any(_rank(name, key) is not None for name in _SPELLINGS)


def match_headers(cells: pd.DataFrame, origin: str, columns: Mapping[str, str], job: bool) -> dict[str, str]:
    """Our name -> their header. Of a job, only what a prediction needs is interpreted."""
    if unknown := [name for name in columns if name not in MAPPABLE]:
        raise QedashError(f"No column can be mapped to {quoted(unknown[0])}: use {', '.join(MAPPABLE)}.")
    names = [name for name in _SPELLINGS if not job or name in _OF_A_JOB]
    by_key = {header_key(header): header for header in cells.columns[::-1]}
    found: dict[str, str] = {}
    for name, given in columns.items():
        # Our own header will do too, so that files which need no mapping load beside those that do.
        header = given if given in cells else by_key.get(header_key(given), by_key.get(header_key(name)))
        if given and name in names and header is None:
            problem = f"{origin} has no column {quoted(given)}, so choose one of {listed(cells.columns, 12)}"
            raise unknown_columns(problem, name, cells, found)
        if given and name in names and header:
            found[name] = header

    for name in names:
        if name in columns or (name in TIME_COLUMNS and {*found, *columns} & set(TIME_COLUMNS)):
            continue
        if name in PROVENANCE:  # their values decide: see `headers_for`
            continue
        best = _best_headers(name, [header for header in cells if header not in found.values()])
        if name == "time":
            best = [
                header for header in best if not cells[header].head().astype("str").str.match(_DATE).any()
            ]
        if name != "document" and not all(cells[header].equals(cells[best[0]]) for header in best[1:]):
            problem = f"{origin} has several columns that could be {name} ({listed(best)}), so choose one"
            raise unknown_columns(problem, name, cells, found)
        if best:
            found[name] = best[0]
    # A bare "target" is whichever of the two translations has no column of its own.
    free = [name for name in ("mt", "post_edit") if name in names and name not in {*found, *columns}]
    if (target := found.pop("target", None)) and free:
        found[free[0]] = target
    return found


def headers_for(
    name: str, cells: pd.DataFrame, found: Mapping[str, str], columns: Mapping[str, str]
) -> list[str]:
    """The header that the user gave for `name`, or else those that could be it, the likeliest first."""
    if name in columns:
        return [found[name]] if name in found else []
    free = (header for header in cells if header not in found.values())
    ranks = {header: rank for header in free if (rank := _rank(name, header_key(header))) is not None}
    return sorted(ranks, key=lambda header: (header != name, ranks[header]))


def unknown_columns(problem: str, name: str, cells: pd.DataFrame, found: Mapping[str, str]) -> UnknownColumns:
    recognised = {name: header for name, header in found.items() if name in MAPPABLE}
    preview = cells.head(5).astype("str").fillna("").reset_index(drop=True)
    return UnknownColumns(
        f"{problem} by mapping the columns, as in {name}=HEADER.", preview, recognised, list(cells)
    )


def _best_headers(name: str, headers: Sequence[str]) -> list[str]:
    """Our own name beats other spellings, but a "Source" or "MT" beside a "... text" may name an origin."""
    ranks = {header: rank for header in headers if (rank := _rank(name, header_key(header))) is not None}
    if name not in ("source", "mt"):
        ranks |= {header: -1 for header in ranks if header.strip().lower() == name}
    return [header for header, rank in ranks.items() if rank == min(ranks.values())]


def _rank(name: str, key: str) -> int | None:
    return next((rank for rank, pattern in enumerate(_SPELLINGS[name]) if re.fullmatch(pattern, key)), None)
