"""Each verdict has words of its own. What the verdicts should be is tested with the statistics."""

from dataclasses import replace

import pytest

import qedash
from qedash.corpus.simulate import simulate
from qedash.exhibits import calibration, heatmap, profiles, summary, systems
from qedash.exhibits.score_wording import headline
from qedash.stats.sizes import TOO_FEW
from qedash.study import Selection, Study
from qedash.study.evaluation import compare, reliability
from qedash.study.evaluation.trust import CHANCE, CONSTANT, Trust
from qedash.study.planning.systems import BETTER, UNCLEAR, WORSE
from qedash.study.relationships import camps, correlations, editor_profiles


@pytest.fixture(scope="module")
def study():
    return Study(simulate(3_000), Selection(languages="en-es", features="quest17", inducing=30))


def test_each_verdict_on_trust_reads_differently(study):
    found = Trust("", 200, 100, 3, 0.5, 0.9, 0.1, 0.4)
    verdicts = ["strong", "good", "rough", "weak", CHANCE, CONSTANT, TOO_FEW]
    said = {next(summary._trust(replace(found, verdict=verdict), study.label)) for verdict in verdicts}
    assert len(said) == len(verdicts)


def test_each_verdict_on_the_team_has_its_own_title(study, monkeypatch):
    verdicts = [camps.UNMEASURED, camps.CAMPS, camps.ONE_CAMP, camps.AGREE, camps.DIFFER, camps.UNCLEAR]
    titles = set()
    for verdict in verdicts:
        monkeypatch.setattr(camps.Camps, "verdict", verdict)
        titles.add(next(heatmap.heatmap(study, "en-es")).title)
    assert len(titles) == len(verdicts)


def test_each_verdict_on_intervals_and_systems_has_words():
    assert set(calibration._VERDICTS) == {reliability.NARROW, reliability.WIDE, reliability.HOLDS}
    assert set(systems._VERDICTS) == {BETTER, WORSE, UNCLEAR}


def test_a_star_changes_the_title_and_no_interval_leaves_no_winner(study):
    scores = compare(study).only([5, 6]).scores
    titles = [headline(scores.assign(star=star)) for star in (True, False)]
    titles += [headline(scores.assign(pearson_lower=lower)) for lower in (-0.1, float("nan"))]
    assert len(set(titles)) == 4
    assert ["multitask" in title for title in titles] == [True, True, False, False]


def test_people_are_named_where_the_verdicts_single_them_out(study):
    editors = editor_profiles(study).set_index("name")
    (levels,) = summary.findings(study, "en-es", [summary.LEVELS])
    named = {name for name in editors.index if name in levels.sentences[0]}
    assert named == set(editors.index[editors["verdict"].str.endswith("average")]) != set()
    title = next(profiles.levels(study, "en-es")).title
    assert {name for name in editors.index if name in title} == set(
        editors.index[editors["level_extreme"] != ""]
    )


def test_the_page_the_report_and_a_notebook_show_the_same_exhibit(study, tmp_path):
    figure = next(heatmap.heatmap(study, "en-es"))
    assert figure.frame.equals(correlations(study))
    on_the_page, (in_a_notebook,) = qedash.SummaryPage(study).results[-1], qedash.show([figure])
    assert (on_the_page.title, on_the_page.sentence) == (figure.title, figure.sentence)
    assert (in_a_notebook.title, in_a_notebook.sentences) == (figure.title, [figure.sentence])
    qedash.write_report(study, tmp_path / "report.html")
    assert figure.sentence in (tmp_path / "report.html").read_text(encoding="utf-8")
