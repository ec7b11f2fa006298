"""Tokens in the manner of Moses, for any language, and word counts.

A text's tokens depend on that text alone. Text that Moses has tokenised passes almost unchanged, so a
model trained on it can be given the same text as if it were raw.
"""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex

from qedash import progress

_BATCH_ROWS = 20_000

# Markup, and Phrase's {1}, {1> and <1}. Other text in angle brackets, such as <unk>, is left.
_INLINE_TAG = (
    r"</[A-Za-z][\w:]*>|<[A-Za-z][\w:]*(?:\s+[\w:-]+=(?:\"[^\"]*\"|'[^']*'|\w+))+\s*/?>|<[A-Za-z][\w:]*\s*/>"
    r"|<(?:[abiup]|br|em|strong|span|su[bp]|code)>|</?\d+/?>|\{(?:\d+|j)\}|\{[\dbiu^_]+>|<[\dbiu^_]+\}"
)
_INVISIBLE = r"[\x{ad}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2060}]"  # soft hyphens and direction marks
_FINAL_STOP = r"([^.\s])\.([\"'”’»)]*)$"

_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}"
_UNSPACED = rf"{_IDEOGRAPHIC}ー\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}"
_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Sra|Mme|Gen|Col|Lt|Capt|Rev|Sen|Gov|Inc|Ltd|Co|Corp|No|Nr|Art|Fig|Abb|Tel"
    "|etc|vs|cf|al|approx|bzw|ca|usw|ggf|evtl|inkl|vgl|sog|bzgl|Chr|max|min|Mio|Mrd|Std|Min"
)
_ELISIONS = r"(?i:[cdjlmnst]|\p{L}*qu|(?:d[ae]|ne|su|a|que)ll|un|quest)['’]"
_ENDINGS = r"(?i:s|t|re|ve|ll|d|m)"  # of English contractions


@functools.cache
def _token_pattern() -> regex.Pattern[str]:
    """The tokens within one run of text between spaces. Whatever nothing else matches stands alone."""
    letter = rf"[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d--[{_UNSPACED}]]"
    clitic = rf"{_ENDINGS}(?!{letter})"
    return regex.compile(
        rf"""
        &\#?\w+; | @-@ | \.{{2,}} | -+(?!{letter}|-)        # Moses's escapes, dots and dashes
        | (?<!{letter}){_ELISIONS}(?!{clitic}) | ['’]{clitic}   # l' and 's
        | (?:{_ABBREVIATIONS}|(?:\p{{L}}{{1,2}}\.)+\p{{L}}|[\p{{Lu}}\p{{Ll}}]|\d{{1,2}})\.(?!{letter}|\.)
        | (?:-+|(?<!\S)\.)? {letter}+                         # a word, as in e-mail, .pdf or 1,200
          (?: (?:-+|\.|(?<=\d),(?=\d)|['’](?!{clitic})) {letter}+ )* -*
        | [\p{{Katakana}}ー]+
        | [เ-ไເ-ໄ]? \X (?:(?<=\u17d2)\X)* [ะาำๅະາຳ]*           # a character; in Thai, with its vowels
        """,
        regex.VERBOSE | regex.V1,
    )


class Words(NamedTuple):
    """Texts split at white space. Text i is `vocabulary[ids[starts[i]:starts[i + 1]]]`."""

    vocabulary: pa.Array
    ids: np.ndarray
    starts: np.ndarray


def tokenise(texts: pd.Series, *, tokenized: bool = False) -> pd.Series:
    """Each text's tokens, joined by one space. Text that is already `tokenized` is only respaced."""
    distinct = pc.dictionary_encode(as_arrow(texts))
    convert = _respaced if tokenized else _tokenise_raw
    done = [pa.array([], pa.large_string())]
    for rows in batches(len(distinct.dictionary), "Splitting words"):
        done.append(convert(distinct.dictionary[rows]))
    return pd.Series(pa.concat_arrays(done).take(distinct.indices), index=texts.index, dtype="str")


