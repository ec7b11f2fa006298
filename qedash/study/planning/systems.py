"""Choose the best of several MT outputs for each source, and compare that with the best single system."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from qedash.corpus.splits import NEVER
from qedash.effort.labels import Label, word_counts
from qedash.errors import QedashError
from qedash.stats.intervals import Z90, with_interval
from qedash.stats.sizes import FEWEST_TO_CHOOSE
from qedash.study import Study
from qedash.study.testing import in_each_fold

BETTER, WORSE, UNCLEAR = "better", "worse", "cannot tell"
CHOICE, BEST_SINGLE, RANDOM, ORACLE = "Choice by QE", "Best single system", "Random choice", "Perfect choice"


def languages_with_choice(study: Study) -> list[str]:
    """The language pairs in which some source has outputs from two systems or more."""
    if "system" not in study.rows:
        return []
    rows = _with_system(study.rows[["language", "group", "system"]])
    counts = rows.groupby(["language", "group"])["system"].nunique()
    return sorted(counts.index[counts > 1].unique("language"))


def split_afresh(study: Study) -> Study:
    """Without its published split, whose test rows may be too few or share few sources between systems."""
    corpus = replace(study.corpus, table=study.corpus.table.drop(columns="split", errors="ignore"))
    return study.remember("split afresh", lambda: Study(corpus, study.selection, executor=study.executor))


def _with_system(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["system"].fillna("") != ""]


def system_outputs(study: Study, language: str | None) -> pd.DataFrame:
    """One row for each system's output of each source, with its real and, if held out, predicted effort.

    Predictions are for a typical editor. With each row's own, the choice would find the lenient editor
    and not the good translation.
    """
    if language is None or language not in languages_with_choice(study):
        raise QedashError(
            "There is nothing to choose among: this needs sources with outputs from two or more MT systems, "
            "named in a system column."
        )
    spec = study.main_spec(language)

    def predict(fold: Study) -> pd.DataFrame:
        design, predictor = fold.design(spec.scope), fold.fit(spec).predictor
        test = design.rows["held_out"].to_numpy()
        gaussian = predictor.gaussian(design.X[test], np.full(test.sum(), -1), word_counts(design.rows[test]))
        # Unclipped, so it still orders two near-perfect outputs.
        return pd.DataFrame({"predicted": gaussian.mean}, design.rows.index[test])

    rows = study.rows_in(spec.scope)
    rows = rows.assign(
        real=study.label.comparable(rows["actual"], word_counts(rows)),
        predicted=in_each_fold(study, language, predict)["predicted"],
        held_out=lambda rows: rows["predicted"].notna(),
    )
    keys = ["language", "held_out", "fold", "group", "system"]
    return _with_system(rows).groupby(keys, as_index=False)[["real", "predicted"]].mean()


def compare_choices(outputs: pd.DataFrame, label: Label, systems: Collection[str] = ()) -> pd.DataFrame:
    """Each way of choosing, and each system, on the held-out sources, with 90% intervals.

    `effort` is the mean real effort of what was chosen, `accuracy` the share of sources where nothing
    was better, and `gain` the effort saved over the best single system, on which there is a `verdict`.
    `outputs` comes from `system_outputs`, and holds values of `label`. No `systems` means all.
    """
    sign = -1.0 if label.high_is_good else 1.0  # from here on, high is bad
    outputs = outputs[outputs["system"].isin(systems)] if systems else outputs
    rows = outputs[outputs.groupby(["held_out", "group"])["system"].transform("size") > 1]
    rows = rows.assign(real=sign * rows["real"], predicted=sign * rows["predicted"])
    rows["fold"] = np.where(rows["held_out"], rows.get("fold", 0), NEVER)
    test = rows[rows["held_out"]]
    training = rows[rows["fold"] != test["fold"].min()]
    if test["group"].nunique() < FEWEST_TO_CHOOSE or training.empty:
        raise QedashError(
            f"There is too little data: a fair comparison needs training sources and {FEWEST_TO_CHOOSE} "
            "held-out sources with outputs from two of these systems, and there are "
            f"{training['group'].nunique():,} and {test['group'].nunique()}."
        )
    table = _compare(rows, test, sign)
    table.insert(0, "language", test["language"].iloc[0])
    return table.assign(
        verdict=np.select([table["gain_lower"] > 0, table["gain_upper"] < 0], [BETTER, WORSE], UNCLEAR)
    )


def _compare(rows: pd.DataFrame, test: pd.DataFrame, sign: float) -> pd.DataFrame:
    real, predicted = (test.pivot(index="group", columns="system", values=v) for v in ("real", "predicted"))
    lead, fold_of = (
        rows["real"] - rows.groupby("group")["real"].transform("mean"),
        test.groupby("group")["fold"].first(),
    )
    # Each source's ranking of the systems comes from the training rows of its own fold.
    by_fold = {fold: lead[rows["fold"] != fold].groupby(rows["system"]).mean() for fold in fold_of.unique()}
    leads = pd.DataFrame(by_fold).T.reindex(fold_of, columns=real.columns).set_axis(fold_of.index)
    order = leads.mean().sort_values().index
    real, predicted = real[order], predicted[order]
    is_best = real.eq(real.min(axis=1), axis=0).where(real.notna()).astype(float)

    def outcome(weights: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        weights = weights.div(weights.sum(axis=1), axis=0)  # a tie is shared
        return (weights * real).sum(axis=1), (weights * is_best).sum(axis=1)

    # Where the best system has no output, the next best on the training rows stands in.
    single = outcome(leads[order].fillna(np.inf).where(real.notna()).rank(axis=1, method="first") == 1)
    ways = [
        (CHOICE, "", outcome(predicted.eq(predicted.min(axis=1), axis=0))),
        (BEST_SINGLE, order[0], single),
        (RANDOM, "", outcome(real.notna())),
        (ORACLE, "", outcome(is_best == 1)),
        *(("", system, (real[system].dropna(), is_best[system].dropna())) for system in order),
    ]
    return pd.DataFrame(
        {"choice": choice, "system": system, "sources": len(effort)}
        | _mean("effort", sign * effort)
        | _mean("accuracy", accuracy)
        | _mean("gain", (single[0] - effort).dropna())
        for choice, system, (effort, accuracy) in ways
    )


def _mean(name: str, values: pd.Series) -> dict[str, float]:
    mean, margin = values.mean(), Z90 * values.sem()
    return with_interval(name, mean, mean - margin, mean + margin)
