"""A new job's segments, with each editor's estimates. This is the slow half of a forecast."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

from qedash import progress
from qedash.corpus import Corpus
from qedash.corpus.names import editor_key
from qedash.corpus.pseudonyms import Pseudonyms
from qedash.effort import EffortModel, PreparedJob
from qedash.effort.experience import FORECAST_LABELS
from qedash.effort.pair_model import language_for
from qedash.errors import QedashError
from qedash.phrases import with_name
from qedash.study import Study
from qedash.study.planning.estimates import Estimate, estimate
from qedash.study.training import study_for

NEW_EDITOR = "A new editor"


@dataclass(frozen=True, eq=False)
class JobPart:
    """A job's segments in one language pair. `edits` or `times` is empty where the past work has none."""

    language: str
    prepared: PreparedJob  # its table keeps the job's index
    editors: list[str]
    edits: dict[str, Estimate]
    times: dict[str, Estimate]
    repetition_cost: float


@dataclass(frozen=True, eq=False)
class EstimatedJob:
    job: Corpus
    parts: list[JobPart]
    notes: list[str]
    signature: str

    def word_risk(self, index: int) -> np.ndarray | None:
        """The chance of an edit for each MT token of the job's row, if estimated."""
        for piece in self.parts:
            if index in piece.prepared.table.index:
                return piece.prepared.word_risk(piece.prepared.table.index.get_loc(index))
        return None


def estimate_job(past: Study | EffortModel, job: Corpus, editors: Sequence[str] = ()) -> EstimatedJob:
    """Estimate a job, as `load(..., job=True)` gives it, with a model or with one of all a study's work.

    `editors`: () means everyone with a record. A name without one is taken to be a typical newcomer.
    """
    origin = past.corpus if isinstance(past, Study) else past
    if pseudonyms := origin.pseudonyms:
        job, editors = job.pseudonymised(pseudonyms), _without_real_names(pseudonyms, editors)
    rows = job.table[job.table["skipped"] == ""]
    if rows.empty:
        raise QedashError(f"The job has no segment that can be forecast: {job.table['skipped'].iloc[0]}.")
    served_by = {name: language_for(name, past.languages) for name in rows["language"].unique()}
    groups = list(rows.groupby(rows["language"].map(served_by)))
    parts, notes = [], []
    for language, own in progress.each(groups):
        team = _team(past, language, editors)
        with progress.stage(0.8):
            models = _models(past, language)
        piece, remarks = _estimate_part(models, language, own, team)
        parts.append(piece)
        notes += [f"{language}: {remark}" if len(groups) > 1 else remark for remark in remarks]
    if origin.simulated:
        notes.insert(0, "This forecast was learned from simulated data, not from real post-edits.")
    return EstimatedJob(job, parts, notes, past.signature)


def _without_real_names(pseudonyms: Pseudonyms, wanted: Sequence[str]) -> list[str]:
    """Pseudonyms for a team that may be given by real names, newcomers' included."""
    known = {editor_key(name): name for name in (NEW_EDITOR, *pseudonyms.given.values())}
    newcomers = (f"New editor {number}" for number in count(1))
    keys = dict.fromkeys(editor_key(pseudonyms.of(name)) for name in wanted)
    return [known.get(key) or next(newcomers) for key in keys]


def _team(past: Study | EffortModel, language: str, wanted: Sequence[str]) -> list[str]:
    """The wanted editors, less those who are known to work in other language pairs only."""
    here = {editor_key(name): name for name in past.editors(language)}
    elsewhere = {editor_key(name) for other in past.languages for name in past.editors(other)} - here.keys()
    chosen = {editor_key(name): name for name in wanted} or here
    team = [here.get(key, name) for key, name in chosen.items() if key not in elsewhere]
    if not team:
        raise QedashError(
            f"The job has {language} segments, but none of the chosen editors works in {language}."
        )
    return team


def _models(past: Study | EffortModel, language: str) -> list[EffortModel]:
    """Those of edit rates and of times, as far as the past work has them."""
    if isinstance(past, Study):
        studies = [
            found for label in FORECAST_LABELS if (found := study_for(past, language, label, testing=False))
        ]
        models = list(past.executor.each(Study.model, studies))
    elif past.pair(language).experience:
        models = [model for label in FORECAST_LABELS if (model := past.measuring(label, language))]
    else:
        models = [past]  # of format 1, which `estimate` explains
    if not models:
        raise QedashError(
            "A forecast needs past post-edits or editing times, and there are too few"
            f"{with_name(' in {}', language)}."
        )
    return models


def _estimate_part(
    models: list[EffortModel], language: str, rows: pd.DataFrame, editors: list[str]
) -> tuple[JobPart, list[str]]:
    estimates: dict[str, dict[str, Estimate]] = {label: {} for label in FORECAST_LABELS}
    prepared, notes, repetition_cost = [], [], 1.0
    for model in progress.each(models):
        with_features, estimates[model.label.name] = estimate(model, rows, editors)
        prepared.append(with_features)
        if (foreign := with_features.novelty["foreign"].mean()) > 0.5:
            raise QedashError(
                f"{foreign:.0%} of the job's segments seem to be in other languages than the past work"
                f"{with_name(' ({})', language)}, so there is no forecast. Check the job's language pair."
            )
        if model.label.is_time and (experience := model.pair(language).experience):
            notes, repetition_cost = (
                [f"Past times: {note}" for note in experience.notes],
                experience.repetition_cost,
            )
    return JobPart(
        language, prepared[0], editors, estimates["hter"], estimates["seconds"], repetition_cost
    ), notes