def without_tags(texts: pd.Series) -> pd.Series:
    return (
        texts.astype("str")
        .str.replace(_INLINE_TAG, " ", regex=True)
        .str.replace(r"\s+", " ", regex=True)
        .str.strip()
    )


def count_words(tokens: pd.Series) -> np.ndarray:
    """Words as a CAT tool counts them: punctuation and clitics are none, a Chinese character is one."""
    texts, counts = as_arrow(tokens), np.empty(len(tokens), np.int64)
    for rows in batches(len(texts), "Counting words"):
        words = split_words(texts[rows])
        is_word = pc.match_substring_regex(words.vocabulary, r"^[-.]*[\pL\pN]").to_numpy(zero_copy_only=False)
        counts[rows] = np.diff(np.concatenate([[0], np.cumsum(is_word[words.ids])])[words.starts])
    return counts


def split_words(texts: pa.Array) -> Words:
    trimmed = pc.utf8_trim_whitespace(texts)
    lists = pc.utf8_split_whitespace(pc.if_else(pc.equal(trimmed, ""), None, trimmed))
    encoded = pc.dictionary_encode(lists.flatten())
    return Words(encoded.dictionary, encoded.indices.to_numpy(), lists.offsets.to_numpy().astype(np.int64))


def as_arrow(texts: pd.Series) -> pa.Array:
    return pa.chunked_array(pa.array(texts.fillna(""), pa.large_string())).combine_chunks()


def batches(rows: int, step: str) -> Iterator[slice]:
    for start in progress.each(range(0, rows, _BATCH_ROWS), step):
        yield slice(start, start + _BATCH_ROWS)


def _rewrite_words(texts: pa.Array, rewrite: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Rewrite each distinct word once, which is far less work than a pass over every text."""
    words = split_words(texts)
    lists = pa.LargeListArray.from_arrays(words.starts, rewrite(words.vocabulary).take(words.ids))
    return pc.binary_join(lists, pa.scalar(" ", pa.large_string()))


def _tokenise_raw(texts: pa.Array) -> pa.Array:
    texts = pc.replace_substring_regex(texts, rf"{_INLINE_TAG}|[\x{{200b}}\x{{feff}}]", " ")
    texts = pc.replace_substring_regex(texts, _INVISIBLE, "")
    texts = pc.replace_substring_regex(pc.utf8_trim_whitespace(texts), _FINAL_STOP, r"\1 .\2")
    segmented = _is_segmented(texts)
    tokens = _rewrite_words(pc.if_else(segmented, "", texts), _split_vocabulary)
    return pc.replace_with_mask(tokens, segmented, _respaced(texts.filter(segmented)))


def _respaced(texts: pa.Array) -> pa.Array:
    return _rewrite_words(texts, lambda words: words)


def _split_vocabulary(words: pa.Array) -> pa.Array:
    """Plain words, alone or before a comma, are most of any text and need not pass through Python."""
    words = pc.utf8_normalize(words, "NFC")
    mixed = pc.match_substring_regex(words, rf"[^\pL\pN\pM,]|,.|[{_UNSPACED}]")
    split = [" ".join(_token_pattern().findall(word)) for word in words.filter(mixed).to_pylist()]
    plain = pc.utf8_ltrim(pc.replace_substring(words, ",", " ,"), " ")
    return pc.replace_with_mask(plain, mixed, pa.array(split, pa.large_string()))


def _is_segmented(texts: pa.Array) -> pa.Array:
    """Chinese or Japanese that a segmenter has cut into words: short runs with spaces between them."""
    character = f"[{_IDEOGRAPHIC}]"
    spaced = pc.match_substring_regex(texts, rf"{character} {character}{{1,2}} {character}")
    raw = pc.match_substring_regex(texts, rf"{character}{{9}}|{character}[，。、！？]")
    return pc.and_not(spaced, raw)
