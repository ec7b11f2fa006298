"""The coregionalisation matrix with its uncertainty: who finds the same segments hard, and how surely."""

import numpy as np
import pandas as pd

import qedash.gp
from qedash import progress
from qedash.stats.intervals import credible_interval
from qedash.stats.sizes import FEWEST_TO_COMPARE, TOO_FEW
from qedash.storage import State
from qedash.study.relationships.clusters import ALIKE, cluster
from qedash.study.relationships.material import differ_in_material
from qedash.study.relationships.team import Team
from qedash.study.study import Study

UNCLEAR, UNRELATED = "cannot tell", "little or no relationship"
VERDICTS = (
    TOO_FEW,
    UNCLEAR,
    "the same editor",
    "alike",
    "partly alike",
    "opposite",
    "weak at most",
    UNRELATED,
)

_WIDEST = 0.8  # a wider interval supports no claim
_NEGLIGIBLE = 0.3  # within this of 0, less than a tenth of the variation is shared
_WEAK = 0.5
_MOST_DRAWN_CELLS = 6_000_000


@progress.reported
def correlations(study: Study, language: str | None = None) -> pd.DataFrame:
    """One row for each ordered pair of editors, in clustered order, with a 90% interval and a verdict.

    `correlation` is that of their expected efforts over the team's segments. `covariance` is the model's
    matrix M, and `normalised` is M scaled to a unit diagonal.

    Parameters
    ----------
    study : Study
    language : str, optional
        A language pair, or `ALL_LANGUAGES`. The default is the first pair with several editors.
    """
    team = Team(study, language)
    state = team.analysis(_analyse)
    order = state["order"]
    tasks = team.fit().tasks.iloc[order]
    first, second = np.divmod(np.arange(len(order) ** 2), len(order))
    cells = {name: matrix[np.ix_(order, order)].ravel() for name, matrix in state["cells"].items()}
    verdict = _verdicts(cells["correlation"], cells["lower"], cells["upper"], first == second)
    return pd.DataFrame(
        {
            "first": pd.Categorical.from_codes(first, tasks["name"]),
            "second": pd.Categorical.from_codes(second, tasks["name"]),
            **cells,
            "verdict": verdict,
            "supported": ~verdict.isin([TOO_FEW, UNCLEAR]),
            "first_language": pd.Categorical(tasks["language"])[first],
            "first_camp": state["camps"][order][first],
            "first_segments": state["sizes"][order][first],
        }
    )


@progress.reported
def dendrogram(study: Study, language: str | None = None) -> pd.DataFrame:
    """The clustering as a tree, one row a node. Leaves have a `name`; `parent` is a row number, or -1.

    Parameters
    ----------
    study : Study
    language : str, optional
        A language pair, or `ALL_LANGUAGES`. The default is the first pair with several editors.
    """
    team = Team(study, language)
    state = team.analysis(_analyse)
    names = team.fit().tasks["name"][state["sizes"] >= FEWEST_TO_COMPARE].reset_index(drop=True)
    return state["tree"].assign(name=names).fillna({"name": ""})


