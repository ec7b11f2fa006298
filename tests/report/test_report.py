import re

import pytest

from qedash.corpus import from_frame
from qedash.corpus.simulate import simulated_log
from qedash.errors import Cancelled
from qedash.report import report_html, write_report
from qedash.study import Selection, Study

NAMES = ["Zofia Wroblewska", "<img src=x onerror=alert(1)>", "</script><u>Quirin"]


@pytest.fixture(scope="module")
def study():
    log = simulated_log(2_000, seed=0).query("language == 'en-es'")
    names = dict(zip(log["editor"].value_counts().index, NAMES, strict=False))
    log = (
        log[log["editor"].isin(names)]
        .replace({"editor": names})
        .assign(mt=lambda rows: rows["mt"] + " <unk>")
    )
    corpus = from_frame(log, name="<i>Wroblewska</i>.csv", simulated=True)
    return Study(corpus, Selection(inducing=30, editors=tuple(NAMES)))


@pytest.fixture(scope="module")
def html(study):
    return report_html(study)


def test_the_report_has_findings_figures_and_method(study, html):
    for words in ("How far can the predictions be trusted?", "Method", "simulated data", "Zofia Wroblewska"):
        assert words in html
    assert html.count("data-root-id=") == 5


def test_names_stay_text(html):
    assert "&lt;img src=x" in html
    for markup in ("<img src=x", "<u>Quirin", "<i>Wroblewska"):
        assert markup not in html


def test_segments_are_quoted_only_on_request(study, html):
    def quoted(report):
        return [source for source in study.rows["source"].unique() if source in report]

    with_text = report_html(study, include_text=True)
    assert not quoted(html)
    assert quoted(with_text)
    assert "&lt; unk &gt;" in re.sub("<[^<>]*>", "", with_text)  # as tokens, each with its risk
    assert "<unk>" not in with_text


def test_a_pseudonymised_report_holds_no_real_name(study):
    report = report_html(study.pseudonymised(), include_text=True)
    assert "Editor 1" in report
    assert not re.search("zofia|wroblewska|quirin|src=x", report, re.IGNORECASE)


def test_too_little_data_gives_words_and_no_figure():
    log = simulated_log(2_000, seed=0).query("language == 'en-es'").head(20)
    report = report_html(Study(from_frame(log), Selection(inducing=30)))
    assert "too little data" in report
    assert "<script" not in report


def test_a_cancelled_report_leaves_the_old_file(study, tmp_path):
    def cancel(done, step):
        if step == "Drawing the figures":
            raise Cancelled

    path = tmp_path / "report.html"
    path.write_text("old")
    with pytest.raises(Cancelled):
        write_report(study, path, progress=cancel)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
