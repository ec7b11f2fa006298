"""Which rows share a source text, and which sources are near-copies of each other."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from qedash.corpus.columns import feature_columns
from qedash.corpus.tokens import as_arrow

SIMILARITY = 0.75  # by word edit distance: the usual limit of a fuzzy match in a CAT tool

_LARGEST_FAMILY = 0.25  # of the rows; beyond this, no split could keep it on one side
_MINHASHES = 24

# Tokenisers respell quotation marks and hyphens, and a final stop comes and goes.
_IGNORED = r"[\"'`´‘’‚“”„«»‹›@\t\n\r]|&(?:apos|quot);|[.。]$"


def source_groups(table: pd.DataFrame) -> np.ndarray:
    """An id from 0 up for each source text, whatever its case, spacing, tokenisation or language pair.

    Without text, rows with identical features share an id. The ids do not depend on the rows' order.
    """
    if (sources := _sources(table)) is None:
        hashes = pd.util.hash_pandas_object(table[feature_columns(table)], index=False)
        return pd.factorize(hashes, sort=True)[0]
    sources = pc.dictionary_encode(sources)
    keys = pc.replace_substring(pc.utf8_lower(sources.dictionary), " ", "")
    return _ranks(pc.replace_substring_regex(keys, _IGNORED, ""))[sources.indices.to_numpy()]


def source_families(table: pd.DataFrame, groups: np.ndarray) -> np.ndarray:
    """An id for each chain of sources that differ only in numbers or in a few words.

    It is the lowest of their `groups`. Too large a family is taken apart into templates, then into sources.
    """
    if (sources := _sources(table)) is None or not len(groups):
        return groups
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    masked = pc.replace_substring_regex(pc.utf8_lower(sources.take(first)), r"\p{Nd}+([.,:/]\p{Nd}+)*", "0")
    template = _ranks(masked)
    distinct = masked.take(np.unique(template, return_index=True)[1])
    families = groups
    for wider in (template[group], linked(len(distinct), *_similar_pairs(distinct))[template][group]):
        fits = np.bincount(wider)[wider] <= _LARGEST_FAMILY * len(wider)
        families = np.where(fits, pd.Series(groups).groupby(wider).transform("min"), families)
    return families


def linked(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each of `count` items, a number that all items joined by a chain of these pairs share."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    return connected_components(coo_array((np.ones(len(first)), (first, second)), (count, count)))[1]


def _similar_pairs(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Sorting by a few MinHash values brings like texts together, so only neighbours are compared."""
    from rapidfuzz.distance import Levenshtein

    split = pc.split_pattern(texts, " ")
    encoded = split.flatten().dictionary_encode()
    words, starts = encoded.indices.to_numpy(), split.offsets.to_numpy()
    lots = np.random.default_rng(0).integers(
        2**32, size=(_MINHASHES, len(encoded.dictionary)), dtype=np.uint32
    )
    # The least of many lots is a small number, so it is its low bits that tell texts apart.
    least = np.array([np.minimum.reduceat(lot[words], starts[:-1]) for lot in lots]).astype(np.uint16)
    pairs = []
    for turn in range(_MINHASHES):
        keys = least.take(range(turn, turn + 4), axis=0, mode="wrap")
        order = np.argsort(np.ascontiguousarray(keys.T).view(np.uint64)[:, 0], kind="stable")
        near = np.flatnonzero((keys[2:, order[:-1]] == keys[2:, order[1:]]).all(axis=0))
        first, second = order[near], order[near + 1]
        likely = (least[:, first] == least[:, second]).mean(axis=0) >= 0.4
        pairs.append(np.minimum(first, second)[likely] * len(texts) + np.maximum(first, second)[likely])
    first, second = np.divmod(np.unique(np.concatenate(pairs)), len(texts))
    ids = {i: words[starts[i] : starts[i + 1]].tolist() for i in np.union1d(first, second).tolist()}
    similar = [
        Levenshtein.normalized_similarity(ids[i], ids[j]) >= SIMILARITY
        for i, j in zip(first.tolist(), second.tolist(), strict=True)
    ]
    return first[np.array(similar, bool)], second[np.array(similar, bool)]


def _sources(table: pd.DataFrame) -> pa.Array | None:
    column = next((name for name in ("source_tokens", "source") if name in table), None)
    return as_arrow(table[column]) if column else None


def _ranks(texts: pa.Array) -> np.ndarray:
    return pc.rank(texts, tiebreaker="dense").to_numpy().astype(np.int64) - 1
