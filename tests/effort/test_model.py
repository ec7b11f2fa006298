from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from qedash.corpus import from_frame, load
from qedash.corpus.simulate import simulated_log
from qedash.effort import EffortModel, predict
from qedash.errors import QedashError
from qedash.storage import load_state, save_state
from qedash.study import Selection, train
from qedash.study.planning import forecast

SAVED = Path(__file__).with_name("saved_models")


@pytest.fixture(scope="module")
def log():
    return simulated_log(3000, 0).sample(frac=1, random_state=0, ignore_index=True)


@pytest.fixture(scope="module")
def model(log):
    return train(from_frame(log[:2400]), Selection(inducing=30))


@pytest.fixture(scope="module")
def job(log):
    return from_frame(log[2400:][["language", "editor", "source", "mt"]], job=True)


def test_a_saved_model_predicts_identically(model, job, tmp_path):
    model.save(tmp_path / "model")
    loaded = EffortModel.load(tmp_path / "model")
    pd.testing.assert_frame_equal(predict(loaded, job), predict(model, job), check_exact=True)


@pytest.mark.parametrize("name", ["version-1-history", "version-1-quest17", "version-2-history"])
def test_models_of_every_released_format_still_predict_the_same(name):
    expected = pd.read_csv(SAVED / f"{name}.csv")
    found = predict(EffortModel.load(SAVED / f"{name}.qedash"), load(SAVED / "simulated-job.csv", job=True))
    for column in ("prediction", "lower", "upper"):
        np.testing.assert_allclose(found[column], expected[column], rtol=1e-3, atol=1e-4)


def test_a_version_2_model_still_forecasts_the_same():
    model = EffortModel.load(SAVED / "version-2-history.qedash")
    found = forecast(model, load(SAVED / "simulated-job.csv", job=True), model.editors("en-es")[:1])
    expected = pd.read_csv(SAVED / "version-2-history.csv")["minutes"]
    np.testing.assert_allclose(found.segments.sort_index()["minutes"], expected, rtol=1e-3)


def test_damaged_and_newer_files_are_refused(model, tmp_path):
    path = tmp_path / "model"
    model.save(path)
    save_state(load_state(path) | {"version": 99}, path)
    with pytest.raises(QedashError, match="newer qedash"):
        EffortModel.load(path)
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(QedashError, match="not a qedash model, or it is damaged"):
        EffortModel.load(path)


def test_rows_keep_their_order_across_languages(model, job, log):
    backwards = from_frame(log[2400:][["language", "editor", "source", "mt"]][::-1], job=True)
    found = predict(model, job)
    assert found["source"].tolist() == log["source"][2400:].tolist()
    np.testing.assert_allclose(predict(model, backwards)["prediction"][::-1], found["prediction"], atol=1e-5)


def test_an_unknown_editor_gets_wider_intervals_and_a_mark(model, job):
    known, stranger = predict(model, job), predict(model, job, editor="Someone new")
    assert (stranger["upper"] - stranger["lower"]).mean() > (known["upper"] - known["lower"]).mean()
    assert not stranger["known_editor"].any()


def test_the_models_own_predict_takes_a_corpus_and_reads_no_answer(model, job, log):
    finished = model.predict(from_frame(log[2400:]), threshold=0.2)
    columns = ["prediction", "lower", "upper", "exceeds"]
    pd.testing.assert_frame_equal(finished[columns], predict(model, job, threshold=0.2)[columns])


def test_an_unseen_language_pair_is_refused_by_name(model, log):
    with pytest.raises(QedashError, match="not been trained on en-ja; it knows en-es, en-fr"):
        predict(model, from_frame(log[:5].assign(language="en-ja"), job=True))


