import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from qedash.errors import Cancelled, QedashError
from qedash.features import Featurizer, describe_feature
from qedash.features import featurizer as featurizer_module
from qedash.storage import load_state, save_state


def fit(rows, kind="history", **options):
    featurizer = Featurizer(kind, **options)
    return featurizer, featurizer.fit_transform(rows, rows["hter"].to_numpy())


def frame(features):
    return pd.DataFrame(features.values, columns=features.names)


@pytest.fixture(scope="module")
def fitted(training):
    return fit(training)


def test_history_predicts_effort_out_of_fold_and_on_new_rows(fitted, training, unseen):
    featurizer, features = fitted
    assert frame(features)["expected_effort"].corr(training["hter"]) > 0.8
    assert frame(featurizer.transform(unseen))["expected_effort"].corr(unseen["hter"]) > 0.8


def test_word_risk_marks_the_words_that_get_edited(fitted, unseen):
    features = fitted[0].transform(unseen)
    edited = np.array(list("".join(unseen["edits"]))) != "K"
    assert list(np.diff(features.word_starts)) == list(unseen["edits"].str.len())
    assert features.word_risk[edited].mean() > 0.7
    assert features.word_risk[~edited].mean() < 0.15


def test_training_and_new_rows_have_features_of_the_same_distribution(fitted, unseen):
    seen, new = frame(fitted[1]), frame(fitted[0].transform(unseen))
    assert ((seen.mean() - new.mean()).abs() <= 0.5 * seen.std()).all()


def test_every_feature_has_a_description(fitted, training):
    for name in {*fitted[1].names, *fit(training, "quest17")[1].names}:
        assert "_" not in describe_feature(name)
    assert describe_feature("system_<b>") == "Translated by <b>"


@pytest.mark.parametrize("kind", ["history", "quest17"])
def test_a_saved_featurizer_gives_the_same_features_and_holds_no_text(kind, training, unseen, tmp_path):
    rows = training.assign(source_tokens=training["source_tokens"] + " confidential")
    featurizer, _ = fit(rows, kind)
    save_state(featurizer.state(), tmp_path / "state.zip")
    loaded = Featurizer.from_state(load_state(tmp_path / "state.zip"))
    np.testing.assert_array_equal(loaded.transform(unseen).values, featurizer.transform(unseen).values)
    assert b"confidential" not in (tmp_path / "state.zip").read_bytes()


def test_the_seed_decides_the_result(fitted, training):
    np.testing.assert_array_equal(fit(training)[1].values, fitted[1].values)
    assert not np.array_equal(fit(training, seed=1)[1].values, fitted[1].values)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_number_of_threads_does_not_change_the_result(fitted, training, threads):
    with threadpool_limits(threads):
        np.testing.assert_array_equal(fit(training)[1].values, fitted[1].values)


def test_a_row_does_not_depend_on_the_rest_of_the_job(fitted, unseen, monkeypatch):
    together = fitted[0].transform(unseen)
    alone = fitted[0].transform(unseen.iloc[[7]])
    np.testing.assert_allclose(alone.values[0], together.values[7], atol=1e-5)
    np.testing.assert_allclose(
        alone.word_risk, together.word_risk[slice(*together.word_starts[7:9])], atol=1e-5
    )
    monkeypatch.setattr(featurizer_module, "BATCH_TOKENS", 500)
    np.testing.assert_allclose(fitted[0].transform(unseen).values, together.values, atol=1e-5)


def test_a_large_table_is_learned_from_a_sample_and_described_in_full(training, monkeypatch):
    monkeypatch.setattr(featurizer_module, "LEARNED_TOKENS", 4_000)
    featurizer, features = fit(training)
    assert 1_500 < featurizer.text_.resources.tokens("source") < 2_100
    assert frame(features)["expected_effort"].corr(training["hter"]) > 0.7
    assert list(np.diff(features.word_starts)) == list(training["edits"].str.len())


def test_mismatches_and_untranslated_words_are_counted(fitted, table_of):
    job = {
        "source": ["pay 12 euros , {x} now"] * 2,
        "mt": ["zahle 12 Euro , {x} jetzt", "zahle 21 euros jetzt"],
    }
    found = frame(fitted[0].transform(table_of(job, job=True)))
    names = ["number_mismatch", "punctuation_mismatch", "tag_mismatch", "untranslated"]
    np.testing.assert_allclose(
        found[names], [[0, 0, 0, 0], [np.log(3), np.log(2), np.log(2), 0.25]], atol=1e-6
    )


