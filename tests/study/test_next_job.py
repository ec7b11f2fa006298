"""Scores and totals must hold on other documents, templates and days. The logs here are simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from qedash import EffortModel, QedashError, Selection, Study, evaluate, forecast, from_frame, load, train
from qedash.study.evaluation.origins import origin_scores

QUICK = Selection(models="multitask", inducing=30)
TIMES = replace(QUICK, label="seconds")


def texts(topics, rng, letters="aeioklmnst"):
    """A sentence for each topic: common words, and words that only that topic uses."""

    def word(number):
        return "".join(np.random.default_rng(number).choice(list(letters), 2 + number % 5))

    def sentence(topic):
        size = rng.integers(4, 10)
        numbers = [*rng.zipf(1.5, size) % 200, *(1000 + 40 * topic + rng.integers(12, size=size))]
        return " ".join(map(word, rng.permutation(numbers)))

    return pd.Series([sentence(topic) for topic in topics])


def log_of(topics, seed, **columns):
    rng = np.random.default_rng(seed)
    source = texts(topics, rng)
    seconds = 3 * (source.str.count(" ") + 1) * rng.lognormal(0, 0.3, len(source))
    log = {"language": "en-de", "editor": "Ann", "source": source, "mt": source.str[::-1], "seconds": seconds}
    return pd.DataFrame(log | columns)


def job_of(log):
    return from_frame(log.drop(columns=["seconds", "hter"], errors="ignore"), job=True)


def score(log, selection=QUICK):
    return evaluate(Study(from_frame(log), selection), [6]).iloc[0]


GROUPS = np.arange(600) // 6


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["document", "template", "day"])
def test_noise_that_is_constant_within_a_group_scores_about_zero(kind, seed):
    log = log_of(GROUPS, seed, hter=np.random.default_rng(seed).random(100)[GROUPS])
    if kind == "template":
        source = log["source"].groupby(GROUPS).transform("first") + " " + log.index.astype(str)
        log = log.assign(source=source, mt=source.str.upper())
    elif kind == "document":
        log["document"] = [f"file {number}" for number in GROUPS]
    else:
        log["date"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(GROUPS, "D")
    found = score(log)
    assert abs(found["pearson"]) < 0.25  # 2.5 standard errors of 100 groups
    assert found["coverage"] > 0.8
    assert found["tested_on"].startswith(
        {"document": "other doc", "template": "other source", "day": "other per"}[kind]
    )


def test_a_split_by_source_would_have_flattered_the_same_documents():
    log = log_of(GROUPS, 0, hter=np.random.default_rng(0).random(100)[GROUPS], document=GROUPS.astype(str))
    assert score(log, replace(QUICK, hold_out="sources"))["pearson"] > 0.6


@pytest.mark.parametrize("hold_out, column", [("latest", "date"), ("documents", "document")])
def test_a_hold_out_that_the_data_cannot_give_is_refused(hold_out, column):
    with pytest.raises(QedashError, match=f"needs a {column} column"):
        score(log_of(GROUPS, 0), replace(QUICK, hold_out=hold_out))


def test_27_sources_of_8_editors_get_a_cross_validated_score_with_a_wide_interval():
    log, rng = log_of(np.arange(27), 0), np.random.default_rng(1)
    log = pd.concat(
        log.assign(editor=f"E{i}", seconds=log["seconds"] * rng.lognormal(0, 0.1, 27)) for i in range(8)
    )
    found = score(log)
    assert (found["n"], found["sources"]) == (216, 27)
    assert found["pearson_upper"] - found["pearson_lower"] > 0.3
    assert found["tested_on"].endswith("by cross-validation")


def total_over_truth(team, seed):
    """Beside unchanged matches, words that recur look like a sign of real work."""
    work, rng = log_of(GROUPS[:240], seed), np.random.default_rng(seed)
    matches = log_of(np.arange(200, 300), seed + 9, seconds=rng.uniform(2, 4, 100), origin="tm", match=100)
    job = job_of(log_of(500 + GROUPS[:120], seed + 5))
    model = train(from_frame(pd.concat([matches, *(work.assign(editor=name) for name in team)])), TIMES)
    return model.predict(job)["prediction"].sum() / (3 * np.exp(0.3**2 / 2) * job.table["words"].sum())


def test_giving_each_source_to_five_editors_leaves_a_total_where_it_was():
    alone, shared = (
        [total_over_truth(team, seed) for seed in range(3)]
        for team in (["Ann"], ["Ann", "Bo", "Cy", "Di", "Ed"])
    )
    assert np.mean(shared) == pytest.approx(np.mean(alone), rel=0.05)
    assert shared == pytest.approx([1, 1, 1], abs=0.1)


@pytest.fixture(scope="module")
def past():
    """MT, exact matches that take a tenth as long, and repetitions that take half."""
    log = log_of(GROUPS, 1, document=(GROUPS // 5).astype(str), system="Old", origin="mt")
    log["hter"] = np.random.default_rng(0).random(600) / 2
    matches = log.index % 4 == 0
    log.loc[matches, ["origin", "match", "hter"]] = ["tm", 100, 0.0]
    log.loc[matches, "seconds"] /= 10
    repeats = log[1::4].assign(seconds=log["seconds"] / 2)
    scratch = log_of(GROUPS[:30], 2, origin="scratch", mt="", document="0", seconds=200.0)
    return from_frame(pd.concat([log, repeats, scratch], ignore_index=True))


@pytest.fixture(scope="module")
def model(past):
    return train(past, TIMES)


@pytest.fixture(scope="module")
def coming():
    return log_of(300 + GROUPS[:200], 3, system="Old")


def hours(result):
    return result.editors.iloc[0][["hours", "hours_lower", "hours_upper"]].to_numpy(float)


def test_matches_are_predicted_and_scored_apart_and_scratch_trains_nothing(past, model, coming):
    as_mt, as_match = (
        model.predict(job_of(rows))["prediction"].sum() for rows in (coming, coming.assign(match=100))
    )
    assert as_mt == pytest.approx(coming["seconds"].sum(), rel=0.1)
    assert as_match / as_mt == pytest.approx(0.1, rel=0.25)
    study = Study(past, TIMES)
    assert "scratch" not in set(study.rows["origin"])
    overall, apart = evaluate(study, [6]).iloc[0], origin_scores(study).set_index("origin")
    assert abs(overall["pearson"]) < 0.2
    assert apart["n"].to_dict() == {"MT": overall["n"], "Exact matches": 150}


def test_unchanged_matches_do_not_use_up_the_coverage_of_mt(past):
    assert origin_scores(Study(past, QUICK)).set_index("origin").at["MT", "coverage"] >= 0.88


def test_a_repetition_costs_what_the_teams_did_or_else_the_default(model, coming):
    twice = job_of(pd.concat([coming, coming]))
    for trained, cost in ((model, 0.49), (train(from_frame(log_of(GROUPS[:100], 0)), TIMES), 0.3)):
        found = trained.predict(twice)
        assert found["costed_as_repetition"].tolist() == [False] * 200 + [True] * 200
        np.testing.assert_allclose(found["prediction"][200:], cost * found["prediction"][:200], rtol=0.01)
        assert f"costed at {cost:.0%}" in " ".join(forecast(trained, twice).findings)


def test_another_editors_work_on_the_same_text_is_no_repetition(model, coming):
    found = model.predict(job_of(pd.concat([coming, coming.assign(editor="Bo")])))
    assert not found["costed_as_repetition"].any()


def test_predict_and_forecast_agree_from_data_and_from_a_saved_model(past, model, coming, tmp_path):
    job = job_of(coming)
    train(past, QUICK).save(tmp_path / "rates.qedash")
    saved = EffortModel.load(tmp_path / "rates.qedash")
    for source in (saved, Study(past, QUICK)):
        segments = forecast(source, job).segments.sort_index()
        np.testing.assert_allclose(60 * segments["minutes"], model.predict(job)["prediction"])
        np.testing.assert_allclose(segments["edit_rate"], saved.predict(job)["prediction"])


def test_an_adapted_model_forecasts_the_newcomers_own_pace(past, coming):
    slow = log_of(GROUPS[:80], 7, editor="Zoe", hter=0.3)
    adapted = train(past, QUICK).adapted(from_frame(slow.assign(seconds=2 * slow["seconds"])))
    by_editor = forecast(adapted, job_of(coming)).editors.set_index("editor")["hours"]
    assert by_editor["Zoe"] / by_editor["Ann"] == pytest.approx(2, rel=0.2)


def test_an_unseen_engine_gets_a_notice_and_wider_intervals(model, coming):
    jobs = [job_of(coming.assign(system=name)) for name in ("Old", "New")]
    known, unseen = (forecast(model, job) for job in jobs)
    assert [model.new_suppliers(job) for job in jobs] == [[], ["New"]]
    assert "nothing from New" in " ".join(unseen.findings)
    assert hours(unseen)[0] == pytest.approx(hours(known)[0])
    assert np.ptp(hours(unseen)) > 1.5 * np.ptp(hours(known))
    assert (model.predict(jobs[1])["upper"] > model.predict(jobs[0])["upper"]).all()


def test_another_language_is_flagged_widens_the_forecast_and_is_refused_in_bulk(model, coming):
    foreign = coming.assign(source=texts(GROUPS[:200], np.random.default_rng(0), letters="aeuyprdgbz"))
    assert model.predict(job_of(coming))["familiar"].mean() >= 0.95
    assert model.predict(job_of(foreign))["familiar"].mean() <= 0.05
    plain, mixed = (
        forecast(model, job_of(rows)) for rows in (coming, pd.concat([coming[:140], foreign[140:]]))
    )
    assert any(sentence.startswith("Unlike anything in the past work: 6") for sentence in mixed.findings)
    assert np.ptp(hours(mixed)) / hours(mixed)[0] > 1.2 * np.ptp(hours(plain)) / hours(plain)[0]
    with pytest.raises(QedashError, match="other languages"):
        forecast(model, job_of(foreign))


def test_the_time_in_breaks_is_stated(real_data):
    notes = Study(load(real_data / "zouhar2021"), TIMES).notes
    assert any("a break in the work" in note and "25% of all the recorded time" in note for note in notes)


def test_real_jobs_in_other_languages_are_flagged_and_new_documents_are_not(real_data):
    study = Study(load(real_data / "iwslt2019"), QUICK)
    model, held = study.model(), study.rows[study.rows["held_out"]]
    assert model.predict(from_frame(held[["source", "mt"]], job=True))["familiar"].mean() >= 0.95
    romanian = load(real_data / "mlqe-pe").table.query("language == 'ro-en'")[["source", "mt"]][:500]
    assert model.predict(from_frame(romanian, job=True))["familiar"].mean() <= 0.05


def test_shared_sources_beside_unmarked_matches_give_the_real_hours(real_files):
    cases = real_files / "cases" / "from-real-data"
    study, job = (
        Study(load(cases / "shared-sources-past.csv")),
        load(cases / "shared-sources-job.csv", job=True),
    )
    editors = forecast(study, job).editors.set_index("editor")
    done = load(real_files / "data" / "iwslt2019").table.merge(job.table[["source", "mt"]].drop_duplicates())
    real = done.groupby("editor")["seconds"].sum()[editors.index] / 3600
    assert 4.2 <= editors["hours"].median() <= 7.3
    assert real.between(editors["hours_lower"], editors["hours_upper"]).all()


def test_a_real_repeat_of_past_text_still_benefits(real_data):
    corpus = load(real_data / "iwslt2019")
    rows = corpus.table.query("editor == 'ann0'")
    found = train(corpus, QUICK).predict(from_frame(rows[["editor", "source", "mt"]], job=True))
    assert np.corrcoef(found["prediction"], rows["hter"])[0, 1] > 0.6  # on other documents it is under 0.4
