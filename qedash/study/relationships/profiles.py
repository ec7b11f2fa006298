"""Each editor's level (how much they edit) and noise (how far single segments stray from the prediction)."""

import math
from typing import Any

import numpy as np
import pandas as pd

from qedash import progress
from qedash.effort.calibration import Gaussian
from qedash.effort.labels import Label, word_counts
from qedash.stats.intervals import Z90, mean_errors, normal_score, student_margin, with_interval
from qedash.stats.multiple_tests import beyond_chance
from qedash.stats.sizes import FEWEST_TO_COMPARE, TOO_FEW
from qedash.storage import State
from qedash.study.fit import Fit
from qedash.study.relationships.team import Team
from qedash.study.study import Study

HIGHEST, LOWEST = "highest", "lowest"
ABOVE, BELOW, UNCLEAR = "above average", "below average", "not clearly apart"

_NOTABLE_SHARE = 0.05  # of the team's level; with enough data, a gap that matters to nobody is significant
_COMMON_SEGMENTS = 4_000
_DRAWS = 200
_DRAWN_SEGMENTS = 300
_MOST_OWN_ROWS = 4_000


@progress.reported
def editor_profiles(study: Study, language: str | None = None) -> pd.DataFrame:
    """One row an editor: `level` and `noise`, each with `_lower` and `_upper` (90%), and the raw `observed`.

    The level is the editor's mean effort to be expected on the language pair's segments, as their features
    describe them, so a hard assignment does not raise it. What else makes a document hard counts as chance.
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
    noise = profiles["noise"]
    profiles = profiles.assign(
        level_unit=label.comparable_unit,
        noise_unit="times more or less" if label.grows_with_length else label.unit,
        verdict=_against_average(profiles, label),
        level_extreme=_extremes(profiles, "level", _compared(profiles["level"], label)),
        noise_extreme=_extremes(
            profiles, "noise", np.log(np.log(noise) if label.grows_with_length else noise)
        ),
    )
    shown = profiles.drop(columns=["level_error", "level_freedom", "noise_error", "noise_freedom"])
    return shown.sort_values("level", ascending=False, ignore_index=True)


def _compared(level: Any, label: Label) -> Any:
    """On the scale of its standard error. Times and keystrokes err by a factor."""
    return level if label.log_offset is None else np.log(level + label.log_offset)


def _extremes(profiles: pd.DataFrame, column: str, values: pd.Series) -> pd.Series:
    """The highest and the lowest, if they are further apart than chance puts the extremes of this many."""
    ends, pair = pd.Series("", profiles.index), [values.idxmax(), values.idxmin()]
    variances, freedoms = profiles[f"{column}_error"][pair] ** 2, profiles[f"{column}_freedom"][pair]
    t = (values.max() - values.min()) / np.sqrt(variances.sum(skipna=False))
    if beyond_chance(normal_score(t, freedoms.min()), Z90, math.comb(values.count(), 2)):
        ends[pair] = [HIGHEST, LOWEST]
    return ends


def _against_average(profiles: pd.DataFrame, label: Label) -> np.ndarray:
    """In a large team somebody always stands out by chance, so the bar rises with the team's size."""
    level, count, variances = profiles["level"], profiles["level"].count(), profiles["level_error"] ** 2
    gap, compared = level - level.mean(), _compared(level, label)
    error = np.sqrt(variances * (1 - 2 / count) + variances.mean() / count)  # the average is unsure too
    t = (compared - _compared(level.mean(), label)) / error
    sure = beyond_chance(normal_score(t, profiles["level_freedom"]), Z90, count)
    visible = level.map(label.rough) != label.rough(level.mean())  # 9% cannot be called clearly below 9%
    clear = sure & (gap.abs() > _NOTABLE_SHARE * abs(level.mean())) & visible
    return np.select([level.isna(), clear & (gap > 0), clear], [TOO_FEW, ABOVE, BELOW], UNCLEAR)


def _measure(team: Team) -> State:
    team.require_comparable()
    fit, X, label = team.fit(), team.features(), team.study.label
    rows = team.rows[["language", "task", "group", "block", "y", "actual"]].assign(
        words=word_counts(team.rows), position=np.arange(len(X))
    )
    common = {
        language: rows.iloc[team.sample(positions, _COMMON_SEGMENTS)].assign(population=len(positions))
        for language, positions in rows.groupby("language").indices.items()
    }
    editors = pd.DataFrame(
        {"task": fit.tasks.index, "language": fit.tasks["language"], "segments": team.sizes}
    )
    enough = np.flatnonzero(team.sizes >= FEWEST_TO_COMPARE)
    by_task = rows.iloc[team.training].groupby("task").indices
    levels, errors = [], []
    for task in progress.each(enough.tolist(), "Measuring each editor's level and noise"):
        own = team.training[by_task[task]]
        levels.append(_level(team, task, rows.iloc[own], common[editors["language"][task]]))
        errors.append(_left_out_errors(fit, X, rows.iloc[team.sample(own, _MOST_OWN_ROWS)]))
    left_out = pd.concat(errors)
    tasks = np.searchsorted(enough, left_out["task"])
    # Within a single document there is no luck in who got which.
    blocks = left_out["block" if left_out["block"].nunique() > 1 else "group"].to_numpy()
    measured = _with_level_intervals(pd.DataFrame(levels), left_out, tasks, blocks, label).assign(
        **_noises(left_out["error"].to_numpy() ** 2, tasks, blocks, label.grows_with_length)
    )
    return {"profiles": editors.join(measured.set_axis(enough))}


