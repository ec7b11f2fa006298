"""Learners to hold the Gaussian processes against. Arrays in, arrays out."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from qedash import progress

SVR_SEARCH_ROWS = 2_000
SVR_TRAINING_ROWS = 8_000
_SVR_GAMMAS = (0.03, 0.1, 0.3, 1.0)  # over the number of features
_SVR_COSTS = (0.3, 1.0, 3.0, 10.0)
_SVR_EPSILONS = (0.2, 0.6)  # in standard deviations of the label
_FOLDS = 5
_MOST_TREES = 2_000
_BLOCK_ROWS = 2_000


class Problem(NamedTuple):
    X: np.ndarray  # [N, F]
    y: np.ndarray  # [N]
    groups: np.ndarray  # [N] blocks
    X_test: np.ndarray  # [T, F]
    editor_columns: int  # how many of the last columns mark editors
    seed: int


class Outcome(NamedTuple):
    predicted: np.ndarray  # [T]
    checked_rows: np.ndarray  # training rows that were predicted unseen, from which intervals are learned
    checked: np.ndarray  # those predictions
    note: str = ""


def training_mean(problem: Problem) -> Outcome:
    mean, rows = problem.y.mean(), len(problem.y)
    return Outcome(np.full(len(problem.X_test), mean), np.arange(rows), np.full(rows, mean))


def support_vectors(problem: Problem) -> Outcome:
    """The WMT12 baseline: RBF regression, with γ, C and ε from a grid search over five folds of blocks."""
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVR

    scaler = StandardScaler().fit(problem.X)
    first_editor = problem.X.shape[1] - problem.editor_columns
    scaler.scale_[first_editor:] = 1.0  # standardised, a rare editor would lie far from everyone
    centre, spread = problem.y.mean(), problem.y.std() or 1.0
    rows = np.random.default_rng(problem.seed).permutation(len(problem.y))[:SVR_TRAINING_ROWS]
    X, y = scaler.transform(problem.X[rows]), (problem.y[rows] - centre) / spread

    search = slice(SVR_SEARCH_ROWS)
    folds = _folds(problem.groups[rows[search]], problem.seed)
    gammas = np.array(_SVR_GAMMAS) / first_editor
    with progress.stage(0.8):
        best, checked = _grid_search(X[search], y[search], folds, gammas)
    progress.report("Training the support-vector model")
    svr = SVR(**best, cache_size=400).fit(X, y)

    predicted = np.full(len(problem.X_test), svr.intercept_[0])
    starts = range(0, len(predicted) if len(svr.support_) else 0, _BLOCK_ROWS)
    for start in progress.each(starts, "Predicting with the support-vector model"):
        block = slice(start, start + _BLOCK_ROWS)  # a matrix product, many times faster than svr.predict
        kernel = rbf_kernel(scaler.transform(problem.X_test[block]), svr.support_vectors_, best["gamma"])
        predicted[block] += kernel @ svr.dual_coef_[0]

    note = f"SVR chose γ = {best['gamma']:.2g}, C = {best['C']:g} and ε = {best['epsilon']:g}."
    if len(problem.y) > SVR_SEARCH_ROWS:
        note += f" It was tuned on {SVR_SEARCH_ROWS:,} and trained on {len(y):,} of {len(problem.y):,} rows."
    return Outcome(centre + spread * predicted, rows[search], centre + spread * checked, note)


def _grid_search(
    X: np.ndarray, y: np.ndarray, folds: np.ndarray, gammas: np.ndarray
) -> tuple[dict[str, float], np.ndarray]:
    """The parameters with the least squared error out of fold, and their out-of-fold predictions."""
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVR

    predicted = {point: np.empty(len(y)) for point in product(gammas, _SVR_COSTS, _SVR_EPSILONS)}
    for gamma, fold in progress.each(list(product(gammas, np.unique(folds)))):
        out = folds == fold
        kernel = rbf_kernel(X, X[~out], gamma)
        inside, outside = kernel[~out], kernel[out]
        for cost, epsilon in product(_SVR_COSTS, _SVR_EPSILONS):
            progress.report("Tuning the support-vector model")
            svr = SVR(kernel="precomputed", C=cost, epsilon=epsilon).fit(inside, y[~out])
            predicted[gamma, cost, epsilon][out] = svr.predict(outside)
    best = min(predicted, key=lambda point: np.mean((predicted[point] - y) ** 2))
    return dict(zip(("gamma", "C", "epsilon"), best, strict=True)), predicted[best]


def boosted_trees(problem: Problem) -> Outcome:
    """LightGBM. A fifth of the training blocks sets the number of trees; then all rows train them."""
    import lightgbm

    options = {
        "learning_rate": 0.05,
        "num_leaves": 15,
        "feature_fraction": 0.8,
        "lambda_l2": 10,
        "seed": problem.seed,
        "deterministic": True,
        "force_row_wise": True,
        "num_threads": 1,
        "verbosity": -1,
    }
    X, y, out = problem.X, problem.y, _folds(problem.groups, problem.seed) == 0

    def report(round_: Any) -> None:
        progress.report("Growing trees", round_.iteration / round_.end_iteration)

    trial = lightgbm.train(
        options,
        lightgbm.Dataset(X[~out], y[~out]),
        _MOST_TREES,
        valid_sets=[lightgbm.Dataset(X[out], y[out])],
        callbacks=[lightgbm.early_stopping(50, verbose=False), report],
    )
    trees = lightgbm.train(options, lightgbm.Dataset(X, y), trial.best_iteration, callbacks=[report])
    predicted, checked = (np.asarray(trees.predict(problem.X_test)), np.asarray(trial.predict(X[out])))
    return Outcome(predicted, np.flatnonzero(out), checked)


def _folds(groups: np.ndarray, seed: int) -> np.ndarray:
    """Folds of whole blocks, or of rows where there is only one."""
    sources, source = np.unique(groups if np.ptp(groups) else np.arange(len(groups)), return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(sources)) % _FOLDS)[source]
