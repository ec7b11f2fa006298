"""Blocks: sets of rows so alike that none may be learned from while another is predicted.

A block is a document, or a day's work, with every near-copy of its sources. Where the data has too few of
either, it is one source with its near-copies.
"""

import numpy as np
import pandas as pd

from qedash.corpus.near_copies import linked, source_families, source_groups

PUBLISHED, LATEST, DOCUMENTS, SOURCES = "published", "latest", "documents", "sources"

_FEWEST_BLOCKS = 3.5  # of equal size, for `auto`; it takes more where a few are much the largest
_FEWEST_FOR_AN_EDITOR = 3  # or holding out a document would hold out a person
_SHARED_TEXT = 0.3  # of a document, which makes it a version of another


def published_split(table: pd.DataFrame) -> pd.Series:
    """The `split` column, but "" for a language pair that it gives nothing to learn from or to test on."""
    if "split" not in table:
        return pd.Series("", index=table.index, dtype="str")
    share_tested = table["split"].eq("test").groupby(table["language"]).transform("mean")
    return table["split"].where(share_tested.between(0, 1, inclusive="neither"), "")


def find_blocks(table: pd.DataFrame, hold_out: str = "auto", *, testing: bool = True) -> pd.DataFrame:
    """Each row's `group` (its source), `block` and `basis`: what its language pair is tested on.

    The basis is `hold_out` wherever the data allows that. No id depends on names or on the rows' order.
    Unless `testing`, rows marked for training get the same blocks with and without their test set.
    """
    groups = source_groups(table)
    split = published_split(table).to_numpy() if hold_out == "auto" else np.full(len(table), "")
    if not testing and hold_out == "auto" and "split" in table:
        split = np.where(table["split"] == "train", "train", split)
    basis, blocks = np.empty(len(table), object), groups.copy()
    for side in (split != "test", split == "test"):  # published test rows have no say in the training blocks
        if side.any():
            basis[side], blocks[side] = _bases_and_blocks(
                table if side.all() else table[side], groups[side], split[side] != "", hold_out
            )
    basis[split != ""] = PUBLISHED
    return pd.DataFrame({"group": groups, "block": blocks, "basis": pd.Categorical(basis)}, table.index)


def days(table: pd.DataFrame) -> np.ndarray:
    """Each row's day as a number, or NaN."""
    if "date" not in table:
        return np.full(len(table), np.nan)
    return (table["date"] - pd.Timestamp(0)).dt.days.to_numpy(float, na_value=np.nan)


def documents(table: pd.DataFrame) -> np.ndarray:
    """Each row's document as a number, or -1."""
    if "document" not in table:
        return np.full(len(table), -1)
    return pd.factorize(table["document"].where(table["document"] != ""))[0]


def _bases_and_blocks(
    table: pd.DataFrame, groups: np.ndarray, published: np.ndarray, hold_out: str
) -> tuple[np.ndarray, np.ndarray]:
    # A published test set has near-copies in training, so a training row must have its own there too.
    families, free = groups.copy(), ~published
    if free.any():
        families[free] = source_families(table if free.all() else table[free], groups[free])
    rows = pd.DataFrame(
        {"family": families, "day": days(table), "document": documents(table)}
        | {name: pd.factorize(table[name])[0] if name in table else 0 for name in ("language", "editor")}
    )
    basis, holders = np.empty(len(rows), object), np.full(len(rows), -1)
    for own in rows.groupby("language").indices.values():
        basis[own], found = _basis_and_holders(rows.iloc[own], hold_out)
        holders[own] = np.where(found < 0, -1, found + holders.max() + 1)
    return basis, _blocks(rows, holders)


def _basis_and_holders(rows: pd.DataFrame, hold_out: str) -> tuple[str, np.ndarray]:
    """For one language pair: the basis, and the document or day that holds each row (-1 for none)."""
    by_document, by_day = rows["document"].to_numpy(), pd.factorize(rows["day"])[0]

    def enough(holders: np.ndarray, *, asked: bool) -> bool:
        held = holders >= 0
        if held.mean() < 0.5:
            return False
        blocks = pd.Series(_blocks(rows, holders)[held])
        shares = blocks.value_counts(normalize=True)
        each = blocks.groupby(rows["editor"].to_numpy()[held]).transform("nunique").median()
        return (
            len(shares) > 1
            if asked
            else shares @ shares <= 1 / _FEWEST_BLOCKS and each >= _FEWEST_FOR_AN_EDITOR
        )

    if hold_out in ("auto", LATEST) and enough(by_day, asked=hold_out == LATEST):
        # A file that is worked on all year says nothing about when a row was done.
        ends = rows.groupby("document")["day"].transform
        brief = (by_document >= 0) & (
            ends("max") - ends("min") <= (rows["day"].max() - rows["day"].min()) / 4
        )
        mixed = np.where(brief, by_document + by_day.max() + 1, by_day)
        return LATEST, mixed if enough(mixed, asked=False) else by_day
    if hold_out in ("auto", DOCUMENTS) and enough(by_document, asked=hold_out == DOCUMENTS):
        return DOCUMENTS, by_document
    return SOURCES, np.full(len(rows), -1)


def _blocks(rows: pd.DataFrame, holders: np.ndarray) -> np.ndarray:
    """A family of near-copies goes with the earliest, or else the largest, holder that has some of it."""
    families, held = rows["family"].to_numpy(), holders >= 0
    if not held.any():
        return families
    traits = (
        rows[held]
        .groupby(holders[held])
        .agg(first=("day", "min"), size=("family", "size"), total=("family", "sum"))
    )
    order = traits.sort_values(["first", "size", "total"], ascending=[True, False, True]).index
    own = pd.Series(np.where(held, order.get_indexer(holders), np.nan))
    home = own.groupby(families).transform("min")

    moves = pd.DataFrame({"own": own, "home": home})[held].astype(int)
    shares = moves.groupby("own")["home"].value_counts(normalize=True)
    versions = shares.index[shares >= _SHARED_TEXT]
    merged = linked(len(order), *(versions.get_level_values(side) for side in ("own", "home")))
    if (merged[moves["home"]] == np.bincount(merged[moves["home"]]).argmax()).mean() > 0.5:
        merged = np.arange(len(order))  # boilerplate would join them all
    blocks = np.where(home.notna(), -1 - merged[home.fillna(0).astype(int)], families)
    return pd.Series(families).groupby(blocks).transform("min").to_numpy()
