from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from qedash.errors import QedashError
from qedash.gp import FastEngine
from qedash.stats.metrics import CONSTANT
from qedash.stats.sizes import TOO_FEW
from qedash.study import FitSpec, Scope, Study, open_corpus
from qedash.study.evaluation import (
    FIGURES,
    compare,
    compare_in_stages,
    evaluate,
    leaders,
    predictions,
    segment_counts,
    settings_overview,
)

PAIR = {("en-es", "Ana"): (200, 1, 0), ("en-es", "Cy"): (200, -1, 0)}


@pytest.fixture(scope="module")
def everything(two_camps):
    return compare(two_camps, "all")


def test_all_13_settings_are_scored_once_for_each_model_and_test_set(everything):
    scores = everything.scores
    assert list(scores.columns[:6]) == ["setting", "model", "language", "editor", "n", "pearson"]
    assert set(scores.dropna(subset="pearson")["setting"]) == set(range(1, 14))
    assert not scores.duplicated(["setting", "language", "editor", "contender"]).any()
    assert set(scores.loc[scores["editor"] != "", "setting"]) == {1, 2, 3, 7, 8}
    assert set(scores.loc[scores["setting"] == 10, "tasks"]) == {"both", "editor", "language"}
    assert set(settings_overview(scores)["setting"]) == set(range(1, 14))


def test_a_score_is_that_of_the_models_held_out_predictions(two_camps, everything):
    rows = two_camps.fit(FitSpec("multitask", Scope(("en-es",)))).predictions.query("editor == 'Ben'")
    score = everything.scores.query("setting == 3 and editor == 'Ben'").iloc[0]
    assert (score["n"], score["pearson"]) == pytest.approx((len(rows), rows["y"].corr(rows["mean"])))


def test_setting_4_tries_each_editors_model_on_everyone(two_camps, everything):
    scores = everything.scores.query("setting == 4 and language == 'en-es'").set_index("trained_on")
    assert list(scores.index) == ["Ana", "Ben", "Cy", "Di"]
    assert set(scores["n"]) == {len(two_camps.rows.query("held_out and language == 'en-es'"))}
    assert scores.at["Ana", "pearson"] > scores.at["Cy", "pearson"] + 0.1  # Cy's camp is the smaller


def test_non_overlapping_settings_leave_out_shared_sources(two_camps, everything):
    spanish, french = (rows for _, rows in two_camps.rows.groupby("language"))
    own = spanish["held_out"] & ~spanish["group"].isin(french["group"])
    assert set(everything.scores.query("setting > 10 and language == 'en-es'")["n"]) == {own.sum()}
    assert own.sum() < spanish["held_out"].sum()


def test_the_star_goes_to_the_model_that_beats_the_others_shown(everything):
    pooled = everything.only(FIGURES[3], "en-es")
    assert list(pooled.scores.query("star")["model"]) == ["multitask"]
    assert leaders.leaders(pooled.scores)[["model", "verdict"]].to_numpy().tolist() == [
        ["multitask", leaders.CLEAR]
    ]
    from_levels, from_tastes = leaders.multitask_gain(pooled.scores)
    assert 0 < from_levels < from_tastes
    wins = pooled.significance().query("better == 'multitask'")
    assert wins["significant"].all() and len(wins) == len(pooled.scores) - 1
    # Cy's own model is as good as the multitask one, but clearly beats the pooled one.
    assert not everything.only([1, 2, 3]).scores.query("editor == 'Cy'")["star"].any()
    assert list(everything.only([1, 2]).scores.query("editor == 'Cy' and star")["model"]) == ["individual"]


def test_an_editor_with_few_rows_gets_a_reason_and_no_correlation(everything):
    scores = everything.scores.query("editor == 'Di'")
    assert set(scores["reason"]) == {TOO_FEW}
    assert scores["pearson"].isna().all() and not scores["star"].any()
    assert set(leaders.leaders(everything.only(FIGURES[2], "en-es").scores)["editor"]) == {"Ana", "Ben", "Cy"}


def test_pseudonyms_change_names_alone(two_camps, everything):
    hidden = evaluate(two_camps.pseudonymised(), "all")
    assert not hidden.to_csv().count("Ana")
    assert sorted(hidden["mae"].dropna()) == sorted(everything.scores["mae"].dropna())


