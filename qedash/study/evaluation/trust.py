"""How far the main model's predictions can be trusted, judged within each editor's work."""

import math
from dataclasses import dataclass

from qedash.effort.labels import word_counts
from qedash.stats.metrics import CONSTANT, Scorer, is_constant
from qedash.stats.sizes import FEWEST_TO_QUOTE, FEWEST_TO_SCORE, TOO_FEW
from qedash.study.evaluation.leaders import CHANCE
from qedash.study.study import Study
from qedash.study.testing import held_out_predictions, tested_on

_GRADES = {"strong": 0.7, "good": 0.5, "rough": 0.3, "weak": 0.0}


@dataclass(frozen=True)
class Trust:
    verdict: str  # a grade from strong to weak, or CHANCE, CONSTANT or TOO_FEW
    segments: int  # held out
    sources: int
    editors: int
    tested_on: str
    pearson: float = math.nan
    coverage: float = math.nan
    best_quarter: float = math.nan  # the real effort of the quarter that was predicted best
    worst_quarter: float = math.nan

    @property
    def quotable(self) -> bool:
        return self.sources >= FEWEST_TO_QUOTE


def trust(study: Study, language: str) -> Trust:
    rows, label = held_out_predictions(study, language), study.label
    counts = len(rows), rows["group"].nunique(), rows["editor"].nunique(), tested_on(study, language)
    if counts[1] < FEWEST_TO_SCORE:
        return Trust(TOO_FEW, *counts)
    if is_constant(rows["y"].to_numpy(float)):
        return Trust(CONSTANT, *counts)
    # Knowing who edits more would pass for skill, so each editor's own average is taken off.
    by_editor = rows.groupby(["editor", "fold"])
    centred = rows.assign(**rows[["y", "mean"]] - by_editor[["y", "mean"]].transform("mean"))
    scores = Scorer(centred).score(centred)
    # By the low end of the interval, so that scant data earns no praise.
    grade = next((grade for grade, least in _GRADES.items() if scores["pearson_lower"] > least), CHANCE)
    efforts = rows.assign(
        real=label.comparable(rows["actual"], word_counts(rows)), rank=by_editor["mean"].rank(pct=True)
    )
    quarters = [efforts.query(side)["real"].mean() for side in ("rank <= 0.25", "rank > 0.75")]
    best, worst = quarters[::-1] if label.high_is_good else quarters
    return Trust(grade, *counts, scores["pearson"], scores["coverage"], best, worst)
