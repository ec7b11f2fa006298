"""How long a new job will take, what it will cost, and who should do which part."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import param

from qedash.app.components.notice import Notice
from qedash.app.components.upload import Upload
from qedash.app.jobs import Job
from qedash.app.mapping import ColumnMapping
from qedash.app.page import Page
from qedash.corpus import Corpus, load
from qedash.corpus.export import table_bytes
from qedash.errors import QedashError
from qedash.exhibits import Exhibit, Note
from qedash.exhibits.forecast import job_forecast, track_record
from qedash.progress import Callback
from qedash.study import Study, planning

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
    retranslate = param.Number(default=100 * planning.Terms.retranslate, label="Retranslate over (%)")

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
            self.exhibit(
                track_record,
                button="Check on past work",
                invitation="How good are these forecasts? Try them on past work whose hours are known.",
            ),
        ]

    def forecast(self, study: Study, progress: Callback) -> Iterator[Exhibit]:
        if self.job is None:
            yield Note(_NO_JOB)
        else:
            terms = self._terms()
            yield from job_forecast(self._estimated(study), terms)

    def export(self, suffix: str, study: Study) -> bytes:
        return table_bytes(planning.plan_job(self._estimated(study), self._terms()).tables(suffix), suffix)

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

        self.jobs.start(lambda: [load(*paths, columns=columns, job=True)], take, follow)

    def _mask_again(self, _: param.parameterized.Event) -> None:
        if self._attempt and self._attempt.status == "failed":
            self._read_job()

    def _terms(self) -> planning.Terms:
        if self.retranslate is None:
            raise QedashError("Fill in the edit rate over which to retranslate; 100 means never.")
        light = self.light / 100 if self.light else None
        rates = self.hourly_rate or None, self.words_per_hour or None
        return planning.Terms(*rates, self.split, light, self.retranslate / 100)

    def _estimated(self, study: Study) -> planning.EstimatedJob:
        """The slow half, kept so that a new rate or split shows at once."""
        job, team, latest = self.job, list(self.team), self._latest
        if job is None:
            raise QedashError(_NO_JOB)
        if latest is None or latest[0] != (study, job, team):
            self._latest = latest = (study, job, team), planning.estimate_job(study, job, team)
        return latest[1]
