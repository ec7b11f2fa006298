"""The real `panel serve qedash`, driven in Chromium as a user would."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from playwright.sync_api import expect

from qedash.corpus.simulate import simulated_log
from qedash.effort import EffortModel

QUICK = {"inducing": 30, "features": "quest17"}
HOSTILE = '<img src=x onerror="console.error(1)">'


@pytest.fixture(scope="module")
def log():
    """A team's log whose names and text try to be markup and formulas."""
    frame = simulated_log(600, seed=2, editors=3).assign(language="en-es")
    frame["editor"] = frame["editor"].map(
        dict(zip(frame["editor"].unique(), [HOSTILE, "=Zoe", "Zaïd"], strict=True))
    )
    return frame.assign(mt=frame["mt"] + f" {HOSTILE}")


def shown(tab, text):
    return tab.page.get_by_text(text).filter(visible=True).first


def signature(tab):
    return tab.page.locator("#signature")


@pytest.mark.parametrize(
    "command", [("qedash", "serve"), ("panel", "serve", "qedash", "--address", "127.0.0.1")], ids=" ".join
)
def test_both_ways_of_starting_show_a_figure_with_no_click(dashboard, launch, command):
    tab = dashboard(address=launch(*command))
    expect(tab.page.locator("section.card canvas").first).to_be_visible()
    tab.open("Inducing points")
    expect(tab.card("inducing points").locator("canvas").first).to_be_visible()


def test_choose_train_cancel_train_again_and_upload(dashboard, log, tmp_path):
    tab = dashboard()
    expect(tab.page.locator("section.card canvas").first).to_be_visible()  # with no click
    expect(tab.page.locator("#simulated")).to_be_visible()
    expect(shown(tab, "Try a public set")).to_be_visible()

    tab.open("Accuracy")
    tab.tick("Language pairs", "en-fr")
    tab.choose("Effort measure", "Editing time")
    tab.type("Inducing points", 2000)
    expect(shown(tab, "The selection has changed")).to_be_visible()
    tab.click("Train")
    expect(signature(tab)).to_contain_text("inducing:2000")
    tab.click("Cancel")
    expect(shown(tab, "Training was cancelled")).to_be_visible()
    expect(tab.page.locator(".notice.working").filter(visible=True)).to_have_count(0)

    tab.type("Inducing points", 40)
    tab.click("Train")
    expect(signature(tab)).to_contain_text(re.compile(r"label:seconds.*languages:en-fr.*inducing:40"))
    for view in ("Accuracy", "Inducing points", "Editors"):
        tab.open(view)
        expect(tab.page.locator("section.card canvas").filter(visible=True).first).to_be_visible()
    card = tab.card("")
    assert tab.download("PNG", within=card).read_bytes().startswith(b"\x89PNG")
    assert "correlation" in pd.read_csv(tab.download("CSV", within=card))

    expect(tab.page).to_have_url(re.compile(r"view=editors.*inducing=40"))
    before = signature(tab).inner_text()
    tab.page.reload()
    expect(signature(tab)).to_have_text(before)
    expect(tab.page.get_by_role("tab", name="Editors")).to_have_attribute("aria-selected", "true")

    log.to_csv(tmp_path / "team.csv", index=False)
    tab.upload(tmp_path / "team.csv")
    expect(tab.page.locator("#corpus")).to_have_text("team.csv · 600 rows")
    expect(tab.page.locator("section.card canvas").filter(visible=True).first).to_be_visible()
    model = EffortModel.load(tab.download("Download the model"))
    assert set(model.editors("en-es")) == set(log["editor"])


