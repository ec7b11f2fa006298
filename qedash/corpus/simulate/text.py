"""Lists of goods and services in English, and their translations with and without the MT's errors.

A segment is a list of items such as "folding chairs of oak for outdoor use". Three independent traits
make it hard, each in its own way: technical words (the MT gets terms wrong), length (its grammar slips)
and imperial measures (it leaves them unconverted). Arrays hold one value an item, so no loop runs over rows.
"""

from dataclasses import dataclass
from importlib import resources

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_ITEM_COUNTS = np.array([0.14, 0.26, 0.24, 0.20, 0.16])  # chance of 1, 2, ... items
_SLIP_CHANCES = np.array([0.02, 0.10, 0.40, 0.70, 0.90])  # for each slip, by the number of items
_WRONG_TERM_CHANCE = 0.9

_OF = {"es": "de", "fr": "en"}
_MADE_OF = {"es": ("hechos de", "hechas de"), "fr": ("faits en", "faites en")}
_UNITS = [
    ({"en": "inches", "es": "pulgadas", "fr": "pouces"}, "cm", 2.54),
    ({"en": "ounces", "es": "onzas", "fr": "onces"}, "g", 28.35),
    ({"en": "pounds", "es": "libras", "fr": "livres"}, "kg", 0.4536),
]
_AMOUNTS = range(4, 61)

FLAWS = {
    "noun": "terms",
    "material": "terms",
    "order": "grammar",
    "agreement": "grammar",
    "preposition": "grammar",
    "measure": "measures",
    "wording": "rewording",
}
"""What an editor may change in an item, and the habit that decides whether they do."""


@dataclass(frozen=True)
class Segments:
    """Segments as numbers. `items` has a line an item: its words in the lexicon (-1: none) and its flaws."""

    items: pd.DataFrame
    starts: np.ndarray  # [N + 1] offsets into items

    def take(self, chosen: np.ndarray) -> Segments:
        counts = np.diff(self.starts)[chosen]
        starts = np.concatenate([[0], np.cumsum(counts)])
        index = np.repeat(self.starts[chosen] - starts[:-1], counts) + np.arange(starts[-1])
        return Segments(self.items.iloc[index].reset_index(drop=True), starts)

    def total(self, per_item: np.ndarray) -> np.ndarray:
        return np.add.reduceat(per_item, self.starts[:-1], dtype=np.float32)


def read_lexicon() -> pd.DataFrame:
    """A noun has only the form of its gender. `*_wrong` is what the MT writes when it errs."""
    with (resources.files(__package__) / "lexicon.tsv").open(encoding="utf-8") as file:
        return pd.read_csv(file, sep="\t")


def draw_segments(count: int, lexicon: pd.DataFrame, rng: np.random.Generator) -> Segments:
    lengths = rng.choice(len(_ITEM_COUNTS), count, p=_ITEM_COUNTS) + 1
    starts = np.concatenate([[0], np.cumsum(lengths)])
    size = starts[-1]

    def happens(chance: float | np.ndarray) -> np.ndarray:
        return rng.random(size) < chance

    def words(slot: str, technical: bool = False) -> np.ndarray:
        choices = np.flatnonzero((lexicon["slot"] == slot) & (lexicon["technical"] == technical))
        zipf = 1 / (np.arange(len(choices)) + 6)
        return rng.choice(choices.astype(np.int16), size, p=zipf / zipf.sum())

    # U-shaped shares: most segments are all of one kind, as one applicant's goods are.
    technical = happens(np.repeat(rng.beta(0.25, 0.35, count), lengths))
    measured = happens(np.repeat(rng.beta(0.20, 0.40, count), lengths))
    first = np.zeros(size, bool)
    first[starts[:-1]] = True
    items = {
        slot: np.where(happens(chance), np.where(technical, words(slot, True), words(slot)), -1)
        for slot, chance in [("noun", 1.0), ("adjective", 0.9), ("material", 0.85)]
    }
    items["service"] = np.where(first & happens(0.2), words("service"), -1)
    # A measure takes the place of a purpose of as many tokens, so it dilutes no other edit rate.
    items["purpose"] = np.where(measured, -1, words("purpose"))
    items["measure"] = np.where(measured, rng.integers(len(_UNITS) * len(_AMOUNTS), size=size), -1)
    return Segments(pd.DataFrame(items), starts)


