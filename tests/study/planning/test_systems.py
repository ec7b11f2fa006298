import numpy as np
import pandas as pd
import pytest

from qedash.corpus import from_frame
from qedash.effort.labels import LABELS
from qedash.errors import QedashError
from qedash.study import Selection, Study
from qedash.study.planning import compare_choices, system_outputs
from qedash.study.planning.systems import BEST_SINGLE, BETTER, CHOICE, ORACLE, WORSE

HTER = LABELS["hter"]


def outputs(sources=400, seed=0):
    """System A is a little better than B, and B than C. Predictions are perfect."""
    rng = np.random.default_rng(seed)
    rows = pd.MultiIndex.from_product([range(sources), list("ABC")], names=["group", "system"]).to_frame(
        index=False
    )
    real = rng.uniform(0, 0.5, len(rows)) + np.tile([0, 0.08, 0.16], sources)
    return rows.assign(language="en-de", held_out=rows["group"] % 2 == 0, real=real, predicted=real)


def way(table, name):
    return table[table["choice"] == name].iloc[0]


def test_perfect_predictions_match_the_oracle_and_beat_the_best_system():
    table = compare_choices(outputs(), HTER)
    assert way(table, CHOICE)["accuracy"] == 1
    assert way(table, CHOICE)["effort"] == way(table, ORACLE)["effort"]
    assert (way(table, CHOICE)["verdict"], way(table, BEST_SINGLE)["system"]) == (BETTER, "A")


def test_useless_predictions_are_said_to_lose():
    table = compare_choices(outputs().assign(predicted=0.3), HTER)
    assert way(table, CHOICE)["accuracy"] == pytest.approx(1 / 3)
    assert way(table, CHOICE)["verdict"] == WORSE


def test_the_best_single_system_is_picked_on_training_rows():
    rows = outputs()
    rows.loc[rows["held_out"] & (rows["system"] == "C"), "real"] = 0.0
    assert way(compare_choices(rows, HTER), BEST_SINGLE)["system"] == "A"
    assert way(compare_choices(rows, HTER, ["B", "C"]), BEST_SINGLE)["system"] == "B"


def test_a_system_gets_no_credit_for_easy_sources():
    rows = outputs()
    easy = rows["group"] < 100
    rows.loc[easy, "real"] -= 1
    rows = rows[easy | (rows["system"] != "C")]
    assert way(compare_choices(rows, HTER), BEST_SINGLE)["system"] == "A"


def test_high_scores_win_where_high_is_good():
    table = compare_choices(outputs(), LABELS["score"])
    assert way(table, BEST_SINGLE)["system"] == "C"
    assert way(table, CHOICE)["effort"] > way(table, BEST_SINGLE)["effort"]
    assert way(table, CHOICE)["gain_lower"] > 0


def test_too_few_sources_are_refused():
    with pytest.raises(QedashError, match="too little data"):
        compare_choices(outputs(sources=20), HTER)


def test_the_choice_cannot_win_by_finding_the_lenient_editor():
    rng = np.random.default_rng(0)
    lenient = rng.random(2_000) < 0.5
    log = pd.DataFrame(
        {
            "editor": np.where(lenient, "Lenient", "Strict"),
            "system": ["A", "B"] * 1_000,
            "feature_source": np.repeat(rng.random(1_000), 2),
            "hter": np.where(lenient, 0.1, 0.6) + rng.uniform(0, 0.1, 2_000),
        }
    )
    study = Study(from_frame(log), Selection(features="given", inducing=20))
    table = compare_choices(system_outputs(study, study.languages[0]), study.label)
    assert way(table, CHOICE)["accuracy"] < 0.6
