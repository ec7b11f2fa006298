"""The state object and its link, with no browser: outside a server, jobs run at once."""

import gc
import re
import weakref

import numpy as np
import pandas as pd
import pytest

from qedash.app import url_state
from qedash.app.sources import Source
from qedash.app.state import State
from qedash.corpus import UnknownColumns
from qedash.corpus.simulate import simulated_log

QUICK = {"features": "quest17", "inducing": "20", "models": "pooled"}
NAMES = ["Zoe Quist", "Ana Lopez", "Bo Wu", "Cy Ray"]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    frame = simulated_log(300, seed=1, editors=4)
    frame["editor"] = frame["editor"].map(dict(zip(frame["editor"].unique(), NAMES, strict=True)))
    frame["language"] = np.where(frame["editor"].isin(NAMES[:2]), "en-es", "en-fr")
    path = tmp_path_factory.mktemp("data") / "team.csv"
    frame.to_csv(path, index=False)
    return path


def opened(log, **query):
    state = State([str(log)])
    state.remark = url_state.restore(state, QUICK | query)
    return state


def test_a_change_makes_results_stale_until_it_is_undone_or_trained(log):
    state = opened(log)
    first = state.study
    state.choices.inducing = 10
    assert (state.stale, state.study) == (True, first)
    state.choices.inducing = 20
    assert not state.stale
    state.choices.inducing = 10
    state.train()
    assert (state.stale, state.study.selection.inducing) == (False, 10)


def test_an_impossible_selection_is_explained_and_keeps_the_results(log):
    state = opened(log)
    state.choices.models = []
    state.train()
    assert str(state.job.error) == "Choose at least one model type."
    assert state.stale


def test_editors_on_offer_follow_the_language_pairs(log):
    choices = opened(log).choices
    choices.editors = NAMES
    choices.languages = ["en-fr"]
    assert sorted(choices.editors) == list(choices.param.editors.objects) == choices.options.teams["en-fr"]
    assert len(choices.editors) < len(NAMES)


def test_pseudonyms_keep_the_same_people_chosen_and_show_no_name(log):
    state = opened(log)
    state.choices.editors = ["Zoe Quist"]
    state.train()
    rows = state.study.rows.index
    state.pseudonyms = True
    assert state.study.rows.index.equals(rows)
    shown = f"{state.study.signature} {state.choices.param.editors.objects} {url_state.query_of(state)}"
    assert not any(name in shown for name in NAMES)
    state.pseudonyms = False
    assert state.choices.editors == ["Zoe Quist"]


@pytest.mark.parametrize("pseudonyms", [False, True])
def test_a_link_restores_the_same_results_without_naming_anyone(log, pseudonyms):
    state = opened(log)
    state.choices.param.update(editors=NAMES[:2], label="seconds", rank=2, seed=5, baselines=["offset"])
    state.pseudonyms = pseudonyms
    state.train()
    query = url_state.query_of(state)
    assert not any(word in str(query) for word in (*NAMES, log.name))
    assert opened(log, **query).study.signature == state.study.signature


def test_numbers_of_editors_do_not_carry_over_to_other_data(log):
    assert opened(log, editors="0,1", of="00000000").choices.editors == []


def test_nonsense_in_a_link_keeps_the_defaults(log):
    state = opened(log, label="?", rank="0", seed="-1", languages="xx-yy", engine="", rows="999999999")
    assert state.study.signature == opened(log).study.signature


def test_a_link_cannot_name_a_file(log):
    other = log.with_name("other.csv")
    other.write_text(log.read_text())
    assert opened(log, data=str(other)).corpus.name == "team.csv"


def test_a_link_starts_no_download(log, monkeypatch, tmp_path):
    monkeypatch.setenv("QEDASH_CACHE", str(tmp_path))
    monkeypatch.setattr("pooch.core.stream_download", pytest.fail)
    monkeypatch.setattr(State, "train", lambda state: setattr(state, "trained", True))
    state = opened(log, data="wmt12")
    assert "wmt12" in state.remark
    assert state.source.kind == "given"
    state = opened(log, features="encoder")
    assert state.choices.features == "encoder"
    assert not hasattr(state, "trained")


def test_unknown_headers_can_be_mapped(log, tmp_path):
    odd = tmp_path / "odd.csv"
    odd.write_text(log.read_text().replace("source", "Ausgangstext", 1))
    state = opened(odd)
    assert isinstance(state.reading.error, UnknownColumns)
    state.open(Source("given", (odd,), columns={"source": "Ausgangstext"}), on_loaded=lambda: None)
    assert state.corpus.fingerprint == opened(log).corpus.fingerprint


@pytest.mark.parametrize(
    ("name", "content"), [("scan.pdf", b"%PDF-1.7"), ("empty.csv", b""), ("odd.csv", b"a,b\n1,2")]
)
def test_data_that_cannot_be_read_leaves_the_earlier_data_open(log, tmp_path, name, content):
    state = opened(log, label="seconds")
    before = state.source, state.corpus, state.study
    (tmp_path / name).write_bytes(content)
    state.open(Source("upload", (tmp_path / name,)))
    assert name in str(state.reading.error)
    assert (state.source, state.corpus, state.study) == before
    state.open(Source("upload", (log,)))
    assert (state.reading, state.source.kind) == (None, "upload")


def test_hiding_names_masks_an_error_that_is_already_shown_and_keeps_the_measure(log, tmp_path):
    rated, bad = tmp_path / "rated.csv", tmp_path / "Jacinta Ruiz.csv"
    pd.read_csv(log).assign(**{"Celestina rating": np.arange(300) % 7}).to_csv(rated, index=False)
    bad.write_text("Celestina,mt\nRuiz,b")
    state = opened(rated, label="Celestina rating")
    state.open(Source("upload", (bad,)))
    state.pseudonyms = True
    error = state.reading.error
    shown = str(
        [
            error,
            error.preview,
            state.choices.param.label.names,
            state.study.signature,
            url_state.query_of(state),
        ]
    )
    assert not re.search("Jacinta|Ruiz|Celestina", shown)
    assert state.study.rows["actual"].tolist() == (np.arange(300) % 7).tolist()
    assert (list(error.preview), error.headers) == (["Column 1", "mt"], ["Celestina", "mt"])


def test_tabs_share_equal_data_and_the_last_to_close_frees_it(log):
    first, second = opened(log, seed="11"), opened(log, seed="11")
    assert first.study is second.study
    study = weakref.ref(first.study)
    first.close()
    assert study() is second.study
    second.close()
    gc.collect()
    assert study() is None
