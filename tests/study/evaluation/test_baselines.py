import numpy as np
import pytest

from qedash.plots.pooled_bars import plot_pooled_bars
from qedash.study import Selection, Study, baselines, open_corpus, selection
from qedash.study.evaluation import evaluate, predictions
from qedash.study.model_types import MODEL_TYPES, ModelType

LEVELS_APART = {("en-es", "Ana"): (300, 0, 0), ("en-es", "Ben"): (300, 0, 3)}


@pytest.fixture(scope="module")
def scores(study_of):
    models = ["mean", "offset", "svr", "svr+editor", "trees", "trees+editor", "oracle"]
    return evaluate(study_of(LEVELS_APART, models=models), [5]).set_index("model")


def test_learners_gain_from_editors_only_when_they_are_told(scores):
    pearson = scores["pearson"]
    assert pearson[["svr", "trees"]].between(0.35, 0.68).all()  # the features explain 0.52, give or take 0.06
    assert pearson[["svr+editor", "trees+editor", "offset"]].min() > 0.85


def test_the_mean_has_errors_but_no_correlation(scores):
    mean = scores.loc["mean"]
    assert np.isnan(mean["pearson"]) and mean["reason"] == "the prediction never varies"
    assert mean["deltaavg"] == pytest.approx(0, abs=1e-9)
    assert mean["rmse"] == scores["rmse"].max()


def test_baselines_have_calibrated_intervals(scores):
    assert scores["coverage"].drop("oracle").between(0.8, 0.98).all()


def test_the_oracle_is_perfect_and_takes_no_star(scores):
    assert scores.loc["oracle", ["pearson", "mae"]].tolist() == pytest.approx([1, 0])
    assert not scores.at["oracle", "star"]


def test_svr_says_when_it_subsamples(study_of, scores, monkeypatch):
    monkeypatch.setattr(baselines, "SVR_SEARCH_ROWS", 50)
    monkeypatch.setattr(baselines, "SVR_TRAINING_ROWS", 100)
    note = evaluate(study_of(LEVELS_APART, models=["svr"], seed=1), [5])["note"].item()
    assert "tuned on 50 and trained on 100 of" in note
    assert "tuned on" not in scores.at["svr", "note"]


def test_a_large_team_is_described_by_levels(study_of, monkeypatch):
    monkeypatch.setattr(predictions, "_MOST_EDITOR_COLUMNS", 1)
    assert evaluate(study_of(LEVELS_APART, models=["trees+editor"]), [5])["pearson"].item() > 0.85


def test_one_declaration_adds_a_model_type(study_of, monkeypatch):
    def first_feature(problem):
        return baselines.Outcome(problem.X_test[:, 0], np.arange(len(problem.y)), problem.X[:, 0])

    monkeypatch.setitem(
        MODEL_TYPES, "first", ModelType("first", "first feature", "#123456", learner=first_feature)
    )
    monkeypatch.setattr(selection, "CHOICES", (*selection.CHOICES, "first"))  # which follows at import
    scores = evaluate(study_of(LEVELS_APART, models=["first"]), [5])
    assert scores["contender"].item() == "first feature"
    assert scores["pearson"].item() > 0.35
    assert list(plot_pooled_bars(scores).data["colour"]) == ["#123456"]


def test_the_wmt12_baseline_and_oracles_match_the_published_results(real_data):
    options = Selection(label="score", features="given", models=("svr", "oracle"))
    scores = evaluate(Study(open_corpus(real_data / "wmt12"), options), [5]).set_index("model")
    assert set(scores["n"]) == {422}
    svr = scores.loc["svr", ["mae", "rmse", "deltaavg", "spearman"]]
    assert svr.tolist() == pytest.approx([0.69, 0.82, 0.55, 0.58], abs=0.02)
    assert scores.at["oracle", "deltaavg"] == pytest.approx(0.95, abs=0.005)
    assert scores.at["oracle-hter", "deltaavg"] == pytest.approx(0.77, abs=0.01)
