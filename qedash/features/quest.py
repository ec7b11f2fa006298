"""QuEst's 17 baseline features."""

import numpy as np

from qedash.features.counts.language_model import log_probabilities
from qedash.features.counts.resources import MIN_COUNT, Resources
from qedash.features.keys import KeyIndex
from qedash.features.segments import Segments


def quest_features(segments: Segments, resources: Resources) -> dict[str, np.ndarray]:
    """In the order of QuEst's ids, which the comments give."""
    source, mt = segments.source, segments.mt
    counts = [resources.tallies[f"source {n}"][source.ngrams[n - 1]][0] for n in (1, 2, 3)]
    mt_counts = [resources.tallies[f"target words{n}"][mt.ngrams[n - 1]][0] for n in (1, 2, 3)]
    likely, possible, _ = resources.tallies["translations"][source.words]
    source_types = KeyIndex.firsts(source.within(source.words)) & source.is_word
    mt_types = KeyIndex.firsts(mt.within(mt.words)) & mt.is_word
    columns = {
        "source_length": source.sizes - 1,  # 1001
        "mt_length": mt.sizes - 1,  # 1002
        "source_word_length": source.mean(source.characters),  # 1006
        "source_log_probability": source.sum(
            log_probabilities(source, counts, resources.tokens("source"))
        ),  # 1009
        "mt_log_probability": mt.sum(log_probabilities(mt, mt_counts, resources.tokens("target"))),  # 1012
        "mt_repetition": np.maximum(mt.sizes - 1, 1) / np.maximum(mt.sum(mt_types), 1),  # 1015
        "likely_translations": source.mean(likely),  # 1022
        "translations_by_rarity": source.mean(possible * (counts[0] > 0) / np.maximum(counts[0], 1)),  # 1036
    }
    for n, name in enumerate(("unigrams", "bigrams", "trigrams")):  # 1046 to 1057
        whole, (low, high) = source.is_word & (source.positions >= n), resources.quartiles[n]
        seen = counts[n] > MIN_COUNT
        columns[f"rare_{name}"] = source.mean(seen & (counts[n] <= low), whole)
        columns[f"frequent_{name}"] = source.mean(seen & (counts[n] > high), whole)
    return columns | {
        "seen_words": source.mean(counts[0] > MIN_COUNT, source_types),  # 1058
        "source_punctuation": source.sum(source.is_punctuation),  # 1074
        "mt_punctuation": mt.sum(mt.is_punctuation),  # 1075
    }
