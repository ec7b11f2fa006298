"""Cells under the user's headers become rows of the segment table."""

from collections.abc import Mapping

import pandas as pd

from qedash.corpus.columns import DERIVED, SPLITS, STANDARD, TEXTS, label_columns
from qedash.corpus.messages import bad_row, listed, quoted
from qedash.corpus.names import UNKNOWN, language_code
from qedash.corpus.part import ALREADY_TRANSLATED, LOCKED, Part
from qedash.corpus.screening import FAULTS
from qedash.corpus.tables.grid import NESTED
from qedash.corpus.tables.headers import (
    TIME_COLUMNS,
    feature_name,
    is_numbering,
    match_headers,
    unknown_columns,
)
from qedash.corpus.tables.labels import read_hter, read_seconds
from qedash.corpus.tables.numbers import (
    is_numeric,
    is_true,
    numbers_if_any,
    read_numbers,
    read_values,
    refuse,
    tidy,
)
from qedash.corpus.tables.provenance import read_dates, read_origins

_NEEDED_TEXT = {"source": "source text", "mt": "MT"}
_TOTAL = r"(?:(?:grand )?totals?|sum|average|mean):?"
_FOOTER_ROWS = 5


def interpret(cells: pd.DataFrame, origin: str, columns: Mapping[str, str], job: bool) -> Part:
    """`cells` has distinct headers and is indexed by row number. A `job` keeps its other columns."""
    if "source_tokens" in cells:  # a corpus's own table
        cells = cells.drop(columns=list(DERIVED), errors="ignore")
    found = match_headers(cells, origin, columns, job)
    features = {
        name: header for header in cells if header not in found.values() and (name := feature_name(header))
    }
    if missing := [name for name in _NEEDED_TEXT if name not in found]:
        if not features:
            wanted = " or the ".join(_NEEDED_TEXT[name] for name in missing)
            problem = f"{origin} has no column for the {wanted} among {listed(cells.columns, 12)}, so name it"
            raise unknown_columns(problem, missing[0], cells, found)
        found = {name: header for name, header in found.items() if name not in TEXTS}

    for header, row in cells.attrs.get(NESTED, {}).items():
        if header in (*found.values(), *features.values()):
            cause = "holds a list or an object, so give each segment a record with one value in each column"
            raise bad_row(origin, row, f"{quoted(header)} {cause}")
    totals = [] if job else _totals(cells, found)
    cells = cells.drop(index=totals) if totals else cells

    part = Part(origin, _read_text(cells, found))
    part.notes += [f"Left out row {row} of {origin}, which sums up the others." for row in totals]
    if job and "skipped" in cells and cells["skipped"].isin(["", LOCKED, ALREADY_TRANSLATED, *FAULTS]).all():
        # A job that we wrote: its locked segments stay locked.
        part.rows["skipped"] = cells["skipped"].mask(cells["skipped"].isin(FAULTS), "")
        cells = cells.drop(columns="skipped")
    _read_values(part, cells, found)
    found |= read_origins(part, cells, found, columns)
    if job:
        found = {
            name: header for name, header in found.items() if not _is_reworded(name, header, cells, part)
        }
    else:
        found |= read_dates(part, cells, found, columns)
    for name, header in features.items():
        part.rows[name] = read_values(cells[header], origin)
    others = cells.columns.difference([*found.values(), *features.values()], sort=False)
    unused = [header for header in others if not _keep_other(part.rows, cells[header], job)]
    if not job and "post_edit" not in found and not label_columns(part.rows):
        problem = f"{origin} has no post-edit and no label among {listed(cells.columns, 12)}, so name one"
        raise unknown_columns(problem, "post_edit", cells, found)
    if unused:
        part.notes.append(f"Columns that were not used: {listed(unused, 12)}.")
    return part


def as_text(cells: pd.Series) -> pd.Series:
    """Whole numbers lose the ".0" that a gap in their column gives them."""
    text = cells.astype("str").fillna("")
    return text.str.removesuffix(".0") if is_numeric(cells) else text


def _totals(cells: pd.DataFrame, found: Mapping[str, str]) -> list[int]:
    """The last rows that say "Total" or the like, unless that is a segment's text or an editor's name."""
    footer, totals = cells.tail(_FOOTER_ROWS), set()
    if "source" in found:
        footer = footer[tidy(footer[found["source"]]).eq("") | tidy(footer[found["mt"]]).eq("")]
    for header in footer.select_dtypes("str").columns.difference([found.get("mt", "")]):
        named = footer[header][footer[header].str.strip().str.fullmatch(_TOTAL, case=False)]
        totals |= {row for row, word in named.items() if cells[header].eq(word).sum() == 1}
    return sorted(totals)


def _read_text(cells: pd.DataFrame, found: Mapping[str, str]) -> pd.DataFrame:
    rows = pd.DataFrame(index=cells.index)
    for name in ("language", "editor", "system", "document", *TEXTS):
        if name in found:
            text = as_text(cells[found[name]])
            rows[name] = text if name == "editor" else text.str.strip()  # merged names are reported later
    target = found.get("target_language")
    if target and "source_language" in found:
        pairs = _codes(cells[found["source_language"]]) + "-" + _codes(cells[target])
        rows["language"] = pairs.replace(f"{UNKNOWN}-{UNKNOWN}", "")
    elif target and "language" not in found:
        rows["language"] = _codes(cells[target])
    return rows


def _codes(languages: pd.Series) -> pd.Series:
    text = as_text(languages)
    return text.map({name: language_code(name) or UNKNOWN for name in text.unique()}).astype("str")


def _read_values(part: Part, cells: pd.DataFrame, found: Mapping[str, str]) -> None:
    rows, origin = part.rows, part.origin
    for name, header in found.items():
        column, notes = cells[header], list[str]()
        if name == "hter":
            rows[name], notes = read_hter(column, origin)
        elif name in TIME_COLUMNS:
            rows["seconds"], notes = read_seconds(column, origin, name, rows.get("source"))
        elif name in ("score", "mqm"):
            rows[name] = read_values(column, origin)
        elif name == "keystrokes":
            rows[name] = read_numbers(column, origin, whole=True)
            refuse(rows[name] < 0, column, origin, "is negative, which a count cannot be")
        elif name == "split":
            rows[name] = tidy(column).map(SPLITS).astype("str")
            refuse(rows[name].isna(), column, origin, "is none of train, dev and test")
        elif name == "tokenized":
            rows[name] = is_true(column)
        elif name == "simulated":
            part.simulated = bool(is_true(column).any())
        part.notes += notes


def _is_reworded(name: str, header: str, cells: pd.DataFrame, part: Part) -> bool:
    """Whether our `origin` or `match` differs from the job's own column, which is then kept beside it."""
    if name not in ("origin", "match"):
        return False
    theirs = as_text(cells[header]).str.removesuffix(".0")
    return header != name or not theirs.eq(as_text(part.rows[name])).all()


def _keep_other(rows: pd.DataFrame, cells: pd.Series, job: bool) -> bool:
    """Keep a job's own columns, and numbers that could be a label, under names that none of ours has."""
    name = str(cells.name).strip()
    values = cells if job else None if is_numbering(name) else numbers_if_any(cells)
    while name in (*rows.columns, *DERIVED, "skipped", *(("origin", "match") if job else STANDARD)):
        name += " (original)"
    if values is not None:
        rows[name] = values
    return values is not None
