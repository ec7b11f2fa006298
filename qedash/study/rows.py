"""The rows of a corpus that a selection asks for."""

from collections.abc import Callable

import pandas as pd

from qedash.corpus.names import editor_key, language_pair
from qedash.errors import QedashError
from qedash.phrases import listed
from qedash.study.selection import Selection


def selected(table: pd.DataFrame, selection: Selection) -> pd.Series:
    """Whether each row has a chosen language pair and a chosen editor."""
    chosen = _among(table["language"], selection.languages, language_pair, "language pair")
    chosen &= _among(table["editor"], selection.editors, editor_key, "editor")
    if not chosen.any():
        raise QedashError("None of the chosen editors worked in the chosen language pairs.")
    return chosen


def _among(column: pd.Series, wanted: tuple[str, ...], key: Callable[[str], str], noun: str) -> pd.Series:
    if not wanted:
        return pd.Series(True, column.index)
    present = {key(name): name for name in column.unique()}
    for name in wanted:
        if key(name) not in present:
            raise QedashError(f"The data has no {noun} {name}; it has {listed(sorted(present.values()))}.")
    return column.isin([present[key(name)] for name in wanted])
