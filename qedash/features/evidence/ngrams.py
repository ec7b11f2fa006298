"""How usual the wording is, and what became of it in the past."""

import numpy as np

from qedash.features.counts.language_model import log_probabilities
from qedash.features.counts.outcomes import Outcomes
from qedash.features.counts.resources import Resources
from qedash.features.evidence import Evidence
from qedash.features.quest import quest_features
from qedash.features.segments import Segments
from qedash.features.text import Text


def quest_evidence(segments: Segments, resources: Resources) -> Evidence:
    """The 17, with totals turned into logarithms or rates so that long segments do not dominate."""
    columns = quest_features(segments, resources)
    source_size, mt_size = columns.pop("source_length") + 1, columns.pop("mt_length") + 1
    columns["log_length"] = np.log(source_size)
    columns["length_ratio"] = np.log(mt_size / source_size)
    columns["source_fluency"] = columns.pop("source_log_probability") / source_size
    columns["mt_fluency"] = columns.pop("mt_log_probability") / mt_size
    columns["source_punctuation"] /= source_size
    columns["mt_punctuation"] /= mt_size
    return Evidence(columns)


def edit_evidence(segments: Segments, resources: Resources, outcomes: Outcomes) -> Evidence:
    """For each n-gram that covers a word: how typical it is of post-edits, and how often the word changed."""
    mt, words, columns, counts = segments.mt, [], {}, {}
    for name, (n, keys) in segments.mt_patterns.items():
        counts[name] = resources.tallies[f"target {name}"][keys][0]
        in_mt, broken, *edited = outcomes.tallies[f"edits {name}"][keys]
        usual = np.log1p(counts[name])
        typical = usual - np.log1p(in_mt)
        words.append(_log_odds(broken, in_mt))
        for ahead in range(n):
            about_ngram = np.log1p(usual), typical, _log_odds(edited[ahead], in_mt)
            words += [mt.shifted(values, ahead) for values in about_ngram]
        if name == "words2":
            columns["edit_rate"] = mt.mean((edited[0] + 0.15) / (in_mt + 0.6))
            columns["typicality"] = mt.mean(typical)
    by_order = [counts[f"words{n}"] for n in (1, 2, 3)]
    return Evidence(columns, [*words, log_probabilities(mt, by_order, resources.tokens("target"))])


def _log_odds(faults: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Smoothed towards one fault in four."""
    return np.log((faults + 0.3) / (seen - faults + 0.9))


def label_evidence(segments: Segments, outcomes: Outcomes) -> Evidence:
    """How far above the usual label the earlier segments with the same words were."""
    source, mt = segments.source, segments.mt

    def excess(side: str, text: Text, n: int) -> np.ndarray:
        count, total = outcomes.tallies[f"{side} label {n}"][text.ngrams[n - 1]]
        return (total - outcomes.usual_label * count) / (count + 4)

    by_word, by_pair = excess("source", source, 1), excess("source", source, 2)
    columns = {
        "source_difficulty": source.mean(by_word + by_pair) / 2,
        "source_word_difficulty": source.mean(by_word),
        "hardest_source_word": source.max(by_word),
    }
    return Evidence(columns, [excess("mt", mt, 1), excess("mt", mt, 2)])
