import numpy as np
import pandas as pd
import pytest

from qedash.stats.significance import pairwise, starred, williams


def test_williams_matches_the_published_worked_example():
    # Howell's example, as worked in SPSS at https://imaging.mrc-cbu.cam.ac.uk/statswiki/FAQ/Will
    t, p = williams(0.80, 0.72, 0.89, 26)
    assert (round(float(t), 3), round(float(p), 3)) == (1.361, 0.187)


def equally_good_models(random, sources, repeats):
    groups = np.repeat(np.arange(sources), repeats)
    signal, first, second, shared = random.normal(size=(4, sources))[:, groups]
    y = signal + shared + 0.5 * random.normal(size=len(groups))
    return y, np.column_stack([signal + 0.7 * first, signal + 0.7 * second]), groups


@pytest.mark.parametrize("repeats", [1, 5])
def test_a_true_null_is_rejected_at_the_nominal_rate(repeats):
    random = np.random.default_rng(0)
    p = np.array([pairwise(*equally_good_models(random, 150, repeats))["p"].item() for _ in range(1500)])
    assert 0.035 <= np.mean(p < 0.05) <= 0.065
    assert 0.004 <= np.mean(p < 0.01) <= 0.018


def test_rows_count_in_full_unless_they_share_a_source():
    y, predictions, groups = equally_good_models(np.random.default_rng(0), 200, 1)
    once = pairwise(y, predictions, groups)
    copied = pairwise(np.tile(y, 4), np.tile(predictions, (4, 1)), np.tile(groups, 4))
    assert once["effective_n"].item() == pytest.approx(200)
    pd.testing.assert_frame_equal(once, copied)


def test_only_a_model_that_beats_all_others_gets_the_star():
    random = np.random.default_rng(0)
    y, groups = random.normal(size=500), np.arange(500)
    weak, good, best = (y + noise * random.normal(size=500) for noise in (3, 1, 0.3))
    assert list(starred(pairwise(y, np.column_stack([weak, best, good]), groups))) == [1]
    assert list(starred(pairwise(y, np.column_stack([weak, best, 2 * best + 1]), groups))) == []


def test_the_same_predictions_twice_do_not_differ():
    y, predictions, groups = equally_good_models(np.random.default_rng(0), 50, 2)
    assert pairwise(y, predictions[:, [0, 0]], groups)["p"].item() == 1
