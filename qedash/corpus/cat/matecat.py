"""MateCat's quality report, a table whose `target` column holds the language and not the text."""

import html

import pandas as pd

from qedash.corpus.cat.bilingual import Export, Segment, percentage
from qedash.corpus.names import language_code
from qedash.corpus.tables.interpret import as_text
from qedash.corpus.tables.numbers import is_true, read_numbers
from qedash.corpus.tokens import without_tags

HEADERS = {"sid", "segment", "translation", "suggestion", "time_to_edit"}
_ADVICE = "switch MT on for the job in MateCat before it is translated"

_UNCONFIRMED = ("NEW", "DRAFT")


def read_matecat(cells: pd.DataFrame, origin: str) -> Export:
    def column(name: str) -> pd.Series:
        return as_text(cells[name]).str.strip() if name in cells else pd.Series("", cells.index, dtype="str")

    def text(name: str) -> pd.Series:
        """MateCat escapes the text, and writes line breaks and tabs as ##$_0A$##."""
        return without_tags(column(name).str.replace(r"##\$_\w\w\$##", " ", regex=True).map(html.unescape))

    # After a revision, `translation` is the reviser's text.
    revised = column("revision").ne("") & column("last_translation").ne("")
    described = (column("match_type") + " " + column("suggestion_source")).str.strip().str.upper()
    fields = pd.DataFrame(
        {
            "id": column("sid"),
            "source": text("segment"),
            "target": text("last_translation").where(revised, text("translation")),
            "language": column("target").map(language_code),
            "document": column("filename"),
            "suggestion": text("suggestion"),
            "from_memory": column("suggestion").ne("")
            & described.ne("")
            & ~described.str.contains(r"\bMT\b|MACHINE"),
            "match": list(map(percentage, column("suggestion_match"), column("match_type"), strict=True)),
            "filled_in": is_true(column("is_pre_translated")),
            "date": column("version").mask(revised, ""),  # the Unix time of the last change
            "seconds": read_numbers(cells["time_to_edit"], origin, whole=True) / 1000,
            "locked": is_true(column("ice_locked")) & ~is_true(column("ice_modified")),
            "confirmed": ~column("status").str.upper().isin(_UNCONFIRMED),
        }
    )
    return Export(origin, [Segment(**record) for record in fields.to_dict("records")], _ADVICE)
