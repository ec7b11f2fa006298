"""Accuracy against the number of inducing points, and against an editor's amount of data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from qedash.exhibits.kinds import Exhibit, Figure, Table
from qedash.plots.inducing_curve import plot_inducing_curve
from qedash.plots.learning_curve import plot_learning_curve
from qedash.study import Study
from qedash.study.evaluation import inducing_curve, learning_curve
from qedash.study.evaluation.learning import LEVEL_WITHIN

_WIDE_BAND = 0.15
_HEADERS = {
    "inducing": "Inducing points",
    "pearson": "Pearson",
    "pearson_lower": "Lower bound (90%)",
    "pearson_upper": "Upper bound (90%)",
    "seconds": "Training seconds",
    "selected": "Your setting",
}


def inducing_points(study: Study, language: str) -> Iterator[Exhibit]:
    curve = inducing_curve(study, language)
    enough, largest = curve[curve["enough"]].iloc[0], curve.iloc[-1]
    reached = (
        f"a Pearson correlation of {enough['pearson']:.3f} after {_duration(enough['seconds'])} of training"
    )
    if largest["enough"]:
        title = f"Accuracy is still rising at {enough['inducing']:,} inducing points"
        more = (
            "there are no more training segments" if largest["every_row"] else "raise the setting to try more"
        )
        finding = f"The most that were tried give {reached}; {more}."
    else:
        title = f"{enough['inducing']:,} inducing points are enough"
        finding = (
            f"{enough['inducing']:,} points give {reached}; {largest['inducing']:,} give "
            f"{largest['pearson']:.3f} after {_duration(largest['seconds'])}, which is no real gain."
        )
    yield Figure(
        title if curve["beats_chance"].any() else "No number of inducing points beats chance here",
        plot_inducing_curve,
        curve,
        "Inducing points are the typical segments through which the model sums up its training data: more "
        f"of them keep more detail and take longer. {finding} The band is a 90% interval. Tested on "
        f"{largest['tested_on']}. This is advice "
        "read off the test segments, and it changes none of your settings.",
    )
    yield Table(
        f"The {curve['model'].iloc[0]} model at each size",
        curve.rename(columns=_HEADERS),
        columns=list(_HEADERS.values()),
        formats={"Training seconds": ".2f"},
    )


def learning(study: Study, language: str, editor: str) -> Iterator[Exhibit]:
    curve = learning_curve(study, language, editor)
    if curve["keeps_up"].any():
        crossing = curve["rows"][curve["keeps_up"]].min()
        title = f"A model of {editor} alone keeps up from about {crossing:,} segments"
        verdict = (
            f"From {crossing:,} segments on, the individual model is no more than {LEVEL_WITHIN} behind."
        )
    else:
        title = f"A model of {editor} alone has not caught up by {curve['rows'].max():,} segments"
        verdict = (
            f"The individual model does not stay within {LEVEL_WITHIN} of the multitask one at any size "
            "tried."
        )
    first, last = (_scores_at(curve, rows) for rows in curve["rows"].agg(["min", "max"]))
    wide = (curve["pearson_upper"] - curve["pearson_lower"]).min() > _WIDE_BAND
    yield Figure(
        title if curve["beats_chance"].any() else f"No model is clearly better than chance for {editor}",
        plot_learning_curve,
        curve,
        "The individual model is trained on this editor's segments only; the multitask model on colleagues' "
        f"too. They score {first} segments, and {last}. {verdict} Bands are 90% intervals on "
        f"{curve['n'].iloc[0]:,} test "
        f"segments.{' They are wide, so take this as a rough guide.' * bool(wide)}",
    )


def _duration(seconds: float) -> str:
    return "under 0.1 s" if seconds < 0.1 else f"{seconds:.1f} s"


def _scores_at(curve: pd.DataFrame, rows: int) -> str:
    pearson = curve[curve["rows"] == rows].set_index("model")["pearson"][["individual", "multitask"]]
    alone, shared = ("undefined" if np.isnan(value) else f"{value:.3f}" for value in pearson)
    return f"{alone} against {shared} with {rows:,}"
