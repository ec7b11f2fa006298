"""How well each model predicts: bars, tables of scores, and the tests between models."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from qedash.exhibits.kinds import Exhibit, Figure, Note, Table
from qedash.exhibits.score_wording import describe_scores, headline
from qedash.plots.editor_bars import MOST_GROUPS, plot_editor_bars
from qedash.plots.pooled_bars import plot_pooled_bars
from qedash.stats.metrics import METRICS
from qedash.stats.sizes import TOO_FEW
from qedash.study import Study
from qedash.study.evaluation import FIGURES, Comparison, compare, compare_in_stages, settings_overview
from qedash.study.evaluation.origins import origin_scores

_MODELS_EXPLAINED = (
    "An individual model learns from one editor, a pooled one treats everybody alike, and the multitask "
    "model learns each editor with help from similar colleagues."
)
_HEADERS = {
    "setting": "Setting",
    "setting_name": "Name",
    "language": "Language pair",
    "editor": "Whose segments",
    "tested_on": "Tested on",
    "contender": "Model",
    "n": "Segments",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "mae": "MAE",
    "rmse": "RMSE",
    "deltaavg": "DeltaAvg",
    "nlpd": "NLPD",
    "coverage": "Coverage",
    "reason": "Remark",
}
_PAIR_HEADERS = {
    "editor": "Whose segments",
    "better": "Ahead",
    "worse": "Behind",
    "difference": "Lead in Pearson",
    "effective_n": "Independent segments",
    "t": "Williams's t",
    "p": "p",
    "significant": "p < 0.01",
}


def key_bars(study: Study, language: str) -> Iterator[Exhibit]:
    """The Pearson bars that sum up the pair `language` of `study`: its editors', or else its own."""
    for comparison in compare_in_stages(study):
        candidates = (comparison.only(settings, language).scores for settings in (FIGURES[2], (5, 6)))
        for scores in [scores for scores in candidates if scores["pearson_lower"].notna().any()][:1]:
            sentence = f"{_MODELS_EXPLAINED} {describe_scores(scores)}"
            yield Figure(headline(scores), plot_editor_bars, scores, sentence, key="bars")


def accuracy_bars(
    study: Study, language: str, metric: str = "pearson", first_editor: int = 0
) -> Iterator[Exhibit]:
    """The paper's Figures 3 and 2, again each time that another model type is ready."""
    bars = partial(_bars, metric=metric, first_editor=first_editor)
    for comparison in compare_in_stages(study):
        pooled, editors = (comparison.only(FIGURES[number], language).scores for number in (3, 2))
        yield bars(pooled, "pooled")
        if pooled["pearson"].isna().all():
            continue  # no editor has more test rows than everyone together
        if editors["editor"].nunique() > 1:
            yield bars(editors, "editors")
        elif (languages := comparison.only([5, 6]).scores)["language"].nunique() > 1:
            yield bars(languages, "languages")


def accuracy_tables(study: Study, language: str) -> Iterator[Exhibit]:
    comparison = compare(study).only(language=language)
    pooled_first = comparison.scores.sort_values("setting", ascending=False).sort_values(
        "editor", kind="stable"
    )
    yield _scores_table("Every metric", pooled_first, study)
    yield from memory_matches(study, language)
    yield from _significance_table(comparison)


def memory_matches(study: Study, language: str) -> Iterator[Table]:
    scores = origin_scores(study)
    if len(scores) and len(own := scores[scores["language"] == language]):
        headers = _HEADERS | {"origin": "Started from", "actual": "Real effort", "predicted": "Predicted"}
        yield Table(
            "Memory matches, apart from MT",
            own.drop(columns=["language", "tested_on"]).rename(columns=headers),
            "Every other score is for MT alone, since telling a match from MT would pass for skill. "
            "Effort is "
            f"in {study.label.comparable_unit}. Tested on {own['tested_on'].iloc[0]}.",
            formats={"Coverage": ".0%"},
        )


