import pandas as pd
import pytest

from qedash.corpus import from_frame
from qedash.corpus.simulate import simulate
from qedash.errors import QedashError
from qedash.features import Featurizer
from qedash.study import Selection, Study, open_corpus
from qedash.study.evaluation import evaluate, inducing_curve, learning_curve
from qedash.study.evaluation.learning import crossing_point


def test_the_inducing_curve_flattens_and_passes_through_the_selected_model(two_camps):
    curve = inducing_curve(two_camps, "en-fr")
    enough = curve.query("enough").iloc[0]
    assert curve["inducing"].is_monotonic_increasing and (curve["seconds"] > 0).all()
    assert curve["inducing"].max() <= len(two_camps.rows.query("language == 'en-fr' and not held_out"))
    behind = curve["pearson"].iloc[-1] - curve.set_index("inducing")["pearson"]
    assert behind.loc[enough["inducing"] :].max() <= 0.005
    assert enough["inducing"] == 5 or behind.loc[: enough["inducing"] - 1].iloc[-1] > 0.005
    assert enough["beats_chance"]
    selected = evaluate(two_camps, [6]).query("language == 'en-fr'")["pearson"].item()
    assert curve.query("selected")["pearson"].item() == pytest.approx(selected, abs=0.01)


def test_the_reference_engine_stops_at_the_selected_size(study_of):
    study = study_of({("en-es", "Ana"): (80, 1, 0)}, engine="gpy", inducing=10, rank=1)
    curve = inducing_curve(study)
    assert list(curve["inducing"]) == [5, 10] and curve["pearson"].min() > 0.5


def test_sharing_helps_an_editor_until_they_have_enough_of_their_own(two_camps):
    curve = learning_curve(two_camps, "en-es", "Ana")
    pearson = curve.pivot(index="rows", columns="model", values="pearson")
    gap = pearson["multitask"] - pearson["individual"]
    assert gap.iloc[0] > 0.03 and abs(gap.iloc[-1]) < 0.01
    assert curve["rows"][curve["keeps_up"]].min() == crossing_point(curve) > 10


@pytest.mark.parametrize(
    ("individual", "crossing"),
    [([0.1, 0.5, 0.5], 30), ([0.6, 0.3, 0.497], 100), ([None, 0.5, 0.4], None), ([0.5, 0.5, 0.5], 10)],
)
def test_the_crossing_point_must_last(individual, crossing):
    pearson = pd.DataFrame({"individual": individual, "multitask": 0.5, "rows": [10, 30, 100]})
    assert crossing_point(pearson.melt("rows", var_name="model", value_name="pearson")) == crossing


def test_the_studied_editors_post_edits_and_sources_teach_no_feature(monkeypatch):
    texts = simulate(400).table.query("language == 'en-es'").drop_duplicates("source").head(80)
    texts = texts[["source", "mt", "post_edit"]]
    marked = texts.assign(editor="Ana", post_edit=texts["post_edit"] + " secreto")
    study = Study(from_frame(pd.concat([marked, texts.assign(editor="Ben")])), Selection(inducing=10))
    taught, fit_transform = [], Featurizer.fit_transform
    monkeypatch.setattr(
        Featurizer,
        "fit_transform",
        lambda self, rows, *a: taught.append(rows) or fit_transform(self, rows, *a),
    )
    curve = learning_curve(study, study.languages[0], "Ana")
    (rows,) = taught
    assert not rows["post_edit_tokens"].str.contains("secreto").any()
    assert len(rows) + curve["rows"].max() == len(study.rows.query("editor == 'Ben' and not held_out"))


def test_curves_refuse_too_little_data(two_camps, study_of):
    with pytest.raises(QedashError, match=r"too little data.*Di"):
        learning_curve(two_camps, "en-es", "Di")
    with pytest.raises(QedashError, match=r"too little data.*colleagues"):
        learning_curve(study_of({("en-es", "Ana"): (80, 1, 0), ("en-es", "Di"): (4, 1, 0)}), "en-es", "Ana")
    with pytest.raises(QedashError, match="only one editor"):
        learning_curve(study_of({("en-es", "Ana"): (80, 1, 0)}), "en-es", "Ana")
    with pytest.raises(QedashError, match="no en-fr rows of Di"):
        learning_curve(two_camps, "en-fr", "Di")


def test_eleven_rows_an_editor_give_no_curve(real_data):
    study = Study(open_corpus(real_data / "divemt-warmup"))
    language, editor = study.rows[["language", "editor"]].iloc[0]
    with pytest.raises(QedashError, match="too little data"):
        inducing_curve(study, language)
    with pytest.raises(QedashError, match="too little data"):
        learning_curve(study, language, editor)
