import numpy as np
import pandas as pd
import pytest
from scipy import stats

from qedash.stats.metrics import METRICS, Scorer, delta_avg_weights
from qedash.stats.sizes import TOO_FEW

SEEDS = range(12)


def table(y, mean, groups=None, spread=1.0):
    y, mean = np.asarray(y, float), np.asarray(mean, float)
    return pd.DataFrame(
        {
            "y": y,
            "actual": y,
            "group": np.arange(len(y)) if groups is None else groups,
            "mean": mean,
            "variance": spread**2,
            "prediction": mean,
            "lower": mean - 1.645 * spread,
            "upper": mean + 1.645 * spread,
        }
    )


def score(rows, **options):
    return Scorer(rows, **options).score(rows)


def random_table(seed, ties=True):
    random = np.random.default_rng(seed)
    signal = random.normal(size=random.integers(10, 900))
    y = signal + random.normal(size=len(signal)) * random.uniform(0.2, 3)
    return table(y.round(1), signal.round(1)) if ties else table(y, signal)


def delta_avg_by_definition(ordered):
    size = len(ordered)
    deltas = [
        np.mean([ordered[: i * (size // n)].mean() for i in range(1, n)]) - ordered.mean()
        for n in range(2, size // 2 + 1)
    ]
    return np.mean(deltas) if deltas else 0.0


@pytest.mark.parametrize("seed", SEEDS)
def test_metrics_equal_their_textbook_forms(seed):
    rows = random_table(seed)
    scores, error = score(rows), rows["y"] - rows["mean"]
    assert scores["pearson"] == pytest.approx(stats.pearsonr(rows["y"], rows["mean"]).statistic)
    assert scores["spearman"] == pytest.approx(stats.spearmanr(rows["y"], rows["mean"]).statistic)
    assert scores["mae"] == pytest.approx(error.abs().mean())
    assert scores["rmse"] == pytest.approx(np.sqrt((error**2).mean()))
    assert scores["nlpd"] == pytest.approx(-stats.norm.logpdf(error).mean())
    assert scores["coverage"] == pytest.approx((error.abs() <= 1.645).mean())


@pytest.mark.parametrize("seed", SEEDS)
def test_row_order_changes_no_metric(seed):
    rows = random_table(seed)
    before, after = score(rows), score(rows.sample(frac=1, random_state=seed))
    assert [after[name] for name in METRICS] == pytest.approx([before[name] for name in METRICS])


@pytest.mark.parametrize("seed", SEEDS)
def test_rank_metrics_ignore_a_monotone_change_and_pearson_a_linear_one(seed):
    rows = random_table(seed)
    scores = score(rows)
    bent, shifted = score(table(rows["y"], np.exp(rows["mean"]))), score(table(rows["y"], 1e6 + rows["mean"]))
    assert (bent["spearman"], bent["deltaavg"]) == pytest.approx((scores["spearman"], scores["deltaavg"]))
    assert shifted["pearson"] == pytest.approx(scores["pearson"])


@pytest.mark.parametrize("seed", SEEDS)
def test_metrics_keep_to_their_bounds(seed):
    rows = random_table(seed)
    scores, oracle = score(rows), score(table(rows["y"], rows["y"]))
    assert scores["mae"] <= scores["rmse"]
    assert scores["deltaavg"] <= oracle["deltaavg"] + 1e-12
    assert -1 <= scores["pearson_lower"] <= scores["pearson"] <= scores["pearson_upper"] <= 1
    assert (oracle["pearson"], oracle["spearman"], oracle["mae"]) == pytest.approx((1, 1, 0))


@pytest.mark.parametrize("size", [*range(1, 30), 97, 256, 422])
def test_delta_avg_weights_follow_the_definition(size):
    ordered = np.random.default_rng(size).normal(size=size)
    assert delta_avg_weights(size) @ ordered == pytest.approx(delta_avg_by_definition(ordered))


def test_delta_avg_of_the_shared_tasks_own_example():
    y = np.repeat([4.0, 2.0], 500)
    assert score(table(y, y), high_is_good=True)["deltaavg"] == pytest.approx(0.770850, abs=1e-6)


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_delta_avg_ranks_low_values_first_when_low_is_good(seed):
    rows = random_table(seed, ties=False)
    easiest_first = rows.sort_values("mean")["y"].to_numpy()
    assert score(rows)["deltaavg"] == pytest.approx(-delta_avg_by_definition(easiest_first))


@pytest.mark.parametrize(
    ("y", "mean", "reason"),
    [
        (range(9), range(9), TOO_FEW),
        ([0.3], [0.1], TOO_FEW),
        (np.zeros(50), range(50), "the label never varies"),
        (range(50), 0.1 + np.arange(50) * 1e-17, "the prediction never varies"),
    ],
)
def test_an_undefined_correlation_has_a_reason_and_is_never_zero(y, mean, reason):
    rows = table(y, mean)
    scores = score(rows)
    assert np.isnan([scores["pearson"], scores["spearman"], scores["pearson_lower"]]).all()
    assert np.isfinite(scores["mae"])
    assert Scorer(rows).why_undefined(rows) == reason


def test_a_label_that_varies_in_one_row_still_gets_an_interval():
    scores = score(table([1, *np.zeros(29)], range(30)))
    assert -1 <= scores["pearson_lower"] <= scores["pearson_upper"] < 0


def test_repeating_each_source_does_not_narrow_the_interval():
    rows = random_table(1)
    once, five_times = score(rows), score(pd.concat([rows] * 5))
    for bound in ("pearson_lower", "pearson_upper", "mae_lower", "mae_upper"):
        assert five_times[bound] == pytest.approx(once[bound])


@pytest.mark.parametrize("sources", [100, 1500])
def test_intervals_cover_the_true_correlation_when_rows_share_sources(sources):
    random = np.random.default_rng(0)
    groups, covered = np.repeat(np.arange(sources), 3), []
    for seed in range(150):
        signal, shared = random.normal(size=(2, sources))[:, groups]
        scores = score(table(signal + shared + random.normal(size=len(groups)), signal, groups), seed=seed)
        covered.append(scores["pearson_lower"] <= 3**-0.5 <= scores["pearson_upper"])
    assert 0.84 <= np.mean(covered) <= 0.96


def test_fixed_ranks_give_about_the_width_of_a_bootstrap_that_ranks_again():
    random = np.random.default_rng(0)
    mean = random.normal(size=400)
    y = mean + 1.3 * random.normal(size=400)
    weights, draws = delta_avg_weights(400), random.integers(400, size=(600, 400))
    reranked = {
        "spearman": [stats.spearmanr(y[i], mean[i]).statistic for i in draws],
        "deltaavg": [weights @ y[i][np.argsort(-mean[i])] for i in draws],
    }
    scores = score(table(y, mean), high_is_good=True)
    for name, values in reranked.items():
        width = np.ptp(np.quantile(values, [0.05, 0.95]))
        assert 0.85 < (scores[f"{name}_upper"] - scores[f"{name}_lower"]) / width < 1.25
