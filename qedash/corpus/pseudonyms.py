"""Numbers in place of people's names, in a table and in whatever is said about it."""

import hashlib
import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from qedash.corpus.columns import DERIVED, STANDARD, feature_columns, label_columns
from qedash.corpus.names import UNKNOWN, editor_key
from qedash.corpus.tables.headers import UnknownColumns, is_known_header
from qedash.errors import QedashError

EDITOR, DOCUMENT, SYSTEM, MEASURE, FEATURE = "Editor ", "Document ", "System ", "Measure ", "feature_hidden_"

_OUR_COLUMNS = re.compile(
    "|".join([*STANDARD, *DERIVED, "tokenized", "skipped", r"judge_\d+", "direct_assessment"])
)
_WORD = re.compile(r"[^\W_]{2,}")


@dataclass(frozen=True)
class Pseudonyms:
    """Recognises names by their salted hashes, so that a model file can hold it.

    Editors, documents and the user's own measures are always numbered, since files and columns are often
    named after people. MT systems and features are numbered where they mention an editor.
    """

    salt: str = field(default_factory=lambda: secrets.token_hex(16))
    given: Mapping[str, str] = field(default_factory=dict)  # hash of a kind and a name -> pseudonym
    name_parts: tuple[str, ...] = ()  # hashes of the words in editors' names

    def of(self, name: str, kind: str = EDITOR) -> str:
        """The name's pseudonym, or the name itself if it has none."""
        return self.given.get(self._hash(kind + editor_key(name)), name)

    def including(self, names: Iterable[str], kind: str = EDITOR) -> Self:
        """Number the names that are new, in order of appearance: the alphabet would give them away."""
        taken = {pseudonym for pseudonym in self.given.values() if pseudonym.startswith(kind)}
        settled = {"", UNKNOWN, *taken}
        new = dict.fromkeys(editor_key(name) for name in names if self.of(name, kind) not in settled)
        digits = len(str(len(taken) + len(new)))
        numbered = {
            self._hash(kind + key): f"{kind}{number:0{digits}}"
            for number, key in enumerate(new, len(taken) + 1)
        }
        parts = [part for name in new for part in self._parts(name) if kind == EDITOR]
        return replace(self, given={**self.given, **numbered}, name_parts=(*self.name_parts, *parts))

    def covering(self, table: pd.DataFrame) -> Self:
        """With a pseudonym for everything in a segment table that needs one."""
        known = self.including(table["editor"].unique())
        parts = set(known.name_parts)
        for kind, names in (SYSTEM, _values(table, "system")), (FEATURE, feature_columns(table)):
            known = known.including((name for name in names if parts & set(known._parts(name))), kind)
        measures = [name for name in label_columns(table) if not _OUR_COLUMNS.fullmatch(name)]
        return known.including(measures, MEASURE)

    def in_table(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table that `covering` has seen. A job's other columns could hold anything, and are dropped."""
        headers = {name: name for name in table if _OUR_COLUMNS.fullmatch(name)}
        headers |= {name: self.of(name, MEASURE) for name in label_columns(table) if name not in headers}
        headers |= {name: self.of(name, FEATURE) for name in feature_columns(table)}
        table = table[[name for name in table if name in headers]].rename(columns=headers)
        known = self.including(_values(table, "document"), DOCUMENT)
        for column, kind in ("editor", EDITOR), ("system", SYSTEM), ("document", DOCUMENT):
            if column in table:
                hidden = {name: known.of(name, kind) for name in _values(table, column)}
                table[column] = table[column].map(hidden).astype("str")
        return table

    def in_message(self, message: str) -> str:
        """Hide all that is `quoted` from the user's files, but for headers that qedash itself knows."""

        def hidden(quotation: re.Match[str]) -> str:
            pseudonym = self.of(quotation[1])
            if pseudonym in self.given.values():
                return pseudonym
            return quotation[0] if _is_harmless(quotation[1]) else "“…”"

        return re.sub("“(.*?)”", hidden, message)

    def in_error(self, error: QedashError) -> QedashError:
        """The same error with nothing of the user's files in its message or its preview."""
        message = self.in_message(str(error))
        if not isinstance(error, UnknownColumns):
            return QedashError(message)
        titles = [name if _is_harmless(name) else f"Column {i}" for i, name in enumerate(error.preview, 1)]
        preview = pd.DataFrame("…", error.preview.index, titles)
        return UnknownColumns(message, preview, error.recognised, error.headers)

    def _parts(self, name: str) -> list[str]:
        return [self._hash(word) for word in _WORD.findall(editor_key(name)) if not word.isdecimal()]

    def _hash(self, text: str) -> str:
        return hashlib.sha256((self.salt + text).encode()).hexdigest()[:32]


def _is_harmless(header: str) -> bool:
    """In brackets, a short name could pass for a language code."""
    return is_known_header(header) and not re.search(r"[(\[]", header)


def _values(table: pd.DataFrame, column: str) -> list[str]:
    return list(table[column].dropna().unique()) if column in table else []
