import numpy as np
import pandas as pd

from qedash.features.counts.tally import Tally, pool
from qedash.features.keys import KeyIndex, mix
from qedash.features.text import Text, hash_strings


def test_hashes_never_change_because_saved_models_hold_them():
    assert list(mix(hash_strings(["Haus"]), hash_strings(["家"]))) == [8430160077114468060]


def test_colliding_keys_keep_their_own_ids():
    keys = np.array([5, 5 + 2**40, 5, 2**64 - 1, 5 + 2**41], np.uint64)
    index, ids = KeyIndex.of(keys)
    assert list(ids) == [0, 1, 0, 2, 3]
    assert list(index.find(np.array([5 + 2**41, 5 + 2**42, 6], np.uint64))) == [3, -1, -1]
    assert list(KeyIndex.firsts(keys)) == [True, True, False, True, True]


def test_a_view_sums_the_other_folds():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"key": rng.integers(0, 50, 300), "fold": rng.integers(0, 3, 300), "value": rng.random(300)}
    )
    parts = [
        {"x": Tally.of(own["key"].to_numpy(np.uint64), [own["value"]])} for _, own in rows.groupby("fold")
    ]
    _, views = pool(parts)
    expected = rows[rows["fold"] != 1].groupby("key")["value"].sum().reindex(range(60), fill_value=0)
    np.testing.assert_allclose(views[1]["x"][np.arange(60, dtype=np.uint64)][0], expected, atol=1e-5)


def test_ngrams_ignore_case_and_stop_at_the_segment():
    text = Text.read(pd.Series(["a b", "", "A b c", "c b"]))
    assert list(text.sizes) == [3, 1, 4, 3]
    assert list(text.ngrams[2][:2]) == list(text.ngrams[2][4:6])
    assert text.ngrams[1][1] != text.ngrams[1][9]