def test_an_upload_stays_text_stays_in_its_tab_and_can_be_pseudonymised(dashboard, log, tmp_path):
    tab, other = dashboard(view="segments", **QUICK), dashboard(view="data", **QUICK)
    path = tmp_path / "<img src=x>.csv"
    log.rename(columns={"source": HOSTILE}).to_csv(path, index=False)
    expect(signature(tab)).not_to_be_empty()
    tab.upload(path)
    expect(tab.card("The first rows")).to_contain_text(HOSTILE)
    tab.choose("Source text", HOSTILE)
    tab.click("Read with these columns")
    expect(tab.card("Which words")).to_contain_text("onerror")
    expect(tab.page.locator("#simulated")).to_be_hidden()
    tab.tick("Editors", HOSTILE, "Zaïd")
    tab.open("Data")
    expect(tab.card("How much work")).to_contain_text(HOSTILE)
    expect(tab.page.locator("img")).to_have_count(0)

    expect(other.card("What was read")).to_contain_text("simulated")
    expect(other.page.get_by_text("Zaïd")).to_have_count(0)
    expect(other.page.get_by_role("option", name="Uploaded files")).to_have_count(0)

    tab.page.get_by_label("Hide editors' names").check()
    expect(tab.card("How much work")).to_contain_text("Editor 3")
    expect(signature(tab)).to_contain_text("editors:Editor 1,Editor 3")
    expect(tab.page.get_by_text(re.compile("Zaïd|Zoe"))).to_have_count(0)  # on hidden pages too
    assert "Za" not in tab.page.url


def test_a_bad_upload_loses_nothing_and_names_nobody(dashboard, tmp_path):
    good = simulated_log(300, seed=2, editors=3).assign(**{"Celestina rating": range(300)})
    good.to_excel(tmp_path / "Jacinta Ruiz.xlsx", index=False)
    (tmp_path / "Jacinta Ruiz.pdf").write_bytes(b"%PDF-1.7")
    (tmp_path / "Jacinta Ruiz.csv").write_text("source,mt,seconds\na,b,Celestina\nc,d,4")
    good.rename(columns={"source": "Text for Jacinta"}).head(250).to_csv(tmp_path / "odd.csv", index=False)
    tab = dashboard(view="data", pseudonyms="on", **QUICK)
    expect(signature(tab)).not_to_be_empty()
    names = tab.page.get_by_text(re.compile("Jacinta|Celestina"))

    tab.upload(tmp_path / "Jacinta Ruiz.xlsx")
    expect(tab.page.locator("#corpus")).to_contain_text("· 300 rows")
    for suffix, message in ((".pdf", "is not a table"), (".csv", "row 2")):
        tab.upload(tmp_path / f"Jacinta Ruiz{suffix}")
        expect(shown(tab, message)).to_contain_text("still open")
        expect(tab.card("What was read")).to_contain_text("300")
        expect(names).to_have_count(0)

    tab.choose("Data set", "Simulated corpus")
    expect(tab.page.locator("#corpus")).to_contain_text("10,000 rows")
    tab.choose("Data set", "Uploaded files")  # which reads the workbook from the disk again
    expect(tab.page.locator("#corpus")).to_contain_text("· 300 rows")

    tab.upload(tmp_path / "odd.csv")
    tab.card("The first rows")
    expect(names).to_have_count(0)
    tab.choose("Source text", f"Column {list(good).index('source') + 1}")
    tab.click("Read with these columns")
    expect(tab.page.locator("#corpus")).to_contain_text("· 250 rows")


def test_a_public_set_shows_its_terms_and_says_when_it_cannot_be_reached(
    dashboard, launch, real_data, monkeypatch, tmp_path
):
    online = threading.Event()

    class Mirror(SimpleHTTPRequestHandler):
        def do_GET(self):
            if online.is_set():
                super().do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Mirror, directory=real_data)) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        monkeypatch.setenv("QEDASH_MIRROR", f"http://127.0.0.1:{mirror.server_port}")
        monkeypatch.setenv("QEDASH_CACHE", str(tmp_path))
        tab = dashboard(
            address=launch("qedash", "serve", real_data / "divemt-warmup"), view="accuracy", **QUICK
        )
        expect(shown(tab, re.compile("too (few|little)", re.IGNORECASE))).to_be_visible()
        tab.open("Data")
        tab.click("Public sets…")
        expect(shown(tab, "Callison-Burch et al. 2012. Terms: no licence stated")).to_be_visible()
        tab.click("Open wmt12")
        expect(shown(tab, "could not be downloaded")).to_be_visible()
        online.set()
        tab.click("Try again")
        expect(tab.card("Credit and terms")).to_contain_text("Callison-Burch")
        mirror.shutdown()
