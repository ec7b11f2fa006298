"""Training and held-out rows, divided so that no block is on both sides."""

import numpy as np
import pandas as pd

from qedash.corpus.blocks import LATEST, PUBLISHED, days, find_blocks

FOLDS = 4
NEVER = -1  # the fold of a row that always stays in training


def held_out(table: pd.DataFrame, seed: int = 0, hold_out: str = "auto") -> np.ndarray:
    """Mark the quarter of the rows that models are tested on."""
    return split_folds(table, find_blocks(table, hold_out), seed) == 0


def split_folds(table: pd.DataFrame, blocks: pd.DataFrame, seed: int) -> np.ndarray:
    """The fold in which each row is held out. Fold 0 is the published test set, or the latest work.

    Rows with a published split keep it, and other rows with the same source follow them.
    """
    block, published = blocks["block"].to_numpy(), (blocks["basis"] == PUBLISHED).to_numpy()
    tested = published & (table["split"] == "test").to_numpy() if published.any() else published
    folds, decided = np.full(block.max() + 1, NEVER), np.zeros(block.max() + 1, bool)
    decided[block[published]] = True
    folds[block[blocks["group"].isin(blocks["group"][tested]) & ~published]] = 0
    decided |= folds == 0

    def share_out(task: np.ndarray, turn: np.ndarray) -> None:
        """Fill each fold to a quarter of the task's rows. Blocks whose `turn` is equal stay together."""
        free = task[~decided[task]]
        _, place, sizes = np.unique(turn[free], return_inverse=True, return_counts=True)
        taken = np.array([np.sum(folds[task] == fold) for fold in range(FOLDS - 1)])
        limits = np.cumsum(np.maximum(len(task) / FOLDS - taken, 0))
        if len(sizes) > 1 and not taken[0] and limits[0] >= 1:  # however large the first block, test on it
            limits = np.maximum(limits, sizes[0] / 2)
        folds[free], decided[free] = np.searchsorted(limits, np.cumsum(sizes) - sizes / 2)[place], True

    def tasks(chosen: np.ndarray, columns: list[str]) -> list[np.ndarray]:
        return [block[chosen][rows] for rows in table.loc[chosen, columns].groupby(columns).indices.values()]

    if (dated := (blocks["basis"] == LATEST).to_numpy()).any():
        began = pd.Series(days(table)).groupby(block).min().reindex(range(len(folds)))
        for task in sorted(tasks(dated, ["language"]), key=lambda task: (len(task), task.sum())):
            share_out(task, -began.fillna(-np.inf).to_numpy())
    lot = np.random.default_rng(seed).permutation(len(folds))
    # Small tasks choose first: a few blocks decided by others would upset their share most.
    for task in sorted(
        tasks(~published, ["language", "editor"]), key=lambda task: (len(task), lot[task].sum())
    ):
        share_out(task, lot)
    return np.where(published, np.where(tested, 0, NEVER), folds[block])
