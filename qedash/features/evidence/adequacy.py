"""Whether each MT word translates some source word, and each source word is translated."""

import numpy as np

from qedash.features.counts.lexicon import Links
from qedash.features.counts.outcomes import Outcomes
from qedash.features.counts.resources import Resources
from qedash.features.evidence import Evidence
from qedash.features.segments import Segments, source_patterns

FLOOR = 0.003  # the probability of a pair that the lexicon lacks


def adequacy_evidence(segments: Segments, resources: Resources, outcomes: Outcomes) -> Evidence:
    source, mt = segments.source, segments.mt
    links = Links.between(source, mt)
    forward, backward = np.ascontiguousarray(resources.tallies["lexicon"][links.keys(source, mt)])
    strength = np.sqrt(forward * backward)
    best = _best_links(segments, links, strength)
    aligned, sure = links.sources[best], strength[best] > 0.025

    frequency = np.log1p(resources.tallies["source 1"][source.words][0])
    likeliest = resources.tallies["translations"][source.words][2] + 0.01
    covered, rendered = np.zeros((2, len(source.words)), np.float32)
    np.maximum.at(covered, links.sources, backward)
    np.maximum.at(rendered, links.sources, forward)
    # A familiar word with one clear translation, of which the MT has no trace.
    missed = (likeliest - rendered) * np.minimum(frequency / 2, 1)
    supported = np.log(np.add.reduceat(forward, links.starts[:-1]) + FLOOR)
    columns = {
        "mt_adequacy": mt.mean(supported),
        "source_coverage": source.mean(np.log(covered + FLOOR)),
        "source_rendered": source.mean(rendered / likeliest),
        "source_missed": source.mean(missed),
        "worst_missed": source.max(missed),
        "source_unseen": source.mean(frequency == 0),
    }
    words = [
        supported,
        *np.sqrt([strength[best], forward[best], backward[best]]),
        forward[best] / likeliest[aligned],
        sure * frequency[aligned],
        sure * np.log1p(np.bincount(aligned, sure, len(source.words)))[aligned],
        source.is_capitalised[aligned],
        np.log1p(resources.tallies["source 2"][source.ngrams[1]][0])[aligned],
        *order_evidence(segments, aligned, sure, missed),
    ]
    for name, keys in source_patterns(source).items():
        count, total = outcomes.tallies[f"source edits {name}"][keys]
        rate = (total + 1) / (count + 4)
        columns[f"source_edits_{name}"] = source.mean(rate)
        words.append((rate + source.shifted(rate, 1, 0.25))[aligned])
    return Evidence(columns, words, [source.shifted(source.words, by)[aligned] for by in (-1, 0, 1)])


def _best_links(segments: Segments, links: Links, strength: np.ndarray) -> np.ndarray:
    """[T] each MT token's strongest link, with a pull towards the diagonal."""
    source_place, mt_place = (
        ((text.positions + 0.5) / text.spread(text.sizes)).astype(np.float32)
        for text in (segments.source, segments.mt)
    )
    score = (strength + 0.01) * (1 - 0.7 * np.abs(source_place.take(links.sources) - links.spread(mt_place)))
    winners = np.flatnonzero(score == links.spread(np.maximum.reduceat(score, links.starts[:-1])))
    return winners[np.searchsorted(winners, links.starts[:-1])]


def order_evidence(
    segments: Segments, aligned: np.ndarray, sure: np.ndarray, missed: np.ndarray
) -> list[np.ndarray]:
    """From an alignment: how far words have moved, and whether a source word nearby was left out."""
    source, mt = segments.source, segments.mt
    facing = mt.facing(source)
    offset = sure * (aligned - facing) / mt.spread(source.sizes)
    step = (aligned - mt.shifted(aligned, -1)) * (sure & mt.shifted(sure, -1))
    jump = np.arcsinh(step.astype(np.float32))
    nearby = [source.shifted(missed, by)[aligned] * sure for by in (-1, 1)]
    return [offset, np.abs(offset), jump, np.abs(jump), step == 1, missed[facing], *nearby]
