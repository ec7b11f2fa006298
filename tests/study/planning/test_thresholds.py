import numpy as np
import pandas as pd
import pytest

from qedash.effort.labels import LABELS
from qedash.errors import QedashError
from qedash.study.planning import Policy, threshold_table
from qedash.study.planning.thresholds import easier_half_speeds

HTER = LABELS["hter"]
SCORE = LABELS["score"]


def segments(predicted, real, **columns):
    defaults = {
        "language": "en-de",
        "editor": "Ann",
        "group": range(len(real)),
        "words": 10.0,
        "seconds": np.nan,
    }
    return pd.DataFrame(defaults | {"predicted": predicted, "real": real} | columns)


def graded(rng, size):
    """A segment predicted at p is too bad with chance p, so threshold t has a true slip rate of t / 2."""
    predicted = rng.random(size)
    return segments(predicted, (rng.random(size) < predicted).astype(float))


def chosen(table, editor=""):
    return table[table["chosen"] & (table["editor"] == editor)].iloc[0]


def test_outcomes_of_a_worked_example():
    rows = segments(
        predicted=[0.05, 0.1, 0.3, 0.6, 0.7],
        real=[0.0, 0.4, 0.3, 0.2, 0.9],
        words=[10.0, 20.0, 40.0, 20.0, 10.0],
        seconds=[5.0, 25.0, 100.0, np.nan, 30.0],
    )
    row = chosen(threshold_table(rows, HTER, Policy(0.25, 0.5, light=0.1)))
    assert row[["light_share", "post_edit_share", "retranslate_share"]].tolist() == pytest.approx(
        [0.3, 0.4, 0.3]
    )
    assert (row["slipped_segments"], row["slip_rate"], row["retranslation_justified"]) == (1, 0.5, 0.5)
    assert row["share_of_errors_slipped"] == pytest.approx(1 / 3)
    assert (row["words_per_second_with_qe"], row["words_per_second_without_qe"]) == (1.0, 0.5)


def test_a_label_where_high_is_good_mirrors_one_where_it_is_bad():
    rows = graded(np.random.default_rng(0), 2_000)
    mirrored = rows.assign(predicted=5 - rows["predicted"], real=5 - rows["real"])
    low = chosen(threshold_table(rows, HTER, Policy(0.25, 0.5)))
    high = chosen(threshold_table(mirrored, SCORE, Policy(4.75, 4.5)))
    assert high["threshold"] == pytest.approx(5 - low["threshold"])
    assert (high["light_share"], high["retranslate_share"]) == (low["light_share"], low["retranslate_share"])


@pytest.mark.parametrize(("size", "least_median"), [(1_000, 0.05), (10_000, 0.16)])
def test_the_recommendation_keeps_the_risk_without_being_timid(size, least_median):
    rng = np.random.default_rng(1)
    tables = (threshold_table(graded(rng, size), HTER, Policy(0.25, 0.5, risk=0.1)) for _ in range(100))
    thresholds = np.nan_to_num([chosen(table)["threshold"] for table in tables])
    assert np.mean(thresholds / 2 > 0.1) <= 0.1
    assert np.median(thresholds) >= least_median


def test_a_few_flawless_segments_prove_nothing_however_many_editors_saw_them():
    rows = segments(np.tile(np.linspace(0, 0.2, 15), 10), np.zeros(150), group=np.tile(range(15), 10))
    policy = Policy(0.25, 0.5)
    table = threshold_table(rows, HTER, policy)
    assert chosen(table)["light_share"] == 0
    assert np.isnan(chosen(table)["threshold"])
    assert chosen(threshold_table(rows.assign(group=range(150)), HTER, policy))["light_share"] == 1


def test_spare_risk_is_not_spent_on_segments_that_are_sure_to_slip():
    predicted = np.linspace(0, 1, 2_000)
    row = chosen(threshold_table(segments(predicted, predicted), HTER, Policy(0.8, 0.9, risk=0.3)))
    assert row["threshold"] == pytest.approx(0.8, abs=0.01)


def test_each_editor_gets_a_threshold_of_their_own():
    rows = graded(np.random.default_rng(2), 4_000).assign(editor=["Lenient", "Strict"] * 2_000)
    rows.loc[rows["editor"] == "Strict", "real"] = 1.0
    table = threshold_table(rows, HTER, Policy(0.25, 0.5))
    assert chosen(table, "Lenient")["light_share"] > 0.05
    assert np.isnan(chosen(table, "Strict")["threshold"])


def test_speed_is_reported_on_the_easier_half():
    rows = segments(np.linspace(0, 1, 100), np.zeros(100), seconds=np.repeat([10.0, 30.0], 50))
    speeds = easier_half_speeds(threshold_table(rows, HTER, Policy(0.25, 0.5)))
    assert speeds == pytest.approx((1, 0.5), abs=0.005)


@pytest.mark.parametrize("risk", [0, 1, -0.1])
def test_an_impossible_risk_is_refused(risk):
    with pytest.raises(QedashError, match="risk"):
        Policy(0.25, 0.5, risk)
