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
from qedash.effort import PreparedJob
from qedash.effort.pair_model import language_for
from qedash.errors import QedashError
from qedash.phrases import with_name
from qedash.study import Study
from qedash.study.planning.estimates import Estimate, Estimator, study_for

NEW_EDITOR = "A new editor"


@dataclass(frozen=True, eq=False)
class JobPart:
    """A job's segments in one language pair. `edits` or `times` is empty where the past work has none."""

    language: str
    prepared: PreparedJob  # its table keeps the job's index
    editors: list[str]
    edits: dict[str, Estimate]
    times: dict[str, Estimate]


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


def estimate_job(study: Study, job: Corpus, editors: Sequence[str] = ()) -> EstimatedJob:
    """Train on all of the study's past work and estimate a job, as `load(..., job=True)` gives it.

    `editors`: () means everyone with a record. A name without one is taken to be a typical newcomer.
    """
    if pseudonyms := study.corpus.pseudonyms:
        job, editors = job.pseudonymised(pseudonyms), _without_real_names(pseudonyms, editors)
    rows = job.table[job.table["skipped"] == ""]
    if rows.empty:
        raise QedashError(f"The job has no segment that can be forecast: {job.table['skipped'].iloc[0]}.")
    served_by = {name: language_for(name, study.languages) for name in rows["language"].unique()}
    groups = list(rows.groupby(rows["language"].map(served_by)))
    parts, notes = [], []
    for language, own in progress.each(groups):
        piece, remarks = _estimate_part(study, language, own, _team(study, language, editors))
        parts.append(piece)
        notes += [f"{language}: {remark}" if len(groups) > 1 else remark for remark in remarks]
    if study.corpus.simulated:
        notes.insert(0, "This forecast was learned from simulated data, not from real post-edits.")
    return EstimatedJob(job, parts, notes, study.signature)


def _without_real_names(pseudonyms: Pseudonyms, wanted: Sequence[str]) -> list[str]:
    """Pseudonyms for a team that may be given by real names, newcomers' included."""
    known = {editor_key(name): name for name in (NEW_EDITOR, *pseudonyms.given.values())}
    newcomers = (f"New editor {number}" for number in count(1))
    keys = dict.fromkeys(editor_key(pseudonyms.of(name)) for name in wanted)
    return [known.get(key) or next(newcomers) for key in keys]


def _team(study: Study, language: str, wanted: Sequence[str]) -> list[str]:
    """The wanted editors, less those who are known to work in other language pairs only."""
    tasks = study.rows[["language", "editor"]].drop_duplicates()
    here = {editor_key(name): name for name in sorted(tasks.loc[tasks["language"] == language, "editor"])}
    elsewhere = set(tasks["editor"].map(editor_key)) - here.keys()
    chosen = {editor_key(name): name for name in wanted} or here
    team = [here.get(key, name) for key, name in chosen.items() if key not in elsewhere]
    if not team:
        raise QedashError(
            f"The job has {language} segments, but none of the chosen editors works in {language}."
        )
    return team


def _estimate_part(
    study: Study, language: str, rows: pd.DataFrame, editors: list[str]
) -> tuple[JobPart, list[str]]:
    candidates = {label: study_for(study, language, label, hold_out=False) for label in ("hter", "seconds")}
    studies = {label: found for label, found in candidates.items() if found}
    if not studies:
        raise QedashError(
            "A forecast needs past post-edits or editing times, and there are too few"
            f"{with_name(' in {}', language)}."
        )
    estimates: dict[str, dict[str, Estimate]] = {"hter": {}, "seconds": {}}
    prepared = []
    for label, past in progress.each(studies.items()):
        with progress.stage(subject=past.label.title):
            with_features, estimates[label] = Estimator(past).estimate(rows, editors)
        prepared.append(with_features)
    notes = [f"Past times: {note}" for note in studies["seconds"].notes] if "seconds" in studies else []
    return JobPart(language, prepared[0], editors, estimates["hter"], estimates["seconds"]), notes
