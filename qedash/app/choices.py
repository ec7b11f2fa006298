"""The selection as parameters, with the options that the data at hand allows."""

from dataclasses import asdict, dataclass
from typing import Self

import param

from qedash.corpus import Corpus
from qedash.effort.labels import available_labels, choose_label
from qedash.limits import MAX_INDUCING, MAX_SEED
from qedash.phrases import sentence_case
from qedash.study import Selection
from qedash.study.model_types import CHOICES, MODEL_TYPES, PAPER_MODELS

_DEFAULT = Selection()
_FEATURES = {
    "Learned from past post-edits": "history",
    "QuEst's 17": "quest17",
    "Multilingual encoder": "encoder",
    "The data's own feature columns": "given",
}
_HOLD_OUTS = {
    "What suits the data": "auto",
    "The latest work": "latest",
    "Other documents": "documents",
    "Other source sentences": "sources",
}
_TITLES = {name: sentence_case(MODEL_TYPES[name].title) for name in CHOICES}
_BASELINES = {title: model for model, title in _TITLES.items() if model not in PAPER_MODELS}


@dataclass(frozen=True)
class Options:
    """What a corpus offers. Finding it reads every row, so it is done off the event loop."""

    labels: dict[str, str]
    usual_label: str
    teams: dict[str, list[str]]  # the editors of each language pair
    editors: list[str]  # in order of first appearance, which pseudonyms keep

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        table = corpus.table
        tasks = table[["language", "editor"]].drop_duplicates()
        return cls(
            {label.title: label.name for label in available_labels(table)},
            choose_label(table, "auto").name,
            {str(language): sorted(team) for language, team in tasks.groupby("language")["editor"]},
            list(tasks["editor"].unique()),
        )


class Choices(param.Parameterized):
    """Empty `languages` or `editors` mean all of them."""

    languages = param.ListSelector(default=[], objects=[], check_on_set=True, label="Language pairs")
    editors = param.ListSelector(default=[], objects=[], check_on_set=True)
    label = param.Selector(objects=[], label="Effort measure")
    models = param.ListSelector(
        default=list(PAPER_MODELS),
        objects={_TITLES[name]: name for name in PAPER_MODELS},
        label="Model types",
    )
    inducing = param.Integer(
        default=_DEFAULT.inducing, bounds=(1, MAX_INDUCING), step=50, label="Inducing points"
    )
    baselines = param.ListSelector(default=[], objects=_BASELINES)
    features = param.Selector(default=_DEFAULT.features, objects=_FEATURES)
    engine = param.Selector(objects={"Fast": "fast", "Stock GPy (slow)": "gpy"})
    rank = param.Selector(objects={"From the data": "auto"} | {str(rank): rank for rank in range(1, 9)})
    hold_out = param.Selector(objects=_HOLD_OUTS, label="Test on")
    seed = param.Integer(default=_DEFAULT.seed, bounds=(0, MAX_SEED))

    options: Options

    def selection(self) -> Selection:
        """The order in which things were picked makes no difference."""
        return Selection(
            label=self.label,
            features=self.features,
            models=tuple(name for name in CHOICES if name in self.models + self.baselines),
            languages=tuple(sorted(self.languages)),
            editors=tuple(sorted(self.editors)),
            inducing=self.inducing,
            rank=self.rank,
            seed=self.seed,
            engine=self.engine,
            hold_out=self.hold_out,
        )

    def use_paper_preset(self) -> None:
        paper = asdict(_DEFAULT.paper())
        self.param.update({name: paper[name] for name in ("features", "rank", "inducing")})

    def offer(self, options: Options) -> None:
        """Start afresh on new data, but keep the settings of the models."""
        self.options = options
        self.param.label.objects = options.labels
        self.param.languages.objects = list(options.teams)
        self.param.update(label=options.usual_label, languages=[], editors=[], hold_out="auto")
        self._offer_editors()

    def rename(self, options: Options) -> None:
        """Keep the same people and measure chosen when the same data comes under other names."""
        labels = dict(zip(self.options.labels.values(), options.labels.values(), strict=True))
        label = labels[self.label]
        self.param.label.objects = options.labels
        self.label = label
        names = dict(zip(self.options.editors, options.editors, strict=True))
        chosen = [names[editor] for editor in self.editors]
        self.options = options
        self._offer_editors()
        self.editors = chosen

    @param.depends("languages", watch=True)
    def _offer_editors(self) -> None:
        teams = self.options.teams
        editors = sorted({editor for language in self.languages or teams for editor in teams[language]})
        self.editors = [editor for editor in self.editors if editor in editors]
        self.param.editors.objects = editors
