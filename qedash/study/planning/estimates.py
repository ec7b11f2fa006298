"""What a job would cost each editor of one language pair, in edits or in seconds."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qedash import progress
from qedash.corpus.names import editor_key
from qedash.effort import PreparedJob
from qedash.effort.calibration import Gaussian
from qedash.effort.labels import word_counts
from qedash.errors import QedashError
from qedash.storage import State
from qedash.study import Study
from qedash.study.planning.anchor import Anchor
from qedash.study.planning.totals import JobErrors, Total
from qedash.study.relationships.team import Team

_LATEST_ROWS = 4_000  # of each editor, for measuring errors
_DRAWS = 200
_SAMPLE = 500  # segments that stand for a whole job, or for the team's past work


def study_for(study: Study, language: str, label: str, *, hold_out: bool) -> Study | None:
    """The same data and settings for one language pair and label, or None where too few rows have it."""
    selection = replace(
        study.selection, label=label, languages=(language,), models=("multitask",), engine="fast"
    )
    narrowed = Study(study.corpus, selection, hold_out=hold_out, executor=study.executor)
    try:
        return narrowed if len(narrowed.rows) else None
    except QedashError:
        return None


@dataclass(frozen=True, eq=False)
class Estimate:
    """One editor's expected effort on each segment of a job."""

    segments: pd.DataFrame  # prediction, lower, upper; expected (the amount that adds up), words, document
    task: int  # -1 for an editor without a record
    record: int  # how many different segments of theirs the model learned from
    _errors: JobErrors
    _model_variance: float

    def total(self, chosen: np.ndarray | slice = slice(None)) -> Total:
        """Seconds, or edited words, of the whole job or of some of its segments."""
        return self._errors.total(self.segments.iloc[chosen], self.task, self._model_variance)


class Estimator:
    """A trained model with the measure of its errors. `study` has one language pair, and hter or seconds."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._fit = study.fit(study.main_spec(study.languages[0]))
        self._model = study.model()
        measured = study.cached("job errors", None, self._measure)
        self._errors, self._anchor = JobErrors(**measured["errors"]), Anchor(**measured["anchor"])
        self._records = Team(study, study.languages[0]).sizes
        self._tasks = {editor_key(name): task for task, name in enumerate(self._fit.tasks["editor"])}

    def estimate(self, rows: pd.DataFrame, editors: list[str]) -> tuple[PreparedJob, dict[str, Estimate]]:
        """The job with its features, and each editor's estimate of it."""
        job = self._model.prepare(rows)
        sample = job if len(rows) <= _SAMPLE else self._model.prepare(rows.sample(_SAMPLE, random_state=0))
        estimates = {}
        for editor in progress.each(editors, "Forecasting for each editor"):
            estimates[editor] = self._estimate(job, sample, editor)
        return job, estimates

    def _estimate(self, job: PreparedJob, sample: PreparedJob, editor: str) -> Estimate:
        task, words = self._tasks.get(editor_key(editor), -1), word_counts(job.table)
        segments = job.predict(editor)[["prediction", "lower", "upper"]]
        factor = self._anchor.correction(self._amounts(segments["prediction"], words), task)
        segments = (factor * segments).clip(upper=1.0 if self.study.label.is_share else None)
        segments = segments.join(self._amounts(segments["prediction"], words))
        totals = sample.sample(editor, _DRAWS) @ self._amount_per_unit(word_counts(sample.table))
        variance = totals.var() / totals.mean() ** 2 if totals.any() else 0.0
        variance += (np.log(factor) / 2) ** 2  # what the anchor took out may have been real
        segments = segments.assign(document=document_numbers(job.table))
        record = int(self._records[task]) if task >= 0 else 0
        return Estimate(segments, task, record, self._errors, variance)

    def _amounts(self, predictions: pd.Series, words: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame({"expected": predictions * self._amount_per_unit(words), "words": words})

    def _amount_per_unit(self, words: np.ndarray) -> np.ndarray:
        return words if self.study.label.is_share else np.ones(len(words))

    def _measure(self) -> State:
        design, predictor = self.study.design(self._fit.spec.scope), self._fit.predictor
        progress.report("Measuring how errors add up over a job")
        training = np.flatnonzero(~design.rows["held_out"])
        age = design.rows.iloc[training].groupby("editor").cumcount(ascending=False)
        latest = training[age < _LATEST_ROWS]
        rows, X = design.rows.iloc[latest], design.X[latest]
        tasks, words = self._fit.task_of(rows), word_counts(rows)
        mean, variance, noise = predictor.gp.leave_one_out(X, rows["y"].to_numpy(), tasks)
        left_out = predictor.report(Gaussian(mean, variance + noise, tasks, words))
        past = self._amounts(left_out["prediction"], words).assign(
            task=tasks,
            document=document_numbers(rows),
            amount=rows["actual"].to_numpy() * self._amount_per_unit(words),
        )

        # An editor with a short record is measured on the team's segments.
        team = np.random.default_rng(0).permutation(len(rows))[:_SAMPLE]
        usual = []
        for task in [*range(tasks.max() + 1), -1]:
            progress.report("Measuring each editor's usual rate")
            own = past[tasks == task]
            if len(own) < _SAMPLE / 4:
                gaussian = predictor.gaussian(X[team], np.full(len(team), task), words[team])
                own = self._amounts(predictor.report(gaussian)["prediction"], words[team])
            usual.append(own)
        anchor = Anchor.fit(past, usual, design.rows["group"].iloc[training].nunique())
        return {"errors": vars(JobErrors.fit(past)), "anchor": vars(anchor)}


def document_numbers(rows: pd.DataFrame) -> np.ndarray:
    """A number for each row's document. Rows that name none count as one document."""
    if "document" not in rows:
        return np.zeros(len(rows), dtype=int)
    return pd.factorize(rows["document"], use_na_sentinel=False)[0]
