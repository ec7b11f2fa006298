import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from qedash.corpus import from_frame, load
from qedash.corpus.simulate import planted_camps, simulated_log
from qedash.errors import QedashError
from qedash.study import Selection, Study
from qedash.study import relationships as find
from qedash.study.relationships.camps import CAMPS, UNCLEAR, UNMEASURED, Camps
from qedash.study.relationships.matrix import _independent_segments
from qedash.study.relationships.pair import cell_of

CAMP = planted_camps().set_index("editor")["camp"]


def between(cells, first, second):
    return cell_of(cells, (first, second))


@pytest.mark.parametrize("features", ["history", "quest17"])
def test_the_planted_camps_are_recovered_from_text(simulated, features):
    study = Study(simulated.corpus, replace(simulated.selection, features=features))
    cells = find.correlations(study, "en-es")
    editors = cells[cells["first"] == cells["second"]]
    camps = {frozenset(camp["first"]) for number, camp in editors.groupby("first_camp") if number}
    assert camps == {
        frozenset({"Celestina", "Fortunata", "Lazarillo"}),
        frozenset({"Dulcinea", "Jacinta", "Melibea", "Sancho"}),
    }
    order = CAMP[editors["first"][editors["supported"]]].to_numpy()
    assert (order[1:] != order[:-1]).sum() == 2  # each camp is one block
    assert Camps(cells).verdict == CAMPS
    assert not len(Camps(cells).on_other_material)


def test_the_independent_editor_is_like_nobody(simulated):
    cells = find.correlations(simulated, "en-es")
    theirs = cells[(cells["first"] == "Quijote") & (cells["second"] != "Quijote")].dropna()
    assert theirs["correlation"].abs().max() < 0.25
    assert set(theirs["verdict"]) <= {"little or no relationship", "weak at most"}
    team = Camps(cells)
    assert list(team.names[team.apart]) == ["Quijote"]


def test_an_editor_with_few_rows_gets_no_figure(simulated):
    cells = find.correlations(simulated, "en-es")
    theirs = cells[cells["first"] == "Preciosa"]
    assert theirs[["correlation", "covariance", "lower"]].isna().all(axis=None)
    assert (theirs["verdict"] == "too few segments").all()
    assert "Preciosa" not in set(find.dendrogram(simulated, "en-es")["name"])


def test_intervals_cover_the_planted_correlations():
    benchmark = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "heatmap_coverage.py"))
    cells = benchmark["measure"](3_000, "quest17", range(12), inducing=50)
    assert 0.8 <= cells["covered"].mean() <= 0.98  # the cells of one seed err together


def test_a_document_counts_as_one_segment_only_if_its_segments_are_alike():
    rng, rows = np.random.default_rng(0), pd.DataFrame({"group": range(2000), "block": np.arange(2000) // 50})
    unlike, alike = rng.normal(size=(2000, 2)), rng.normal(size=(40, 2))[rows["block"]]
    assert _independent_segments(rows, unlike, np.ones(2)) == pytest.approx(2000, rel=0.02)
    assert _independent_segments(rows, alike, np.ones(2)) == pytest.approx(40)


def test_camps_carry_over_languages(simulated):
    assert find.teams(simulated) == ["en-es", "en-fr", find.ALL_LANGUAGES]
    cells = find.correlations(simulated, find.ALL_LANGUAGES)
    assert between(cells, "Candide (en-fr)", "Celestina (en-es)")["verdict"] == "alike"
    assert between(cells, "Candide (en-fr)", "Dulcinea (en-es)")["upper"] < 0.7
    assert between(cells, "Candide (en-fr)", "Celestina (en-es)")["different_material"]


def test_with_one_editor_a_language_the_tasks_are_languages():
    corpus = from_frame(simulated_log(800, seed=0).drop(columns="editor"))
    cells = find.correlations(Study(corpus, Selection(features="quest17", inducing=30)))
    assert set(cells["first"]) == {"en-es", "en-fr"}


def test_level_is_not_similarity(study_of):
    cells = find.correlations(
        study_of(
            {
                "light": lambda X: X[:, 0],
                "heavy": lambda X: 5 + 2 * X[:, 0],
                "other": lambda X: X[:, 1],
                "contrary": lambda X: -X[:, 0],
            }
        )
    )
    assert between(cells, "light", "heavy")["verdict"] == "alike"
    assert between(cells, "light", "other")["verdict"] == "little or no relationship"
    assert between(cells, "light", "contrary")["verdict"] == "opposite"


@pytest.mark.parametrize("shared", [False, True])
def test_pure_noise_supports_no_cell(study_of, shared):
    cells = find.correlations(study_of(dict.fromkeys("abcde", lambda X: 0), shared=shared))
    assert not cells[cells["first"] != cells["second"]]["supported"].any()
    assert Camps(cells).verdict == UNCLEAR


def test_a_constant_label_gives_no_matrix(study_of):
    with pytest.raises(QedashError, match="never varies"):
        find.correlations(study_of(dict.fromkeys("abc", lambda X: 0), noise=0))


def test_different_material_is_named(study_of):
    study = study_of(dict.fromkeys("abcd", lambda X: X[:, 0]), shift={"c": [0, 2, 0]})
    team = Camps(find.correlations(study))
    assert list(team.names[team.on_other_material]) == ["c"]


def test_the_stock_engine_shows_m_and_claims_nothing(study_of):
    study = study_of(dict.fromkeys("ab", lambda X: X[:, 0]), rows=60, engine="gpy", inducing=10)
    cells = find.correlations(study)
    assert between(cells, "a", "b")["correlation"] > 0.8
    assert Camps(cells).verdict == UNMEASURED
    assert find.editor_profiles(study)["level"].notna().all()


def test_pseudonyms_give_the_same_figures_under_no_real_name(simulated):
    real, hidden = (find.correlations(study, "en-es") for study in (simulated, simulated.pseudonymised()))
    np.testing.assert_array_equal(real["correlation"], hidden["correlation"])
    assert not set(hidden["first"]) & set(CAMP.index)


def test_one_editor_has_nobody_to_compare_with(study_of):
    with pytest.raises(QedashError, match="only one editor"):
        find.correlations(study_of({"a": lambda X: X[:, 0]}))


@pytest.mark.parametrize(
    "analysis",
    [
        find.correlations,
        find.dendrogram,
        find.editor_profiles,
        find.sharing_gains,
        find.observed_agreement,
        find.label_agreement,
        find.feature_importance,
    ],
)
def test_eleven_rows_an_editor_are_too_little(real_data, analysis):
    study = Study(load(real_data / "divemt-warmup"))
    for team in find.teams(study):
        with pytest.raises(QedashError, match="too little data"):
            analysis(study, team)
