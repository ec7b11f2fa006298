"""Who gains most from sharing: the multitask model against each editor's own, on held-out segments."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qedash import progress
from qedash.errors import QedashError
from qedash.stats.intervals import Z90, with_interval
from qedash.stats.metrics import is_constant
from qedash.stats.multiple_tests import beyond_chance
from qedash.stats.significance import pairwise
from qedash.stats.sizes import FEWEST_TO_SCORE, TOO_FEW
from qedash.storage import State
from qedash.study.relationships.team import Team
from qedash.study.study import Study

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
    specs = [replace(team.spec, model="individual"), team.spec]
    alone, shared = (fit.gaussian for fit in team.study.fits(specs))
    held_out = team.rows.loc[team.rows["held_out"], ["y", "group"]]
    means = np.column_stack([alone.mean, shared.mean])
    gains = []
    for task, size in enumerate(progress.each(team.sizes, "Comparing shared and separate models")):
        own = shared.tasks == task
        y, groups = held_out["y"].to_numpy()[own], held_out["group"].to_numpy()[own]
        gains.append({"task": task, "segments": size} | _gain(y, means[own], groups))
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


def _gain(y: np.ndarray, means: np.ndarray, groups: np.ndarray) -> dict[str, float]:
    """The interval is the one that Williams's test implies, so it agrees with the stars on the bars."""
    if len(np.unique(groups)) < FEWEST_TO_SCORE or any(map(is_constant, (y, *means.T))):
        return {}
    alone, shared = np.corrcoef(y, means.T)[0, 1:]
    test = pairwise(y, means, groups).iloc[0]
    margin = Z90 * test["difference"] / test["t"] if test["t"] else 0.0
    gain = shared - alone
    return {"alone": alone, "shared": shared} | with_interval("gain", gain, gain - margin, gain + margin)
