"""Parts from any reader become one corpus: checked, tokenised, with HTER, and with every loss explained."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from qedash import limits, progress
from qedash.corpus.columns import TEXTS, feature_columns, label_columns
from qedash.corpus.corpus import Corpus, in_standard_order
from qedash.corpus.hter import measure_edits
from qedash.corpus.messages import counted, listed, quoted
from qedash.corpus.names import UNKNOWN, editor_key, language_pair
from qedash.corpus.origins import clear_scratch, is_scratch, settle_origins
from qedash.corpus.part import Part
from qedash.corpus.screening import explain_skipped, reasons_to_skip
from qedash.corpus.tokens import count_words, tokenise
from qedash.errors import QedashError
from qedash.hashing import content_hash


def assemble(parts: Sequence[Part], name: str, *, tokenized: bool, job: bool) -> Corpus:
    """A `job` keeps the rows that cannot be used, with the reason in `skipped`."""
    notes = list(dict.fromkeys(note for one in parts for note in one.notes))
    parts, repeats = _without_repeats(parts)
    notes += repeats
    table = _join(parts, notes)
    if table.empty:
        raise QedashError(f"{quoted(name)} has no rows.")
    if not job:
        clear_scratch(table)
    if tokenized:
        table["tokenized"] = True
    if "source" in table:
        with progress.stage(0.6):
            _add_tokens(table, ("source", "mt") if job else TEXTS)
    table["skipped"] = reasons_to_skip(table, parts, job)
    notes += explain_skipped(table, parts, job)
    if not job:
        if table["skipped"].ne("").all():
            raise QedashError(
                f"{quoted(name)} has no row to learn from ({'; '.join(table['skipped'].unique())})."
            )
        table = _usable(table)
    notes += settle_origins(table)
    notes += _unify_names(table)
    if "post_edit_tokens" in table:
        _add_edits(table)
    if "tokenized" in table and not table["tokenized"].any():
        del table["tokenized"]
    return Corpus(
        in_standard_order(table).reset_index(drop=True),
        name,
        tuple(notes),
        simulated=any(one.simulated for one in parts),
        credits=tuple(dict.fromkeys(one.credit for one in parts if one.credit)),
    )


def _without_repeats(parts: Sequence[Part]) -> tuple[list[Part], list[str]]:
    if len(parts) == 1:
        return list(parts), []
    distinct: dict[str, Part] = {}
    notes = []
    for one in parts:
        first = distinct.setdefault(content_hash(one.rows[sorted(one.rows.columns)]), one)
        if first is not one:
            notes.append(f"{one.origin} repeats {first.origin}, so its rows count once.")
    return list(distinct.values()), notes


def _join(parts: Sequence[Part], notes: list[str]) -> pd.DataFrame:
    """One table indexed by (part, row), with the columns that only some parts have filled in."""
    table = pd.concat([one.rows for one in parts], keys=range(len(parts)))
    partial = [name for name in table.columns if not all(name in one.rows for one in parts)]
    unshared = [name for name in feature_columns(table) if name in partial]
    if "source" in partial or ("source" not in table and unshared):
        textless = next(one for one in parts if "source" not in one.rows)
        raise QedashError(f"{textless.origin} has no text, so it goes only with files of the same features.")
    if unshared:
        notes.append(f"Left out {counted(len(unshared), 'feature column')} that only some files have.")
    table = table.drop(columns=unshared)
    for name in ("language", "editor", "skipped", *TEXTS, "system", "document", "origin", "split"):
        if name in table:
            table[name] = table[name].astype("str").fillna("")
        elif name in ("language", "editor", "skipped"):
            table[name] = ""
    for name in table.select_dtypes("object", exclude="str").columns.difference(["tokenized"]):
        table[name] = table[name].astype("str")
    table["tokenized"] = table["tokenized"].eq(True) if "tokenized" in table else False
    return table


def _add_tokens(table: pd.DataFrame, texts: Sequence[str]) -> None:
    ready = table["tokenized"].to_numpy()
    with progress.stage(0.9):
        for name in progress.each([name for name in texts if name in table]):
            tokens = table[name]
            for tokenized in progress.each(np.unique(ready)):
                rows = ready == tokenized
                tokens = tokens.mask(rows, tokenise(table[name].where(rows, ""), tokenized=tokenized))
            table[f"{name}_tokens"] = tokens
    table["words"] = np.maximum(count_words(table["source_tokens"]), 1)


def _usable(table: pd.DataFrame) -> pd.DataFrame:
    """The rows to learn from, without the columns that are then empty."""
    table = table[table["skipped"] == ""].drop(columns="skipped")
    empty = [
        name for name in (*label_columns(table), *table.filter(["match", "date"])) if table[name].isna().all()
    ]
    optional = table.select_dtypes("str").columns.intersection(
        ["post_edit", "post_edit_tokens", "system", "document", "split"]
    )
    return table.drop(columns=empty + [name for name in optional if table[name].eq("").all()])


def _unify_names(table: pd.DataFrame) -> Iterator[str]:
    yield from _unify(table, "language", language_pair, UNKNOWN)
    yield from _unify(table, "editor", editor_key, UNKNOWN)
    if "system" in table:
        yield from _unify(table, "system", editor_key, "")
    if (editors := table["editor"].nunique()) > limits.MAX_EDITORS:
        raise QedashError(
            f"The data names {editors:,} editors, above the limit of {limits.MAX_EDITORS:,}, "
            "so check that the editor column holds people and not ids of segments."
        )


def _unify(table: pd.DataFrame, column: str, key: Callable[[str], str], blank: str) -> Iterator[str]:
    """A language pair goes by its code, and any other name by its most frequent spelling."""
    names = table[column]
    spellings: dict[str, list[str]] = {}
    for text in names.value_counts(sort=False).sort_index().sort_values(ascending=False, kind="stable").index:
        spellings.setdefault(key(text) or blank, []).append(text)
    chosen = {
        text: same if column == "language" or same == blank else texts[0].strip()
        for same, texts in spellings.items()
        for text in texts
    }
    if blank and 0 < (nameless := names.str.strip().eq("").sum()) < len(table):
        yield f"The {column} of {counted(nameless, 'row')} is not given and counts as {blank}."
    codes, distinct = pd.factorize(names)
    table[column] = distinct.map(chosen).astype("str").take(codes)
    for same, texts in spellings.items():
        if len(texts) > 1 and same != blank:
            yield f"Took {len(texts)} spellings as one {column}: {listed(texts)}."


def _add_edits(table: pd.DataFrame) -> None:
    """Measure the rows that have a post-edit. An HTER that came with the data is kept."""
    edited = table["post_edit_tokens"].ne("") & ~is_scratch(table)
    hter, operations = measure_edits(table["mt_tokens"].where(edited, ""), table["post_edit_tokens"])
    measured = pd.Series(hter, table.index).where(edited)
    table["hter"] = table["hter"].where(table["hter"].notna(), measured) if "hter" in table else measured
    table["edits"] = operations
    if table["hter"].isna().all():  # only rows from scratch have a translation
        del table["hter"]
