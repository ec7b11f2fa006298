"""The columns of the segment table."""

import pandas as pd

TEXTS = ("source", "mt", "post_edit")
LABELS = ("hter", "seconds", "keystrokes", "score", "mqm")
PROVENANCE = ("origin", "match", "date")
STANDARD = ("language", "editor", *TEXTS, *LABELS, "system", "document", *PROVENANCE, "split")

DERIVED = ("source_tokens", "mt_tokens", "post_edit_tokens", "words", "edits")
"""Computed from the text, and so never written to a file."""

BULKY = (*TEXTS, "source_tokens", "mt_tokens", "post_edit_tokens", "edits")
"""These hold nine tenths of a table's bytes, and choosing rows copies them."""

_DEVELOPMENT = ("dev", "development", "devtest", "val", "valid", "validation")
_TESTING = ("test", "testing", "eval", "holdout", *_DEVELOPMENT)
SPLITS = {"": "", "train": "train", "training": "train"} | dict.fromkeys(_TESTING, "test")
"""The value of `split` for each name that people give to a part of their data."""


def feature_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name.startswith("feature_")]


def label_columns(table: pd.DataFrame) -> list[str]:
    """Every column that could be predicted: the usual labels, then the user's other numbers."""
    numeric = table.select_dtypes("number").columns.difference(
        [*DERIVED, *PROVENANCE, *feature_columns(table)], sort=False
    )
    return [name for name in LABELS if name in numeric] + [name for name in numeric if name not in LABELS]
