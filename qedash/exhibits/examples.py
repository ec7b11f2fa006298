"""Held-out segments: the words that were expected to change, beside what the editor really did."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from qedash.corpus import word_diff
from qedash.errors import QedashError
from qedash.exhibits.kinds import Exhibit, Note, Table
from qedash.plots.highlights import diff_html, risk_html, text_html
from qedash.stats.sizes import FEWEST_TO_SCORE
from qedash.study import Design, Study
from qedash.study.evaluation.ranking import ranked_segments
from qedash.study.testing import held_out_predictions

_FEW = 5
_HEADERS = {
    "editor": "Editor",
    "source": "Source",
    "mt": "MT, with likely edits",
    "post_edit": "What the editor did",
    "prediction": "Predicted",
    "lower": "From",
    "upper": "To",
    "actual": "Actual",
}


def segments(
    study: Study, language: str, editor: str = "", order: str = "hardest", search: str = ""
) -> Iterator[Exhibit]:
    predictions = _predictions(study, language)
    rows = ranked_segments(predictions, study.label, order, editor, search)
    if predictions["group"].nunique() < FEWEST_TO_SCORE:
        yield Note("There is too little data to check these predictions, so do not rely on them.", "warning")
    yield _table("Which words were expected to change, and which did?", study, language, rows)


def hardest_and_easiest(study: Study, language: str) -> Iterator[Exhibit]:
    for order in ("hardest", "easiest"):
        rows = ranked_segments(_predictions(study, language), study.label, order).drop_duplicates("group")
        yield _table(f"Segments predicted to be {order}", study, language, rows.head(_FEW))


def _predictions(study: Study, language: str) -> pd.DataFrame:
    if "mt" not in study.rows:
        raise QedashError("This data has feature values in place of text, so there are no segments to show.")
    return held_out_predictions(study, language)


def _table(title: str, study: Study, language: str, rows: pd.DataFrame) -> Table:
    design, (source, _, target) = study.design(study.main_spec(language).scope), language.partition("-")
    frame = rows[[name for name in _HEADERS if name in rows]].rename(columns=_HEADERS)
    style = ",.0f" if study.label.grows_with_length else ",.2f"
    words = "The darker an MT word, the likelier an edit was thought to be."
    if design.word_risk(rows.index[0]) is None:
        words = "Word highlights need post-edits to learn from, and the history or encoder features."
    if "post_edit" in rows:
        words += " The editor removed the struck-out words, wrote the blue ones and moved the dotted ones."
    return Table(
        title,
        frame,
        f"The model never saw these rows ({len(rows):,} in all). {words} "
        f"Figures are in {study.label.unit}, each prediction with its 90% interval.",
        columns=[header for header in frame if header not in ("From", "To")],
        formats={"Actual": style},
        markup={
            "Source": lambda row: text_html(row["Source"], source),
            _HEADERS["mt"]: partial(_highlighted, design, rows, target),
            _HEADERS["post_edit"]: partial(_changes, rows, target),
            "Predicted": partial(_with_interval, style),
        },
        page_size=10,
    )


def _highlighted(design: Design, rows: pd.DataFrame, language: str, row: pd.Series) -> str:
    risk = design.word_risk(row.name)
    if risk is None:
        return text_html(rows.at[row.name, "mt"], language)
    return risk_html(rows.at[row.name, "mt_tokens"].split(), risk, language)


def _changes(rows: pd.DataFrame, language: str, row: pd.Series) -> str:
    if not rows.at[row.name, "edits"]:
        return "–"
    diff = word_diff(rows.at[row.name, "mt_tokens"], rows.at[row.name, "post_edit_tokens"])
    return diff_html(diff.mt, diff.post_edit, language)


def _with_interval(style: str, row: pd.Series) -> str:
    return f"{row['Predicted']:{style}}<br><small>{row['From']:{style}} to {row['To']:{style}}</small>"