def _analyse(team: Team) -> State:
    team.require_comparable()
    fit = team.fit()
    rows, X = team.rows[["task", "group", "block", "y"]].iloc[team.training], team.features()[team.training]
    covariance = fit.gp.task_covariance_
    spread = np.sqrt(np.maximum(np.diag(covariance), 1e-300))
    normalised = np.clip(covariance / np.outer(spread, spread), -1, 1)
    if isinstance(fit.gp, qedash.gp.FastEngine):
        from qedash.gp.correlations import robust_effort_correlations  # SciPy is slow to import

        y, tasks, blocks = (rows[name].to_numpy() for name in ("y", "task", "block"))
        count = int(np.clip(_MOST_DRAWN_CELLS / covariance.size, 100, 400))
        with progress.stage(0.2):
            draws = robust_effort_correlations(fit.gp, X, y, tasks, blocks, count, team.study.selection.seed)
        _add_sampling_error(
            draws, _independent_segments(rows, X, fit.gp.lengthscales_), team.study.selection.seed
        )
        correlation = np.median(draws, axis=0)
    else:  # stock GPy gives M and no more
        correlation, draws = normalised, np.full((1, *covariance.shape), np.nan)
    lower, upper = credible_interval(draws)

    progress.report("Looking for camps")
    enough = team.sizes >= FEWEST_TO_COMPARE
    known = np.flatnonzero(enough)
    tree = cluster(correlation[np.ix_(known, known)], draws[:, known[:, None], known])
    leaves = tree.iloc[: len(known)]
    camps = np.zeros(len(enough), int)
    camps[known] = leaves["camp"]
    estimates = {
        "correlation": correlation,
        "lower": lower,
        "upper": upper,
        "covariance": covariance,
        "normalised": normalised,
    }
    cells = {name: np.where(np.outer(enough, enough), values, np.nan) for name, values in estimates.items()}

    language = pd.factorize(fit.tasks["language"])[0]
    cells["different_material"] = (language[:, None] != language) | differ_in_material(
        X, rows["task"].to_numpy(), rows["group"].to_numpy()
    )
    order = np.concatenate([known[np.argsort(leaves["position"].to_numpy())], np.flatnonzero(~enough)])
    return {"cells": cells, "order": order, "tree": tree, "camps": camps, "sizes": team.sizes}


def _independent_segments(rows: pd.DataFrame, X: np.ndarray, lengthscales: np.ndarray) -> float:
    """Kish's effective number. Repeated sources count for less, and so do blocks of similar segments."""
    same_source, same_block = ((rows[name].value_counts() ** 2).sum() for name in ("group", "block"))
    if same_block <= same_source:
        return len(rows) ** 2 / same_source
    blocks = pd.factorize(rows["block"])[0]
    counts, weights = np.bincount(blocks), lengthscales**-2.0
    alike = np.zeros(len(weights))  # each feature's correlation within blocks
    for feature in np.flatnonzero(weights):
        x = X[:, feature] - X[:, feature].mean()
        alike[feature] = ((np.bincount(blocks, x) ** 2).sum() / np.mean(x**2) - len(x)) / (
            counts @ (counts - 1)
        )
    # A correlation is a mean of products, and those are as alike as both of their factors together.
    products = np.clip(weights @ alike / max(weights.sum(), 1e-300), 0, 1) ** 2
    return len(rows) ** 2 / (same_source + products * (same_block - same_source))


def _add_sampling_error(draws: np.ndarray, segments: float, seed: int) -> None:
    """The draws hold for the training segments, which are only a sample of the team's work.

    Each is replaced by the correlation that as many other segments might show (Bartlett's Wishart draw).
    """
    rng, size = np.random.default_rng(seed), draws.shape[1]
    freedom = np.maximum(segments - np.arange(size), 1)
    for draw in progress.each(draws, "Allowing for the choice of segments"):
        scatter = np.tril(rng.standard_normal(draw.shape), -1) + np.diag(np.sqrt(rng.chisquare(freedom)))
        root = np.linalg.cholesky(draw + 1e-9 * np.eye(size)) @ scatter
        root /= np.linalg.norm(root, axis=1, keepdims=True)
        draw[:] = np.clip(root @ root.T, -1, 1)


def _verdicts(
    correlation: np.ndarray, lower: np.ndarray, upper: np.ndarray, same: np.ndarray
) -> pd.Categorical:
    narrow = upper - lower <= _WIDEST
    rules = {  # the first that applies
        TOO_FEW: np.isnan(correlation),
        "the same editor": same,
        "alike": lower >= ALIKE,
        UNRELATED: (lower > -_NEGLIGIBLE) & (upper < _NEGLIGIBLE),
        "partly alike": narrow & (lower > 0),
        "opposite": narrow & (upper < 0),
        "weak at most": (lower > -_WEAK) & (upper < _WEAK),
    }
    codes = np.select(list(rules.values()), [VERDICTS.index(name) for name in rules], VERDICTS.index(UNCLEAR))
    return pd.Categorical.from_codes(codes, VERDICTS)
