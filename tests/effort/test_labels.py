import numpy as np
import pandas as pd
import pytest

from qedash.effort.labels import available_labels, choose_label
from qedash.errors import QedashError

TABLE = pd.DataFrame(
    {
        "words": [10, 10, 10, 10],
        "hter": [0.1, np.nan, np.nan, np.nan],
        "seconds": [20, 0, 81_762, np.nan],
        "feature_a": [1.0, 2, 3, 4],
        "Pauses": [1.0, 2, 3, 4],
    }
)


def test_effort_labels_come_before_other_numbers():
    assert [label.name for label in available_labels(TABLE)] == ["hter", "seconds", "Pauses"]


def test_auto_passes_over_a_label_that_is_mostly_missing():
    assert choose_label(TABLE, "auto").name == "seconds"


def test_an_unknown_label_is_refused_with_the_choices():
    assert choose_label(TABLE, "pauses").name == "Pauses"
    with pytest.raises(QedashError, match="no label called bleu; it has hter, seconds, Pauses"):
        choose_label(TABLE, "bleu")


def test_time_is_log_seconds_per_word_without_breaks_and_zeros():
    label = choose_label(TABLE, "seconds")
    rows, notes = label.usable_rows(TABLE)
    assert rows["y"].tolist() == pytest.approx([np.log(2)])
    assert label.to_reported(rows["y"], rows["words"]).tolist() == pytest.approx([20])
    assert len(notes) == 3
    assert all(note.startswith("Set aside 1 of 4 rows") for note in notes)
