"""The 13 settings of Shah and Specia (2016), Table 2, and the models that each needs on given data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from qedash.errors import QedashError
from qedash.stats.sizes import FEWEST_TO_TRAIN
from qedash.study.design import Scope
from qedash.study.fit import FitSpec
from qedash.study.model_types import MODEL_TYPES, PAPER_MODELS
from qedash.study.study import Study

type Wanted = str | int | Iterable[int] | None


@dataclass(frozen=True)
class Setting:
    number: int
    model: str
    per_editor: bool  # tested on each editor's rows, not on all rows of the language pair
    cross_lingual: bool = False
    overlap: bool = True

    @property
    def name(self) -> str:
        model = f"cross-lingual {self.model}" if self.cross_lingual else self.model
        test = "individual test sets" if self.per_editor else "pooled test set"
        return f"{model.capitalize()} model, {test}{'' if self.overlap else ', no shared sources'}"


SETTINGS = {
    setting.number: setting
    for setting in (
        Setting(1, "individual", per_editor=True),
        Setting(2, "pooled", per_editor=True),
        Setting(3, "multitask", per_editor=True),
        Setting(4, "individual", per_editor=False),
        Setting(5, "pooled", per_editor=False),
        Setting(6, "multitask", per_editor=False),
        Setting(7, "pooled", per_editor=True, cross_lingual=True),
        Setting(8, "multitask", per_editor=True, cross_lingual=True),
        Setting(9, "pooled", per_editor=False, cross_lingual=True),
        Setting(10, "multitask", per_editor=False, cross_lingual=True),
        Setting(11, "pooled", per_editor=False, cross_lingual=True, overlap=False),
        Setting(12, "multitask", per_editor=False, overlap=False),
        Setting(13, "multitask", per_editor=False, cross_lingual=True, overlap=False),
    )
}

FIGURES = {2: (1, 2, 3), 3: (4, 5, 6), 5: (2, 3, 7, 8), 6: (5, 6, 9, 10), 7: (11, 12, 13)}
"""The settings that each bar chart of the paper compares."""

_BASELINE_SETTINGS = (2, 5)  # like the pooled model, a baseline is one model for a whole language pair


@dataclass(frozen=True)
class Run:
    """One model, tested in one setting on one language pair."""

    setting: Setting
    model: str
    language: str
    spec: FitSpec | None = None  # None for a baseline or an oracle
    tasks: str = ""  # what a cross-lingual multitask model takes as its tasks
    note: str = ""
    reason: str = ""  # why it cannot run


def plan(study: Study, numbers: list[int]) -> list[Run]:
    """The runs of these settings. Runs that come to the same model have equal specs."""
    planner, runs = _Planner(study), []
    for setting in (SETTINGS[number] for number in numbers):
        for language in study.languages:
            found = list(planner.runs(setting, language))
            if not found:
                reason = f"the {setting.model} model is not selected"
                found = [Run(setting, setting.model, language, reason=reason)]
            runs += found
    return runs


def setting_numbers(study: Study, wanted: Wanted) -> list[int]:
    """By default, those of settings 1 to 6 that have a selected model."""
    if wanted is None:
        chosen = {model if model in PAPER_MODELS else "pooled" for model in study.selection.models}
        return [number for number in range(1, 7) if SETTINGS[number].model in chosen]
    if wanted == "all":
        return list(SETTINGS)
    numbers = [wanted] if isinstance(wanted, str | int) else list(wanted)
    if not numbers or any(number not in SETTINGS for number in numbers):
        raise QedashError("The settings must be all, or numbers from 1 to 13.")
    return [number for number in SETTINGS if number in numbers]


class _Planner:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._tasks = study.rows[["language", "editor"]].drop_duplicates()
        self._editors = self._tasks["language"].value_counts()
        rows = study.rows[["language", "group", "held_out"]]
        shared = rows.groupby("group")["language"].transform("nunique") > 1
        self._any_shared = bool(shared.any())
        self._own_training_rows = (~shared & ~rows["held_out"]).groupby(rows["language"]).sum()

    def runs(self, setting: Setting, language: str) -> Iterator[Run]:
        chosen = self._study.selection.models
        if setting.model in chosen:
            yield from self._gp_runs(setting, setting.model, language)
        if setting.number not in _BASELINE_SETTINGS:
            return
        # Editors' levels alone lift a pooled correlation, so the multitask gain is shown beside theirs.
        explains_gain = "multitask" in chosen and not setting.per_editor and self._editors[language] > 1
        wanted = set(chosen) - set(PAPER_MODELS) | ({"offset"} if explains_gain else set())
        for name, model in MODEL_TYPES.items():
            if name in wanted and model.richness:
                yield from self._gp_runs(setting, name, language)
            elif name in wanted or ("oracle" in wanted and self._has_other(model.oracle_of, language)):
                yield Run(setting, name, language)

    def _gp_runs(self, setting: Setting, model: str, language: str) -> Iterator[Run]:
        if reason := self._obstacle(setting, language):
            yield Run(setting, model, language, reason=reason)
            return
        overlap = setting.overlap or not self._any_shared
        note = (
            "" if overlap == setting.overlap else "The language pairs share no source, so no row is left out."
        )
        if not setting.cross_lingual:
            spec = FitSpec(model, Scope((language,), overlap))
            if self._editors[language] == 1:
                spec = replace(spec, model=self._study.main_spec(language).model)
                note = note or "With one editor, the model types do not differ."
            yield Run(setting, model, language, spec, note=note)
            return
        scope = Scope(tuple(self._study.languages), overlap)
        if model == "pooled":
            yield Run(setting, model, language, FitSpec(model, scope), note=note)
            return
        for tasks in self._distinct_task_choices():
            yield Run(setting, model, language, FitSpec(model, scope, tasks), tasks, note)

    def _obstacle(self, setting: Setting, language: str) -> str:
        if (setting.cross_lingual or not setting.overlap) and len(self._editors) < 2:
            return "it needs two or more language pairs"
        if not setting.overlap and self._own_training_rows[language] < FEWEST_TO_TRAIN:
            return "too little data is left without the sources that the language pairs share"
        return ""

    def _distinct_task_choices(self) -> list[str]:
        """Editors or languages alone, unless they make one task or the same tasks as both together."""
        alone = [
            name for name in ("editor", "language") if 1 < self._tasks[name].nunique() < len(self._tasks)
        ]
        return ["both", *alone]

    def _has_other(self, label: str, language: str) -> bool:
        rows = self._study.rows
        if label == self._study.label.name or label not in rows:
            return False
        return bool(rows.loc[rows["language"] == language, label].notna().all())
