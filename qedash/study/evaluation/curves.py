"""What the inducing-point curve and the learning curve share."""

import pandas as pd

from qedash.errors import QedashError
from qedash.phrases import with_name
from qedash.stats.metrics import Scorer, is_constant
from qedash.stats.sizes import FEWEST_TO_SCORE


def curve_scorer(rows: pd.DataFrame, seed: int, whose: str) -> Scorer:
    """A scorer of rows on which a correlation is defined, checked before many models are trained."""
    if (sources := rows["group"].nunique()) < FEWEST_TO_SCORE:
        raise QedashError(
            f"There is too little data: a curve needs {FEWEST_TO_SCORE} different source texts to test on, "
            f"and there are {sources}{with_name(' for {}', whose)}."
        )
    if is_constant(rows["y"].to_numpy(float)):
        raise QedashError(
            f"The label never varies in the test rows{with_name(' of {}', whose)}, so there is no curve."
        )
    return Scorer(rows, seed=seed)


def holds_from(condition: pd.Series) -> int | None:
    """The first size in the index from which the condition is true at every size, if there is one."""
    for_good = condition[::-1].cummin()[::-1]
    return int(for_good.idxmax()) if for_good.any() else None
