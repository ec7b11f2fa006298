"""Which features matter: how much worse predictions get when one feature's values are shuffled."""

import numpy as np
import pandas as pd

from qedash import progress
from qedash.errors import QedashError
from qedash.features import describe_feature
from qedash.stats.intervals import Z90, standard_error
from qedash.stats.metrics import independent_units
from qedash.stats.sizes import FEWEST_TO_COMPARE
from qedash.storage import State
from qedash.study.relationships.team import Team
from qedash.study.study import Study

_MOST_ROWS = 2_000
_NEARLY_THE_SAME = 0.9


@progress.reported
def feature_importance(study: Study, language: str | None = None) -> pd.DataFrame:
    """One row a feature, or family of them: the relative `rise` in held-out squared error.

    It `matters` if the rise is clearly above 0.

    Parameters
    ----------
    study : Study
    language : str, optional
        A language pair, or `ALL_LANGUAGES`. The default is the first pair with several editors.
    """
    team = Team(study, language)
    frame = team.analysis(_measure)["features"]
    return frame.assign(matters=frame["rise_lower"] > 0).sort_values(
        "rise", ascending=False, ignore_index=True
    )


def _measure(team: Team) -> State:
    chosen = team.sample(np.flatnonzero(team.rows["held_out"]), _MOST_ROWS)
    rows = team.rows.iloc[chosen]
    y, tasks, groups = rows["y"].to_numpy(), rows["task"].to_numpy(), independent_units(rows)
    if rows["group"].nunique() < FEWEST_TO_COMPARE:
        raise QedashError(
            f"There is too little data to tell which features matter: that takes {FEWEST_TO_COMPARE} "
            "held-out "
            "segments."
        )
    gp = team.fit().gp
    design = team.study.design(team.spec.scope)
    X = design.X[chosen]
    intact = (gp.predict(X, tasks) - y) ** 2
    rng = np.random.default_rng(team.study.selection.seed)
    donors = np.arange(len(X))
    for own in pd.Series(tasks).groupby(tasks).indices.values():
        donors[own] = rng.permutation(own)  # within a task, or a feature would get the credit for its level
    features = []
    for columns in progress.each(_families(X), "Trying the model without each feature"):
        shuffled = X.copy()
        shuffled[:, columns] = X[np.ix_(donors, columns)]
        rises = ((gp.predict(shuffled, tasks) - y) ** 2 - intact) / max(intact.mean(), 1e-24)
        rise, margin = rises.mean(), Z90 * standard_error(rises, groups)
        name, *others = (design.names[column] for column in columns)
        meaning = describe_feature(name) + (f" (and {len(others)} like it)" if others else "")
        features.append((name, ", ".join(others), meaning, rise, rise - margin, rise + margin, len(X)))
    headers = ["feature", "shuffled_with", "meaning", "rise", "rise_lower", "rise_upper", "segments"]
    return {"features": pd.DataFrame(features, columns=headers)}


def _families(X: np.ndarray) -> list[np.ndarray]:
    """Columns that say nearly the same. Shuffled apart, they would describe segments that cannot exist."""
    from scipy.sparse.csgraph import connected_components

    count, family = connected_components(pd.DataFrame(X).corr().abs().to_numpy() >= _NEARLY_THE_SAME)
    return [np.flatnonzero(family == number) for number in range(count)]