def test_a_segment_is_described_alike_with_and_without_rival_outputs(fitted, table_of):
    job = {
        "source": ["saa sab sac"] * 3,
        "mt": ["taa tab tac", "taa tab tac", "x y z"],
        "system": ["a", "b", "c"],
    }
    rows = table_of(job, job=True)
    together, alone = (fitted[0].transform(some).values[0] for some in (rows, rows.iloc[:1]))
    np.testing.assert_allclose(together, alone, atol=1e-5)


def test_the_nearest_earlier_segment_passes_on_its_label(raw_training, table_of):
    hard = {"source": "one two three four five six", "mt": "a b c d e f", "post_edit": "u v w x y z"}
    featurizer, _ = fit(table_of(pd.concat([raw_training, pd.DataFrame([hard])], ignore_index=True)))
    job = {"source": ["one two three four five seven", "wholly other words"], "mt": ["a b c d e g", "h i j"]}
    found = frame(featurizer.transform(table_of(job, job=True)))
    assert found["neighbour_similarity"][0] > 0.7 and found["neighbour_effort"][0] > 0.5
    assert found["neighbour_similarity"][1] == 0 and found["neighbour_effort"][1] == 0


def test_labels_without_post_edits_are_learned_but_give_no_word_risk(training):
    _, features = fit(training.drop(columns=["post_edit", "post_edit_tokens", "edits"]))
    assert features.word_risk is None
    assert frame(features)["expected_effort"].corr(training["hter"]) > 0.6


def test_some_rows_may_lack_a_post_edit(training):
    rows = training.copy()
    rows.loc[20:, ["post_edit", "post_edit_tokens", "edits"]] = ""
    _, features = fit(rows)
    assert np.isfinite(features.values).all() and len(features.word_risk) == training["edits"].str.len().sum()


@pytest.mark.parametrize("kind", ["history", "quest17"])
@pytest.mark.parametrize(
    "raw",
    [
        {"source": ["a"], "mt": ["b"], "post_edit": ["c"]},
        {"source": ["a b"] * 5, "mt": ["c d"] * 5, "post_edit": ["c d"] * 5},
        {"source": ["a b", "c", "d e"], "mt": ["x", "y", "z"], "post_edit": ["x", "y", "z"]},
        {"source": ["a b " * 2500, "c d"], "mt": ["x y " * 2500, "z"], "post_edit": ["x y " * 2500, "w"]},
    ],
    ids=["one row", "duplicates", "no edits", "5000 words"],
)
def test_degenerate_tables_give_finite_features(kind, raw, table_of, unseen):
    featurizer, features = fit(table_of(raw), kind)
    blank = unseen.iloc[:3].assign(mt_tokens=["", "x", ""], source_tokens=["a", "", ""])
    for found in (features, featurizer.transform(blank)):
        assert np.isfinite(found.values).all()
    assert featurizer.transform(unseen.iloc[:0]).values.shape == (0, len(features.names))


def test_given_features_fill_gaps_and_mark_systems():
    rows = pd.DataFrame(
        {"feature_a": [1, np.nan, 3, 8], "feature_none": np.nan, "system": ["x", "x", "x", "y"], "hter": 0.5}
    )
    featurizer, features = fit(rows, "given")
    assert features.names == ("feature_a", "system_x")
    assert features.values.tolist() == [[1, 1], [3, 1], [3, 1], [8, 0]]
    assert featurizer.transform(pd.DataFrame({"feature_a": [2], "system": ["new"]})).values.tolist() == [
        [2, 0.75]
    ]
    with pytest.raises(QedashError, match="feature_a"):
        featurizer.transform(pd.DataFrame({"feature_b": [2]}))


def test_history_appends_given_features_and_quest17_does_not(training):
    rows = training.iloc[:30].assign(feature_a=1.0)
    assert fit(rows)[1].names[-1] == "feature_a"
    assert len(fit(rows, "quest17")[1].names) == 17


def test_a_set_that_the_data_cannot_serve_is_refused(fitted, training):
    numbers = pd.DataFrame({"feature_a": [1.0, 2.0], "hter": 0.5})
    with pytest.raises(QedashError, match="need source and MT text"):
        fit(numbers, "quest17")
    with pytest.raises(QedashError, match="feature_"):
        fit(training, "given")
    with pytest.raises(QedashError, match="trained on source and MT text"):
        fitted[0].transform(numbers)
    with pytest.raises(QedashError, match="no feature set"):
        Featurizer("magic")


def test_progress_rises_and_can_cancel(training):
    shares = []

    def progress(done, step):
        shares.append(done)
        if done > 0.8:
            raise Cancelled

    with pytest.raises(Cancelled):
        Featurizer().fit_transform(training, training["hter"].to_numpy(), progress)
    assert np.diff(shares).min() > -1e-9 and np.diff(shares).max() < 0.1


def test_listing_the_sets_imports_nothing_heavy():
    code = "import sys, qedash.features.sets; assert not {'numpy', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
