import pytest
from playwright.sync_api import expect

from qedash.app.pages.editors import EditorsPage
from qedash.corpus import from_frame, write_table
from qedash.corpus.simulate import simulated_log
from qedash.exhibits import Figure
from qedash.study import Selection, Study

MARKUP = "$$<img src=x onerror=alert(1)>$$"


@pytest.fixture(scope="module")
def log():
    return simulated_log(5_000, seed=0).query("language == 'en-es'").replace({"editor": {"Quijote": MARKUP}})


def test_every_view_is_drawn_and_follows_the_controls(log):
    page = EditorsPage(Study(from_frame(log), Selection(features="quest17", inducing=40)))
    figures = [result for result in page.results if isinstance(result, Figure)]
    assert len(figures) == 9
    assert all(figure.sentence and "nan" not in figure.sentence.split() for figure in figures)

    names = list(figures[0].frame["first"].cat.categories)
    figures[0].on_tap(names.index("Jacinta") + 0.4, names.index("Celestina") - 0.4)
    assert page.results[1].title == "Celestina and Jacinta on the same segments"
    page.measure = "covariance"
    assert "matrix M" in page.results[0].sentence


def test_hovering_and_clicking_a_cell(dashboard, log, tmp_path):
    write_table(log[log["editor"].isin([MARKUP, "Celestina"])], tmp_path / "log.csv")
    tab = dashboard(tmp_path / "log.csv", view="editors")
    heatmap = tab.card("The editors differ").locator(".bk-events")
    heatmap.scroll_into_view_if_needed()
    tab.card("What matters most")
    box = heatmap.bounding_box()
    top_right, bottom_left = (
        {"x": x * box["width"], "y": y * box["height"]} for x, y in [(0.8, 0.2), (0.4, 0.7)]
    )
    heatmap.hover(position=top_right)
    tooltip = tab.page.locator(".bk-tooltip-content").filter(visible=True)
    expect(tooltip).to_contain_text(MARKUP)
    expect(tooltip).to_contain_text("little or no relationship")

    heatmap.click(position=bottom_left)
    tab.card(f"{MARKUP} and Celestina on the same segments")
    heatmap.click(position=top_right)
    tab.card(f"Celestina and {MARKUP} on the same segments")
