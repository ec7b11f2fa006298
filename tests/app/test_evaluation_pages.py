import numpy as np
import pandas as pd
import pytest
from bokeh.models import LabelSet

from qedash.app.pages.accuracy import AccuracyPage
from qedash.app.pages.inducing import InducingPage
from qedash.app.pages.settings import SettingsPage
from qedash.corpus import from_frame
from qedash.exhibits import Figure, Note, Table
from qedash.plots.theme import render
from qedash.stats.metrics import METRICS
from qedash.study import Selection, Study, open_corpus
from qedash.study.evaluation import FIGURES

ODD_NAME = "$$x$$ <b>@{n}"


def study_of(counts, **options):
    random = np.random.default_rng(0)
    tasks = pd.DataFrame(list(counts), columns=["language", "editor"])
    rows = tasks.loc[tasks.index.repeat(list(counts.values()))].reset_index(drop=True)
    x, noise = random.normal(size=(2, len(rows)))
    return Study(from_frame(rows.assign(feature_x=x, score=x + noise)), Selection(inducing=10, **options))


@pytest.fixture(scope="module")
def study():
    spanish = {("en-es", "Ana"): 200, ("en-es", ODD_NAME): 100, ("en-es", "Di"): 8}
    return study_of(spanish | {("en-fr", "Eve"): 100})


def shown(page, kind):
    return [result for result in page.results if isinstance(result, kind)]


def drawn_bars(figure):
    return render(figure.plot, figure.frame).renderers[0].data_source.data


def test_the_bars_are_the_scores_in_every_metric(study):
    page = AccuracyPage(study)
    for metric in METRICS:
        page.metric = metric
        pooled, editors = shown(page, Figure)
        assert METRICS[metric].title in pooled.sentence
        assert sorted(drawn_bars(pooled)["right"]) == pytest.approx(sorted(pooled.frame[metric]))
    assert set(editors.frame["editor"]) == {"Ana", ODD_NAME, "Di"}
    assert [table.title for table in shown(page, Table)] == ["Every metric", "Which differences are real?"]


def test_an_editor_with_too_few_segments_gets_words_and_no_bar(study):
    figure = shown(AccuracyPage(study), Figure)[1]
    labels = render(figure.plot, figure.frame).select(LabelSet)
    assert not any(name.startswith("Di") for name in drawn_bars(figure)["test_set"])
    assert [text for each in labels for text in each.source.data["text"] if text != "★"] == [
        "too few segments"
    ]


def test_names_on_the_axis_are_plain_text(study):
    figure = shown(AccuracyPage(study), Figure)[1]
    axis = render(figure.plot, figure.frame).xaxis
    assert axis.formatter.args["names"] == ["Ana", ODD_NAME, "Di"]
    assert not axis.major_label_overrides  # Bokeh would read these as TeX


def test_a_language_pair_with_one_editor_is_set_beside_the_other_pairs(study):
    page = AccuracyPage(study)
    page.language = "en-fr"
    assert set(shown(page, Figure)[1].frame["language"]) == {"en-es", "en-fr"}


def test_a_large_team_is_shown_a_screenful_at_a_time():
    page = AccuracyPage(study_of({("en-es", f"E{i}"): 50 + i for i in range(20)}))
    pooled, first = shown(page, Figure)
    page.first_editor = 14
    rest = shown(page, Figure)[1]
    assert (first.frame["editor"].nunique(), rest.frame["editor"].nunique()) == (14, 6)
    assert len(drawn_bars(pooled)["right"]) == 13  # three shared models, and ten of the twenty individual
    assert (rest.title, rest.sentence) == (first.title, first.sentence)  # both speak of the whole team


def test_the_inducing_page_draws_the_curve_with_training_times(study):
    (figure,) = shown(InducingPage(study), Figure)
    ticks = render(figure.plot, figure.frame).xaxis.major_label_overrides
    assert len(ticks) == len(figure.frame) and all(text.endswith(" s") for text in ticks.values())
    assert "inducing points" in figure.title


def test_the_study_page_shows_every_figure_and_setting_on_request(study):
    page = SettingsPage(study)
    assert [table.title for table in shown(page, Table)] == ["Table 1. Segments of each editor"]
    page.sections[0].run()
    for number, settings in FIGURES.items():
        page.figure = number
        (figure,) = shown(page, Figure)
        assert figure.title.startswith(f"Figure {number}.") and set(figure.frame["setting"]) == set(settings)
    assert set(shown(page, Table)[0].frame["Setting"]) == set(range(1, 14))
    page.sections[2].run()
    assert "Ana" in shown(page, Figure)[1].title


def test_the_study_page_says_why_a_figure_is_missing():
    page = SettingsPage(study_of({("en-es", "Ana"): 80}))
    page.figure = 7
    page.sections[0].run()
    assert not shown(page, Figure)
    assert "two or more language pairs" in shown(page, Note)[0].text


def test_eleven_rows_an_editor_give_a_message_and_no_picture(real_data):
    page = AccuracyPage(Study(open_corpus(real_data / "divemt-warmup"), Selection(features="quest17")))
    for metric in ("pearson", "mae"):
        page.metric = metric
        assert not shown(page, Figure)
        assert "too little data" in shown(page, Note)[0].text


def test_one_click_shows_all_13_settings_in_the_browser(dashboard, study, tmp_path):
    study.corpus.table.to_csv(tmp_path / "team.csv", index=False)
    tab = dashboard(tmp_path / "team.csv", view="settings", inducing=10)
    tab.click("Run all 13 settings")
    tab.card("Which differences are real?")
    tab.settle()
    overview = pd.read_csv(tab.download("CSV", within=tab.card("All 13 settings")))
    assert set(overview.dropna(subset="en-es")["Setting"]) == set(range(1, 14))
    tab.choose("Figure", "Figure 2: each editor's test set")
    tab.card("Figure 2.")
