"""How long a new job will take, what it will cost, and who should do which part."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd
import param

from qedash.app.components.notice import Notice
from qedash.app.components.upload import Upload
from qedash.app.jobs import Job
from qedash.app.mapping import ColumnMapping
from qedash.app.page import Page
from qedash.app.results import Figure, Note, Result, Table, Text
from qedash.corpus import Corpus, load
from qedash.corpus.export import table_bytes
from qedash.errors import QedashError
from qedash.plots.highlights import risk_html, text_html
from qedash.plots.job_forecast import plot_job_forecast
from qedash.progress import Progress
from qedash.study import Study, planning
from qedash.study.planning.thresholds import HTER_RETRANSLATE

_FORMATS = {"edit_rate": ".0%", "hours": ",.2f", "minutes": ",.1f", "cost": ",.2f"}
_NO_JOB = (
    "Drop a new job above: CAT-tool files that are pre-translated with MT, or a table with source and mt "
    "columns. You get hours, cost, a split among editors, and the hardest segments."
)


class ForecastPage(Page):
    team = param.ListSelector(default=[], label="Editors (all if empty)")
    split = param.Selector(
        objects={title: name for name, title in planning.SPLITS.items()}, label="Split the job"
    )
    hourly_rate = param.Number(label="Hourly rate")
    words_per_hour = param.Number(label="Words per hour, if no times")
    light = param.Number(label="Light review up to (%; 0: off)")
    retranslate = param.Number(default=100 * HTER_RETRANSLATE, label="Retranslate over (%)")

    job = param.ClassSelector(class_=Corpus, doc="The latest job that could be read.")

    _latest: tuple[object, planning.EstimatedJob] | None = None

    def prepare(self, study: Study) -> None:
        self._latest = None
        self.offer("team", [*sorted(study.rows["editor"].unique()), planning.NEW_EDITOR])

    def build(self) -> list[Any]:
        self.upload = Upload(label="Drop a job here, or click to choose its files")
        names = ("team", "split", "hourly_rate", "words_per_hour", "light", "retranslate")
        self._downloads = self.controls(
            self.download("Download for Excel", "forecast.xlsx", partial(self.export, ".xlsx")),
            self.download("Download segments as CSV", "forecast.csv", partial(self.export, ".csv")),
        )
        self._downloads.visible = False
        self.mapping = ColumnMapping()
        self.reading = Notice(self._read_job)
        self._attempt: Job | None = None
        self.upload.param.watch(lambda _: self._read_job(), "paths")
        self.mapping.param.watch(lambda columns: self._read_job(columns.new), "columns", onlychanged=False)
        self.jobs.param.watch(self._mask_again, "hide_names")
        return [
            self.upload,
            self.reading,
            self.mapping,
            self.controls(*names[:3]),
            self.controls(*names[3:]),
            self._downloads,
            self.section(self.forecast, "job", *names),
            self.section(
                self.track_record,
                button="Check on past work",
                invitation="How good are these forecasts? Try them on past work whose hours are known.",
            ),
        ]

    def forecast(self, study: Study, progress: Progress) -> Iterator[Result]:
        if self.job is None:
            yield Note(_NO_JOB)
            return
        terms = self._terms()
        estimated = self._estimated(study, progress)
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

    def track_record(self, study: Study, progress: Progress) -> Iterator[Result]:
        jobs = planning.backtest(study, size=50, progress=progress)
        yield Table(
            "Forecasts of past work, 50 segments a job",
            jobs.rename(columns=_header),
            planning.describe_backtest(jobs),
        )

    def export(self, suffix: str, study: Study, progress: Progress) -> bytes:
        return table_bytes(
            planning.plan_job(self._estimated(study, progress), self._terms()).tables(suffix), suffix
        )

    def _read_job(self, columns: Mapping[str, str] | None = None) -> None:
        """The earlier job stays until this one has been read."""
        if self._attempt:
            self._attempt.cancel()
        paths = list(self.upload.paths)

        def follow(attempt: Job) -> None:
            self._attempt = attempt
            self.reading.follow(attempt, retry="Resume")
            self.mapping.offer(attempt.error)

        def take(job: Corpus) -> None:
            self.job, self._downloads.visible = job, True

        self.jobs.start(
            lambda progress: [load(*paths, columns=columns, job=True, progress=progress)], take, follow
        )

    def _mask_again(self, _: param.parameterized.Event) -> None:
        if self._attempt and self._attempt.status == "failed":
            self._read_job()

    def _terms(self) -> planning.Terms:
        if self.retranslate is None:
            raise QedashError("Fill in the edit rate over which to retranslate; 100 means never.")
        light = self.light / 100 if self.light else None
        rates = self.hourly_rate or None, self.words_per_hour or None
        return planning.Terms(*rates, self.split, light, self.retranslate / 100)

    def _estimated(self, study: Study, progress: Progress) -> planning.EstimatedJob:
        """The slow half, kept so that a new rate or split shows at once."""
        job, team, latest = self.job, list(self.team), self._latest
        if job is None:
            raise QedashError(_NO_JOB)
        if latest is None or latest[0] != (study, job, team):
            self._latest = latest = (study, job, team), planning.estimate_job(study, job, team, progress)
        return latest[1]


def _header(name: str) -> str:
    return "MT" if name == "mt" else name.replace("_", " ").capitalize()


def _table(title: str, frame: pd.DataFrame, sentence: str = "", **markup: Any) -> Table:
    """Each figure shares a cell with its likely range. Columns that say the same throughout are hidden."""
    markup |= {name: partial(_with_range, name) for name in _FORMATS}
    alike = [
        name for name in ("language", "document", "system") if name in frame and frame[name].nunique() < 2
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