def draw_flaws(segments: Segments, lexicon: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """What one MT system gets wrong: a line an item, a column for each of `FLAWS`."""
    items, lengths = segments.items, np.diff(segments.starts)
    slip = np.repeat(_SLIP_CHANCES[lengths - 1], lengths)
    term = lexicon["technical"].to_numpy()[items["noun"]] * _WRONG_TERM_CHANCE
    adjective, material = items["adjective"] >= 0, items["material"] >= 0
    chances = {
        "noun": term,
        "material": term * material,
        "order": slip * adjective,
        "agreement": slip * adjective,
        "preposition": slip * material,
        "measure": items["measure"] >= 0,
        "wording": material,
    }
    return pd.DataFrame({flaw: rng.random(len(items)) < chances[flaw] for flaw in FLAWS})


def write_source(segments: Segments, lexicon: pd.DataFrame) -> pa.Array:
    items = segments.items

    def english(slot: str) -> pa.Array:
        return _look_up(lexicon["en"], items[slot])

    material = _look_up("of " + lexicon["en"], items["material"])
    ending = pc.coalesce(english("purpose"), _look_up(_measures("en"), items["measure"]))
    return _join(segments, english("service"), english("adjective"), english("noun"), material, ending)


def write_translation(
    segments: Segments, flaws: pd.DataFrame, lexicon: pd.DataFrame, target: str
) -> pa.Array:
    """The translation that has just these flaws: all of the MT's, or those that an editor has left."""
    items = segments.items
    masculine, feminine, wrong = (lexicon[target + form] for form in ("", "_feminine", "_wrong"))
    is_feminine = feminine.notna().to_numpy()[items["noun"]]

    def word(slot: str, flaw: str, right: pa.Array) -> pa.Array:
        return pc.if_else(flaws[flaw].to_numpy(), _look_up(wrong, items[slot]), right)

    def agreeing(slot: str) -> pa.Array:
        return pc.if_else(is_feminine, _look_up(feminine, items[slot]), _look_up(masculine, items[slot]))

    adjective = word("adjective", "agreement", agreeing("adjective"))
    misplaced = flaws["order"].to_numpy()
    link = np.select(
        [items["material"] < 0, ~flaws["wording"], flaws["preposition"]], [-1, 1 + is_feminine, -1], 0
    )
    measure = pc.if_else(
        flaws["measure"].to_numpy(),
        _look_up(_measures(target), items["measure"]),
        _look_up(_metric_measures(), items["measure"]),
    )
    text = _join(
        segments,
        _look_up(masculine, items["service"]),
        pc.if_else(misplaced, adjective, None),
        word("noun", "noun", agreeing("noun")),
        pc.if_else(misplaced, None, adjective),
        _look_up([_OF[target], *_MADE_OF[target]], link),
        word("material", "material", _look_up(masculine, items["material"])),
        pc.coalesce(_look_up(masculine, items["purpose"]), measure),
    )
    return pc.replace_substring_regex(text, " de ([aeiouéè])", r" d'\1") if target == "fr" else text


def _measures(language: str) -> list[str]:
    return [f", {amount} {names[language]}" for names, _, _ in _UNITS for amount in _AMOUNTS]


def _metric_measures() -> list[str]:
    return [f", {amount * factor:.0f} {unit}" for _, unit, factor in _UNITS for amount in _AMOUNTS]


def _look_up(words: pd.Series | list[str], index: pd.Series | np.ndarray) -> pa.Array:
    index = np.asarray(index)
    return pa.array(list(words), pa.string(), from_pandas=True).take(pa.array(index, mask=index < 0))


def _join(segments: Segments, *slots: pa.Array) -> pa.Array:
    items = pc.binary_join_element_wise(*slots, " ", null_handling="skip")
    lists = pc.binary_join(pa.ListArray.from_arrays(segments.starts, items), "; ")
    return pc.binary_join_element_wise(pc.utf8_capitalize(pc.replace_substring(lists, " ,", ",")), ".", "")
