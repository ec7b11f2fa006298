"""Held-out segments in the order in which a reader wants to see them."""

import pandas as pd

from qedash.effort.labels import Label
from qedash.errors import QedashError


def ranked_segments(
    predictions: pd.DataFrame, label: Label, order: str = "hardest", editor: str = "", search: str = ""
) -> pd.DataFrame:
    """A fit's predictions, `hardest`, `easiest` or most `missed` first, for one editor or all."""
    rows = predictions[predictions["editor"] == editor] if editor else predictions
    if search:
        texts = [rows[name] for name in ("source", "mt", "post_edit") if name in rows]
        found = [text.str.contains(search, case=False, regex=False) for text in texts]
        rows = rows[pd.concat(found, axis=1).any(axis=1)]
    if rows.empty:
        raise QedashError("No held-out segment matches these choices.")
    effort = -rows["prediction"] if label.high_is_good else rows["prediction"]
    keys = {"hardest": -effort, "easiest": effort, "missed": -(rows["actual"] - rows["prediction"]).abs()}
    return rows.loc[keys[order].sort_values(kind="stable").index]
