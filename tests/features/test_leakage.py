"""No row sees its own answer."""

import numpy as np
import pandas as pd
import pytest

from qedash.corpus import from_frame
from qedash.features import Featurizer
from qedash.features.word_network.inputs import Inputs
from qedash.study import FitSpec, Scope, Selection, Study

STACKED = {"expected_effort", "word_risk", "phrase_risk", "highest_word_risk"}


def run(raw, features):
    study = Study(from_frame(raw, tokenized=True), Selection(features=features, inducing=20))
    scope = Scope(tuple(study.languages))
    return study.design(scope), study.fit(FitSpec("multitask", scope)).predictions


@pytest.mark.parametrize("features", ["history", "quest17"])
def test_the_answers_of_test_rows_change_no_feature_and_no_prediction(
    features, raw_training, tmp_path, monkeypatch
):
    raw = raw_training.assign(editor=["a", "b"] * 200, split=["train"] * 300 + ["test"] * 100)
    design, predictions = run(raw, features)
    monkeypatch.setenv("QEDASH_CACHE", str(tmp_path))  # so that everything is computed afresh
    raw.loc[300:, "post_edit"] = "something else entirely"
    changed_design, changed = run(raw, features)
    assert not np.allclose(changed["actual"], predictions["actual"])
    np.testing.assert_array_equal(changed_design.X, design.X)
    columns = ["prediction", "lower", "upper"]
    pd.testing.assert_frame_equal(changed[columns], predictions[columns])


@pytest.mark.parametrize("kind", ["history", "quest17"])
def test_a_post_edit_changes_no_count_feature_of_its_own_source(kind, raw_training, table_of):
    raw = pd.concat([raw_training.iloc[:1], raw_training], ignore_index=True)  # two editors on one source
    changed = raw.copy()
    changed.loc[0, "post_edit"] = f"{raw['mt'][0]} {raw['mt'][0]} oops"
    before, after = (
        Featurizer(kind).fit_transform(rows, rows["hter"]) for rows in map(table_of, (raw, changed))
    )
    counts = [name not in STACKED for name in before.names]
    np.testing.assert_allclose(after.values[:2, counts], before.values[:2, counts], atol=1e-6)
    assert (
        np.abs(after.values[2:, counts] - before.values[2:, counts]).max() > 0.01
    )  # others do learn from it


def test_a_folds_answers_change_none_of_the_evidence_on_its_words(training, monkeypatch):
    gathered, gather = [], Inputs.gather

    def record(segments, *others):
        gathered.append((segments.columns["source"].index, gather(segments, *others)))
        return gathered[-1][1]

    monkeypatch.setattr(Inputs, "gather", record)
    Featurizer().fit_transform(training, training["hter"])
    fold, before = gathered[0]
    changed = training.copy()
    changed.loc[fold, "post_edit_tokens"] = changed["mt_tokens"]
    changed.loc[fold, "edits"] = changed["edits"].str.replace(".", "K", regex=True)
    changed.loc[fold, "hter"] = 0.0
    gathered.clear()
    Featurizer().fit_transform(changed, changed["hter"])
    np.testing.assert_allclose(gathered[0][1].words, before.words, atol=1e-5)
    np.testing.assert_array_equal(gathered[0][1].terms, before.terms)


def test_noise_that_repeats_with_the_source_is_not_learned(raw_training, table_of):
    rng = np.random.default_rng(0)
    rows = table_of(raw_training.loc[raw_training.index.repeat(4)].reset_index(drop=True))
    correlations = []
    for _ in range(
        4
    ):  # each pair of rows counts twice in a feature made of other rows' labels, so it is noisy
        y = rng.normal(size=400).repeat(4) + 0.1 * rng.normal(size=1600)
        features = pd.DataFrame(Featurizer().fit_transform(rows, y).values)
        correlations.append(features.loc[:, features.std() > 0].corrwith(pd.Series(y)))
    assert pd.DataFrame(correlations).mean().abs().max() < 3.5 / np.sqrt(400)
