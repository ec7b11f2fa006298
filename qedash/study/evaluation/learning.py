"""How much data an editor needs: their own model against the multitask one, as their rows grow."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from qedash import progress
from qedash.errors import QedashError
from qedash.gp import FastEngine
from qedash.stats.sizes import FEWEST_TO_CHOOSE
from qedash.storage import State
from qedash.study.design import Scope
from qedash.study.evaluation.curves import curve_scorer, holds_from
from qedash.study.study import Study

LEVEL_WITHIN = 0.01  # the gap in Pearson correlation within which two models count as level
_SIZES = (10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)
_DRAWS = 3  # of a small sample, whose luck would otherwise decide the curve
_MOST_COLLEAGUES = 15
_MOST_ROWS_PER_COLLEAGUE = 5_000


class _Arrays(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    tasks: np.ndarray  # 0 for the studied editor
    X_test: np.ndarray


@progress.reported
def learning_curve(study: Study, language: str, editor: str) -> pd.DataFrame:
    """Pearson correlation on one editor's test rows, for each `model` and number of their own `rows`.

    `keeps_up` marks the sizes from which their individual model stays level with the multitask one. The
    features are learned from colleagues alone, so the editor's withheld post-edits reach neither model.

    Parameters
    ----------
    study : Study
    language, editor : str
        Whose curve it is.
    """
    rows = study.rows_in(Scope((language,)))
    own = rows["editor"] == editor
    if not own.any():
        raise QedashError(f"The data has no {language} rows of {editor}.")
    first_row = int(np.flatnonzero(own)[0])  # stands for the name, which the cache may not hold
    state = study.cached("learning", (language, first_row), lambda: _curve(study, rows, own, editor))
    curve = state["curve"].assign(language=language, editor=editor)
    keeps_up = curve["rows"] >= (crossing_point(curve) or np.inf)
    return curve.assign(beats_chance=curve["pearson_lower"] > 0, keeps_up=keeps_up)


def crossing_point(curve: pd.DataFrame) -> int | None:
    """The number of own rows from which the individual model stays level with the multitask one."""
    pearson = curve.pivot(index="rows", columns="model", values="pearson")
    return holds_from(pearson["individual"] >= pearson["multitask"].fillna(-1) - LEVEL_WITHIN)


def _curve(study: Study, rows: pd.DataFrame, own: pd.Series, editor: str) -> State:
    selection, training = study.selection, ~rows["held_out"]
    random = np.random.default_rng(selection.seed)
    colleagues = rows[training & ~own]
    if own.all():
        raise QedashError("There is only one editor here, so there are no colleagues to learn from.")
    if len(colleagues) < FEWEST_TO_CHOOSE:
        raise QedashError(
            f"There is too little data: a curve needs {FEWEST_TO_CHOOSE} training rows of colleagues."
        )
    pool = _pool(rows[training & own], colleagues, random)
    if len(pool) < FEWEST_TO_CHOOSE:
        raise QedashError(
            f"There is too little data: a curve needs {FEWEST_TO_CHOOSE} training rows of {editor}."
        )
    test = rows[own & ~training]
    scorer = curve_scorer(test, selection.seed, editor)

    # Whatever is marked as held out here gets its features without teaching them.
    used = pd.concat([colleagues, pool, test])
    used["held_out"] = own | used["block"].isin(pool["block"])
    with progress.stage(0.3):
        features = study.features_from(used).frame()
    colleagues = _main_colleagues(colleagues, random)

    sizes = [size for size in _SIZES if 1.5 * size <= len(pool)] + [len(pool)]
    orders = [pool.index[random.permutation(len(pool))] for _ in range(_DRAWS)]
    samples = [
        order[:size] for size in sizes for order in orders[: _DRAWS if size < min(1_000, len(pool)) else 1]
    ]

    def points(sample: pd.Index) -> list[dict[str, object]]:
        chosen = rows.loc[sample.append(colleagues), ["editor", "y"]]
        arrays = _Arrays(
            features.loc[chosen.index].to_numpy(),
            chosen["y"].to_numpy(),
            pd.factorize(chosen["editor"])[0],
            features.loc[test.index].to_numpy(),
        )
        options = {"n_inducing": selection.inducing, "rank": selection.rank, "seed": selection.seed}
        means = study.executor.run(_train, options, arrays)
        return [{"rows": len(sample), "model": model} | scorer.pearson(mean) for model, mean in means.items()]

    draws = pd.DataFrame(point for pair in study.executor.each(points, samples) for point in pair)
    return {"curve": draws.groupby(["rows", "model"], as_index=False).mean().assign(n=len(test))}


def _pool(own: pd.DataFrame, colleagues: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """The editor's training rows, in few enough blocks to leave the features half of colleagues' rows."""
    shared = colleagues["block"][colleagues["block"].isin(own["block"])].value_counts(sort=False)
    shared = shared.sample(frac=1, random_state=random)
    return own[~own["block"].isin(shared.index[shared.cumsum() > len(colleagues) / 2])]


def _main_colleagues(colleagues: pd.DataFrame, random: np.random.Generator) -> pd.Index:
    """A sample of the busiest colleagues' rows, which bounds the cost of the curve's many fits."""
    counts = colleagues["editor"].value_counts(sort=False)
    busiest = colleagues.loc[colleagues["editor"].isin(counts.nlargest(_MOST_COLLEAGUES).index), "editor"]
    shuffled = busiest.sample(frac=1, random_state=random)
    return shuffled.groupby(shuffled).head(_MOST_ROWS_PER_COLLEAGUE).index


def _train(options: State, arrays: _Arrays) -> dict[str, np.ndarray]:
    X, y, tasks, X_test = arrays
    own, test_tasks = tasks == 0, np.zeros(len(X_test), int)
    alone = FastEngine(**options, kind="individual").fit(X[own], y[own], tasks[own])
    shared = FastEngine(**options).fit(X, y, tasks)
    return {"individual": alone.predict(X_test, test_tasks), "multitask": shared.predict(X_test, test_tasks)}
