"""What a job would cost each editor of one language pair, in edits or in seconds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qedash import progress
from qedash.corpus.blocks import documents
from qedash.effort import EffortModel, PreparedJob
from qedash.effort.labels import word_counts
from qedash.effort.totals import JobErrors, Total
from qedash.errors import QedashError

_DRAWS = 200
_SAMPLE = 500  # segments that stand for a whole job


@dataclass(frozen=True, eq=False)
class Estimate:
    """One editor's expected effort on each segment of a job."""

    segments: pd.DataFrame  # what `predict` gives, and what `JobErrors.total` takes
    task: int  # -1 for an editor without a record
    record: int  # how many different segments of theirs the model learned from
    _errors: JobErrors
    _model_variance: float

    def total(self, chosen: np.ndarray | slice = slice(None)) -> Total:
        """Seconds, or edited words, of the whole job or of some of its segments."""
        return self._errors.total(self.segments.iloc[chosen], self.task, self._model_variance)


def estimate(
    model: EffortModel, rows: pd.DataFrame, editors: list[str]
) -> tuple[PreparedJob, dict[str, Estimate]]:
    """The job with its features, and each editor's estimate of it. `model` has one language pair."""
    pair, label = model.pair(model.languages[0]), model.label
    if not (pair.experience and pair.experience.job_errors):
        raise QedashError(
            "This model was saved by qedash 0.1, which did not keep what a forecast needs. Train it again "
            "with qedash train, or give the past work in its place."
        )
    job, words = model.prepare(rows), word_counts(rows)
    sample = job if len(rows) <= _SAMPLE else model.prepare(rows.sample(_SAMPLE, random_state=0))
    novelty = job.novelty
    traits = {
        "words": words,
        "document": document_numbers(rows),
        "unfamiliar": ~novelty["familiar"],
        "new_supplier": novelty["new_supplier"] != "",
    }
    estimates = {}
    for editor in progress.each(editors, "Forecasting for each editor"):
        segments, task = job.predict(editor), int(pair.tasks(pd.Series([editor]))[0])
        segments = segments.assign(expected=label.amounts(segments["prediction"], words), **traits)
        totals = label.amounts(sample.sample(editor, _DRAWS), word_counts(sample.table)).sum(axis=1)
        variance = totals.var() / totals.mean() ** 2 if totals.any() else 0.0
        record = int(pair.experience.records[task]) if task >= 0 else 0
        estimates[editor] = Estimate(segments, task, record, pair.experience.job_errors, variance)
    return job, estimates


def document_numbers(rows: pd.DataFrame) -> np.ndarray:
    """A number for each row's document. Rows that name none count as one document."""
    return documents(rows) + 1
