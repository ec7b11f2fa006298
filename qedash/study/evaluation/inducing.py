"""Accuracy and training time against the number of inducing points: the paper's Figure 1."""

from functools import partial

import numpy as np
import pandas as pd

from qedash import progress
from qedash.errors import QedashError
from qedash.gp import FastEngine
from qedash.storage import State
from qedash.study.evaluation.curves import curve_scorer, holds_from
from qedash.study.fit import FitSpec, find_tasks, task_numbers
from qedash.study.study import Study
from qedash.study.testing import folds, tested_on, tested_rows

_SIZES = (5, 10, 20, 40, 80, 150, 300, 600, 1_200)  # they double, so the largest costs as much as the rest
_PAPER_SIZE = 300
_FLAT = 0.005  # the gain in Pearson correlation that is not worth more inducing points


@progress.reported
def inducing_curve(study: Study, language: str | None = None) -> pd.DataFrame:
    """The main model's Pearson correlation and training `seconds` for each number of `inducing` points.

    `enough` marks where the curve flattens. It is read off the test rows, so it is advice: no model uses it.

    Parameters
    ----------
    study : Study
    language : str, optional
        A language pair. The default is the first.
    """
    spec = study.main_spec(language or study.languages[0])
    state = study.cached("inducing", spec.scope.languages, lambda: _curve(study, spec))
    curve = state["curve"]
    pearson = curve.set_index("inducing")["pearson"].fillna(-1)
    enough = holds_from(pearson >= pearson.iloc[-1] - _FLAT)
    return curve.assign(
        beats_chance=curve["pearson_lower"] > 0,
        enough=curve["inducing"] == enough,
        selected=curve["inducing"] == study.selection.inducing,
    )


def _curve(study: Study, spec: FitSpec) -> State:
    (language,), selected = spec.scope.languages, study.selection.inducing
    test = tested_rows(study, spec.scope)
    scorer = curve_scorer(test, study.selection.seed, language)
    # The reference engine's fits share no work, and large ones take hours.
    largest = selected if study.selection.engine == "gpy" else max(selected, _PAPER_SIZE)
    training_rows = int((~study.rows_in(spec.scope)["held_out"]).sum())
    largest = min(largest, training_rows)
    sizes = sorted({size for size in _SIZES if 1.5 * size < largest} | {min(selected, largest), largest})
    means, seconds = zip(
        *study.executor.each(partial(_predictions, spec, sizes), folds(study, language)), strict=True
    )
    predicted = pd.concat(means).loc[test.index]
    curve = pd.DataFrame(
        {"model": spec.model, "language": language, "inducing": size, "n": len(test)}
        | scorer.pearson(predicted[size].to_numpy())
        | {"seconds": took, "every_row": size == training_rows, "tested_on": tested_on(study, language)}
        for size, took in zip(sizes, np.mean(seconds, axis=0), strict=True)
    )
    if curve["pearson"].isna().all():
        raise QedashError("The predictions never vary, so there is no curve to draw.")
    return {"curve": curve}


def _predictions(spec: FitSpec, sizes: list[int], study: Study) -> tuple[pd.DataFrame, list[float]]:
    """A column of predictions for one fold's held-out rows at each size, and the time that each fit took."""
    rows = study.rows_in(spec.scope)
    test = rows["held_out"].to_numpy()
    if study.selection.engine == "gpy":
        fits = study.fits([FitSpec(spec.model, spec.scope, inducing=size) for size in sizes])
        trained = [(fit.gaussian.mean, fit.seconds) for fit in fits]
    else:
        X = study.design(spec.scope).X
        tasks = task_numbers(find_tasks(rows[~test], spec), rows, spec)
        gp = FastEngine(rank=study.selection.rank, seed=study.selection.seed, kind=spec.model)
        data = X, rows["y"].where(~test).to_numpy(), tasks, test
        trained = study.executor.run(_train, gp, sizes, *data)
    means, seconds = zip(*trained, strict=True)
    return pd.DataFrame(np.column_stack(means), rows.index[test], sizes), list(seconds)


def _train(
    gp: FastEngine,
    sizes: list[int],
    X: np.ndarray,
    y: np.ndarray,
    tasks: np.ndarray,
    test: np.ndarray,
) -> list[tuple[np.ndarray, float]]:
    """For each size, the predictions for the test rows and what that fit would take alone."""
    path = gp.fit_path(X[~test], y[~test], tasks[~test], sizes)
    return [(model.predict(X[test], tasks[test]), model.seconds_) for model in path]
