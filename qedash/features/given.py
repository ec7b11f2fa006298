"""Columns that come with the table: the user's own features, and the MT system."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qedash.errors import QedashError

MAX_SYSTEMS = 20


@dataclass(frozen=True)
class Given:
    medians: dict[str, float]  # of each feature_* column; they fill its gaps
    systems: dict[str, float]  # the share of each system that has an indicator
    known_systems: list[str]

    @classmethod
    def learn(cls, rows: pd.DataFrame, *, with_features: bool) -> Given:
        names = [name for name in rows if with_features and str(name).startswith("feature_")]
        finite = {name: values[np.isfinite(values)] for name in names for values in [_numbers(rows, name)]}
        medians = {name: float(np.median(values)) for name, values in finite.items() if len(values)}
        named = rows["system"].dropna() if "system" in rows else pd.Series([], dtype="str")
        shares = named[named != ""].astype("str").value_counts(normalize=True).sort_index()
        # Of two systems, one indicator says it all.
        indicated = shares.nlargest(MAX_SYSTEMS if len(shares) > 2 else max(len(shares) - 1, 0))
        return cls(medians, indicated.to_dict(), list(shares.index))

    def columns(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        columns = {}
        for name, median in self.medians.items():
            if name not in rows:
                raise QedashError(f"The model was trained with the column {name}, which these segments lack.")
            values = _numbers(rows, name)
            columns[name] = np.where(np.isfinite(values), values, median)
        system = rows["system"].astype("str") if "system" in rows else pd.Series("", rows.index)
        known = system.isin(self.known_systems)
        for name, share in self.systems.items():  # an unknown system counts as the usual mix
            columns[f"system_{name}"] = np.where(known, system == name, share)
        return columns


def _numbers(rows: pd.DataFrame, name: str) -> np.ndarray:
    return rows[name].to_numpy(float, na_value=np.nan)
