"""Each editor's level (how much they edit) and noise (how far single segments stray from the prediction)."""

import math

import numpy as np
import pandas as pd

from qedash import progress
from qedash.effort.labels import Label, word_counts
from qedash.stats.intervals import Z90, standard_error, with_interval
from qedash.stats.multiple_tests import beyond_chance
from qedash.stats.sizes import FEWEST_TO_COMPARE, TOO_FEW
from qedash.storage import State
from qedash.study.fit import Fit
from qedash.study.relationships.team import Team
from qedash.study.study import Study

HIGHEST, LOWEST = "highest", "lowest"
ABOVE, BELOW, UNCLEAR = "above average", "below average", "not clearly apart"

_NOTABLE_SHARE = 0.05  # of the team's level; with enough data, a gap that matters to nobody is significant
_COMMON_SEGMENTS = 600
_DRAWS = 200
_MOST_OWN_ROWS = 4_000


@progress.reported
def editor_profiles(study: Study, language: str | None = None) -> pd.DataFrame:
    """One row an editor: `level` and `noise`, each with `_lower` and `_upper` (90%), and the raw `observed`.

    The level is the effort predicted for one set of segments, so a hard assignment does not raise it.
    `verdict` sets it against the team's average. `level_extreme` and `noise_extreme` mark the highest and
    the lowest editor where their difference is beyond chance.

    Parameters
    ----------
    study : Study
    language : str, optional
        A language pair, or `ALL_LANGUAGES`. The default is the first pair with several editors.
    """
    team = Team(study, language)
    state = team.analysis(_measure)
    profiles, label = team.named(state["profiles"]), study.label
    profiles = profiles.assign(
        level_unit=label.comparable_unit,
        noise_unit="times more or less" if label.grows_with_length else label.unit,
        verdict=_against_average(profiles, label),
        level_extreme=_extremes(profiles, "level"),
        noise_extreme=_extremes(profiles, "noise"),
    )
    return profiles.sort_values("level", ascending=False, ignore_index=True)


def _extremes(profiles: pd.DataFrame, column: str) -> pd.Series:
    """The highest and the lowest, if they are further apart than chance puts the extremes of this many."""
    ends = pd.Series("", profiles.index)
    top, bottom = profiles[column].idxmax(), profiles[column].idxmin()
    margins = (profiles[f"{column}_upper"] - profiles[f"{column}_lower"])[[top, bottom]] / 2
    gap = profiles[column][top] - profiles[column][bottom]
    if beyond_chance(gap, np.hypot(*margins), math.comb(profiles[column].count(), 2)):
        ends[[top, bottom]] = [HIGHEST, LOWEST]
    return ends


def _against_average(profiles: pd.DataFrame, label: Label) -> np.ndarray:
    """In a large team somebody always stands out by chance, so the bar rises with the team's size."""
    level, count = profiles["level"], profiles["level"].count()
    gap, squares = level - level.mean(), ((profiles["level_upper"] - profiles["level_lower"]) / 2) ** 2
    margin = np.sqrt(squares * (1 - 2 / count) + squares.mean() / count)  # the average is unsure too
    visible = level.map(label.rough) != label.rough(level.mean())  # 9% cannot be called clearly below 9%
    clear = beyond_chance(gap, margin, count) & (gap.abs() > _NOTABLE_SHARE * abs(level.mean())) & visible
    return np.select([level.isna(), clear & (gap > 0), clear], [TOO_FEW, ABOVE, BELOW], UNCLEAR)


def _measure(team: Team) -> State:
    team.require_comparable()
    fit, X = team.fit(), team.features()
    rows = team.rows[["language", "task", "group", "y", "actual"]].assign(words=word_counts(team.rows))
    common = {
        language: team.sample(positions, _COMMON_SEGMENTS)
        for language, positions in rows.groupby("language").indices.items()
    }
    per_word = team.study.label.grows_with_length
    weights = rows["words"].to_numpy() if per_word else np.ones(len(rows))
    profiles = []
    by_task = rows.iloc[team.training].groupby("task").indices
    for task, own in progress.each(by_task.items(), "Measuring each editor's level and noise"):
        language = fit.tasks["language"][task]
        profile = {"task": task, "language": language, "segments": team.sizes[task]}
        if team.sizes[task] >= FEWEST_TO_COMPARE:
            own, shared = team.training[own], common[language]
            profile["observed"] = rows["actual"].iloc[own].sum() / weights[own].sum()
            profile |= _level(fit, task, X[shared], rows["words"].to_numpy()[shared], weights[shared].sum())
            own = team.sample(own, _MOST_OWN_ROWS)
            profile |= _noise(fit, X[own], rows.iloc[own], per_word)
        profiles.append(profile)
    return {"profiles": pd.DataFrame(profiles)}


def _level(fit: Fit, task: int, X: np.ndarray, words: np.ndarray, total_weight: float) -> dict[str, float]:
    tasks, predictor = np.full(len(X), task), fit.predictor
    level = predictor.report(predictor.gaussian(X, tasks, words))["prediction"].sum() / total_weight
    lower = upper = np.nan
    if hasattr(fit.gp, "sample"):
        draws = predictor.sample(X, tasks, words, _DRAWS, task).sum(axis=1) / total_weight
        lower, upper = level + np.quantile(draws - draws.mean(), [0.05, 0.95])
    return with_interval("level", level, lower, upper)


def _noise(fit: Fit, X: np.ndarray, rows: pd.DataFrame, as_factor: bool) -> dict[str, float]:
    """The root mean square of leave-one-out errors. Its interval assumes no particular shape of them."""
    y = rows["y"].to_numpy()
    squared = pd.Series(y - fit.gp.leave_one_out(X, y, rows["task"].to_numpy()).mean) ** 2
    variance = max(squared.mean(), 1e-24)
    relative_error = standard_error(squared.to_numpy(), rows["group"].to_numpy()) / variance
    ends = np.sqrt(variance * np.exp(np.array([0, -Z90, Z90]) * relative_error))
    return with_interval("noise", *(np.exp(ends) if as_factor else ends))
