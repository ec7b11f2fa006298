from dataclasses import replace

import numpy as np
import pytest

from qedash.errors import QedashError
from qedash.study import Study
from qedash.study import relationships as find
from qedash.study.relationships.profiles import HIGHEST, LOWEST
from qedash.study.relationships.sharing import GAINS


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
