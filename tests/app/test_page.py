import io

import holoviews as hv
import pandas as pd
import param
import pytest

from qedash.app.components.card import TableCard
from qedash.app.page import Page
from qedash.errors import QedashError
from qedash.exhibits import Figure, Table, Text
from qedash.plots.theme import styled


class Sample(Page):
    """Its `study` is a list of names."""

    editor = param.Selector()

    def prepare(self, study):
        self.offer("editor", study)

    def build(self):
        self.calls = []
        sections = [self.section(self.quick, "editor"), self.section(self.slow, button="Go")]
        return [self.controls("editor"), *sections]

    def quick(self, study, progress):
        self.calls.append(self.editor)
        for points in (1, 2):
            frame = pd.DataFrame({"x": range(points), "y": range(points)})
            yield Figure(f"{points} points", lambda frame: styled(hv.Curve(frame)), frame, key="curve")
        if self.editor == "Cy":
            raise QedashError("Cy has too few segments.")
        yield Text("Editor", [self.editor])

    def slow(self, study, progress):
        yield Text("Slow", study)


def titles(page):
    return [result.title for result in page.results]


def test_a_later_result_replaces_the_one_with_its_key():
    assert titles(Sample(["Ana"])) == ["2 points", "Editor"]


def test_a_hidden_page_waits_until_it_is_shown():
    page = Sample(["Ana", "Bo"], shown=False)
    page.editor = "Bo"
    assert page.calls == []
    page.shown = True
    page.shown = False
    page.shown = True
    assert page.calls == ["Bo"]


def test_a_new_study_keeps_the_choice_and_asks_again_for_costly_work():
    page = Sample(["Ana", "Bo"])
    page.editor = "Bo"
    page.sections[1].run()
    assert "Slow" in titles(page)
    page.study = ["Al", "Bo"]
    assert page.calls == ["Ana", "Bo", "Bo"]
    assert "Slow" not in titles(page)


def test_a_problem_keeps_what_came_before_it_and_goes_when_mended():
    page = Sample(["Ana", "Cy"])
    page.editor = "Cy"
    assert titles(page) == ["2 points"]
    assert str(page.sections[0].error) == "Cy has too few segments."
    page.editor = "Ana"
    assert page.sections[0].error is None


@pytest.fixture
def card():
    frame = pd.DataFrame(
        {"editor": ["<b>Bo</b>", "=1+1", "Ana"], "r": [0.5, float("nan"), 0.25]}, index=[7, 7, 3]
    )
    card = TableCard()
    card.fill(Table("Scores", frame, page_size=2))
    return card


def test_a_table_sends_one_escaped_page(card):
    assert [row[1] for row in card.grid["rows"]] == ["0.500", "–"]
    assert "&lt;b&gt;Bo" in card.grid["rows"][0][0]
    card._handle_msg({"first": 2})
    assert [row[1] for row in card.grid["rows"]] == ["0.250"]


def test_a_table_sorts_all_its_rows_both_ways(card):
    card._handle_msg({"sort": 1})
    assert [row[1] for row in card.grid["rows"]] == ["0.250", "0.500"]
    card._handle_msg({"sort": 1})
    assert [row[1] for row in card.grid["rows"]] == ["0.500", "0.250"]


def test_the_csv_has_every_row_and_no_formula(card):
    sent = []
    card._send_msg = sent.append
    card._handle_msg({"csv": True})
    saved = pd.read_csv(io.BytesIO(sent[0]["content"]))
    assert (sent[0]["filename"], len(saved)) == ("scores.csv", 3)
    assert not saved["editor"].str.startswith("=").any()
