import numpy as np
import pandas as pd
import pytest

import qedash.study.study
from qedash import progress
from qedash.corpus import from_frame
from qedash.corpus.simulate import simulate, simulated_log
from qedash.errors import Cancelled, QedashError
from qedash.study import FitSpec, Scope, Selection, Study
from qedash.study.evaluation.reliability import reliability

SMALL = Selection(inducing=30)
SPEC = FitSpec("multitask", Scope(("en-es",)))
PREDICTED = ["prediction", "lower", "upper"]


@pytest.fixture(scope="module")
def study():
    return Study(simulate(2000), SMALL)


def forbid_training(monkeypatch):
    monkeypatch.setattr(qedash.study.study, "train_and_predict", None)


def test_no_source_is_on_both_sides_of_the_split(study):
    assert (study.rows.groupby("source")["held_out"].nunique() == 1).all()


def test_another_study_and_pseudonyms_reuse_the_fit(study, monkeypatch):
    expected = study.fit(SPEC).predictions[PREDICTED]
    forbid_training(monkeypatch)
    for again in (Study(study.corpus, SMALL), study.pseudonymised()):
        pd.testing.assert_frame_equal(again.fit(SPEC).predictions[PREDICTED], expected)


def test_a_cancelled_fit_can_be_started_again(study):
    def cancel(done, step):
        raise Cancelled

    spec = FitSpec("pooled", SPEC.scope, inducing=7)
    with pytest.raises(Cancelled), progress.listening(cancel):
        study.fit(spec)
    assert study.fit(spec).predictions["prediction"].notna().all()


def test_held_out_answers_change_no_prediction_but_one_training_label_does(tmp_path, monkeypatch):
    log = simulated_log(800, 0)
    first = Study(from_frame(log), SMALL)
    expected = first.fit(SPEC).predictions[PREDICTED]
    monkeypatch.setenv("QEDASH_CACHE", str(tmp_path))

    def predictions_after_rewriting(index):
        changed = log.copy()
        changed.loc[index, "post_edit"] = "otra cosa muy distinta"
        return Study(from_frame(changed.drop(columns="hter", errors="ignore")), SMALL).fit(SPEC).predictions

    rows = first.rows_in(SPEC.scope)
    pd.testing.assert_frame_equal(
        predictions_after_rewriting(rows.index[rows["held_out"]])[PREDICTED], expected
    )
    assert not predictions_after_rewriting(rows.index[~rows["held_out"]][:1])[PREDICTED].equals(expected)


@pytest.mark.parametrize("features", ["quest17", "history"])
def test_pure_noise_on_repeated_sources_predicts_nothing(features):
    texts = simulated_log(1500, 0).query("language == 'en-es'").drop_duplicates("source")[["source", "mt"]]
    texts["score"] = np.random.default_rng(0).normal(size=len(texts))  # a row split would leak all of it
    log = pd.concat(texts.assign(editor=name, language="en-es") for name in "ABCD")
    rows = Study(from_frame(log), Selection(features=features, inducing=100)).fit(SPEC).predictions
    assert abs(np.corrcoef(rows["y"], rows["mean"])[0, 1]) < 2.6 / np.sqrt(rows["group"].nunique())


def test_without_overlap_no_source_is_in_two_languages(study):
    rows = study.with_text(study.rows_in(Scope(("en-es", "en-fr"), overlap=False)))
    assert 0 < len(rows) < len(study.rows)
    assert (rows.groupby("source")["language"].nunique() == 1).all()


def test_names_are_matched_loosely_and_mistakes_are_named(study):
    editor = study.rows.query("language == 'en-es'")["editor"].iloc[0]
    chosen = Study(study.corpus, Selection(languages=("EN_es",), editors=(f" {editor.upper()}",)))
    assert set(chosen.rows["editor"]) == {editor}
    with pytest.raises(QedashError, match="no language pair en-de; it has en-es, en-fr"):
        _ = Study(study.corpus, Selection(languages=("en-de",))).rows


def test_the_signature_follows_data_and_settings(study):
    others = [Study(study.corpus, Selection(inducing=30, seed=1)), Study(simulate(2000, seed=1), SMALL)]
    assert len({each.signature for each in (study, Study(study.corpus, SMALL), *others)}) == 3
    assert "simulated" in study.signature


@pytest.mark.parametrize("label", ["hter", "seconds", "keystrokes", "score"])
@pytest.mark.parametrize("fault", ["one editor", "editor with one row", "constant", "duplicates", "empty MT"])
def test_degenerate_data_gives_finite_ordered_intervals(label, fault):
    log = simulated_log(120, 0).assign(language="en-es")
    if fault == "one editor":
        log["editor"] = "A"
    elif fault == "editor with one row":
        log.loc[:3, "editor"] = ["A", "B", "C", "D"]
    elif fault == "constant":
        log = log.assign(post_edit=log["mt"], hter=0.0, keystrokes=0.0, score=3.0)
        log["seconds"] = 2.0 * from_frame(log).table["words"].to_numpy()
    elif fault == "duplicates":
        log = pd.concat([log[:12]] * 10)
    else:
        log.loc[::5, "mt"] = ""
    rows = Study(from_frame(log), Selection(label=label)).fit(SPEC).predictions
    assert np.isfinite(rows[PREDICTED]).all(axis=None)
    assert (
        (rows["lower"] >= 0) & (rows["lower"] <= rows["prediction"]) & (rows["prediction"] <= rows["upper"])
    ).all()


def test_one_time_for_every_row_is_not_taken_for_a_pattern():
    corpus = from_frame(simulated_log(120, 0).assign(seconds=5.0))
    with pytest.raises(QedashError, match="same seconds value"):
        Study(corpus, Selection(label="seconds")).fit(SPEC)


def test_too_few_rows_get_a_sentence():
    with pytest.raises(QedashError, match="too little data"):
        Study(from_frame(simulated_log(120, 0)[:3])).model()


@pytest.mark.parametrize("label", ["hter", "seconds"])
def test_intervals_hold_on_real_post_edits(real_data, label):
    from qedash.study import open_corpus

    study = Study(open_corpus(real_data / "wmt18" / "en-de.nmt"), Selection(label=label))
    found = reliability(study, "en-de")
    assert 0.88 <= found.by_level.set_index("promised").at[0.9, "covered"] <= 0.92
    assert (found.by_editor.query("n >= 200")["covered"] >= 0.85).all()
