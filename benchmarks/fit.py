"""The multitask fit beside stock GPy and GPyTorch: seconds, peak memory and test Pearson.

    python benchmarks/fit.py [--data simulated wmt18] [--peers gpy gpytorch] [--threads 2] [--quick]

Every method gets a fresh process, the same threads and the same arrays. The clock covers training
alone, without imports; the memory is the whole process's. WMT18 is read from $QEDASH_TEST_DATA.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

# qedash and the peers are imported where they are used, so that no process pays for another's libraries.

PAPER_ROWS = 176_319
INDUCING = 300
EPOCHS = 10
BATCH = 1024


class Rows(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    tasks: np.ndarray


class Result(NamedTuple):
    seconds: float
    megabytes: float
    pearson: float


def prepare(name: str, quick: bool) -> tuple[Rows, Rows]:
    """Training and test rows: the paper's 17 features on simulated text, the default ones on WMT18."""
    from qedash.corpus import load
    from qedash.corpus.simulate import simulate
    from qedash.study import Scope, Selection, Study

    if name == "simulated":
        corpus, language, features = simulate(3000 if quick else PAPER_ROWS), "en-es", "quest17"
    else:
        folder = Path(os.environ["QEDASH_TEST_DATA"]) / "data" / "wmt18" / "en-de.smt"
        corpus, language, features = load(folder), "en-de", "history"
    design = Study(corpus, Selection(label="hter", features=features)).design(Scope((language,)))
    test = design.rows["held_out"].to_numpy()
    columns = design.X, design.rows["y"].to_numpy(), design.rows["editor"].factorize()[0]
    training = np.random.default_rng(0).permutation(np.flatnonzero(~test))[: 1000 if quick else None]
    return Rows(*(column[training] for column in columns)), Rows(*(column[test] for column in columns))


def ours(training: Rows, test: Rows, inducing: int) -> tuple[float, np.ndarray]:
    import qedash.gp.training

    return _timed(qedash.gp.FastEngine(inducing), training, test)


def stock_gpy(training: Rows, test: Rows, inducing: int) -> tuple[float, np.ndarray]:
    """ARD, rank 1, standardised data, and inducing points that start as sampled rows and are optimised."""
    import GPy  # noqa: F401

    from qedash.gp import StockEngine

    return _timed(StockEngine(inducing), training, test)


def _timed(model: Any, training: Rows, test: Rows) -> tuple[float, np.ndarray]:
    started = time.perf_counter()
    model.fit(*training)
    return time.perf_counter() - started, model.predict(test.X, test.tasks)


def gpytorch_svgp(training: Rows, test: Rows, inducing: int) -> tuple[float, np.ndarray]:
    """The same kernel and scaling as stock GPy, trained by Adam on minibatches in single precision."""
    import gpytorch
    import torch

    from qedash.gp.inputs import Scaler

    features, tasks = training.X.shape[1], int(training.tasks.max()) + 1

    class Svgp(gpytorch.models.ApproximateGP):
        def __init__(self, Z: torch.Tensor) -> None:
            posterior = gpytorch.variational.CholeskyVariationalDistribution(len(Z))
            super().__init__(gpytorch.variational.VariationalStrategy(self, Z, posterior))
            rbf = gpytorch.kernels.RBFKernel(ard_num_dims=features, active_dims=range(features))
            rbf.lengthscale = features**0.5
            coregion = gpytorch.kernels.IndexKernel(tasks, rank=1, active_dims=[features])
            coregion.initialize(covar_factor=torch.full((tasks, 1), 0.5), var=torch.full((tasks,), 0.1))
            self.kernel = rbf * coregion

        def forward(self, x: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
            return gpytorch.distributions.MultivariateNormal(torch.zeros(len(x)), self.kernel(x))

    def inputs(rows: Rows) -> torch.Tensor:
        return torch.tensor(np.column_stack([scaler.features(rows.X), rows.tasks]), dtype=torch.float32)

    torch.manual_seed(0)
    torch.optim.Adam([torch.zeros(1)])  # the first optimiser imports much more of torch
    started = time.perf_counter()
    scaler = Scaler.learn(training.X, training.y)
    levels = np.bincount(training.tasks, training.y) / np.bincount(training.tasks)
    X = inputs(training)
    y = torch.tensor((training.y - levels[training.tasks]) / scaler.y_scale, dtype=torch.float32)
    Z = X[:inducing].clone()  # the rows are shuffled
    Z[:, -1] = torch.arange(inducing) % tasks
    model, likelihood = Svgp(Z), gpytorch.likelihoods.GaussianLikelihood()
    elbo = gpytorch.mlls.VariationalELBO(likelihood, model, len(y))
    optimiser = torch.optim.Adam(elbo.parameters(), lr=0.03)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(y)).split(BATCH):
            optimiser.zero_grad()
            (-elbo(model(X[batch]), y[batch])).backward()
            optimiser.step()
    seconds = time.perf_counter() - started
    model.eval()
    with torch.no_grad():
        means = torch.cat([model(batch).mean for batch in inputs(test).split(BATCH)]).numpy()
    return seconds, means * scaler.y_scale + levels[test.tasks]


METHODS = {
    "qedash": ("qedash", ours),
    "gpy": ("Stock GPy, 100 evaluations", stock_gpy),
    "gpytorch": (f"GPyTorch SVGP, {EPOCHS} epochs", gpytorch_svgp),
}


def measure(method: str, training: Rows, test: Rows, inducing: int) -> Result:
    seconds, predictions = METHODS[method][1](training, test, inducing)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Result(seconds, peak / 1e6, np.corrcoef(predictions, test.y)[0, 1])


def in_fresh_process(work: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", nargs="+", choices=["simulated", "wmt18"], default=["simulated", "wmt18"])
    parser.add_argument("--peers", nargs="*", choices=["gpy", "gpytorch"], default=["gpy", "gpytorch"])
    parser.add_argument("--threads", default="2")
    parser.add_argument("--quick", action="store_true", help="1,000 rows and 40 inducing points")
    options = parser.parse_args()
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = options.threads

    print("| Data | Method | Seconds | Relative time | Peak MB | Test Pearson |\n|---|---|--:|--:|--:|--:|")
    for name in options.data:
        training, test = in_fresh_process(prepare, name, options.quick)
        title = "Simulated" if name == "simulated" else "WMT18 en-de SMT"
        title += f", {len(training.y):,} × {training.X.shape[1]}, {training.tasks.max() + 1} editors"
        results: dict[str, Result] = {}
        for method in ("qedash", *options.peers):
            result = in_fresh_process(measure, method, training, test, 40 if options.quick else INDUCING)
            results[method] = result
            figures = f"{result.seconds:.2f} | {result.seconds / results['qedash'].seconds:.0f}"
            figures += f" | {result.megabytes:,.0f} | {result.pearson:.3f}"
            print(f"| {title} | {METHODS[method][0]} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
