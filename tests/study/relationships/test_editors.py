import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from qedash.corpus import from_frame
from qedash.errors import QedashError
from qedash.stats.intervals import mean_errors, student_margin
from qedash.study import Selection, Study
from qedash.study import relationships as find
from qedash.study.relationships.profiles import HIGHEST, LOWEST, UNCLEAR
from qedash.study.relationships.sharing import GAINS

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "level_coverage.py"))


def test_level_is_measured_on_the_same_segments(study_of):
    efforts = {
        "hard work": lambda X: X[:, 0],
        "easy work": lambda X: X[:, 0],
        "heavy": lambda X: X[:, 0] + 0.5,
    }
    study = study_of(efforts, shift={"hard work": [1, 0, 0]})
    profiles = find.editor_profiles(study)
    editor = profiles.set_index("name")
    assert editor["observed"].idxmax() == "hard work"
    assert editor["level"]["hard work"] == pytest.approx(editor["level"]["easy work"], abs=0.08)
    assert editor["level"]["heavy"] - editor["level"]["easy work"] == pytest.approx(0.5, abs=0.08)
    assert (editor["level_upper"] - editor["level_lower"]).between(0.03, 0.15).all()
    assert editor["level_extreme"]["heavy"] == HIGHEST


def test_noise_is_recovered(study_of):
    noise = {"steady": 0.2, "erratic": 0.8}
    profiles = find.editor_profiles(study_of(dict.fromkeys(noise, lambda X: X[:, 0]), noise=noise))
    assert profiles.set_index("name")["noise"].to_dict() == pytest.approx(noise, rel=0.12)
    assert (profiles["noise_upper"] / profiles["noise_lower"]).between(1.1, 1.25).all()
    assert profiles.set_index("name")["noise_extreme"].to_dict() == {"steady": LOWEST, "erratic": HIGHEST}


def test_equal_editors_are_not_ranked(study_of):
    study = study_of(dict.fromkeys("abcdefghijkl", lambda X: X[:, 0]), rows=120)
    profiles = find.editor_profiles(study)
    assert (profiles[["level_extreme", "noise_extreme"]] == "").all(axis=None)


@pytest.mark.parametrize("case", ["plain", "HTER piled at 0", "log-normal times", "shared segments"])
def test_intervals_cover_the_planted_levels(case):
    editors = BENCHMARK["measure"](BENCHMARK["CASES"][case], range(15))
    assert editors["covered"].mean() == pytest.approx(0.9, abs=0.06)  # about two standard errors
    assert editors["z"].std() == pytest.approx(1, abs=0.15)
    assert editors["named"].mean() > 0.4


def test_the_luck_of_the_documents_ranks_nobody():
    editors = BENCHMARK["measure"](BENCHMARK["CASES"]["equal editors, documents with topics"], range(15))
    assert editors["covered"].mean() == pytest.approx(0.9, abs=0.06)
    for claims in (editors["named"], editors["level_extreme"] != "", editors["noise_extreme"] != ""):
        assert claims.groupby(editors["seed"]).any().sum() <= 1


@pytest.mark.parametrize("block_rows", [1, 20, 100])
def test_errors_of_means_hold_for_many_blocks_and_for_few(block_rows):
    rng, rows, hits = np.random.default_rng(0), np.array([60, 60, 150, 150, 300, 600]), []
    tasks = np.repeat(np.arange(len(rows)), rows)
    for _ in range(400):
        blocks = np.cumsum(rng.random(len(tasks)) < 1 / block_rows) + tasks
        values = rng.normal(0, 0.5, blocks.max() + 1)[blocks] + rng.normal(size=len(tasks))
        error, freedom, _ = mean_errors(values, tasks, blocks)
        hits.append(np.abs(np.bincount(tasks, values) / rows) < student_margin(error, freedom))
    assert np.mean(hits) == pytest.approx(0.9, abs=0.02)


def two_editors(documents, rows=200):
    """Bo's effort is higher by 1."""
    rng, editor = np.random.default_rng(0), np.repeat([0, 1], rows)
    x = rng.normal(size=2 * rows)
    log = pd.DataFrame({"feature_a": x, "load": x + editor + rng.normal(0, 0.3, 2 * rows)})
    log = log.assign(editor=np.array(["Ann", "Bo"])[editor], document=np.array(documents)[editor])
    return find.editor_profiles(Study(from_frame(log), Selection(inducing=10)))


def test_with_one_document_each_an_editor_cannot_be_told_from_their_document():
    profiles = two_editors(["manual", "contract"])
    assert profiles["level"].notna().all() and profiles["level_lower"].isna().all()
    assert (profiles["verdict"] == UNCLEAR).all() and (profiles["level_extreme"] == "").all()


def test_editors_of_one_and_the_same_document_are_compared():
    assert two_editors(["manual", "manual"])["level_extreme"].tolist() == [HIGHEST, LOWEST]


def test_an_editor_with_noisy_work_gains_most_from_sharing(study_of):
    noise = {"a": 0.05, "b": 0.05, "noisy": 1.2}
    efforts = dict.fromkeys(noise, lambda X: np.sin(3 * X[:, 0]) + np.sin(3 * X[:, 1]))
    gains = find.sharing_gains(study_of(efforts, noise=noise, rows=600, inducing=100))
    assert gains.loc[0, ["name", "verdict"]].tolist() == ["noisy", GAINS]
    assert gains["gain"].to_numpy() == pytest.approx(gains["shared"] - gains["alone"])


def test_two_camps_differ_most_where_their_habits_do(simulated):
    pair = find.compare_editors(simulated, "Celestina", "Dulcinea", "en-es")
    items = pair["source"].str.count(";") + 1
    assert items[pair["beyond_level"].nlargest(30).index].mean() < 2.5
    assert items[pair["beyond_level"].nsmallest(30).index].mean() > 4
    assert pair["beyond_level"].abs().is_monotonic_decreasing


def test_editors_of_two_languages_are_compared_on_shared_sources(simulated):
    pair = find.compare_editors(simulated, "Celestina (en-es)", "Candide (en-fr)", find.ALL_LANGUAGES)
    french = simulated.rows[simulated.rows["language"] == "en-fr"]
    assert pair["source"].isin(french["source"]).all()
    assert pair["first_effort"].corr(pair["second_effort"]) > 0.6


@pytest.mark.parametrize(
    ("second", "reason"), [("Preciosa", "too little data"), ("Celestina", "two different"), ("Zed", "no Zed")]
)
def test_an_impossible_comparison_says_why(simulated, second, reason):
    with pytest.raises(QedashError, match=reason):
        find.compare_editors(simulated, "Celestina", second, "en-es")


def test_the_feature_that_drives_effort_matters_most(study_of):
    features = find.feature_importance(study_of(dict.fromkeys("ab", lambda X: X[:, 1])))
    assert features["feature"][0] == "feature_b"
    assert features["rise_lower"][0] > 5 and features["matters"][0]
    assert features["rise"][1:].abs().max() < 0.05


def test_features_that_say_the_same_are_shuffled_together(simulated):
    study = Study(simulated.corpus, replace(simulated.selection, features="quest17"))
    features = find.feature_importance(study, "en-es")
    lengths = features[features["meaning"].str.startswith("Words in the source")].iloc[0]
    assert lengths["shuffled_with"]
    assert 0.1 < lengths["rise"] < 2
