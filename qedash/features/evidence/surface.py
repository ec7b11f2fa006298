"""What can be seen without any history: copies, repeats, and numbers, tags or marks that differ."""

import numpy as np

from qedash.features.counts.tally import Tally
from qedash.features.evidence import Evidence
from qedash.features.keys import KeyIndex, mix
from qedash.features.segments import Segments
from qedash.features.text import Text, hash_strings

TAG = r"</?[A-Za-z][^<>]*>|\{[^{}\s]*\}|%\d*\$?[sd]"


def surface_evidence(segments: Segments) -> Evidence:
    source, mt = segments.source, segments.mt
    source_words, mt_words, mt_pairs = (
        source.within(source.words),
        mt.within(mt.words),
        mt.within(mt.ngrams[1]),
    )
    in_source, in_mt = Tally.counts(source_words), Tally.counts(mt_words)
    copies, repeats = in_source[mt_words][0], in_mt[mt_words][0]
    added = np.maximum(1 - copies / repeats, 0)
    dropped = np.maximum(1 - in_mt[source_words][0] / in_source[source_words][0], 0)
    untranslated = (copies > 0) & (mt.characters > 2) & mt.starts_with_letter & ~mt.is_number
    in_quotes = _so_far(mt, '"“”„«»「」') % 2
    in_brackets = (_so_far(mt, "([（") - _so_far(mt, ")]）")).clip(-1, 1)
    tags = segments.columns["source"].str.count(TAG) - segments.columns["mt"].str.count(TAG)
    columns = {
        "untranslated": mt.mean(untranslated),
        "number_mismatch": np.log1p(mt.sum(added * mt.is_number) + source.sum(dropped * source.is_number)),
        "punctuation_mismatch": np.log1p(
            mt.sum(added * mt.is_punctuation) + source.sum(dropped * source.is_punctuation)
        ),
        "tag_mismatch": np.log1p(tags.abs().to_numpy(float)),
        "character_ratio": np.log((mt.sum(mt.characters) + 1) / (source.sum(source.characters) + 1)),
        "source_capitals": source.mean(source.is_capitalised),
        "unclosed": (in_quotes + np.abs(in_brackets))[~mt.is_word],
    }
    words = [
        *(copies > 0, untranslated, added * mt.is_punctuation, in_quotes, in_brackets),
        *(np.log(repeats), Tally.counts(mt_pairs)[mt_pairs][0] > 1),
        *(mt.is_word, mt.is_number, mt.is_punctuation, mt.is_capitalised, np.log1p(mt.characters)),
        *(1 / (1 + mt.positions), 1 / (1 + mt.remaining), mt.positions / mt.spread(mt.sizes)),
    ]
    return Evidence(columns, words, [mt.words, mt.endings, mt.clause_openers])


def _so_far(text: Text, marks: str) -> np.ndarray:
    """[T] how many of the marks the segment has up to each token."""
    here = text.is_any_of(marks)
    total = np.cumsum(here)
    return total - text.spread((total - here)[text.starts[:-1]])


def agreement_evidence(segments: Segments) -> Evidence:
    """The share of other systems whose output for the same source has the same n-gram.

    Only models of format 1 read it: a job seldom has the rival outputs that their training rows had.
    """
    mt = segments.mt
    systems, sources = mt.spread(hash_strings(segments.columns["system"])), mt.spread(segments.source_keys)

    def other_systems(keys: np.ndarray) -> np.ndarray:
        return Tally.of(keys, [KeyIndex.firsts(mix(keys, systems))])[keys][0] - 1

    if (systems == systems[0]).all():
        rivals, shares = np.zeros(len(systems)), np.zeros((3, len(systems)))
    else:
        rivals = other_systems(sources)
        shares = np.array([other_systems(mix(sources, keys)) for keys in mt.ngrams[:3]]) / np.maximum(
            rivals, 1
        )
    # Zero is both half agreement and no rival, so that a lone output looks ordinary.
    return Evidence(
        {"system_agreement": mt.mean(shares.mean(axis=0) - 0.5 * (rivals > 0))}, [rivals > 0, *shares]
    )
