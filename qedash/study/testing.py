"""The rows that a language pair is tested on: one held-out quarter, or each quarter in turn."""

from collections.abc import Callable

import pandas as pd

from qedash.corpus.blocks import DOCUMENTS, LATEST, PUBLISHED, SOURCES
from qedash.corpus.origins import is_match
from qedash.corpus.splits import FOLDS
from qedash.phrases import listed
from qedash.stats.sizes import FEWEST_TO_QUOTE
from qedash.study.design import Scope
from qedash.study.study import Study

_FEWEST_SOURCES = 25  # below this, even a score of every row would say nothing
_PLENTY_OF_ROWS = 1_000  # with so many, a few large documents are a test worth having

_TESTED_ON = {  # by one split, and by cross-validation
    PUBLISHED: ("the published test set", "the published test set"),
    LATEST: ("the latest quarter of the work", "other periods of work, by cross-validation"),
    DOCUMENTS: ("other documents", "other documents, by cross-validation"),
    SOURCES: ("other source sentences", "other source sentences, by cross-validation"),
}


def folds(study: Study, language: str) -> list[Study]:
    """The study itself, and if that holds out too little of the language pair, the other folds too."""

    def choose() -> list[Study]:
        rows = study.rows_in(Scope((language,)))
        held = rows[rows["held_out"]]
        enough = held["block"].nunique() >= FEWEST_TO_QUOTE or (
            len(held) >= _PLENTY_OF_ROWS and held["group"].nunique() >= 5 * FEWEST_TO_QUOTE
        )
        hopeless = rows["group"].nunique() < _FEWEST_SOURCES
        if enough or hopeless or not study.testing or rows["basis"].iloc[0] == PUBLISHED:
            return [study]
        every = map(study.in_fold, range(FOLDS))
        return [fold for fold in every if fold.rows_in(Scope((language,)))["held_out"].any()] or [study]

    return study.remember(("folds", language), choose)


def tested_on(study: Study, language: str) -> str:
    """A few words that say what a score of this language pair measures."""
    return _TESTED_ON[study.rows_in(Scope((language,)))["basis"].iloc[0]][len(folds(study, language)) > 1]


def describe_tests(study: Study) -> list[str]:
    pairs = pd.Series(study.languages).groupby([tested_on(study, name) for name in study.languages]).agg(list)
    if len(pairs) == 1:
        return [f"Tested on {pairs.index[0]}."]
    return [f"{listed(languages)}: tested on {words}." for words, languages in pairs.items()]


def in_each_fold(study: Study, language: str, work: Callable[[Study], pd.DataFrame]) -> pd.DataFrame:
    """What `work` gives for the held-out rows of each fold, in the order of the corpus."""
    return pd.concat(study.executor.each(work, folds(study, language))).sort_index()


def tested_rows(study: Study, scope: Scope, *, with_matches: bool = False) -> pd.DataFrame:
    """The held-out rows of one language pair. Memory matches are judged apart, unless there is no MT."""
    (language,) = scope.languages
    rows = pd.concat(fold.rows_in(scope).query("held_out") for fold in folds(study, language)).sort_index()
    matches = is_match(rows)
    return rows if with_matches or matches.all() else rows[~matches]


def held_out_predictions(study: Study, language: str, *, with_matches: bool = False) -> pd.DataFrame:
    """`tested_rows` with the main model's `mean`, `variance`, `prediction`, `lower` and `upper`."""
    spec = study.main_spec(language)
    rows = study.remember(
        ("predictions", spec), lambda: in_each_fold(study, language, lambda fold: fold.fit(spec).predictions)
    )
    return rows.loc[tested_rows(study, spec.scope, with_matches=with_matches).index]
