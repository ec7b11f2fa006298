"""Whether the predictions and their intervals can be taken at face value."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from qedash.exhibits.kinds import Exhibit, Figure, Table
from qedash.phrases import rounded
from qedash.plots.coverage import plot_coverage
from qedash.plots.predicted_effort import plot_predicted_effort
from qedash.stats.intervals import LEVEL
from qedash.stats.sizes import FEWEST_TO_COMPARE, TOO_FEW
from qedash.study import Study
from qedash.study.evaluation.reliability import HOLDS, NARROW, WIDE, reliability
from qedash.study.testing import tested_on

_VERDICTS = {
    NARROW: "That is too few: treat the intervals as a little narrow.",
    WIDE: "That is more than promised, so they err on the safe side.",
    HOLDS: "That is what they promise.",
}
_HEADERS = {
    "editor": "Editor",
    "n": "Held-out sources",
    "covered": "Inside the 90% interval",
    "lower": "At least",
    "upper": "At most",
    "width": "Mean width",
}


def calibration(study: Study, language: str) -> Iterator[Exhibit]:
    """Whether the predictions and intervals of `study` came true in the pair `language`."""
    unit = study.label.unit
    found = study.remember(("reliability", language), lambda: reliability(study, language))
    yield Figure(
        "Does a predicted effort come true on average?",
        partial(plot_predicted_effort, unit=unit),
        found.by_effort,
        _describe_effort(found.by_effort, unit),
    )
    usual = found.by_level.set_index("promised").loc[LEVEL]
    yield Figure(
        "Do the intervals keep their promise?",
        plot_coverage,
        found.by_level,
        f"The 90% intervals held the true value for {usual['covered']:.1%} of the held-out segments, from "
        f"{tested_on(study, language)}. "
        f"{_VERDICTS[usual['verdict']]} Points on the diagonal keep their promise exactly.",
    )
    yield Table(
        "Do they hold for every editor?",
        found.by_editor[list(_HEADERS)].rename(columns=_HEADERS),
        _describe_editors(found.by_editor),
        formats={_HEADERS[name]: ".0%" for name in ("covered", "lower", "upper")},
    )


def _describe_editors(by_editor: pd.DataFrame) -> str:
    covered = by_editor["covered"][by_editor["verdict"] != TOO_FEW]
    if covered.empty:
        return (
            f"No editor has the {FEWEST_TO_COMPARE} held-out segments that it takes to judge their intervals."
        )
    return (
        f"Among editors with at least {FEWEST_TO_COMPARE} held-out segments, the 90% intervals held between "
        f"{covered.min():.0%} and {covered.max():.0%} of the time."
    )


def _describe_effort(by_effort: pd.DataFrame, unit: str) -> str:
    low, high = (by_effort[["prediction", "actual"]].iloc[end].map(rounded) for end in (0, -1))
    if len(by_effort) == 1:
        return f"Predictions averaged {low['prediction']} {unit}, and the truth {low['actual']}."
    return (
        f"Segments with the lowest predictions ({low['prediction']} {unit}) came out at {low['actual']} on "
        f"average, and those with the highest ({high['prediction']}) at {high['actual']}. The band is the "
        "typical 90% interval for one segment."
    )
