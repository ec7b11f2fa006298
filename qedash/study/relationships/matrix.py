"""The coregionalisation matrix with its uncertainty: who finds the same segments hard, and how surely."""

import numpy as np
import pandas as pd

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
    rows = team.rows[["task", "group"]].iloc[team.training]
    covariance = fit.gp.task_covariance_
    spread = np.sqrt(np.maximum(np.diag(covariance), 1e-300))
    normalised = np.clip(covariance / np.outer(spread, spread), -1, 1)
    if hasattr(fit.gp, "effort_correlation_samples"):
        count = int(np.clip(_MOST_DRAWN_CELLS / covariance.size, 100, 400))
        with progress.stage(0.2):
            draws = fit.gp.effort_correlation_samples(count, team.study.selection.seed)
        _add_sampling_error(draws, rows["group"], team.study.selection.seed)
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

    X = team.features()[team.training]
    language = pd.factorize(fit.tasks["language"])[0]
    cells["different_material"] = (language[:, None] != language) | differ_in_material(
        X, rows["task"].to_numpy(), rows["group"].to_numpy()
    )
    order = np.concatenate([known[np.argsort(leaves["position"].to_numpy())], np.flatnonzero(~enough)])
    return {"cells": cells, "order": order, "tree": tree, "camps": camps, "sizes": team.sizes}


def _add_sampling_error(draws: np.ndarray, groups: pd.Series, seed: int) -> None:
    """The draws hold for the training segments, which are only a sample of the team's work.

    Each is replaced by the correlation that as many other segments might show (Bartlett's Wishart draw).
    """
    rng, size = np.random.default_rng(seed), draws.shape[1]
    segments = len(groups) ** 2 / (groups.value_counts() ** 2).sum()  # Kish: repeated sources count for less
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
