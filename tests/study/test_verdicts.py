"""The verdicts behind the summary."""

import numpy as np
import pandas as pd

from qedash.corpus import from_frame, load
from qedash.stats.sizes import TOO_FEW
from qedash.study import Selection, Study
from qedash.study.evaluation.trust import CHANCE, trust
from qedash.study.relationships import camps, correlations, editor_profiles
from qedash.study.relationships.profiles import ABOVE, BELOW, UNCLEAR
from qedash.study.relationships.team import ONE_EDITOR, Team


def team(levels, signal=0.4, shifted=()):
    """Editors with these levels. The `shifted` ones got another kind of segment."""
    rng = np.random.default_rng(0)
    editor = pd.Series(np.repeat(list(levels), 300))
    hardness, kind = rng.random(len(editor)), rng.normal(4 * editor.isin(shifted))
    hter = editor.map(levels) + signal * np.sin(6 * hardness) ** 2 + rng.uniform(0, 0.15, len(editor))
    log = pd.DataFrame({"editor": editor, "feature_a": hardness, "feature_b": kind, "hter": hter})
    return Study(from_frame(log.assign(language="en-de")), Selection(features="given", inducing=20))


def levels(study):
    return editor_profiles(study).set_index("name")["verdict"].to_dict()


def test_real_skill_and_real_differences_are_found():
    study = team({"Ann": 0.0, "Bo": 0.2, "Cy": 0.4})
    found = trust(study, "en-de")
    assert (found.verdict, found.quotable) == ("strong", True)
    assert found.worst_quarter - found.best_quarter > 0.25
    assert levels(study) == {"Ann": BELOW, "Bo": UNCLEAR, "Cy": ABOVE}
    assert camps.Camps(correlations(study)).verdict == camps.ONE_CAMP


def test_knowing_only_who_edits_more_is_not_passed_off_as_skill():
    assert trust(team({"Ann": 0.0, "Bo": 0.5}, signal=0), "en-de").verdict == CHANCE


def test_equal_editors_are_not_ranked():
    assert set(levels(team(dict.fromkeys(["Ann", "Bo", "Cy", "Di", "Ed", "Flo"], 0.1))).values()) == {UNCLEAR}


def test_an_editor_on_other_material_is_singled_out():
    found = camps.Camps(correlations(team({"Ann": 0.1, "Bo": 0.1, "Cy": 0.4}, shifted=["Cy"])))
    assert list(found.names[found.on_other_material]) == ["Cy"]


def test_one_editor_is_compared_with_nobody():
    assert Team(team({"Ann": 0.1})).obstacle() == ONE_EDITOR


def test_eleven_rows_an_editor_support_no_claim(real_data):
    study = Study(load(real_data / "divemt-warmup"), Selection(languages="en-it"))
    assert trust(study, "en-it").verdict == Team(study).obstacle() == TOO_FEW
