"""A job's forecast: what it takes each editor, a split that finishes soonest, and its hardest segments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qedash import progress
from qedash.corpus import Corpus
from qedash.effort import EffortModel
from qedash.effort.labels import word_counts
from qedash.effort.totals import Total
from qedash.study import Study
from qedash.study.planning.estimates import document_numbers
from qedash.study.planning.forecast_options import Terms
from qedash.study.planning.jobs import EstimatedJob, JobPart, estimate_job
from qedash.study.planning.split import soonest_split
from qedash.study.planning.thresholds import LIGHT, POST_EDIT, RETRANSLATE
from qedash.study.planning.wording import caveats, describe_advice, describe_part

_JOB_COLUMNS = ("document", "language", "system", "origin", "match", "source", "mt", "words")
_MOST_STRETCHES_NAMED = 4


@dataclass(frozen=True, eq=False)
class Forecast:
    """Columns that end in `_lower` and `_upper` hold 90% intervals. What cannot be known is left out.

    Attributes
    ----------
    editors : DataFrame
        Each editor doing all of the job alone.
    split : DataFrame
        Each editor's share.
    segments : DataFrame
        Hardest first, under the job's index. Estimates are for the suggested editor.
    findings, notes : list of str
        The forecast in plain sentences, and what it rests on.
    signature : str
        The version, data and settings behind it.
    """

    editors: pd.DataFrame
    split: pd.DataFrame
    segments: pd.DataFrame
    findings: list[str]
    notes: list[str]
    signature: str

    def tables(self, suffix: str) -> pd.DataFrame | dict[str, pd.DataFrame]:
        """What a file with that `suffix` holds: every sheet for Excel, and the segments for any other."""
        if suffix.lower() != ".xlsx":
            return self.segments.round(3)
        tables = {"Editors": self.editors, "Split": self.split, "Segments": self.segments}
        summary = pd.DataFrame({"summary": [*self.findings, *self.notes, f"Signature: {self.signature}"]})
        return {"Summary": summary} | {name: table.round(3) for name, table in tables.items()}


@progress.reported
def forecast(
    study: Study | EffortModel,
    job: Corpus,
    editors: Sequence[str] = (),
    terms: Terms | None = None,
) -> Forecast:
    """Forecast a job's hours, cost and edit rate, and share it out.

    Parameters
    ----------
    study : Study or EffortModel
        The past work to learn from, or a model that `train` made of it.
    job : Corpus
        The new work, from `load(..., job=True)`.
    editors : sequence of str
        Who may do it. Empty means everyone with a record.
    terms : Terms, optional
        Rates, thresholds and the kind of split.
    """
    return plan_job(estimate_job(study, job, editors), terms or Terms())


def plan_job(estimated: EstimatedJob, terms: Terms) -> Forecast:
    alone, shares, segments = [], [], []
    findings: list[str] = []
    for piece in estimated.parts:
        owners = soonest_split(_costs(piece), terms.split, document_numbers(piece.prepared.table))
        chosen = {piece.editors[i]: np.flatnonzero(owners == i) for i in pd.unique(owners)}
        everything = np.arange(len(owners))
        alone.append(pd.DataFrame(_totals(piece, name, everything, terms) for name in piece.editors))
        shares.append(
            pd.DataFrame(
                _totals(piece, name, rows, terms) | {"takes": _stretches(piece, rows)}
                for name, rows in chosen.items()
            )
        )
        segments += [_segments(piece, name, rows, terms) for name, rows in chosen.items()]
        findings += describe_part(piece, alone[-1], shares[-1], chosen)

    table = estimated.job.table
    ranked = table[[name for name in _JOB_COLUMNS if name in table]].join(pd.concat(segments))
    ranked.insert(0, "segment", np.arange(1, len(table) + 1))
    if (table["skipped"] != "").any():
        ranked["skipped"] = table["skipped"]
    hardness = [name for name in ("edit_rate", "minutes") if name in ranked]
    ranked = ranked.sort_values(hardness, ascending=False, kind="stable")
    notes = [*estimated.notes, *caveats(estimated, terms)]
    editors, split = (pd.concat(frames, ignore_index=True) for frames in (alone, shares))
    editors = editors.sort_values([*editors.filter(["language", "hours", "edit_rate"])], ignore_index=True)
    return Forecast(
        editors, split, ranked, [*findings, *describe_advice(ranked, terms)], notes, estimated.signature
    )


def _costs(piece: JobPart) -> np.ndarray:
    """[segments, editors] seconds; without times, everybody needs the same for a word."""
    if not piece.times:
        return np.tile(word_counts(piece.prepared.table)[:, None], len(piece.editors))
    return np.column_stack([piece.times[name].segments["expected"] for name in piece.editors])


def _totals(piece: JobPart, editor: str, rows: np.ndarray, terms: Terms) -> dict[str, object]:
    words = word_counts(piece.prepared.table)[rows].sum()
    has_words = "words" in piece.prepared.table  # a table of features has none
    figures: dict[str, float] = {"segments": len(rows)} | ({"words": int(words)} if has_words else {})
    if piece.edits:
        rates = _with_interval("edit_rate", piece.edits[editor].total(rows), words)
        figures |= {name: min(rate, 1.0) for name, rate in rates.items()}
    if piece.times:
        figures |= _with_interval("hours", piece.times[editor].total(rows), 3600)
    elif terms.words_per_hour and has_words:
        figures["hours"] = words / terms.words_per_hour
    if terms.hourly_rate:
        hours = {name: value for name, value in figures.items() if name.startswith("hours")}
        figures |= {name.replace("hours", "cost"): value * terms.hourly_rate for name, value in hours.items()}
    return {"language": piece.language, "editor": editor, **figures}


def _with_interval(name: str, total: Total, unit: float) -> dict[str, float]:
    lower, upper = total.interval()
    return {name: total.expected / unit, f"{name}_lower": lower / unit, f"{name}_upper": upper / unit}


def _stretches(piece: JobPart, rows: np.ndarray) -> str:
    """Which segments these are, by their numbers in the job."""
    numbers = piece.prepared.table.index + 1
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    if len(runs) > _MOST_STRETCHES_NAMED:
        return f"{len(runs):,} separate passages"
    return ", ".join(f"{numbers[run[0]]}" + f" to {numbers[run[-1]]}" * (len(run) > 1) for run in runs)


def _segments(piece: JobPart, editor: str, rows: np.ndarray, terms: Terms) -> pd.DataFrame:
    frame = pd.DataFrame({"editor": editor}, piece.prepared.table.index[rows])
    ends = {"prediction": "", "lower": "_lower", "upper": "_upper"}
    for name, estimates, unit in (("edit_rate", piece.edits, 1), ("minutes", piece.times, 60)):
        if estimates:
            frame = frame.assign(
                **{name + end: estimates[editor].segments[c] / unit for c, end in ends.items()}
            )
    frame["familiar"] = piece.prepared.novelty["familiar"]
    if piece.edits:
        light = frame["edit_rate"] <= (-1 if terms.light is None else terms.light)
        hopeless = frame["edit_rate"] > terms.retranslate
        frame["advice"] = np.select([light, hopeless], [LIGHT, RETRANSLATE], POST_EDIT)
    return frame
