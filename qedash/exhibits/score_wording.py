"""Titles and sentences that say what a frame of scores shows."""

import pandas as pd

from qedash.phrases import sentence_case, with_name
from qedash.stats.intervals import LEVEL
from qedash.stats.metrics import METRICS
from qedash.stats.sizes import FEWEST_TO_SCORE, TOO_FEW
from qedash.study.evaluation.leaders import (
    ALONE,
    CHANCE,
    CLEAR,
    TEST_SET,
    TIED,
    contenders,
    leaders,
    multitask_gain,
)


def headline(scores: pd.DataFrame, metric: str = "pearson") -> str:
    """The finding, for scores that are all on pooled test sets or all on editors' own."""
    best, name = leaders(scores, metric), METRICS[metric].title
    if best.empty:
        return "Too little data to tell" if _too_few(scores).any() else "These models cannot be compared"
    if (best["verdict"] == ALONE).all():
        return f"{name} of {_model(best.iloc[0])}"
    if best["verdict"].isin([ALONE, TIED]).all():
        return "The models score alike"
    if len(best) > 1:
        wins = best[best["contender"] == best["contender"].mode()[0]]
        if 2 * len(wins) <= len(best):
            return f"No model scores best for most {_noun(scores)}"
        count = f"{_model(wins.iloc[0])} scores best for {len(wins)} of {len(best)} {_noun(scores)}"
        clearly = f", clearly so for {wins['star'].sum() or 'none'}" if metric == "pearson" else ""
        return sentence_case(count + clearly)
    leader = best.iloc[0]
    if metric != "pearson":
        return sentence_case(f"{_model(leader)} has the best {_lower_case(name)}")
    if leader["verdict"] == CHANCE:
        return "No model is clearly better than chance"
    verdict = "predicts best" if leader["verdict"] == CLEAR else "leads, but not clearly"
    return sentence_case(f"{_model(leader)} {verdict}")


def describe_scores(scores: pd.DataFrame, metric: str = "pearson") -> str:
    """How to read the bars of these scores, and what they say."""
    usable = contenders(scores, metric)
    if usable.empty:
        return _why_nothing(scores)
    ahead, about = leaders(scores, metric), METRICS[metric]
    best = f"closest to {LEVEL:.0%}" if about.best == "nominal" else about.best
    sentences = [f"{about.title}: {about.meaning}, so {best} is best."]
    sentences.append(f"Tested on {' or '.join(usable['tested_on'].unique())}.")
    if len(ahead) == 1:
        leader = ahead.iloc[0]
        value, lower, upper = (about.format(leader[metric + end]) for end in ("", "_lower", "_upper"))
        sentences.append(
            sentence_case(f"{_model(leader)} scores {value} on {leader['n']:,} unseen segments")
            + f" (likely between {lower} and {upper})."
        )
    if (usable["trained_on"] != "").sum() > 1:
        sentences.append("Each individual bar is one editor's own model, tried on everyone's segments.")
    if metric == "pearson" and len(usable) > len(ahead):
        sentences += [_stars(ahead, _noun(scores)), *_gain(usable)]
    if missing := _too_few(scores).groupby([scores[name] for name in TEST_SET]).all().sum():
        total = scores.groupby(TEST_SET).ngroups
        sentences.append(f"There are {TOO_FEW} to score {missing} of the {total} {_noun(scores)}.")
    if scores["language"].nunique() == 1:
        sentences += list(scores.loc[scores["note"] != "", "note"].unique())
    return " ".join([*sentences, f"Thin lines are {LEVEL:.0%} intervals."])


def _stars(ahead: pd.DataFrame, noun: str) -> str:
    stars = ahead["star"].sum()
    meaning = "a lead over every other model that is too large to put down to chance (p < 0.01)"
    if not stars:
        return f"No bar has a star, which would mark {meaning}."
    count = f"; that holds for {stars} of {len(ahead)} {noun}" if len(ahead) > 1 else ""
    return f"A star marks {meaning}{count}."


def _gain(scores: pd.DataFrame) -> list[str]:
    if not (gain := multitask_gain(scores)):
        return []
    return [
        f"Knowing how much each editor usually needs {_adds(gain[0])} to the pooled model. Also learning "
        "what "
        f"each one finds hard, as the multitask model does, {_adds(gain[1])} on top of that."
    ]


def _adds(gain: float) -> str:
    return f"adds {gain:.3f}" if gain >= 0.0005 else "adds nothing"


def _why_nothing(scores: pd.DataFrame) -> str:
    if _too_few(scores).any():
        return (
            f"There is too little data: a score needs {FEWEST_TO_SCORE} different source texts to test on, "
            f"and the largest test set here has {scores['sources'].max()}."
        )
    reasons = scores["reason"][scores["reason"] != ""].unique()
    return f"There is nothing to compare: {'; '.join(reasons) or 'no chosen model has this metric here'}."


def _too_few(scores: pd.DataFrame) -> pd.Series:
    return scores["reason"] == TOO_FEW


def _noun(scores: pd.DataFrame) -> str:
    return "editors" if (scores["editor"] != "").any() else "language pairs"


def _model(row: pd.Series) -> str:
    if row["trained_on"]:
        return f"the individual model{with_name(' of {}', row['trained_on'])}"
    name, by, tasks = row["contender"].partition(" by ")
    return f"the {name} model{by}{tasks}"


def _lower_case(title: str) -> str:
    return title if title.startswith(("Spearman", "DeltaAvg")) else title[0].lower() + title[1:]
