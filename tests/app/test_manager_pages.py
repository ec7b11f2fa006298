import pandas as pd
import pytest

from qedash.app.pages.forecast import ForecastPage
from qedash.app.pages.summary import SummaryPage
from qedash.app.pages.systems import SystemsPage
from qedash.app.pages.thresholds import ThresholdsPage
from qedash.corpus import from_frame
from qedash.corpus.simulate import simulated_log
from qedash.exhibits.summary import ALIKE, LEVELS, LIMITS, TRUST
from qedash.study import Selection, Study
from qedash.study.planning.systems import BEST_SINGLE

QUICK = Selection(inducing=30)


@pytest.fixture(scope="module")
def log():
    log = simulated_log(2_000, seed=0).query("language == 'en-es'")
    return log[log["editor"].isin(log["editor"].value_counts().index[:3])]


@pytest.fixture(scope="module")
def study(log):
    return Study(from_frame(log), QUICK)


def result(page, title):
    return next(found for found in page.results if getattr(found, "title", "").startswith(title))


def test_the_summary_opens_on_sentences_bars_and_heatmap(study):
    results = SummaryPage(study).results
    assert [result.title for result in results[:4]] == [TRUST, LIMITS, LEVELS, ALIKE]
    assert [getattr(result.plot, "func", result.plot).__name__ for result in results[4:]] == [
        "plot_editor_bars",
        "plot_heatmap",
    ]


def test_more_risk_sends_more_to_light_review_and_ones_own_threshold_is_used(study):
    page = ThresholdsPage(study, risk=0.1)
    assert result(page, "A threshold for each").frame["Light review"].iloc[0] == 0
    page.risk = 40
    assert result(page, "A threshold for each").frame["Light review"].iloc[0] > 0.3
    page.light = 12
    assert result(page, "A threshold for each").frame["Threshold"].tolist() == [0.12] * 4


def test_a_job_is_forecast_without_the_names_in_its_file(study, log, tmp_path):
    path = tmp_path / "Wroblewska.csv"
    log.head(30)[["source", "mt"]].assign(
        editor="Wroblewska", document=["Wroblewska 1", "other"] * 15
    ).to_csv(path, index=False)
    page = ForecastPage(study.pseudonymised())
    page.upload.paths = [path]
    page.split = "documents"
    assert result(page, "The split").frame["Segments"].tolist() == [15, 15]
    assert b"Wroblewska" not in page.export(".csv", page.study)


def test_a_job_that_cannot_be_read_leaves_the_earlier_forecast(study, log, tmp_path):
    log.head(30)[["source", "mt"]].to_csv(tmp_path / "job.csv", index=False)
    (tmp_path / "scan.pdf").write_bytes(b"%PDF")
    page = ForecastPage(study)
    for name in ("job.csv", "scan.pdf"):
        page.upload.paths = [tmp_path / name]
    assert "scan.pdf" in page.reading.text
    assert len(result(page, "Segments").frame) == 30


def test_a_better_system_is_found(log):
    flawed = log.drop_duplicates("source").assign(system="Old")
    mended = flawed.assign(system="New", mt=flawed["post_edit"])
    both = pd.concat([flawed, mended])
    page = SystemsPage(Study(from_frame(both), QUICK))
    assert result(page, "Does choosing").frame.set_index("choice")["system"][BEST_SINGLE] == "New"
    assert len(result(page, "Every way").frame) == 6
