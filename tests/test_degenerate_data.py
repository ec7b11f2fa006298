"""Odd data through every page, the report and a trained model: an answer or a sentence, and never NaN."""

import re

import numpy as np
import pandas as pd
import pytest

from qedash.app.pages import PAGES, page_class
from qedash.cli.wording import describe_training
from qedash.corpus import from_frame, load
from qedash.corpus.simulate import simulated_log
from qedash.effort import predict
from qedash.report import report_html
from qedash.study import Selection, Study

NOT_FOR_READERS = re.compile(r"\b(nan|inf|<NA>|(of|for|in|past) unknown)\b|\de[-+]\d", re.IGNORECASE)
LONG = " ".join(f"word{i % 900}" for i in range(5_000))


def noise(log):
    return np.random.default_rng(0).uniform(size=len(log))


def first_row(log, **cells):
    return pd.concat([log[:1].assign(**cells), log[1:]])


# The change to the data, the selection, and what the user must be told.
CASES = {
    "nobody named": (lambda log: log.drop(columns=["editor", "language"]), {}, "only one editor"),
    "an editor with one row": (lambda log: first_row(log, editor="Solo"), {}, "too little data on Solo"),
    "nothing edited": (lambda log: log.assign(post_edit=log["mt"]), {}, "never varies"),
    "duplicates": (lambda log: pd.concat([log[::20]] * 20), {}, "too little data to check the intervals"),
    "a long segment, and some without MT": (
        lambda log: first_row(log.assign(mt=log["mt"].where(noise(log) > 0.1, "")), source=LONG, mt=LONG),
        {"label": "keystrokes", "inducing": 1_000},
        "no MT",
    ),
    "constant features": (
        lambda log: log[["editor"]].assign(feature_a=1.0, score=noise(log)),
        {},
        "too little data",
    ),
    "features and times": (
        lambda log: log[["editor", "seconds"]].assign(feature_a=noise(log), feature_b=0.0),
        {},
        "really per segment",
    ),
    "a large label of one's own": (
        lambda log: log.assign(cost=1e5 * noise(log)),
        {"label": "cost"},
        "cannot be shown to tell easy from hard",
    ),
    "stock GPy": (lambda log: log, {"engine": "gpy", "inducing": 5}, "gives no uncertainty"),
}


@pytest.fixture(scope="module")
def log():
    log = simulated_log(2_000, seed=0).query("language == 'en-es'")
    return log[log["editor"].isin(log["editor"].value_counts().index[:2])].groupby("editor").head(70)


def everything_said(study, job):
    """Open every page, press every button, and collect the words."""
    for name in PAGES:
        page = page_class(name)(study)
        if name == "forecast":
            page.upload.paths = [job]
        for section in page.sections:
            if not section.results and not section.error:
                section.run()
            yield str(section.error or "")
        for result in page.results:
            yield from (getattr(result, part, "") for part in ("title", "sentence", "text"))
            yield from getattr(result, "sentences", ())
    yield re.sub(
        r"<(script|style)>.*?</\1>|<script .*|<div id=[^>]*>", "", report_html(study), flags=re.DOTALL
    )
    yield from describe_training(study)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("change", "choices", "told"), CASES.values(), ids=CASES)
def test_odd_data_gives_an_answer_or_a_sentence(log, tmp_path, change, choices, told):
    table, job = change(log), tmp_path / "job.csv"
    table.filter(regex="language|editor|source|^mt$|feature_").head(10).to_csv(job, index=False)
    study = Study(from_frame(table), Selection(**{"inducing": 20} | choices))

    said = "\n".join(everything_said(study, job))
    assert told in said
    assert not [line for line in said.splitlines() if NOT_FOR_READERS.search(line)]

    found = predict(study.model(), load(job, job=True))
    found = found[found["skipped"] == ""] if "skipped" in found else found
    assert found.eval("0 <= lower <= prediction <= upper").all()


def test_eleven_rows_an_editor_give_no_unhedged_figure(real_data, tmp_path):
    study = Study(load(real_data / "divemt-warmup"), Selection(inducing=20, languages="en-it"))
    study.rows[["language", "source", "mt"]].head(10).to_csv(tmp_path / "job.csv", index=False)
    for name in PAGES.keys() - {"systems", "data"}:
        page = page_class(name)(study)
        if name == "forecast":
            page.upload.paths = [tmp_path / "job.csv"]
        page.sections[0].run()
        assert "too little data" in f"{page.sections[0].error} {page.results}", name
    assert "too little data" in describe_training(study)[-1]
