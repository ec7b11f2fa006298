"""How long a new job will take, what it will cost, and who should do which part."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from qedash.exhibits.kinds import Exhibit, Figure, Table, Text
from qedash.plots.highlights import risk_html, text_html
from qedash.plots.job_forecast import plot_job_forecast
from qedash.study import Study, planning

_FORMATS = {"edit_rate": ".0%", "hours": ",.2f", "minutes": ",.1f", "cost": ",.2f"}


def job_forecast(estimated: planning.EstimatedJob, terms: planning.Terms) -> Iterator[Exhibit]:
    result = planning.plan_job(estimated, terms)
    yield Text("The forecast", result.findings)
    yield Figure(
        "How much work is it for each editor?",
        plot_job_forecast,
        result.editors,
        "Each bar is one editor doing the whole job. Where ranges overlap, either could be lower.",
    )
    yield _table("Each editor alone", result.editors)
    if len(result.editors) > 1:
        yield _table(
            "The split that finishes soonest", result.split, "Segments are numbered in the job's order."
        )
    yield _table(
        "Segments, hardest first",
        result.segments,
        "Darker words are more likely to be edited. Figures are for the editor named.",
        source=lambda row: text_html(str(row["Source"]), row["Language"].partition("-")[0]),
        mt=partial(_highlighted, estimated),
    )
    yield Text("Good to know", [*estimated.job.notes, *result.notes])


def track_record(study: Study) -> Iterator[Exhibit]:
    jobs = planning.backtest(study, size=50)
    errors = planning.backtest_errors(jobs)
    yield Table(
        "Forecasts of past work, 50 segments a job",
        jobs.rename(columns=_header),
        f"On held-out jobs from your own data ({len(jobs):,} of them), forecast hours were off by "
        f"{errors['forecast']:.1%} on average, one words-per-hour rate for everybody by "
        f"{errors['flat_rate']:.1%}, and a rate for each editor by {errors['editor_rate']:.1%}. "
        f"The likely range held the real hours in {errors['coverage']:.0%} of them.",
    )


def _header(name: str) -> str:
    return "MT" if name == "mt" else name.replace("_", " ").capitalize()


def _table(title: str, frame: pd.DataFrame, sentence: str = "", **markup: Any) -> Table:
    """Each figure shares a cell with its likely range. Columns that say the same throughout are hidden."""
    markup |= {name: partial(_with_range, name) for name in _FORMATS}
    alike = [
        name
        for name in ("language", "document", "system", "origin", "match")
        if name in frame and frame[name].nunique() < 2
    ]
    shown = [name for name in frame if name not in alike and not name.endswith(("_lower", "_upper"))]
    return Table(
        title,
        frame.rename(columns=_header),
        sentence,
        columns=[_header(name) for name in shown],
        markup={_header(name): cell for name, cell in markup.items()},
    )


def _with_range(name: str, row: pd.Series) -> str:
    value, lower, upper = (row.get(_header(name + end)) for end in ("", "_lower", "_upper"))
    style = _FORMATS[name]
    if pd.isna(value):
        return "–"
    likely = (
        ""
        if pd.isna(lower)
        else f'<br><small style="white-space:nowrap">{lower:{style}} to {upper:{style}}</small>'
    )
    return f"<b>{value:{style}}</b>{likely}"


def _highlighted(estimated: planning.EstimatedJob, row: pd.Series) -> str:
    language, risk = row["Language"].partition("-")[2], estimated.word_risk(row.name)
    if risk is None:
        return text_html(str(row["MT"]), language)
    return risk_html(estimated.job.table.at[row.name, "mt_tokens"].split(), risk, language)