def all_settings(
    study: Study, figure: int, language: str, metric: str = "pearson", first_editor: int = 0
) -> Iterator[Exhibit]:
    """One of the paper's bar charts, and the scores of all 13 settings."""
    everything = compare(study, "all")
    shown = everything.only(FIGURES[figure], language)
    unsupported = shown.scores[(shown.scores["n"] == 0) & (shown.scores["reason"] != TOO_FEW)]
    for reason, rows in unsupported.groupby("reason"):
        settings = " or ".join(f"setting {number}" for number in rows["setting"].unique())
        yield Note(f"Cannot run {settings} here: {reason}.")
    if len(unsupported) < len(shown.scores):
        yield _bars(
            shown.scores.drop(unsupported.index), "figure", metric, first_editor, f"Figure {figure}. "
        )
    yield Table(
        f"All 13 settings: {METRICS[metric].title}",
        settings_overview(everything.scores, metric).rename(columns=_HEADERS),
        "Settings with individual test sets, and setting 4, show the mean over editors. Figure 1 of the "
        "paper is under Inducing points, and Figure 4 under Editors.",
        page_size=25,
    )
    yield _scores_table("Every score in every setting", everything.scores, study)
    yield from _significance_table(shown)


def _bars(scores: pd.DataFrame, key: str, metric: str, first_editor: int, prefix: str = "") -> Exhibit:
    """The bars that suit these scores. The title and sentence speak of all editors, drawn or not."""
    title, sentence = headline(scores, metric), describe_scores(scores, metric)
    if scores[f"{metric}_lower"].isna().all():
        return Note(prefix + sentence, "warning")
    sizes = scores.groupby("editor")["n"].max().sort_values(ascending=False, kind="stable")
    if "" not in sizes:
        scores = scores[scores["editor"].isin(sizes.index[first_editor:][:MOST_GROUPS])]
    grouped = "" not in sizes or scores["language"].nunique() > 1
    plot = partial(plot_editor_bars if grouped else plot_pooled_bars, metric=metric)
    return Figure(prefix + title, plot, scores, sentence, key=key)


def _scores_table(title: str, scores: pd.DataFrame, study: Study) -> Table:
    label = study.label
    sentence = f"Tested on {' or '.join(scores['tested_on'].unique())}. MAE and RMSE are in {label.unit}."
    if label.grows_with_length:
        sentence += f" Correlations, DeltaAvg and NLPD are of the logarithm of {label.unit} per word."
    frame = _for_people(scores.assign(reason=scores["reason"].where(scores["reason"] != "", scores["note"])))
    hidden = ["setting_name", "tested_on", *["language"] * (scores["language"].nunique() == 1)]
    columns = [header for name, header in _HEADERS.items() if name not in hidden]
    return Table(
        title, frame.rename(columns=_HEADERS), sentence, columns=columns, formats={"Coverage": ".0%"}
    )


def _significance_table(comparison: Comparison) -> Iterator[Table]:
    """The pairwise tests, if there are any. Those between two individual models go last."""
    pairs = comparison.significance()
    if len(pairs):
        pairs = pairs.sort_values(
            ["editor", "better_setting", "worse_setting"], ascending=[True, False, False]
        )
        yield Table(
            "Which differences are real?",
            _for_people(pairs).rename(columns=_PAIR_HEADERS),
            f"{pairs['significant'].sum():,} of {len(pairs):,} differences in Pearson correlation are too "
            "large "
            "to put down to chance (Williams's test, two-sided, p < 0.01). Segments of one document or "
            "source text "
            "count for less than independent ones.",
            columns=list(_PAIR_HEADERS.values()),
            formats={"Williams's t": ".2f"},
            markup={"p": lambda row: f"{row['p']:.4f}" if row["p"] >= 0.0001 else "&lt; 0.0001"},
        )


def _for_people(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(editor=frame["editor"].replace("", "everyone"))
