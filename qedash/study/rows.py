"""The rows of a corpus that a selection asks for, and the folds in which they are held out."""

from collections.abc import Callable

import pandas as pd

from qedash.cache import cached
from qedash.corpus import Corpus
from qedash.corpus.blocks import DOCUMENTS, LATEST, find_blocks
from qedash.corpus.names import editor_key, language_pair
from qedash.corpus.splits import split_folds
from qedash.errors import QedashError
from qedash.hashing import content_hash
from qedash.phrases import listed, with_name
from qedash.storage import State
from qedash.study.selection import Selection

_NEEDS = {
    LATEST: "a date column with two days or more",
    DOCUMENTS: "a document column that names two different documents or more",
}


def with_folds(corpus: Corpus, selection: Selection, *, testing: bool) -> pd.DataFrame:
    """The table with `group`, `block`, `basis` and `fold`.

    The whole corpus is split, so that a row keeps its side in every selection.
    """

    def split() -> State:
        blocks = find_blocks(corpus.table, selection.hold_out, testing=testing)
        return {"blocks": blocks.assign(fold=split_folds(corpus.table, blocks, selection.seed))}

    key = content_hash("folds", corpus.fingerprint, selection.hold_out, selection.seed, testing)
    return corpus.table.assign(
        **{name: column.array for name, column in cached(key, split)["blocks"].items()}
    )


def require_basis(rows: pd.DataFrame, hold_out: str) -> None:
    """Refuse to test on something other than what was asked for."""
    if hold_out in _NEEDS and len(lacking := rows.loc[rows["basis"] != hold_out, "language"].unique()):
        raise QedashError(
            f"The hold-out “{hold_out}” needs {_NEEDS[hold_out]}, which the data lacks"
            f"{with_name(' in {}', listed(sorted(lacking)))}."
        )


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
