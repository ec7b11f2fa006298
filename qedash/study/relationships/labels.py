"""How far the labels (edit rate, time, keystrokes, scores) agree on which segments were hard."""

from itertools import combinations

import numpy as np
import pandas as pd

from qedash import progress
from qedash.effort.labels import LABELS, available_labels
from qedash.errors import QedashError
from qedash.stats.intervals import correlation_interval
from qedash.stats.sizes import FEWEST_TO_COMPARE
from qedash.study.relationships.team import Team
from qedash.study.study import Study

_MOST_LABELS = 5
_MOST_ROWS = 100_000
_CLOSE_FROM = 0.7

CLOSE, PARTIAL, UNSURE = "close", "partial", "cannot tell"


@progress.reported
def label_agreement(study: Study, language: str | None = None) -> pd.DataFrame:
    """One row for each two labels: their rank `correlation` within editors, a 90% interval and a `verdict`.

    Scores are turned round, so that a positive value always means agreement on what is hard.

    Parameters
    ----------
    study : Study
    language : str, optional
        A language pair, or `ALL_LANGUAGES`. The default is the first pair with several editors.
    """
    team = Team(study, language)
    rows = team.rows.iloc[team.sample(np.arange(len(team.rows)), _MOST_ROWS)]
    labels = available_labels(rows.filter(study.corpus.table.columns))
    # A user's own numeric columns may be ids or dates: only the chosen one is known to measure effort.
    labels = [label for label in labels if label.name in LABELS or label == study.label][:_MOST_LABELS]
    if len(labels) < 2:
        raise QedashError("The data has only one measure of effort, so there are no labels to compare.")
    efforts = pd.DataFrame(index=rows.index)
    for label in labels:
        usable = label.usable_rows(rows.filter([label.name, "words"]))[0]
        efforts[label.title] = -usable["y"] if label.high_is_good else usable["y"]
    pairs = []
    for titles in progress.each(list(combinations(efforts, 2)), "Comparing the labels"):
        both = efforts[list(titles)].dropna()
        editors = rows["task"][both.index]
        ranks = both.groupby(editors).rank(pct=True)
        ranks -= ranks.groupby(editors).transform("mean")
        sources = rows["group"][both.index].nunique()
        if sources >= FEWEST_TO_COMPARE and (ranks.std() > 1e-9).all():
            pairs.append((*titles, sources, ranks.corr().iloc[0, 1]))
    if not pairs:
        raise QedashError(
            f"There is too little data to compare the labels: that takes {FEWEST_TO_COMPARE} different "
            "segments on which two of them vary."
        )
    frame = pd.DataFrame(pairs, columns=["first", "second", "segments", "correlation"])
    frame["correlation_lower"], frame["correlation_upper"] = correlation_interval(
        frame["correlation"], frame["segments"]
    )
    lower = frame["correlation_lower"]
    frame["verdict"] = np.select([lower >= _CLOSE_FROM, lower > 0], [CLOSE, PARTIAL], UNSURE)
    return frame.sort_values("correlation", ascending=False, ignore_index=True)
