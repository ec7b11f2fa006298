"""Which model is ahead on each test set, and whether that means anything."""

import numpy as np
import pandas as pd

from qedash.stats.intervals import LEVEL
from qedash.stats.metrics import METRICS
from qedash.study.model_types import MODEL_TYPES

TEST_SET = ["language", "editor"]
ALONE, TIED, CHANCE, CLEAR, AHEAD = "no rival", "tied", "no better than chance", "clearly best", "ahead"


def contenders(scores: pd.DataFrame, metric: str = "pearson") -> pd.DataFrame:
    """Rows that have an interval, and so enough data. Oracles are not in the race."""
    oracles = [name for name, model in MODEL_TYPES.items() if model.oracle_of]
    return scores[scores[f"{metric}_lower"].notna() & ~scores["model"].isin(oracles)]


def leaders(scores: pd.DataFrame, metric: str = "pearson") -> pd.DataFrame:
    """The best of the `contenders` on each test set, with a `verdict`. Only Pearson's lead is tested."""
    rows = contenders(scores, metric)
    values, test_sets = rows[metric], [rows[name] for name in TEST_SET]
    shortfall = {"highest": -values, "lowest": values, "nominal": (values - LEVEL).abs()}[
        METRICS[metric].best
    ]
    rules = {
        ALONE: values.groupby(test_sets).transform("size") == 1,
        TIED: values.groupby(test_sets).transform("nunique") == 1,
        CHANCE: (rows["pearson_lower"] <= 0) & (metric == "pearson"),
        CLEAR: rows["star"] & (metric == "pearson"),
    }
    rows = rows.assign(verdict=np.select(list(rules.values()), list(rules), AHEAD))
    return rows.loc[shortfall.groupby(test_sets).idxmin()]


def multitask_gain(scores: pd.DataFrame) -> tuple[float, float] | None:
    """Its lead over the pooled model on one pair: from editors' levels, and from what each finds hard."""
    rows = contenders(scores).query("setting in (5, 6)")
    pearson = dict(zip(rows["model"], rows["pearson"], strict=True))
    if rows["language"].nunique() != 1 or not {"pooled", "offset", "multitask"} <= set(pearson):
        return None
    return pearson["offset"] - pearson["pooled"], pearson["multitask"] - pearson["offset"]
