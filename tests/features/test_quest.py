from collections import Counter

import numpy as np
import pandas as pd
import pytest

from qedash.corpus import load
from qedash.errors import QedashError
from qedash.features import Featurizer
from qedash.features.counts.language_model import UNSEEN_WORDS, log_probabilities
from qedash.features.counts.resources import Resources
from qedash.features.keys import mix
from qedash.features.segments import Bitext
from qedash.features.text import Text, hash_strings


def quest(training, rows, **options):
    featurizer = Featurizer("quest17", **options)
    featurizer.fit_transform(training, np.zeros(len(training)))
    features = featurizer.transform(rows)
    return pd.DataFrame(features.values, columns=features.names)


def test_a_worked_example(table_of):
    sources = ["a"] * 3 + ["b"] * 5 + ["c"] * 7 + ["d"] * 9 + ["e"] * 11 + ["f"] * 2
    training = table_of({"source": sources, "mt": "x", "post_edit": [f"{word}{word}" for word in sources]})
    row = quest(training, table_of({"source": ["A e e f zz , ."], "mt": ["aa AA ee !"]}, job=True)).iloc[0]
    expected = {
        "source_length": 7,
        "mt_length": 4,
        "source_word_length": 8 / 7,
        "mt_repetition": 4 / 3,
        "rare_unigrams": 1 / 7,  # the counts above 2 are 3, 5, 7, 9 and 11, with quartiles 5 and 9
        "frequent_unigrams": 2 / 7,
        "rare_bigrams": 0,
        "seen_words": 2 / 6,
        "source_punctuation": 2,
        "mt_punctuation": 1,
        "likely_translations": 4 / 7,
        "translations_by_rarity": (1 / 3 + 2 / 11 + 1 / 2) / 7,
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)


def test_seen_words_match_plain_counting(training, unseen):
    training = training.iloc[:25]
    counts = Counter(word for source in training["source_tokens"] for word in source.split())
    expected = [
        np.mean([counts[word] > 2 for word in set(source.split())]) for source in unseen["source_tokens"]
    ]
    np.testing.assert_allclose(quest(training, unseen)["seen_words"], expected)


def test_the_language_model_sums_to_one(training):
    resources, _ = Resources.learn([Bitext.read(training, "post_edit_tokens")], [])
    vocabulary = sorted(set(" ".join(training["source_tokens"]).split()))
    context = " ".join(training["source_tokens"][0].split()[:2])
    text = Text.read(pd.Series([f"{context} {word}".strip() for word in [*vocabulary, "", "unseen"]]))
    counts = [resources.tallies[f"source {n}"][text.ngrams[n - 1]][0] for n in (1, 2, 3)]
    p = 10 ** log_probabilities(text, counts, resources.tokens("source"))[text.positions == 2]
    assert p[:-1].sum() + p[-1] * (UNSEEN_WORDS - len(p) + 1) == pytest.approx(1, abs=1e-4)


def test_the_lexicon_finds_the_translations(training):
    resources, _ = Resources.learn([Bitext.read(training, "post_edit_tokens")], [])
    pairs = mix(hash_strings(["sab", "sab"]), hash_strings(["tab", "tcd"]))
    (right, wrong), (right_back, _) = resources.tallies["lexicon"][pairs]
    assert right > 0.7 and right_back > 0.7 and wrong < 0.02


def test_a_parallel_corpus_takes_the_place_of_the_training_rows(training, table_of, tmp_path):
    paths = tmp_path / "corpus.en", tmp_path / "corpus.de"
    paths[0].write_text("The house, again.\n" * 5 + "\n")
    paths[1].write_text("Das Haus, wieder.\n" * 5)
    job = table_of({"source": ["the house ,", "saa sab"], "mt": ["das Haus ,", "taa tab"]}, job=True)
    assert list(quest(training, job)["seen_words"]) == [0, 1]
    assert list(quest(training, job, parallel=paths)["seen_words"]) == [1, 0]

    history = Featurizer(parallel=paths)  # adds it to them
    history.fit_transform(training, training["hter"])
    features = history.transform(job)
    assert list(features.values[:, features.names.index("seen_words")]) == [1, 1]

    paths[1].write_text("Das Haus.\n")
    with pytest.raises(QedashError, match="not line-aligned"):
        quest(training, job, parallel=paths)


def test_the_features_follow_the_official_ones_of_wmt12(real_data):
    table = load(real_data / "wmt12").table
    features = Featurizer("quest17").fit_transform(table, table["score"])
    ours = pd.DataFrame(features.values, columns=features.names)
    official = {"source_length": 1001, "mt_length": 1002, "source_word_length": 1006, "mt_repetition": 1015}
    official |= {"source_log_probability": 1009, "mt_log_probability": 1012}
    for name, number in official.items():
        assert ours[name].corr(table[f"feature_{number}"]) > 0.9, name
