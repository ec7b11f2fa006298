"""HTER by TERCOM's rules: the edits that turn the MT into its post-edit, per word of the post-edit."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from qedash.corpus.tokens import as_arrow, batches, split_words

# The search grows with the fourth power of the length, so longer segments are searched in pieces.
_LONGEST_PIECE = 200


class Edits(NamedTuple):
    hter: np.ndarray  # capped at 1
    operations: pd.Series  # a letter per MT token: K kept, S substituted, D deleted, M moved


class WordDiff(NamedTuple):
    """Each side's tokens with their letters. A post-edit token is K, S, M, or I for inserted."""

    mt: list[tuple[str, str]]
    post_edit: list[tuple[str, str]]


def measure_edits(mt_tokens: pd.Series, post_edit_tokens: pd.Series) -> Edits:
    """Compare tokenised texts row by row, ignoring case as TERCOM does."""
    mt, post_edit = as_arrow(mt_tokens), as_arrow(post_edit_tokens)
    rates, letters = np.empty(len(mt)), []
    for rows in batches(len(mt), "Measuring edits"):
        words, starts = _word_ids(mt[rows], post_edit[rows])
        counts, operations, _ = _align(words, starts)
        n = len(counts)
        rates[rows] = np.minimum(counts / np.maximum(np.diff(starts[n:]), 1), 1.0)
        buffers = pa.py_buffer(starts), pa.py_buffer(operations[: starts[n]].copy())
        letters.append(pa.LargeStringArray.from_buffers(n, *buffers))
    joined = pa.chunked_array(letters, pa.large_string())
    return Edits(rates, pd.Series(joined, index=mt_tokens.index, dtype="str"))


def word_diff(mt_tokens: str, post_edit_tokens: str) -> WordDiff:
    """The edits of one segment, for display.

    Parameters
    ----------
    mt_tokens, post_edit_tokens : str
        Tokens with spaces between them, as in the table's columns of these names.

    Returns
    -------
    WordDiff
        Lists `mt` and `post_edit` of (token, letter): K kept, S substituted, M moved, D deleted, I inserted.
    """
    mt, post_edit = mt_tokens.split(), post_edit_tokens.split()
    _, operations, partners = _align(*_word_ids(*(pa.array([" ".join(side)]) for side in (mt, post_edit))))
    letters = operations[: len(mt)].tobytes().decode()
    became = dict(zip((partners[: len(mt)] - len(mt)).tolist(), letters, strict=True))
    return WordDiff(
        list(zip(mt, letters, strict=True)),
        [(token, became.get(place, "I")) for place, token in enumerate(post_edit)],
    )


def _word_ids(mt: pa.Array, post_edit: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The words of all MTs and then all post-edits as caseless ids, and where each text starts."""
    words = split_words(pa.concat_arrays([mt, post_edit]))
    caseless = pc.dictionary_encode(pc.utf8_lower(words.vocabulary)).indices.to_numpy()
    return caseless[words.ids], words.starts


def _align(words: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    from qedash.corpus.tercom import align  # Numba is slow to import, and a job needs no HTER

    mt, post_edit = np.split(np.column_stack([starts[:-1], starts[1:]]), 2)
    n = len(mt)
    whole = mt[:, 1] - mt[:, 0] <= _LONGEST_PIECE
    pieces = [(mt[whole], post_edit[whole], np.flatnonzero(whole))]
    for row in np.flatnonzero(~whole):
        _, _, partners = align(words, mt[row : row + 1], post_edit[row : row + 1], max_shift=0)
        cuts = _cuts(words, partners, mt[row], post_edit[row])
        ranges = np.stack([cuts[:-1], cuts[1:]], axis=-1)  # [pieces, side, 2]
        pieces.append((ranges[:, 0], ranges[:, 1], np.full(len(ranges), row)))
    mt, post_edit, rows = map(np.concatenate, zip(*pieces, strict=True))
    counts, operations, partners = align(words, mt, post_edit)
    return np.bincount(rows, counts, minlength=n), operations, partners


def _cuts(words: np.ndarray, partners: np.ndarray, mt: np.ndarray, post_edit: np.ndarray) -> np.ndarray:
    """Matching places [K, 2] in a long MT and its post-edit, chosen where the two agree best."""
    (first, last), partners = mt, partners[slice(*mt)]
    agreement = np.convolve((partners >= 0) & (words[first:last] == words[partners]), np.hanning(21), "same")
    reached = np.maximum.accumulate(np.maximum(partners + 1, post_edit[0]))
    cuts = [(first, post_edit[0])]
    while last - cuts[-1][0] > _LONGEST_PIECE:
        earliest = cuts[-1][0] - first + _LONGEST_PIECE // 2
        place = earliest + int(np.argmax(agreement[earliest : earliest + _LONGEST_PIECE // 2]))
        cuts.append((first + place + 1, reached[place]))
    return np.array([*cuts, (last, post_edit[1])])
