"""Whether the predictions and their intervals held on the held-out rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from qedash.errors import QedashError
from qedash.stats.intervals import LEVEL, share_interval
from qedash.stats.sizes import FEWEST_TO_COMPARE, TOO_FEW
from qedash.study.study import Study
from qedash.study.testing import held_out_predictions, in_each_fold

NARROW, WIDE, HOLDS = "too narrow", "too wide", "holds"

_COVERAGES = (0.5, 0.6, 0.7, 0.8, LEVEL, 0.95)
_ROWS_PER_BAND = 30
_MOST_BANDS = 10


@dataclass(frozen=True, eq=False)
class Reliability:
    by_level: pd.DataFrame  # promised, covered, lower, upper, n, verdict
    by_editor: pd.DataFrame  # editor, covered, lower, upper, n, width, verdict
    by_effort: pd.DataFrame  # prediction, actual, lower, upper, covered, n


def reliability(study: Study, language: str) -> Reliability:
    rows = held_out_predictions(study, language)
    if (sources := rows["group"].nunique()) < FEWEST_TO_COMPARE:
        raise QedashError(
            f"There is too little data to check the intervals: that takes {FEWEST_TO_COMPARE} different "
            "held-out "
            f"segments, and there are {sources}."
        )
    rows = rows.assign(
        covered=_inside(rows["actual"], rows["lower"], rows["upper"]), width=rows["upper"] - rows["lower"]
    )

    by_level = []
    for promised in _COVERAGES:
        ends = in_each_fold(study, language, partial(_intervals, language, promised)).loc[rows.index]
        covered = _inside(rows["actual"], ends["lower"], ends["upper"]).mean()
        by_level.append({"promised": promised, "covered": covered, "n": sources})

    by_editor = rows.groupby("editor", as_index=False).agg(
        covered=("covered", "mean"), n=("group", "nunique"), width=("width", "mean")
    )
    bands = min(_MOST_BANDS, len(rows) // _ROWS_PER_BAND)
    band = pd.qcut(rows["prediction"].rank(method="first"), bands, labels=False)
    by_effort = rows.groupby(band).agg(
        **{name: (name, "mean") for name in ("prediction", "actual", "lower", "upper", "covered")},
        n=("actual", "size"),
    )
    return Reliability(
        _judged(pd.DataFrame(by_level)),
        _judged(by_editor.sort_values("n", ascending=False, ignore_index=True)),
        by_effort.reset_index(drop=True),
    )


def _intervals(language: str, coverage: float, study: Study) -> pd.DataFrame:
    fit = study.fit(study.main_spec(language))
    return fit.predictor.report(fit.gaussian, coverage).set_axis(fit.predictions.index)


def _inside(actual: pd.Series, lower: pd.Series, upper: pd.Series) -> pd.Series:
    return (actual >= lower) & (actual <= upper)


def _judged(shares: pd.DataFrame) -> pd.DataFrame:
    """An interval and a verdict on each share that was `covered`, where `n` counts distinct sources."""
    lower, upper = share_interval(shares["covered"], shares["n"])
    promised = shares.get("promised", LEVEL)
    rules = {
        TOO_FEW: shares["n"] < FEWEST_TO_COMPARE,
        NARROW: upper < promised - 0.01,
        WIDE: lower > promised + 0.01,
    }
    return shares.assign(
        lower=lower, upper=upper, verdict=np.select(list(rules.values()), list(rules), HOLDS)
    )
