"""What a study holds, before any model: each editor's segments, and the spread of the label."""

import numpy as np
import pandas as pd

from qedash.stats.sizes import FEWEST_TO_COMPARE
from qedash.study.study import Study


def segment_counts(study: Study) -> pd.DataFrame:
    """The paper's Table 1 for `study`: `total`, `train`, `test` and `overlap` rows for each editor.

    `overlap` counts rows whose source also occurs in another language pair. An empty `editor` sums a pair.
    """
    rows = study.rows
    counted = rows[["language", "editor"]].assign(
        total=1,
        train=~rows["held_out"],
        test=rows["held_out"],
        overlap=rows.groupby("group")["language"].transform("nunique") > 1,
    )
    editors = counted.groupby(["language", "editor"], as_index=False).sum()
    languages = editors.assign(editor="").groupby(["language", "editor"], as_index=False).sum()
    return pd.concat([editors, languages]).sort_values("language", kind="stable", ignore_index=True)


def editor_counts(study: Study) -> pd.DataFrame:
    """For each chosen editor and language pair: rows used for training and testing, and the mean label."""
    rows = study.rows
    counts = rows.groupby(["language", "editor"]).agg(
        used=("held_out", "size"), test=("held_out", "sum"), mean=("actual", "mean")
    )
    read = study.corpus.table.groupby(["language", "editor"]).size().reindex(counts.index)
    counts = counts.assign(training=counts["used"] - counts["test"], set_aside=read - counts["used"])
    return counts[["training", "test", "set_aside", "mean"]].reset_index()


def training_counts(study: Study) -> pd.DataFrame:
    """Training `rows` by language pair, and whether they are `enough` to rely on."""
    rows = study.rows[["language", "group"]][~study.rows["held_out"]]
    counts = rows.groupby("language")["group"].agg(rows="size", sources="nunique")
    return counts.assign(enough=counts["sources"] >= FEWEST_TO_COMPARE)


def label_histogram(study: Study, bins: int = 25) -> pd.DataFrame:
    """Rows by range of the label. The last bar also holds the highest hundredth, which can be far out."""
    actual = study.rows["actual"].to_numpy()
    top = np.quantile(actual, 0.99, method="higher")
    rows, edges = np.histogram(np.minimum(actual, top), bins)
    return pd.DataFrame({"start": edges[:-1], "end": edges[1:], "rows": rows})
