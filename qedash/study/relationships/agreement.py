"""Agreement that needs no model: between editors who worked on the same segments."""

import numpy as np
import pandas as pd

from qedash import progress
from qedash.errors import QedashError
from qedash.stats.intervals import correlation_interval
from qedash.stats.sizes import FEWEST_TO_COMPARE
from qedash.storage import State
from qedash.study.relationships.matrix import correlations
from qedash.study.relationships.team import Team
from qedash.study.study import Study

_MOST_SCORE_VALUES = 11  # with more, a label is a measurement, and exact agreement on it means little


@progress.reported
def observed_agreement(study: Study, language: str | None = None) -> pd.DataFrame:
    """One row for each two editors who share enough segments: their `observed` and `learned` correlation.

    Parameters
    ----------
    study : Study
    language : str, optional
        A language pair, or `ALL_LANGUAGES`. The default is the first pair with several editors.
    """
    team = Team(study, language)
    cells = correlations(study, team.language)
    pairs = team.analysis(_correlate)["pairs"]
    if pairs.empty:
        raise QedashError(
            f"No two editors worked on {FEWEST_TO_COMPARE} of the same segments, so their agreement cannot "
            "be "
            "observed directly."
        )
    names = team.fit().tasks["name"].to_numpy()
    pairs = pairs.assign(first=names[pairs["first"]], second=names[pairs["second"]])
    learned = cells[["first", "second", "correlation", "lower", "upper", "supported"]].rename(
        columns={"correlation": "learned", "lower": "learned_lower", "upper": "learned_upper"}
    )
    return pairs.merge(learned).sort_values("observed", ascending=False, ignore_index=True)


def observed_against_learned(pairs: pd.DataFrame) -> float | None:
    """How the two figures correlate across pairs of editors, if enough pairs differ enough to tell."""
    sure = pairs[pairs["supported"]]
    return sure["observed"].corr(sure["learned"]) if len(sure) >= 6 and sure["learned"].std() > 0.1 else None


@progress.reported
def score_agreement(study: Study, language: str | None = None) -> pd.DataFrame:
    """Shares of segments with `full`, `partial` and `null` agreement: all, some or no scores the same.

    The first row is for all segments that were scored more than once, the others by their rounded mean score.
    The scorers are the `judge_*` columns if there are any, or else the editors. Without scores, it is empty.

    Parameters
    ----------
    study : Study
    language : str, optional
        A language pair, or `ALL_LANGUAGES`. The default is the first pair with several editors.
    """
    return Team(study, language).analysis(_count_scores)["shares"]


def _segments(team: Team) -> np.ndarray:
    """The same number for the same source with the same MT."""
    keys = team.study.with_text(team.rows[["language", "group"]], ["mt"])
    return keys.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy()


def _correlate(team: Team) -> State:
    from scipy.sparse import csc_array

    progress.report("Finding the segments that editors share")
    rows = team.rows[["task", "y"]].assign(segment=_segments(team))
    rows = rows[rows["task"] >= 0].drop_duplicates(["segment", "task"])
    y = (rows["y"] - rows["y"].mean()).to_numpy()
    edited, values, squares = (csc_array((y**power, (rows["segment"], rows["task"]))) for power in range(3))
    # Entry [a, b] of each product sums over the segments that both a and b edited.
    count, total, total_square, product = (
        (left.T @ right).toarray()
        for left, right in [(edited, edited), (values, edited), (squares, edited), (values, values)]
    )
    variation = count * total_square - total**2
    varies = variation > 1e-9 * count * total_square
    first, second = both = np.nonzero(np.triu((count >= FEWEST_TO_COMPARE) & varies & varies.T, 1))
    observed = (count * product - total * total.T)[both] / np.sqrt((variation * variation.T)[both])
    lower, upper = correlation_interval(observed, count[both])
    pairs = pd.DataFrame(
        {
            "first": first,
            "second": second,
            "segments": count[both].astype(int),
            "observed": observed,
            "observed_lower": lower,
            "observed_upper": upper,
        }
    )
    return {"pairs": pairs}


def _count_scores(team: Team) -> State:
    progress.report("Comparing the scores")
    rows = team.rows
    judges = rows.filter(regex=r"^judge_\d+$")
    if judges.shape[1] > 1:
        scores = judges.stack().dropna().droplevel(1)
    else:
        scored = rows.reindex(columns=["task", "score"]).assign(segment=_segments(team))
        scores = scored.dropna().drop_duplicates(["segment", "task"]).set_index("segment")["score"]
    segments = scores.groupby(level=0).agg(["size", "nunique", "mean"]).query("size > 1")
    if len(segments) < FEWEST_TO_COMPARE or scores.nunique() > _MOST_SCORE_VALUES:
        return {"shares": pd.DataFrame(columns=["score", "segments", "full", "partial", "null"])}
    full, null = segments["nunique"] == 1, segments["nunique"] == segments["size"]
    kinds = pd.DataFrame({"full": full, "partial": ~full & ~null, "null": null})
    by_score = kinds.groupby(np.floor(segments["mean"] + 0.5))
    parts = [("all", kinds), *((f"{score:g}", group) for score, group in by_score)]
    shares = [{"score": score, "segments": len(group), **group.mean()} for score, group in parts]
    return {"shares": pd.DataFrame(shares)}
