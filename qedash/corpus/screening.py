"""Which rows cannot be used, and why. The table is indexed by (part, row)."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from qedash import limits
from qedash.corpus.columns import TEXTS, feature_columns, label_columns
from qedash.corpus.messages import bad_row, counted
from qedash.corpus.origins import is_scratch
from qedash.corpus.part import FROM_SCRATCH, Part
from qedash.corpus.tokens import count_words

_NO_SOURCE, _NO_MT, _NO_FEATURE = "no source text", "no MT", "a feature value is missing"
_TOO_LONG = f"longer than the limit of {limits.MAX_SEGMENT_WORDS:,} words"
_LOST_TEXT = "a spreadsheet has replaced its text by an error such as #NAME?"
FAULTS = (_NO_SOURCE, _NO_MT, _NO_FEATURE, _TOO_LONG, _LOST_TEXT, FROM_SCRATCH)
"""The reasons that a job's row shows by itself, and that are found afresh at each reading."""

# What is left of text such as "- item" after a spreadsheet has run it as a formula.
_SPREADSHEET_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "#ERROR!", "#N/A", "#NOM?", "#¿NOMBRE?", "#NOME?")


def reasons_to_skip(table: pd.DataFrame, parts: Sequence[Part], job: bool) -> pd.Series:
    """Each row's first reason, starting with its reader's, or "" if it can be used."""
    reasons = table["skipped"]
    for reason, rows in _faults(table, parts, job):
        reasons = reasons.mask(rows & reasons.eq(""), reason)
    if not (reasons.eq("") & ~is_scratch(table)).any():  # alone, such rows have nothing to be compared with
        reasons = reasons.replace("", FROM_SCRATCH)
    if not job and (refused := reasons.eq(_TOO_LONG)).any():
        number, row = refused.idxmax()
        raise bad_row(parts[number].origin, row, f"the segment is {_TOO_LONG}, so split it")
    return reasons


def explain_skipped(table: pd.DataFrame, parts: Sequence[Part], job: bool) -> Iterator[str]:
    skipped = table["skipped"][table["skipped"] != ""]
    fate = "No prediction for" if job else "Set aside"
    for reason, rows in skipped.groupby(skipped, sort=False):
        number, row = rows.index[0]
        where = f"{'first at ' if len(rows) > 1 else ''}row {row} of {parts[number].origin}"
        yield f"{fate} {counted(len(rows), 'row')}: {reason} ({where})."


def _faults(table: pd.DataFrame, parts: Sequence[Part], job: bool) -> Iterator[tuple[str, pd.Series]]:
    scratch = is_scratch(table)
    if "source" in table:
        if not job and len(parts) > 1 and not all(one.credit for one in parts):
            yield "also in an earlier file", _overlap(table, parts)
        yield _NO_SOURCE, table["source_tokens"].eq("")
        yield _NO_MT, table["mt_tokens"].eq("") & (job | ~scratch)
        for name in (text for text in TEXTS if f"{text}_tokens" in table):
            yield _LOST_TEXT, table[name].isin(_SPREADSHEET_ERRORS)
            yield _TOO_LONG, _too_long(table[f"{name}_tokens"])
    unlabelled = table[label_columns(table)].isna().all(axis=1)
    yield FROM_SCRATCH, scratch & (job | unlabelled)  # worth keeping only for its time or the like
    yield _NO_FEATURE, table[feature_columns(table)].isna().any(axis=1) & ~scratch
    if not job:
        yield "no post-edit and no label", unlabelled & (table.get("post_edit_tokens", "") == "")


def _overlap(table: pd.DataFrame, parts: Sequence[Part]) -> pd.Series:
    """Exports of one project at two dates overlap. A few shared rows are only repeated segments."""
    record = table.columns.intersection(["language", "editor", *TEXTS, "seconds", "system"])
    numbers = pd.Series(table.index.get_level_values(0), table.index)
    first = numbers.groupby([table[name] for name in record], sort=False, dropna=False).transform("first")
    # Without a name or a time, two rows may well be two people who left the MT alone.
    repeated = first.ne(numbers) & (table["editor"].ne("") | (table.get("seconds", 0) > 0))
    shared = repeated.groupby([numbers, first]).transform("sum")
    sizes = np.array([len(one.rows) for one in parts])
    return repeated & (2 * shared > np.minimum(sizes[numbers], sizes[first]))


def _too_long(tokens: pd.Series) -> pd.Series:
    """Punctuation costs as much time as words do, so three tokens count as a word at least."""
    long = tokens.str.len() > limits.MAX_SEGMENT_WORDS  # in characters, which rules out most rows quickly
    if long.any():
        words = np.maximum(count_words(tokens[long]), tokens[long].str.count(" ") // 3)
        long[long] = np.asarray(words > limits.MAX_SEGMENT_WORDS)
    return long
