"""Which of the dashboard's exhibits the report holds, and in what order."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from qedash import progress
from qedash.errors import QedashError
from qedash.exhibits import Exhibit, examples, heatmap, profiles, scores, summary, systems, thresholds
from qedash.phrases import with_name
from qedash.study import Study
from qedash.study.evaluation import compare
from qedash.study.relationships import ALL_LANGUAGES


def findings(study: Study) -> dict[str, list[tuple[str, str]]]:
    """By question: (language pairs, answer). An answer that holds for every pair names none."""
    found: dict[str, dict[str, list[str]]] = {question: defaultdict(list) for question in summary.QUESTIONS}
    for language in progress.each(study.languages):
        for answer in summary.findings(study, language):
            found[answer.title][" ".join(answer.sentences)].append(language)
    return {
        question: [
            ("" if pairs == study.languages else ", ".join(pairs), text) for text, pairs in answers.items()
        ]
        for question, answers in found.items()
        if answers
    }


def chapters(study: Study, include_text: bool) -> dict[str, list[Exhibit]]:
    compare(study)  # at once, since nobody is watching the bars arrive in stages
    found = {
        f"Figures{with_name(' for {}', language)}": _supported(
            scores.key_bars(study, language),
            scores.memory_matches(study, language),
            profiles.levels(study, language),
            heatmap.heatmap(study, language),
            thresholds.thresholds(study, language, brief=True),
            islice(systems.system_choice(study, language), 1),
            examples.hardest_and_easiest(study, language) if include_text else (),
        )
        for language in progress.each(study.languages)
    }
    if all(summary.heatmap_team(study, language) == ALL_LANGUAGES for language in study.languages):
        found["Across language pairs"] = _supported(heatmap.heatmap(study, ALL_LANGUAGES))
    return {title: exhibits for title, exhibits in found.items() if exhibits}


def _supported(*groups: Iterable[Exhibit]) -> list[Exhibit]:
    """What the data supports. The findings say what it does not."""
    exhibits: list[Exhibit] = []
    for group in progress.each(groups):
        with suppress(QedashError):
            exhibits += group
    return exhibits
