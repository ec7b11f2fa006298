"""Effort labels: the scale each is modelled on, the unit it is reported in, and its unusable values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from qedash.corpus.columns import label_columns
from qedash.corpus.origins import is_scratch
from qedash.effort.repetitions import repeated_in_past
from qedash.errors import QedashError
from qedash.phrases import rounded

# A fixed rule, so that no row's fate depends on another row's label.
BREAK_SECONDS = 300
BREAK_SECONDS_PER_WORD = 20


@dataclass(frozen=True)
class Label:
    """A measure of effort. One that is not in `LABELS` takes these defaults."""

    name: str
    title: str
    unit: str
    high_is_good: bool = False
    log_offset: float | None = None  # when set, the model's scale is log(offset + value per word)
    is_share: bool = False  # of the words, from 0 to 1; people read it as a percentage
    is_rating: bool = False  # on a scale whose ends are those of the training rows
    is_time: bool = False  # zero means that none was recorded, and a very long one is a break
    routing: tuple[float, float] | None = None  # the usual limits of a light review and of post-editing

    @property
    def grows_with_length(self) -> bool:
        return self.log_offset is not None

    @property
    def comparable_unit(self) -> str:
        """The unit of `comparable`."""
        return self.unit + " per word" * self.grows_with_length

    def comparable(self, values: ArrayLike, words: np.ndarray) -> np.ndarray:
        """Times and keystrokes grow with length, so they are compared per word."""
        return np.asarray(values, float) / (words if self.grows_with_length else 1)

    def amounts(self, values: ArrayLike, words: np.ndarray) -> np.ndarray:
        """What adds up over a job: a share of the words becomes a number of words."""
        return np.asarray(values, float) * (words if self.is_share else 1)

    def rough(self, value: float) -> str:
        return f"{value:.0%}" if self.is_share else rounded(value)

    def in_words(self, value: float, *, rough: bool = False) -> str:
        """A `comparable` value as a manager would say it."""
        if self.is_share:
            return f"{round(100 * value, 0 if rough else 1):g}% of words edited"
        return f"{rounded(value)} {self.unit}{' a word' * self.grows_with_length}"

    def to_model(self, actual: np.ndarray, words: np.ndarray) -> np.ndarray:
        return actual if self.log_offset is None else np.log(self.log_offset + actual / words)

    def to_reported(self, y: np.ndarray, words: np.ndarray) -> np.ndarray:
        return y if self.log_offset is None else (np.exp(y) - self.log_offset) * words

    def bounds(self, y: np.ndarray) -> tuple[float | None, float | None]:
        """The label's range on the model's scale, given its training values."""
        if self.is_share:
            return 0.0, 1.0
        if self.is_rating:
            return float(y.min()), float(y.max())
        return (0.0 if not self.is_time and y.min() >= 0 else None), None

    def usable_rows(self, table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        """The rows that can teach this label, with `actual` and `y`, and notes on the others."""
        if self.name not in table:
            raise QedashError(f"The data has no {self.name} values.")
        actual, words = table[self.name].to_numpy(float), word_counts(table)
        faults = {
            "translated from scratch": np.asarray(is_scratch(table)),
            f"no {self.name} value": ~np.isfinite(actual),
        }
        if self.grows_with_length:
            faults["repetitions within a job, which are costed apart"] = repeated_in_past(table)
        if self.is_time:
            faults["no time recorded (zero seconds)"] = actual <= 0
            breaks = self.breaks(table)
            share = actual[breaks].sum() / max(actual[actual > 0].sum(), 1e-12)
            rule = f"over {BREAK_SECONDS // 60} minutes plus {BREAK_SECONDS_PER_WORD} seconds a word"
            faults[f"a break in the work ({rule}), with {share:.0%} of all the recorded time"] = breaks
        elif self.grows_with_length:
            faults["a negative count"] = actual < 0
        notes, kept = [], np.ones(len(table), bool)
        for reason, found in faults.items():
            if count := (found & kept).sum():
                notes.append(f"Set aside {count:,} of {len(table):,} rows: {reason}.")
            kept &= ~found
        if self.grows_with_length and "words" not in table:
            notes.append("The table has no text, so figures given per word are really per segment.")
        return table[kept].assign(actual=actual[kept], y=self.to_model(actual[kept], words[kept])), notes

    def breaks(self, table: pd.DataFrame) -> np.ndarray:
        """Whether each row's value is too long a time to have been work."""
        limit = BREAK_SECONDS + BREAK_SECONDS_PER_WORD * word_counts(table)
        return (table[self.name].to_numpy(float) > limit) & self.is_time

    def check_threshold(self, threshold: float) -> None:
        if not np.isfinite(threshold):
            raise QedashError("The threshold must be a number.")
        if self.is_share and not 0 <= threshold <= 1:
            raise QedashError(f"A threshold on {self.name} lies between 0 and 1, so write 30% as 0.3.")

    def require_measured(self, rows: pd.DataFrame) -> None:
        """One amount for every row would be divided by each row's words, and pass for a perfect pattern."""
        if self.grows_with_length and rows["actual"].nunique() == 1 and rows["y"].nunique() > 1:
            raise QedashError(
                f"Every row has the same {self.name} value ({rows['actual'].iloc[0]:g}), "
                "so there is nothing to learn from it."
            )


LABELS = {
    label.name: label
    for label in (
        # WMT12's guidelines: under 25% edited is "generally clear", and over 50% is "a significant effort".
        Label("hter", "Edit rate (HTER)", "edits per word", is_share=True, routing=(0.25, 0.5)),
        Label("score", "Quality score", "points", high_is_good=True, is_rating=True),
        Label("mqm", "MQM penalty", "penalty points"),
        Label("seconds", "Editing time", "seconds", log_offset=0.0, is_time=True),
        Label("keystrokes", "Keystrokes", "keystrokes", log_offset=1.0),
    )
}


def label_named(name: str) -> Label:
    return LABELS.get(name) or Label(name, name, name, high_is_good=name.startswith("judge_"))


def word_counts(rows: pd.DataFrame) -> np.ndarray:
    """Source words in each row; 1 where the table has features in place of text."""
    return rows["words"].fillna(1).to_numpy(float) if "words" in rows else np.ones(len(rows))


def available_labels(table: pd.DataFrame) -> list[Label]:
    """The effort labels that have values, then the table's other numeric columns."""
    numeric = [name for name in label_columns(table) if table[name].notna().any()]
    return [label_named(name) for name in dict.fromkeys([*LABELS, *numeric]) if name in numeric]


def choose_label(table: pd.DataFrame, name: str) -> Label:
    """The label of that name. `auto` takes the first effort label that is not mostly missing."""
    labels = available_labels(table)
    if not labels:
        raise QedashError("The data has no post-edits and no effort label, so there is nothing to learn.")
    if name == "auto":
        candidates = [label for label in labels if label.name in LABELS] or labels
        counts = {label: table[label.name].count() for label in candidates}
        return next(label for label, count in counts.items() if 2 * count >= max(counts.values()))
    for label in labels:
        if label.name.casefold() == name.strip().casefold():
            return label
    raise QedashError(f"The data has no label called {name}; it has {', '.join(x.name for x in labels)}.")
