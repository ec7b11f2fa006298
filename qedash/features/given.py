"""Columns that come with the table: the user's own features, the MT system, and memory matches."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qedash.corpus.origins import EXACT, is_match, match_percentages
from qedash.errors import QedashError

MAX_SYSTEMS = 20
MEMORY = "a translation memory"


@dataclass(frozen=True)
class Given:
    medians: dict[str, float]  # of each feature_* column; they fill its gaps
    systems: dict[str, float]  # the share of each system that has an indicator
    known_systems: list[str]
    usual_match: float | None = None  # it fills gaps; None if the rows had no memory match

    @classmethod
    def learn(cls, rows: pd.DataFrame, *, with_features: bool) -> Given:
        names = [name for name in rows if with_features and str(name).startswith("feature_")]
        finite = {name: values[np.isfinite(values)] for name in names for values in [_numbers(rows, name)]}
        medians = {name: float(np.median(values)) for name, values in finite.items() if len(values)}
        named = rows["system"].dropna() if "system" in rows else pd.Series([], dtype="str")
        shares = named[named != ""].astype("str").value_counts(normalize=True).sort_index()
        # Of two systems, one indicator says it all.
        indicated = shares.nlargest(MAX_SYSTEMS if len(shares) > 2 else max(len(shares) - 1, 0))
        matches = match_percentages(rows)[is_match(rows)]
        usual_match = float(np.nan_to_num(pd.Series(matches).median(), nan=EXACT)) if len(matches) else None
        return cls(medians, indicated.to_dict(), list(shares.index), usual_match)

    def columns(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        columns = {}
        for name, median in self.medians.items():
            if name not in rows:
                raise QedashError(f"The model was trained with the column {name}, which these segments lack.")
            values = _numbers(rows, name)
            columns[name] = np.where(np.isfinite(values), values, median)
        system = _systems(rows)
        known = system.isin(self.known_systems)
        for name, share in self.systems.items():  # an unknown system counts as the usual mix
            columns[f"system_{name}"] = np.where(known, system == name, share)
        if self.usual_match is not None:
            memory, match = is_match(rows), np.nan_to_num(match_percentages(rows), nan=self.usual_match)
            columns["memory_match"], columns["exact_match"] = memory, memory & (match >= EXACT)
            columns["match_shortfall"] = memory * np.maximum(EXACT - match, 0)
        return columns

    def new_suppliers(self, rows: pd.DataFrame) -> pd.Series:
        """For each row, the MT system or `MEMORY` if no training row came from it, and otherwise ""."""
        system, memory = _systems(rows), is_match(rows)
        system = system.where(~system.isin(self.known_systems) & bool(self.known_systems), "")
        return system.where(~memory, MEMORY if self.usual_match is None else "")


def _systems(rows: pd.DataFrame) -> pd.Series:
    return rows["system"].astype("str").fillna("") if "system" in rows else pd.Series("", rows.index)


def _numbers(rows: pd.DataFrame, name: str) -> np.ndarray:
    return rows[name].to_numpy(float, na_value=np.nan)
