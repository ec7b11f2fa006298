"""A segment that an editor meets again costs less time, since their tool fills in the first answer."""

import numpy as np
import pandas as pd

DEFAULT_COST = 0.3  # of the first occurrence: what agencies commonly pay for a repetition
_PRIOR_REPETITIONS = 10


def first_occurrences(rows: pd.DataFrame, within: list[str]) -> np.ndarray:
    """The position of the first row with the same source, MT and `within` columns as each row."""
    positions = np.arange(len(rows))
    if "source" not in rows or "mt" not in rows:
        return positions
    keys = [rows[name] for name in ("source", "mt", "language", *within) if name in rows]
    same = pd.Series(positions, rows.index).groupby(keys, sort=False, dropna=False).transform("first")
    return np.where(rows["source"].fillna("") != "", same, positions)


def repeated_in_job(rows: pd.DataFrame, *, one_editor: bool) -> np.ndarray:
    return first_occurrences(rows, [] if one_editor else ["editor"]) != np.arange(len(rows))


def repeated_in_past(rows: pd.DataFrame) -> np.ndarray:
    return _past_firsts(rows) != np.arange(len(rows))


def repetition_cost(rows: pd.DataFrame, amounts: pd.Series) -> float:
    """What past repetitions took, as a share of their first occurrences. `amounts` is NaN where unknown."""
    firsts, own = _past_firsts(rows), amounts.to_numpy(float)
    known = (firsts != np.arange(len(rows))) & np.isfinite(own) & (own[firsts] > 0)
    if not known.any():
        return DEFAULT_COST
    weight = known.sum() / (known.sum() + _PRIOR_REPETITIONS)
    return float(min(weight * own[known].sum() / own[firsts[known]].sum() + (1 - weight) * DEFAULT_COST, 1.0))


def _past_firsts(rows: pd.DataFrame) -> np.ndarray:
    """One editor's document, or day, is taken to be one job."""
    day = {"day": rows["date"].dt.date} if "date" in rows and "document" not in rows else {}
    return first_occurrences(rows.assign(**day), ["editor", "document", "split", "system", *day])
