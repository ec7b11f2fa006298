"""Train what some runs need, then score them test set by test set."""

from collections import defaultdict
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from qedash import progress
from qedash.stats.metrics import Scorer
from qedash.stats.significance import pairwise_on
from qedash.stats.sizes import TOO_FEW
from qedash.storage import State
from qedash.study.design import Scope
from qedash.study.evaluation.predictions import Entry, entries
from qedash.study.evaluation.settings import Run
from qedash.study.model_types import MODEL_TYPES
from qedash.study.study import Study
from qedash.study.testing import folds, tested_on, tested_rows

_PAIR_TYPES = {"better": int, "worse": int} | dict.fromkeys(("difference", "effective_n", "t", "p"), float)


def score_runs(study: Study, runs: list[Run]) -> State:
    """The frames `scores` and `pairs`, with each editor as their number in order of appearance, or -1."""
    specs = defaultdict(list)
    for run in runs:
        if run.spec:
            for fold in folds(study, run.language):
                specs[fold].append(run.spec)
    with progress.stage(0.8):
        list(study.executor.each(lambda fold: list(fold.fits(specs[fold])), list(specs)))

    tally = _Tally(study)
    by_rows = defaultdict(list)
    for run in runs:
        if run.reason:
            tally.add_unscored(run, run.reason)
        else:
            by_rows[Scope((run.language,), run.setting.overlap), run.setting.per_editor].append(run)
    for (scope, per_editor), alike in progress.each(by_rows.items()):
        _score_alike(study, tally, scope, alike, per_editor)
    return tally.state()


def _score_alike(study: Study, tally: _Tally, scope: Scope, runs: list[Run], per_editor: bool) -> None:
    """Score runs that share their held-out rows, on all of them or editor by editor."""
    rows, test = study.rows_in(scope), tested_rows(study, scope)

    def predict(run: Run) -> list[Entry]:
        return list(entries(study, run, test)) if len(test) else []

    found = list(chain.from_iterable(study.executor.each(predict, runs)))
    test = test[["y", "actual", "group", "block", "fold", "editor"]]
    editors = list(rows["editor"].unique()) if per_editor else [""]
    positions = test.groupby("editor").indices
    for editor in progress.each(editors):
        if editor in positions and per_editor:
            own = [entry._replace(predictions=entry.predictions.iloc[positions[editor]]) for entry in found]
            tally.add_test_set(test.iloc[positions[editor]], own, editor)
        elif found and not per_editor:
            tally.add_test_set(test, found, editor)
        else:
            for run in runs:
                tally.add_unscored(run, TOO_FEW, editor)


class _Tally:
    """Collects scores and tests. Editors are numbers here, since the cache may hold no names."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._numbers = {"": -1} | {name: i for i, name in enumerate(study.rows["editor"].unique())}
        self._scores: list[dict[str, Any]] = []
        self._pairs = [pd.DataFrame(columns=list(_PAIR_TYPES)).astype(_PAIR_TYPES)]

    def add_unscored(self, run: Run, reason: str, editor: str = "") -> None:
        self._add(Entry(run, pd.DataFrame()), editor, {"sources": 0, "reason": reason})

    def add_test_set(self, rows: pd.DataFrame, found: list[Entry], editor: str) -> None:
        """Entries may cover a sample of the rows. Two entries are compared on the rows that both cover."""
        rivals: dict[int, pd.Series] = {}
        for size in sorted({len(entry.predictions) for entry in found}, reverse=True):
            sized = [entry for entry in found if len(entry.predictions) == size]
            covered = rows.loc[sized[0].predictions.index]
            scorer = Scorer(
                covered, high_is_good=self._study.label.high_is_good, seed=self._study.selection.seed
            )
            first_new = len(self._scores)
            for entry in progress.each(sized, "Scoring the predictions"):
                reason = scorer.why_undefined(entry.predictions)
                if not reason and not MODEL_TYPES[entry.run.model].oracle_of:
                    rivals[len(self._scores)] = entry.predictions["mean"]
                self._add(
                    entry,
                    editor,
                    scorer.score(entry.predictions) | {"sources": scorer.sources, "reason": reason},
                )
            if len(rivals) > 1 and max(rivals) >= first_new:
                self._add_pairs(covered, rivals, first_new)

    def state(self) -> State:
        return {"scores": pd.DataFrame(self._scores), "pairs": pd.concat(self._pairs, ignore_index=True)}

    def _add_pairs(self, rows: pd.DataFrame, rivals: dict[int, pd.Series], first_new: int) -> None:
        means = np.column_stack([mean.reindex(rows.index) for mean in rivals.values()])
        pairs = pairwise_on(rows, means)
        sides = np.array(list(rivals))[pairs[["better", "worse"]]]
        self._pairs.append(
            pairs.assign(better=sides[:, 0], worse=sides[:, 1])[sides.max(axis=1) >= first_new]
        )

    def _add(self, entry: Entry, editor: str, results: dict[str, Any]) -> None:
        self._scores.append(
            {
                "setting": entry.run.setting.number,
                "model": entry.run.model,
                "language": entry.run.language,
                "editor": self._numbers[editor],
                "n": len(entry.predictions),
                "tasks": entry.run.tasks,
                "trained_on": self._numbers[entry.trained_on],
                "note": entry.note,
                "tested_on": tested_on(self._study, entry.run.language),
            }
            | results
        )
