"""Average-linkage clustering of a correlation matrix, with the camps that its draws bear out."""

import numpy as np
import pandas as pd

from qedash.stats.intervals import credible_interval

ALIKE = 0.7
"""Editors count as alike when the lower end of their correlation's interval reaches this."""


def cluster(correlation: np.ndarray, draws: np.ndarray) -> pd.DataFrame:
    """The tree of D >= 2 tasks, one row a node: the D leaves, then the merges, the root last.

    `position` is the place along the leaves; `correlation`, `lower` and `upper` are the mean correlation
    between a merge's two sides; `camp` counts from 1, the largest first, and is 0 outside any camp.
    """
    from scipy.cluster.hierarchy import leaves_list, linkage

    size = len(correlation)
    distances = np.maximum(1 - correlation[np.triu_indices(size, 1)], 0)
    merges = linkage(distances, "average", optimal_ordering=True)
    members = [np.array([leaf]) for leaf in range(size)]
    position = list(np.argsort(leaves_list(merges)).astype(float))
    bounds = [np.ones(2)] * size
    parent = np.full(2 * size - 1, -1)
    for left, right in merges[:, :2].astype(int):
        parent[[left, right]] = len(members)
        between = draws[:, members[left][:, None], members[right]].mean(axis=(1, 2))
        bounds.append(credible_interval(between))
        position.append((position[left] + position[right]) / 2)
        members.append(np.concatenate([members[left], members[right]]))
    lower, upper = np.transpose(bounds)
    camp = _camps(members, lower, draws)
    in_first_camp = np.array(position)[camp == 1]
    if len(in_first_camp) and in_first_camp.mean() > (size - 1) / 2:  # read from the top, camp 1 comes first
        position = [size - 1 - place for place in position]
    return pd.DataFrame(
        {
            "parent": parent,
            "position": position,
            "correlation": np.concatenate([np.ones(size), 1 - merges[:, 2]]),
            "lower": lower,
            "upper": upper,
            "camp": camp,
        }
    )


def _camps(members: list[np.ndarray], lower: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """A camp is the largest branch whose sides are surely alike, less those who are not sure to belong."""
    size = draws.shape[1]
    claimed = np.zeros(size, bool)
    camps = []
    for node in reversed(range(size, len(members))):
        branch = members[node]
        if lower[node] >= ALIKE and not claimed[branch].any():
            claimed[branch] = True
            with_the_rest = (draws[:, branch[:, None], branch].sum(axis=2) - 1) / (len(branch) - 1)
            camps.append(branch[credible_interval(with_the_rest)[0] >= ALIKE])
    of_leaf = np.zeros(size, int)
    for number, camp in enumerate(sorted((c for c in camps if len(c) > 1), key=len, reverse=True), 1):
        of_leaf[camp] = number
    of_merge = [
        of_leaf[branch].max() if lower[node] >= ALIKE else 0
        for node, branch in enumerate(members[size:], size)
    ]
    return np.concatenate([of_leaf, of_merge])