def _level(team: Team, task: int, own: pd.DataFrame, common: pd.DataFrame) -> dict[str, float]:
    """The editor's own mean, moved by what the model expects of the change to the common segments.

    The model's own level is shrunk towards the team, and is off by whatever the model cannot fit. Both
    faults cancel in a difference.
    """
    predictor, X, label = team.fit().predictor, team.features(), team.study.label

    def weights(rows: pd.DataFrame) -> np.ndarray:
        return rows["words"].to_numpy() if label.grows_with_length else np.ones(len(rows))

    def expected(rows: pd.DataFrame) -> np.ndarray:
        tasks, words = np.full(len(rows), task), rows["words"].to_numpy()
        gaussian = Gaussian(
            predictor.gp.predict(X[rows["position"]], tasks), np.zeros(len(rows)), tasks, words
        )
        return label.to_reported(predictor.calibration.expected(gaussian), words)

    observed, on_common = own["actual"].sum() / weights(own).sum(), expected(common)
    before, after = expected(own).sum() / weights(own).sum(), on_common.sum() / weights(common).sum()
    slope = 1 if label.log_offset is None else 1 / (after + label.log_offset)  # of `_compared`
    spread = slope * np.std(on_common - after * weights(common)) / weights(common).mean()
    return {
        "observed": observed,
        "rows": len(own),
        "level": _compared(observed, label) + _compared(after, label) - _compared(before, label),
        "move_variance": _move_variance(
            team, task, own["position"].to_numpy(), common["position"].to_numpy()
        ),
        "sample_variance": spread**2 * (1 / len(common) - 1 / common["population"].iloc[0]),
    }


def _move_variance(team: Team, task: int, own: np.ndarray, common: np.ndarray) -> float:
    """The model's doubt about how the task's means on two sets of rows differ."""
    gp = team.fit().gp
    if not hasattr(gp, "sample"):
        return np.nan
    here, there = team.sample(own, _DRAWN_SEGMENTS), team.sample(common, _DRAWN_SEGMENTS)
    X = team.features()[np.concatenate([here, there])]
    draws = gp.sample(X, np.full(len(X), task), _DRAWS, task)
    before, after = np.split(draws - draws.mean(axis=0), [len(here)], axis=1)
    from_sampling = sum(  # the draws are on fewer rows than the means
        side.var(axis=1).mean() * (1 / side.shape[1] - 1 / len(whole))
        for side, whole in [(before, own), (after, common)]
    )
    return max(np.var(after.mean(axis=1) - before.mean(axis=1)) - from_sampling, 0)


def _left_out_errors(fit: Fit, X: np.ndarray, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with their `error` on the model's scale, and their `pull` on the editor's level."""
    y, tasks, words = (rows[name].to_numpy() for name in ("y", "task", "words"))
    mean, variance, _ = fit.gp.leave_one_out(X[rows["position"]], y, tasks)
    pull = y - mean
    if fit.predictor.label.grows_with_length:  # long segments weigh more, and a slow one more than its log
        true = words * np.exp(y)
        expected = words * np.exp(fit.predictor.calibration.expected(Gaussian(mean, variance, tasks, words)))
        pull = true / true.mean() - expected / expected.mean()
    return rows.assign(error=y - mean, pull=pull)


def _with_level_intervals(
    levels: pd.DataFrame, left_out: pd.DataFrame, tasks: np.ndarray, blocks: np.ndarray, label: Label
) -> pd.DataFrame:
    error, freedom, design_effect = mean_errors(left_out["pull"].to_numpy(), tasks, blocks)
    design_effect = np.maximum(design_effect, 1)
    # A large editor's errors are a sample. The other rows add precision within blocks, but no more blocks.
    own = error**2 * (1 - (1 - np.bincount(tasks) / levels["rows"]) / design_effect)
    move = levels["move_variance"] * design_effect  # the model knows nothing of blocks
    error = np.sqrt(own + move + levels["sample_variance"]).to_numpy()
    level, margin = levels["level"].to_numpy(), student_margin(error, freedom)
    ends = np.array([level, level - margin, level + margin])
    ends = label.to_reported(np.clip(ends, *label.bounds(left_out["y"].to_numpy())), np.ones(1))
    return levels[["observed"]].assign(
        **with_interval("level", *ends), level_error=error, level_freedom=freedom
    )


def _noises(
    squared: np.ndarray, tasks: np.ndarray, blocks: np.ndarray, as_factor: bool
) -> dict[str, np.ndarray]:
    """The root mean square of leave-one-out errors. Its interval assumes no particular shape of them."""
    variance = np.maximum(np.bincount(tasks, squared) / np.bincount(tasks), 1e-24)
    error, freedom, _ = mean_errors(squared / variance[tasks] / 2, tasks, blocks)  # of the log of the root
    margin = student_margin(error, freedom)
    ends = np.sqrt(variance) * np.exp([np.zeros_like(margin), -margin, margin])
    interval = with_interval("noise", *(np.exp(ends) if as_factor else ends))
    return interval | {"noise_error": error, "noise_freedom": freedom}
