"""A corpus and a selection, with every design and model that follows from them made once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from importlib.metadata import version

import numpy as np
import pandas as pd

from qedash import progress
from qedash.cache import Memory, cached, entry_path
from qedash.corpus import Corpus
from qedash.corpus.blocks import PUBLISHED, days, documents, published_split
from qedash.corpus.columns import BULKY
from qedash.corpus.origins import is_match
from qedash.corpus.pseudonyms import MEASURE, Pseudonyms
from qedash.effort.experience import Experience
from qedash.effort.labels import Label, choose_label, word_counts
from qedash.effort.model import EffortModel
from qedash.effort.pair_model import IDENTIFYING_TEXTS, PairModel, row_hashes
from qedash.errors import QedashError
from qedash.hashing import content_hash
from qedash.phrases import listed
from qedash.stats.sizes import FEWEST_TO_TRAIN
from qedash.storage import State
from qedash.study.design import Design, LanguageFeatures, Scope, has_text
from qedash.study.executor import Executor
from qedash.study.fit import Fit, FitSpec, find_tasks, task_numbers, train_and_predict
from qedash.study.model_types import MODEL_TYPES
from qedash.study.rows import require_basis, selected, with_folds
from qedash.study.selection import Selection


class Study(Memory):
    """A corpus and a selection. Each result is computed when it is first asked for, and then cached.

    Parameters
    ----------
    corpus : Corpus
        The past work.
    selection : Selection, optional
        What to learn from it, and how.
    testing : bool
        If false, only rows that the data itself marks as test rows stay out of training.
    executor : Executor, optional
        Where the work runs. The default is this process.
    """

    def __init__(
        self,
        corpus: Corpus,
        selection: Selection | None = None,
        *,
        testing: bool = True,
        executor: Executor | None = None,
    ) -> None:
        super().__init__()
        self.corpus = corpus
        self.selection = selection or Selection()
        self.testing = testing
        self.executor = executor or Executor()
        self._features: dict[str, LanguageFeatures] = {}

    @cached_property
    def label(self) -> Label:
        """What is predicted."""
        return choose_label(self.corpus.table[self._selected], self.selection.label)

    @property
    def rows(self) -> pd.DataFrame:
        """The usable chosen rows under the corpus's index, with `y`, `actual` and `held_out`.

        Rows with one source share a `group`. A `block` is never split, and is held out in its `fold`.
        """
        return self._rows_and_notes[0]

    @property
    def notes(self) -> list[str]:
        """What this selection left out, and why. The corpus has notes of its own."""
        return self._rows_and_notes[1]

    @cached_property
    def languages(self) -> list[str]:
        """The language pairs that have enough rows."""
        return sorted(self.rows["language"].unique())

    def editors(self, language: str) -> list[str]:
        """The editors who have rows in the pair `language`."""
        return sorted(self.rows["editor"][self.rows["language"] == language].unique())

    @cached_property
    def feature_set(self) -> str:
        """The selection's, unless the data has no text."""
        return self.selection.features if has_text(self.rows) else "given"

    @cached_property
    def signature(self) -> str:
        """All that it takes to get the same results again."""
        settings = asdict(replace(self.selection, label=self.label.name))
        settings["parallel"] = self.selection.parallel and content_hash(self.selection.parallel)[:12]
        data = ("simulated-" if self.corpus.simulated else "") + self.corpus.fingerprint[:12]
        fields = {"qedash": version("qedash"), "data": data} | settings
        return "|".join(
            f"{name}:{(','.join(value) or 'all') if isinstance(value, tuple) else value}"
            for name, value in fields.items()
            if value is not None
        )

    def rows_in(self, scope: Scope) -> pd.DataFrame:
        """The scope's rows without their text, which `with_text` adds where it is needed."""

        def choose() -> pd.DataFrame:
            rows = self.rows.drop(columns=list(BULKY), errors="ignore")
            rows = rows[rows["language"].isin(scope.languages)]
            return rows if scope.overlap else rows[~rows["group"].isin(self._shared_sources)]

        return self.remember(("rows", scope), choose)

    def with_text(self, rows: pd.DataFrame, names: Sequence[str] = BULKY) -> pd.DataFrame:
        # Some of `rows_in`, with those of the named text columns that the data has.
        missing = [name for name in names if name in self.rows and name not in rows]
        return rows.assign(**{name: self.rows[name].loc[rows.index] for name in missing})

    def features_from(self, rows: pd.DataFrame) -> LanguageFeatures:
        # Of some of one language pair's `rows_in`, learned from those not marked `held_out`.
        selection = replace(self.selection, features=self.feature_set)
        return LanguageFeatures(rows, self.with_text, selection, self.executor)

    def pseudonymised(self) -> Study:
        """The same study under pseudonyms. It shares the cache, so nothing is trained again."""
        pseudonyms = (self.corpus.pseudonyms or Pseudonyms()).covering(self.corpus.table)
        corpus = self.corpus.pseudonymised(pseudonyms)
        selection = replace(
            self.selection,
            editors=tuple(map(pseudonyms.of, self.selection.editors)),
            label=pseudonyms.of(self.selection.label, MEASURE),
        )
        return Study(corpus, selection, testing=self.testing, executor=self.executor)

    def in_fold(self, fold: int) -> Study:
        """The same study with another `fold` held out, wherever that leaves enough to train on."""

        def shifted() -> Study:
            rows = self.rows
            left = (rows["fold"] != fold).groupby(rows["language"]).transform("sum")
            held = rows["held_out"].where(
                rows["basis"] == PUBLISHED, (rows["fold"] == fold) & (left >= FEWEST_TO_TRAIN)
            )
            other = Study(self.corpus, self.selection, executor=self.executor)
            other._rows_and_notes = rows.assign(held_out=held), self.notes
            return other

        return self.remember(("fold", fold), shifted) if fold else self

    def design(self, scope: Scope) -> Design:
        return self.remember(scope, lambda: self._design(scope))

    def fit(self, spec: FitSpec) -> Fit:
        return self.remember(spec, lambda: self._fit(spec))

    def fits(self, specs: Sequence[FitSpec]) -> Iterator[Fit]:
        """The fits of `specs` in order, each as soon as it is ready."""
        # Fits of one scope all wait for its features, so start one of each scope first.
        distinct = list(dict.fromkeys(specs))
        turns = {
            spec: sum(other.scope == spec.scope for other in distinct[:i]) for i, spec in enumerate(distinct)
        }
        waiting, ready = list(specs), {}
        for fit in self.executor.each(self.fit, sorted(turns, key=turns.__getitem__)):
            ready[fit.spec] = fit
            while waiting and waiting[0] in ready:
                yield ready[waiting.pop(0)]

    def cached(self, name: str, settings: object, compute: Callable[[], State]) -> State:
        """Keep what `compute` gives under a `name` and `settings`. Pseudonyms share it: store no names."""
        return cached(content_hash(self._key, name, settings), compute)

    def has(self, name: str, settings: object) -> bool:
        """Whether `cached` would find a result for that `name` and those `settings`."""
        return entry_path(content_hash(self._key, name, settings)).exists()

    def main_spec(self, language: str) -> FitSpec:
        """The model that makes this language pair's predictions: the richest of the chosen types."""
        richest = max(map(MODEL_TYPES.__getitem__, self.selection.models), key=lambda model: model.richness)
        if not richest.richness:
            raise QedashError(
                "This needs an individual, pooled or multitask model, so choose one of them too."
            )
        return FitSpec(richest.name, Scope((language,)))

    def model(self) -> EffortModel:
        """The main model of every language pair. The one from `train` can also forecast."""
        specs = [self.main_spec(language) for language in self.languages]
        languages = {}
        for fit in self.fits(specs):
            (language,) = fit.spec.scope.languages
            rows = self.rows_in(fit.spec.scope)
            languages[language] = PairModel(
                self._features_of(language).featurizer(),
                fit.predictor,
                tuple(fit.tasks["editor"]),
                row_hashes(self.with_text(rows[~rows["held_out"]], IDENTIFYING_TEXTS)),
                Experience.from_state(
                    self.cached(
                        "experience", (language, self.corpus.fingerprint), partial(self._experience, fit)
                    )
                ),
            )
        return EffortModel(languages, self.signature, self.corpus.simulated, self.corpus.pseudonyms)

    @cached_property
    def _selected(self) -> pd.Series:
        return selected(self.corpus.table, self.selection)

    @property
    def _chosen(self) -> pd.DataFrame:
        table = with_folds(self.corpus, self.selection, testing=self.testing)
        held_out = table["fold"] == 0 if self.testing else published_split(table) == "test"
        return table.assign(held_out=held_out)[self._selected]

    @cached_property
    def _rows_and_notes(self) -> tuple[pd.DataFrame, list[str]]:
        rows, notes = self.label.usable_rows(self._chosen)
        require_basis(rows, self.selection.hold_out)
        counts = (~rows["held_out"]).groupby(rows["language"]).sum()
        scarce = sorted(counts.index[counts < FEWEST_TO_TRAIN])
        if len(scarce) == len(counts):
            raise QedashError(
                f"There is too little data: a language pair needs at least {FEWEST_TO_TRAIN} "
                f"training rows with a usable {self.label.name} value."
            )
        if scarce:
            notes.append(f"Left out for having under {FEWEST_TO_TRAIN} training rows: {listed(scarce)}.")
        rows = rows[~rows["language"].isin(scarce)]
        self.label.require_measured(rows)
        return rows, notes

    @cached_property
    def _shared_sources(self) -> pd.Index:
        languages = self.rows.groupby("group")["language"].nunique()
        return languages.index[languages > 1]

    @cached_property
    def _key(self) -> str:
        settings = asdict(replace(self.selection, label=self.label.name, languages=(), editors=()))
        rows = self.rows[["language", "y", "held_out", "group", "block", "fold"]].assign(
            editor=pd.factorize(self.rows["editor"])[0], document=documents(self.rows), day=days(self.rows)
        )
        features = [self._features_of(language).key for language in self.languages]
        return content_hash("study", settings, features, rows)

    def _features_of(self, language: str) -> LanguageFeatures:
        if language not in self._features:
            if language not in self.languages:
                raise QedashError(f"This study has no {language} rows; it has {listed(self.languages)}.")
            self._features.setdefault(language, self.features_from(self.rows_in(Scope((language,)))))
        return self._features[language]

    def _experience(self, fit: Fit) -> State:
        progress.report("Learning what is familiar")
        design, read = self.design(fit.spec.scope), self._chosen
        rows = design.rows.assign(
            task=fit.task_of(design.rows), left_out=fit.left_out.reindex(range(len(design.X))).to_numpy()
        )
        training = ~rows["held_out"].to_numpy()
        read = read[~read["held_out"] & read["language"].isin(fit.spec.scope.languages)]
        return Experience.learn(
            self.label, self.with_text(rows[training]), design.X[training], read, self.notes
        ).state()

    @progress.stage(0.7)
    def _design(self, scope: Scope) -> Design:
        features = {language: self._features_of(language) for language in scope.languages}

        def frame(language: str) -> pd.DataFrame:
            with progress.stage(subject=language):
                return features[language].frame()

        rows = self.rows_in(scope)
        # A column that one language pair lacks is the indicator of another's MT system.
        values = pd.concat(self.executor.each(frame, scope.languages)).loc[rows.index].fillna(0.0)
        return Design(rows, tuple(values), np.ascontiguousarray(values, float), features)

    @progress.stage(0.8)
    def _fit(self, spec: FitSpec) -> Fit:
        features = [self._features_of(language).key for language in spec.scope.languages]
        rows = self.rows_in(spec.scope)
        if (~rows["held_out"]).sum() < FEWEST_TO_TRAIN:
            raise QedashError("There is too little data left to train this model.")
        tasks = find_tasks(rows.loc[~rows["held_out"], ["language", "editor"]], spec)
        numbers = pd.DataFrame(
            {
                "y": rows["y"].where(~rows["held_out"]),
                "task": task_numbers(tasks, rows, spec),
                "words": word_counts(rows),
                "is_match": is_match(rows),
                "group": rows["group"],
                "block": rows["block"],
                "held_out": rows["held_out"],
                "place": self.rows.index.get_indexer(rows.index) if not spec.scope.overlap else 0,
            }
        )
        options = {
            "engine": self.selection.engine,
            "kind": spec.model,
            "n_inducing": spec.inducing or self.selection.inducing,
            "rank": self.selection.rank,
            "seed": self.selection.seed,
        }

        def compute() -> State:
            X = self.design(spec.scope).X
            with progress.stage(subject=f"{', '.join(spec.scope.languages)}, {spec.model}"):
                return self.executor.run(train_and_predict, options, self.label, X, numbers)

        key = content_hash("fit", features, numbers, options, self.label.name)
        tested = self.remember(("held out", spec.scope), lambda: self.with_text(rows[rows["held_out"]]))
        return Fit(spec, tasks, tested, cached(key, compute))
