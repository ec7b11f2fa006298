"""Who gains most from sharing: the multitask model against each editor's own, on held-out segments."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qedash import progress
from qedash.errors import QedashError
from qedash.stats.intervals import Z90, with_interval
from qedash.stats.metrics import is_constant, within_folds
from qedash.stats.multiple_tests import beyond_chance
from qedash.stats.significance import pairwise_on
from qedash.stats.sizes import FEWEST_TO_SCORE, TOO_FEW
from qedash.storage import State
from qedash.study.design import Scope
from qedash.study.relationships.team import Team
from qedash.study.study import Study
from qedash.study.testing import in_each_fold, tested_rows

GAINS, LOSES, UNCLEAR = "gains", "loses", "cannot tell"


@progress.reported
def sharing_gains(study: Study, language: str | None = None) -> pd.DataFrame:
    """One row an editor: Pearson `alone` and `shared`, and the `gain` with its 90% interval.

    The `verdict` names a gain or loss only if it is significant even allowing for the number of editors.

    Parameters
    ----------
    study : Study
    language : str, optional
        A language pair, or `ALL_LANGUAGES`. The default is the first pair with several editors.
    """
    team = Team(study, language)
    state = team.analysis(_measure)
    return team.named(state["gains"]).sort_values("gain", ascending=False, ignore_index=True)


def _measure(team: Team) -> State:
    team.require_comparable()
    gains = []
    rows = pd.concat(_tested(team, language) for language in team.spec.scope.languages)
    for task, size in enumerate(progress.each(team.sizes, "Comparing shared and separate models")):
        own = rows[team.rows["task"].loc[rows.index] == task]
        gains.append({"task": task, "segments": size} | _gain(own))
    frame = pd.DataFrame(gains)
    if "gain" not in frame:
        raise QedashError(
            f"There is too little data to tell who gains from sharing: that takes {FEWEST_TO_SCORE} held-out "
            "segments of varying effort for an editor."
        )
    gain = frame["gain"]
    clear = beyond_chance(gain, frame["gain_upper"] - gain, gain.count())
    frame["verdict"] = np.select([gain.isna(), clear & (gain > 0), clear], [TOO_FEW, GAINS, LOSES], UNCLEAR)
    return {"gains": frame}


def _tested(team: Team, language: str) -> pd.DataFrame:
    """One language pair's held-out rows, with what each model predicts: `alone` and `shared`."""

    def predict(fold: Study) -> pd.DataFrame:
        alone, shared = fold.fits([replace(team.spec, model="individual"), team.spec])
        both = pd.DataFrame({"alone": alone.predictions["mean"], "shared": shared.predictions["mean"]})
        return both[shared.predictions["language"] == language]

    return tested_rows(team.study, Scope((language,)))[["y", "group", "block", "fold"]].join(
        in_each_fold(team.study, language, predict)
    )


def _gain(rows: pd.DataFrame) -> dict[str, float]:
    """The interval is the one that Williams's test implies, so it agrees with the stars on the bars."""
    if rows["group"].nunique() < FEWEST_TO_SCORE:
        return {}
    columns = [within_folds(rows[name].to_numpy(), rows) for name in ("y", "alone", "shared")]
    if any(map(is_constant, columns)):
        return {}
    alone, shared = np.corrcoef(columns)[0, 1:]
    test = pairwise_on(rows, rows[["alone", "shared"]].to_numpy()).iloc[0]
    margin = Z90 * test["difference"] / test["t"] if test["t"] else 0.0
    gain = shared - alone
    return {"alone": alone, "shared": shared} | with_interval("gain", gain, gain - margin, gain + margin)
