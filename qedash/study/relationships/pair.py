"""Two editors side by side: the effort predicted for each on the same segments."""

import numpy as np
import pandas as pd

from qedash import progress
from qedash.effort.labels import word_counts
from qedash.errors import QedashError
from qedash.stats.sizes import FEWEST_TO_COMPARE
from qedash.study.relationships.team import Team
from qedash.study.study import Study

_MOST_SEGMENTS = 600
_BUSIEST = 4


@progress.reported
def compare_editors(study: Study, first: str, second: str, language: str | None = None) -> pd.DataFrame:
    """One row a segment, with each editor's predicted effort, those where they differ most coming first.

    Time and keystrokes are per word. `beyond_level` is the difference that remains once their usual gap is
    taken off. Across language pairs, the segments are sources that both have, each with its own MT.

    Parameters
    ----------
    study : Study
    first, second : str
        The two editors, named as `correlations` names them.
    language : str, optional
        As for `correlations`.
    """
    team = Team(study, language)
    team.require_comparable()
    fit = team.fit()
    tasks = pd.Index(fit.tasks["name"]).get_indexer([first, second])
    for name, task in zip((first, second), tasks, strict=True):
        if task < 0:
            raise QedashError(f"There is no {name} among these editors.")
        if team.sizes[task] < FEWEST_TO_COMPARE:
            raise QedashError(
                f"There is too little data to compare {name}: {team.sizes[task]} training segments."
            )
    if first == second:
        raise QedashError("Choose two different editors to compare.")
    X = team.features()
    positions = _same_segments(team, *fit.tasks["language"][tasks])
    efforts = []
    for task, chosen in zip(tasks, positions, strict=True):
        words = word_counts(team.rows.iloc[chosen])
        gaussian = fit.predictor.gaussian(X[chosen], np.full(len(chosen), task), words)
        effort = fit.predictor.report(gaussian)["prediction"].to_numpy()
        efforts.append(study.label.comparable(effort, words))
    difference = efforts[0] - efforts[1]
    pair = study.with_text(team.rows[["language"]].iloc[positions[0]], ["source", "mt"])
    pair = pair.assign(
        first=first,
        second=second,
        first_effort=efforts[0],
        second_effort=efforts[1],
        beyond_level=difference - difference.mean(),
        unit=study.label.comparable_unit,
    )
    return pair.sort_values("beyond_level", key=np.abs, ascending=False, ignore_index=True)


def cell_of(cells: pd.DataFrame, names: tuple[str, str] | None = None) -> pd.Series:
    """The row of `correlations` for two names. Without two that it has: the least alike of the busiest."""
    if names and len(named := cells[(cells["first"] == names[0]) & (cells["second"] == names[1])]):
        return named.iloc[0]
    same = cells["first"] == cells["second"]
    busiest = cells[same].nlargest(_BUSIEST, "first_segments")["first"]
    pairs = cells[~same & cells["first"].isin(busiest) & cells["second"].isin(busiest)]
    return pairs.sort_values(["upper", "correlation"]).iloc[0]


def _same_segments(team: Team, first_language: str, second_language: str) -> list[np.ndarray]:
    """Row positions for each of the two, aligned by source text."""
    languages, groups = team.rows["language"], team.rows["group"].to_numpy()
    candidates = [np.flatnonzero(languages == language) for language in (first_language, second_language)]
    _, *found = np.intersect1d(groups[candidates[0]], groups[candidates[1]], return_indices=True)
    if len(found[0]) < FEWEST_TO_COMPARE:
        raise QedashError(
            f"{first_language} and {second_language} share too few source texts to be compared segment by "
            "segment."
        )
    chosen = team.sample(np.arange(len(found[0])), _MOST_SEGMENTS)
    return [rows[index[chosen]] for rows, index in zip(candidates, found, strict=True)]
