"""What each kind of run predicts for the held-out rows of its language pair."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from qedash import progress
from qedash.cache import cached
from qedash.effort.calibration import Calibration, Gaussian
from qedash.effort.labels import word_counts
from qedash.hashing import content_hash
from qedash.storage import State
from qedash.study.baselines import Outcome, Problem
from qedash.study.design import Scope
from qedash.study.evaluation.settings import Run
from qedash.study.fit import Fit
from qedash.study.model_types import MODEL_TYPES
from qedash.study.study import Study
from qedash.study.testing import folds

COLUMNS = ["mean", "variance", "prediction", "lower", "upper"]

_MOST_CROSS_PREDICTIONS = 1_000_000  # setting 4 costs editors times rows; beyond this it samples sources
_FEWEST_SAMPLED_ROWS = 2_000
_MOST_EDITOR_COLUMNS = 50


class Entry(NamedTuple):
    """One bar to be: a run's predictions, under the index of the rows that they are for."""

    run: Run
    predictions: pd.DataFrame
    note: str = ""
    trained_on: str = ""


def entries(study: Study, run: Run, rows: pd.DataFrame) -> Iterator[Entry]:
    """The run's predictions for these held-out rows: one entry, or in setting 4 one for each editor."""
    shares = {fold: rows[fold.rows["held_out"].loc[rows.index]] for fold in folds(study, run.language)}
    by_fold = [
        {entry.trained_on: entry for entry in _in_one_fold(fold, run, own)}
        for fold, own in progress.each(shares.items())
        if len(own)
    ]
    for trained_on, first in by_fold[0].items():
        if all(trained_on in found for found in by_fold):
            joined = pd.concat(found[trained_on].predictions for found in by_fold)
            yield first._replace(predictions=joined.loc[rows.index.intersection(joined.index)])


def _in_one_fold(study: Study, run: Run, rows: pd.DataFrame) -> Iterator[Entry]:
    if MODEL_TYPES[run.model].oracle_of:
        yield Entry(
            run, _oracle(study, run, rows), "An oracle sees the finished work, so it is only a yardstick."
        )
    elif learner := MODEL_TYPES[run.model].learner:
        yield _baseline(study, run, learner)
    elif run.spec and run.setting.number == 4:
        yield from _each_editors_model(study, run, study.fit(run.spec), rows)
    elif run.spec:
        yield Entry(run, study.fit(run.spec).predictions.loc[rows.index, COLUMNS], run.note)


def _each_editors_model(study: Study, run: Run, fit: Fit, rows: pd.DataFrame) -> Iterator[Entry]:
    note, affordable = run.note, max(_MOST_CROSS_PREDICTIONS // len(fit.tasks), _FEWEST_SAMPLED_ROWS)
    if len(rows) > affordable:
        sizes = rows["group"].value_counts(sort=False).sample(frac=1, random_state=study.selection.seed)
        rows = rows[rows["group"].isin(sizes.index[sizes.cumsum() - sizes < affordable])]
        note = "Individual models are scored on a random sample of the test set's sources."
    design = study.design(fit.spec.scope)
    X, words = design.X[design.rows.index.get_indexer(rows.index)], word_counts(rows)
    step = f"{run.language}: trying each editor's model on everyone"
    for task, editor in enumerate(progress.each(fit.tasks["editor"], step)):
        gaussian = fit.predictor.gaussian(X, np.full(len(X), task), words)
        yield Entry(run, fit.predictor.report(gaussian).set_axis(rows.index), note, editor)


def _baseline(study: Study, run: Run, learner: Callable[[Problem], Outcome]) -> Entry:
    """Train a baseline, and calibrate it as the Gaussian processes are, so that all metrics compare."""
    design = study.design(Scope((run.language,)))
    rows, label, test = design.rows, study.label, design.rows["held_out"].to_numpy()
    editors = np.empty((len(rows), 0))
    if MODEL_TYPES[run.model].told_editor:
        editors = _editor_columns(rows, test)
    X = np.hstack([design.X, editors])
    y, words = rows["y"].to_numpy()[~test], word_counts(rows)
    problem = Problem(
        X[~test], y, rows["block"].to_numpy()[~test], X[test], editors.shape[1], study.selection.seed
    )

    def train() -> State:
        return study.executor.run(learner, problem)._asdict()

    key = content_hash("baseline", run.model, *problem)
    outcome = Outcome(**cached(key, train))
    checked_y = y[outcome.checked_rows]
    variance = max(np.mean((checked_y - outcome.checked) ** 2), 1e-12)

    def gaussian(mean: np.ndarray, words: np.ndarray) -> Gaussian:
        return Gaussian(mean, np.full(len(mean), variance), np.full(len(mean), -1), words)

    checked = gaussian(outcome.checked, words[~test][outcome.checked_rows])
    calibration = Calibration.learn(label, label.bounds(y), checked, checked_y)
    predicted = gaussian(outcome.predicted, words[test])
    ends = (calibration.expected(predicted), *calibration.interval(predicted))
    columns = (predicted.mean, predicted.variance, *(label.to_reported(end, words[test]) for end in ends))
    return Entry(run, pd.DataFrame(np.column_stack(columns), rows.index[test], COLUMNS), outcome.note)


def _editor_columns(rows: pd.DataFrame, test: np.ndarray) -> np.ndarray:
    """An indicator for each editor; for a large team, each editor's mean training label in its place."""
    editor, names = pd.factorize(rows["editor"])
    if len(names) <= _MOST_EDITOR_COLUMNS:
        return np.eye(len(names))[editor]
    y = rows["y"].where(~test)
    level = (y.groupby(editor).transform("mean") - y.mean()) / (y.std() or 1.0)
    return level.fillna(0.0).to_numpy()[:, None]


def _oracle(study: Study, run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """The label itself, or another label on the straight line that maps it to this one in training."""
    mean, seen = rows["y"].to_numpy(), MODEL_TYPES[run.model].oracle_of
    if seen != "y":
        training = study.rows_in(Scope((run.language,))).query("not held_out")
        line = np.linalg.lstsq(np.vander(training[seen], 2), training["y"])[0]
        mean = np.polyval(line, rows[seen].to_numpy())
    prediction = study.label.to_reported(mean, word_counts(rows))
    return pd.DataFrame({"mean": mean, "prediction": prediction}, rows.index).reindex(columns=COLUMNS)