def test_a_few_dozen_rows_adapt_the_model_to_a_slow_newcomer_once(log):
    spanish = log[log["language"] == "en-es"]
    model = train(from_frame(spanish[:1200]), Selection(label="seconds", inducing=30))
    newcomer = spanish[1200:].assign(editor="Newcomer", seconds=lambda rows: rows["seconds"] * 2)
    first, later = from_frame(newcomer[:40]), newcomer[40:].query("0 < seconds < 300")
    adapted = model.adapted(first)
    before, after = (predict(each, from_frame(later, job=True)) for each in (model, adapted))
    assert after["known_editor"].all()
    assert before["prediction"].sum() < 0.7 * later["seconds"].sum()
    assert after["prediction"].sum() == pytest.approx(later["seconds"].sum(), rel=0.25)
    with pytest.raises(QedashError, match="new to the model"):
        adapted.adapted(first)


def test_a_pseudonymised_model_stays_so_and_knows_its_editors(log, job, tmp_path):
    spanish = log[log["language"] == "en-es"].assign(
        system=lambda rows: np.resize(["Sancho's", "B"], len(rows))
    )
    past, selection = from_frame(spanish[:600]), Selection(inducing=20)
    later = from_frame(pd.concat([spanish[:700], spanish[700:760].assign(editor="Zofia Nowak")]))
    train(past.pseudonymised(), selection).save(tmp_path / "model")
    EffortModel.load(tmp_path / "model").adapted(later).save(tmp_path / "model")

    stored = (tmp_path / "model").read_bytes().lower()
    assert not [name for name in (*log["editor"].unique(), "Zofia") if name.lower().encode() in stored]
    assert (tmp_path / "model").stat().st_mode & 0o777 == 0o600
    hidden, named = EffortModel.load(tmp_path / "model"), train(past, selection).adapted(later)
    job = from_frame(spanish[760:860].drop(columns="post_edit"), job=True)
    for editor in (None, "zofia nowak"):
        found, expected = predict(hidden, job, editor=editor), predict(named, job, editor=editor)
        assert found["known_editor"].equals(expected["known_editor"])
        np.testing.assert_allclose(found["prediction"], expected["prediction"], atol=0.01)
    assert found["known_editor"].all()


def test_a_version_1_model_with_numbered_editors_takes_in_no_name(log, tmp_path):
    state = load_state(SAVED / "version-1-quest17.qedash")
    (language, saved), *_ = state["languages"].items()
    saved["editors"] = numbered = [f"Editor {i + 1}" for i in range(len(saved["editors"]))]
    save_state(state | {"languages": {language: saved}}, tmp_path / "model")
    rows = log[:40].assign(language=language, editor="Zofia")
    adapted = EffortModel.load(tmp_path / "model").adapted(from_frame(rows))
    assert set(adapted.editors(language)) == {*numbered, f"Editor {len(numbered) + 1}"}
    assert predict(adapted, from_frame(rows, job=True))["known_editor"].all()


def test_rows_marked_as_test_rows_are_not_trained_on(log, job):
    marked = log[:900].assign(split=np.where(np.arange(900) < 600, "train", "test"))
    with_test, without = (train(from_frame(rows), Selection(inducing=20)) for rows in (marked, marked[:600]))
    pd.testing.assert_frame_equal(predict(with_test, job), predict(without, job))


def test_a_sure_prediction_on_a_small_table_exceeds_the_threshold():
    cases = Path(__file__).with_name("cases")
    model = train(load(cases / "small-threshold.csv"), Selection(inducing=20))
    job = load(cases / "small-threshold-job.csv", job=True)
    hopeless, perfect = model.predict(job, threshold=0.3).to_dict("records")
    assert hopeless["exceeds"] > 0.95 and hopeless["lower"] > 0.8
    assert perfect["exceeds"] < 0.05
    with pytest.raises(QedashError, match=r"write 30% as 0\.3"):
        model.predict(job, threshold=30)


def test_a_version_1_model_says_how_to_get_a_forecast():
    model, job = (
        EffortModel.load(SAVED / "version-1-history.qedash"),
        load(SAVED / "simulated-job.csv", job=True),
    )
    assert model.predict(job)["familiar"].isna().all()
    with pytest.raises(QedashError, match="Train it again"):
        forecast(model, job)
