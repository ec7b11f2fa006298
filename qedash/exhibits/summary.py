"""The few plain sentences that a manager reads first. Each is hedged where data is short."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from qedash.effort import Label
from qedash.exhibits.heatmap import heatmap, material_notices
from qedash.exhibits.kinds import Exhibit, Text
from qedash.phrases import listed
from qedash.stats.metrics import CONSTANT
from qedash.stats.sizes import FEWEST_TO_COMPARE, FEWEST_TO_SCORE, TOO_FEW
from qedash.study import Study, relationships
from qedash.study.evaluation.leaders import CHANCE
from qedash.study.evaluation.trust import Trust, trust
from qedash.study.relationships.profiles import ABOVE, BELOW
from qedash.study.relationships.team import ONE_EDITOR, Team

TRUST = "How far can the predictions be trusted?"
LEVELS = "Who edits more or less?"
ALIKE = "Who behaves alike?"
LIMITS = "What can the data not tell?"
QUESTIONS = (TRUST, LEVELS, ALIKE, LIMITS)


def findings(study: Study, language: str, questions: Sequence[str] = QUESTIONS) -> Iterator[Text]:
    """What `study` says to the `questions` about the pair `language`. `LIMITS` has those left open."""
    for question, sentences in study.remember(
        ("findings", language), lambda: _answers(study, language)
    ).items():
        if question in questions:
            yield Text(question, [" ".join(sentences)])


def heatmap_team(study: Study, language: str) -> str | None:
    """Whose heatmap goes with a language pair: its editors', or that of all pairs if it has one editor."""
    teams = relationships.teams(study)
    team = language if language in teams else relationships.ALL_LANGUAGES
    return team if team in teams and relationships.comparable(study, team) else None


def key_heatmap(study: Study, language: str) -> Iterator[Exhibit]:
    if team := heatmap_team(study, language):
        yield next(heatmap(study, team))  # the findings already have its warning


def _answers(study: Study, language: str) -> dict[str, list[str]]:
    answers = {TRUST: list(_trust(trust(study, language), study.label))}
    if relationships.comparable(study, language):
        cells = relationships.correlations(study, language)
        answers[LEVELS] = [
            *_levels(relationships.editor_profiles(study, language), study.label),
            *material_notices(cells),
        ]
        answers[ALIKE] = relationships.camp_findings(cells, figures=False)
    return answers | {LIMITS: list(_limits(study, language))}


def _trust(found: Trust, label: Label) -> Iterator[str]:
    evidence = f"{found.segments:,} segments that the model never saw ({found.tested_on})"
    if found.verdict == TOO_FEW:
        yield (
            f"There is too little data to check them: that takes {FEWEST_TO_SCORE} different segments held "
            "back "
            f"from training, and there are {found.sources}. Do not plan work by them yet."
        )
        return
    if found.verdict == CONSTANT:
        yield (
            f"That cannot be checked: the {label.name} value never varies in the segments held back from "
            "training. Check that the files hold real post-edits and measures."
        )
        return
    if found.verdict == CHANCE:
        yield f"On {evidence}, they cannot be shown to tell easy from hard. Do not route segments by them."
    else:
        grade = "only a weak" if found.verdict == "weak" else f"a {found.verdict}"
        within = " within each editor's work" if found.editors > 1 else ""
        yield (
            f"They are {grade} guide to which segments are hard: on {evidence}, their correlation with real "
            f"effort{within} is {found.pearson:.2f}, where 1 is perfect and 0 is guessing."
        )
    if not found.quotable:
        yield "That is too little data to be sure of: the picture may change with more."
        return
    if found.verdict != CHANCE and not math.isnan(found.best_quarter + found.worst_quarter):
        best, worst = (
            label.in_words(value, rough=True) for value in (found.best_quarter, found.worst_quarter)
        )
        yield (
            f"The quarter predicted to be best really averaged {best}, and the quarter predicted to be "
            f"worst {worst}."
        )
    yield (
        f"A single segment can still surprise, so each prediction has a range. It held the real value "
        f"{found.coverage:.0%} of the time; the aim is 90%."
    )


def _levels(profiles: pd.DataFrame, label: Label) -> Iterator[str]:
    yield (
        "Given the same segments, the editors would average "
        f"{label.in_words(profiles['level'].mean(), rough=True)}."
    )
    above, below = (profiles[profiles["verdict"] == verdict] for verdict in (ABOVE, BELOW))
    for side, editors in ("above", above), ("below", below[::-1]):
        if names := [f"{row.name} ({label.rough(row.level)})" for row in editors.itertuples()]:
            yield f"Clearly {side} that: {listed(names)}."
    if above.empty and below.empty:
        yield "Nobody is clearly above or below that: the differences are small, or could be chance."


def _limits(study: Study, language: str) -> Iterator[str]:
    team = Team(study, language)
    yield {
        ONE_EDITOR: "It cannot compare editors: there is only one editor here, or none is named.",
        CONSTANT: f"It cannot compare editors: every segment has the same {study.label.name} value.",
        TOO_FEW: "There is too little data to say who edits more or who behaves alike: that takes two "
        f"editors with {FEWEST_TO_COMPARE} training segments each.",
        "": "It cannot say whose work is better: more editing may be care or over-editing.",
    }[team.obstacle()]
    if "seconds" not in team.rows or not (team.rows["seconds"] > 0).any():
        yield "It has no editing times, so it cannot say how long work takes."
    yield "Predictions may be worse on another kind of text or another MT system."