def test_the_default_is_settings_1_to_6_with_the_offset_model_beside_multitask(study_of):
    scores = evaluate(study_of(PAIR))
    assert scores.groupby("setting")["model"].agg(set).to_dict() == {
        1: {"individual"},
        2: {"pooled"},
        3: {"multitask"},
        4: {"individual"},
        5: {"pooled", "offset"},
        6: {"multitask"},
    }
    assert set(evaluate(study_of(PAIR, models=["pooled"]))["model"]) == {"pooled"}


def test_a_setting_that_cannot_run_says_why(study_of):
    scores = evaluate(study_of(PAIR, models=["pooled", "multitask"]), "all")
    reasons = scores[scores["reason"] != ""].groupby("reason")["setting"].agg(set).to_dict()
    assert reasons == {
        "it needs two or more language pairs": set(range(7, 14)),
        "the individual model is not selected": {1, 4},
    }


def test_languages_that_share_every_source_cannot_do_without_them(study_of):
    spanish = study_of(PAIR).corpus.table
    scores = evaluate(study_of(pd.concat([spanish, spanish.assign(language="en-fr")])), [11, 12, 13])
    assert scores["reason"].str.startswith("too little data is left").all()


def test_each_distinct_model_is_trained_once(study_of, monkeypatch):
    trained, fit = [], FastEngine.fit
    monkeypatch.setattr(FastEngine, "fit", lambda gp, *a, **k: trained.append(gp.kind) or fit(gp, *a, **k))
    rows = study_of({("en-es", "Ana"): (200, 1, 0), ("en-fr", "Ana"): (201, 1, 0)}).corpus.table
    rows = rows.assign(feature_c=np.arange(len(rows)))  # no source is shared
    scores = evaluate(study_of(rows), "all")
    assert scores["pearson"].notna().all()
    assert sorted(trained) == ["multitask", "multitask", "multitask", "pooled"]


def test_results_come_in_stages_only_while_there_is_training_to_do(study_of):
    study = study_of(PAIR, seed=7)
    stages = [set(stage.scores["setting"]) for stage in compare_in_stages(study)]
    assert stages == [{3, 6}, {2, 3, 5, 6}, {1, 2, 3, 4, 5, 6}]
    assert len(list(compare_in_stages(study))) == 1


def test_setting_4_samples_sources_for_a_large_team_and_still_meets_every_rival(study_of, monkeypatch):
    monkeypatch.setattr(predictions, "_MOST_CROSS_PREDICTIONS", 100)
    monkeypatch.setattr(predictions, "_FEWEST_SAMPLED_ROWS", 50)
    comparison = compare(study_of(PAIR, seed=8), [4, 5, 6])
    sampled, whole = (comparison.scores.query(f"setting {test} 4") for test in ("==", ">"))
    assert sampled["n"].between(50, 51).all() and (whole["n"] > 80).all()
    assert sampled["note"].str.contains("sample").all()
    assert len(comparison.pairs.drop_duplicates(["better", "worse"])) == len(comparison.pairs) == 10


@pytest.mark.parametrize(
    ("models", "settings", "message"),
    [
        (["pooled"], [14], "numbers from 1 to 13"),
        (["pooled"], "some", "numbers from 1 to 13"),
    ],
)
def test_unknown_settings_are_refused(study_of, models, settings, message):
    with pytest.raises(QedashError, match=message):
        evaluate(study_of(PAIR, models=models), settings)


def test_a_constant_label_is_explained(study_of):
    rows = study_of(PAIR).corpus.table.assign(score=0.0)
    scores = evaluate(study_of(rows, models=["multitask", "mean", "svr", "trees"]), [5, 6])
    assert set(scores["reason"]) == {CONSTANT}
    assert scores["mae"].max() < 1e-6
    assert leaders.leaders(scores).empty


def test_table_1_counts_each_editor_and_the_overlap(two_camps):
    counts = segment_counts(two_camps).set_index(["language", "editor"])
    assert counts.loc["en-fr", "total"].to_dict() == {"Ana": 300, "Eve": 300, "": 600}
    assert counts.loc["en-es", "overlap"].to_dict() == {"Ana": 150, "Ben": 150, "Cy": 150, "Di": 6, "": 456}
    assert (counts["train"] + counts["test"] == counts["total"]).all()
    assert counts.xs("", level="editor")["total"].sum() == 1_812


def test_eleven_rows_an_editor_are_too_little_data(real_data, two_camps):
    selection = replace(two_camps.selection, features="quest17", languages=("en-it",))
    scores = evaluate(Study(open_corpus(real_data / "divemt-warmup"), selection))
    assert scores["pearson"].isna().all() and set(scores["reason"]) == {TOO_FEW}
    assert leaders.leaders(scores, "mae").empty
