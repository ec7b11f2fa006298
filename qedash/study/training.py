"""A model for use: it learns from all the past work, and carries what a forecast needs."""

from dataclasses import replace

from qedash import progress
from qedash.corpus import Corpus
from qedash.effort import EffortModel
from qedash.effort.experience import FORECAST_LABELS
from qedash.errors import QedashError
from qedash.study.executor import Executor
from qedash.study.selection import Selection
from qedash.study.study import Study


@progress.reported
def train(
    corpus: Corpus,
    selection: Selection | None = None,
    *,
    executor: Executor | None = None,
) -> EffortModel:
    """Train a model for use, on all rows but those that the data marks as test rows.

    Whatever label it predicts, it also learns the edit rates and times in the data, for `forecast`.

    Parameters
    ----------
    corpus : Corpus
        The past work.
    selection : Selection, optional
        What to learn from it, and how. Of several model types, the richest is trained.
    executor : Executor, optional
        Where the work runs.
    """
    return complete_model(Study(corpus, selection, testing=False, executor=executor))


def complete_model(study: Study) -> EffortModel:
    companions = [
        found
        for label in FORECAST_LABELS
        for language in study.languages
        if label != study.label.name and (found := study_for(study, language, label, testing=False))
    ]
    main, *others = study.executor.each(Study.model, [study, *companions])
    return main.with_companions(others)


def study_for(study: Study, language: str, label: str, *, testing: bool) -> Study | None:
    """The same data and settings for one language pair and label, or None where too few rows have it."""
    selection = replace(
        study.selection, label=label, languages=(language,), models=("multitask",), engine="fast"
    )
    narrowed = Study(study.corpus, selection, testing=testing, executor=study.executor)
    try:
        return narrowed if len(narrowed.rows) else None
    except QedashError:
        return None
