"""Every model's scores in every wanted setting, with the tests between models that share a test set."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from qedash import progress
from qedash.stats.metrics import METRICS
from qedash.stats.significance import STAR_LEVEL, starred
from qedash.storage import State
from qedash.study.evaluation.scoring import score_runs
from qedash.study.evaluation.settings import SETTINGS, Wanted, plan, setting_numbers
from qedash.study.model_types import MODEL_TYPES
from qedash.study.study import Study

_BOUNDS = [f"{metric}_{end}" for metric in METRICS for end in ("lower", "upper")]
_COLUMNS = [
    *("setting", "model", "language", "editor", "n", *METRICS, "star", "tasks", "trained_on", "sources"),
    *(*_BOUNDS, "setting_name", "contender", "reason", "note", "tested_on"),
]
_TASK_TITLES = {"": "", "both": "", "editor": " by editor", "language": " by language"}


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` returns.

    Attributes
    ----------
    scores : DataFrame
        What `evaluate` gives.
    pairs : DataFrame
        Williams's test for each two models on one test set. `better` and `worse` index `scores`.
    """

    scores: pd.DataFrame
    pairs: pd.DataFrame

    def only(self, settings: Iterable[int] = SETTINGS, language: str | None = None) -> Self:
        """Only these `settings` and this `language` pair. A model that beats all those left gets a star."""
        scores = self.scores[self.scores["setting"].isin(list(settings))]
        if language is not None:
            scores = scores[scores["language"] == language]
        pairs = self.pairs[self.pairs["better"].isin(scores.index) & self.pairs["worse"].isin(scores.index)]
        return type(self)(scores.assign(star=scores.index.isin(starred(pairs))), pairs)

    def significance(self) -> pd.DataFrame:
        """The pairwise tests, by name."""
        pairs = self.pairs.reset_index(drop=True)
        better, worse = (self.scores.loc[pairs[side]].reset_index(drop=True) for side in ("better", "worse"))
        return better[["language", "editor"]].assign(
            better=better["contender"],
            better_setting=better["setting"],
            worse=worse["contender"],
            worse_setting=worse["setting"],
            difference=pairs["difference"],
            effective_n=pairs["effective_n"].round().astype(int),
            t=pairs["t"],
            p=pairs["p"],
            significant=pairs["p"] < STAR_LEVEL,
        )


@progress.reported
def evaluate(study: Study, settings: Wanted = None) -> pd.DataFrame:
    """One row for each model on each test set, with every metric and its 90% interval.

    An empty `editor` marks a pooled test set. `trained_on` says whose model it is in setting 4, and `reason`
    why a row has no correlation. `tested_on` says what kind of rows were held out.

    Parameters
    ----------
    study : Study
    settings : "all", or numbers from 1 to 13, optional
        The settings of the paper's Table 2. The default is those of 1 to 6 that have a selected model.
    """
    return compare(study, settings).scores


@progress.reported
def compare(study: Study, settings: Wanted = None) -> Comparison:
    """The scores of `evaluate(study, settings)`, together with the tests between models."""
    numbers = setting_numbers(study, settings)

    def compute() -> Comparison:
        state = study.cached("scores", numbers, lambda: score_runs(study, plan(study, numbers)))
        return _named(study, state)

    return study.remember(("scores", *numbers), compute).only()


def _named(study: Study, state: State) -> Comparison:
    scores, names = state["scores"], np.array([*study.rows["editor"].unique(), ""], object)
    scores = scores.assign(editor=names[scores["editor"]], trained_on=names[scores["trained_on"]])
    scores = scores.astype({"editor": str, "trained_on": str}).assign(
        setting_name=scores["setting"].map({number: setting.name for number, setting in SETTINGS.items()}),
        contender=[
            _contender(*row) for row in scores[["setting", "model", "tasks", "trained_on"]].to_numpy()
        ],
    )
    scores = scores.sort_values(["setting", "language", "editor", "trained_on"]).reindex(columns=_COLUMNS)
    position = pd.Series(np.arange(len(scores)), scores.index)
    pairs = state["pairs"].assign(
        better=lambda pairs: pairs["better"].map(position), worse=lambda pairs: pairs["worse"].map(position)
    )
    return Comparison(scores.reset_index(drop=True), pairs)


def compare_in_stages(study: Study) -> Iterator[Comparison]:
    """Settings 1 to 6. If they have yet to be trained, each model type is added as soon as it is ready."""
    numbers = setting_numbers(study, None)
    stages = [[number for number in numbers if number in ready] for ready in ((3, 6), (2, 3, 5, 6))]
    early = [stage for i, stage in enumerate(stages) if stage and stage not in [*stages[:i], numbers]]
    stages = [numbers] if study.has("scores", numbers) else [*early, numbers]
    for stage in progress.each(stages):
        yield compare(study, stage)


def settings_overview(scores: pd.DataFrame, metric: str = "pearson") -> pd.DataFrame:
    """A `metric` of `evaluate`'s `scores` by model and language pair, averaged over editors."""
    keys = ["setting", "setting_name", "contender"]
    scores = scores.assign(contender=scores["contender"].where(scores["trained_on"] == "", scores["model"]))
    values = scores.groupby([*keys, "language"], sort=False)[metric].mean().unstack(sort=False)
    reasons = scores[scores["reason"] != ""].groupby(keys)["reason"].first().reindex(values.index)
    overview = values.assign(reason=reasons.where(values.isna().any(axis=1)).fillna(""))
    return overview.rename_axis(columns=None).reset_index()


def _contender(setting: int, model: str, tasks: str, trained_on: str) -> str:
    """What a bar is called; no two bars on one test set share a name."""
    if trained_on:
        return f"individual: {trained_on}"
    reach = "cross-lingual " if SETTINGS[setting].cross_lingual else ""
    return reach + MODEL_TYPES[model].title + _TASK_TITLES[tasks]
