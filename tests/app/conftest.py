"""Fixtures that drive the real `panel serve qedash` in Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE = 180_000  # milliseconds: a first training on a busy machine
expect.set_options(timeout=PATIENCE)


@contextmanager
def running(command, log, cwd):
    """Start a server with `--port` added after its first two words, and yield its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = shutil.which(command[0], path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    arguments = [program, command[1], "--port", str(port), *map(str, command[2:])]
    with log.open("w") as output:
        server = subprocess.Popen(arguments, cwd=cwd, stdout=output, stderr=subprocess.STDOUT)
    try:
        while True:
            assert server.poll() is None, log.read_text()
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://localhost:{port}/qedash"
    finally:
        server.kill()
        server.wait()
    # Tornado logs errors of its own when a tab closes in the middle of a message.
    assert not re.search(r"^(?!tornado\.)[\w.]+(Error|Exception)\b", log.read_text(), re.M), log.read_text()


@pytest.fixture(scope="session")
def launch(tmp_path_factory):
    """`launch(*command)` gives the address of that server. Tests that ask for the same one share it.

    `panel serve qedash` needs the checkout. The installed `qedash` runs outside it.
    """
    addresses = {}
    with ExitStack() as servers:

        def address(*command):
            if command not in addresses:
                log = tmp_path_factory.mktemp("server") / "log.txt"
                addresses[command] = servers.enter_context(
                    running(command, log, ROOT if command[0] == "panel" else log.parent)
                )
            return addresses[command]

        yield address


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Dashboard:
    """One browser tab. `page` is Playwright's page."""

    def __init__(self, page):
        self.page = page

    def open(self, title):
        self.page.get_by_role("tab", name=title, exact=True).click()

    def card(self, title):
        """The visible card whose title contains `title`, once it is there."""
        heading = self.page.get_by_role("heading", name=title)
        card = self.page.locator("section.card", has=heading).filter(visible=True).first
        expect(card).to_be_visible()
        return card

    def click(self, label):
        self.page.get_by_role("button", name=label, exact=True).filter(visible=True).first.click()

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).filter(visible=True).last.select_option(label=option)

    def type(self, label, value):
        field = self.page.get_by_label(label, exact=True).filter(visible=True).last
        field.fill(str(value))
        field.press("Tab")

    def tick(self, label, *options):
        """Toggle options of a drop-down list of checkboxes."""
        self.page.get_by_label(label, exact=True).filter(visible=True).last.click()
        for option in options:
            self.page.get_by_role("checkbox", name=option, exact=True).click()
        self.page.keyboard.press("Escape")

    def upload(self, *paths, label="post-edits"):
        """Drop files on the upload control whose label contains `label`."""
        self.page.get_by_label(label).and_(self.page.locator("input[type=file]")).set_input_files(paths)

    def download(self, label, within=None):
        """Press a button and return the path of the file that it saves."""
        with self.page.expect_download() as download:
            (within or self.page).get_by_role("button", name=label).filter(visible=True).first.click()
        return Path(download.value.path())

    def settle(self):
        """Wait until the page has results and nothing is running."""
        expect(self.page.locator("section.card, .notice.warning").filter(visible=True).first).to_be_visible()
        expect(self.page.locator(".notice.working").filter(visible=True)).to_have_count(0)


@pytest.fixture
def dashboard(launch, browser):
    """`dashboard(*data, **query)` opens a tab. Console errors and outside requests fail the test."""
    faults = []
    context = browser.new_context(viewport={"width": 1440, "height": 1000})
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda failure: faults.append(failure.error.message))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))

    def refuse(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in ("localhost", "127.0.0.1", None), refuse)

    def open_tab(*data, address=None, **query):
        arguments = ("--args", *data) if data else ()
        address = address or launch("panel", "serve", "qedash", "--address", "127.0.0.1", *arguments)
        page = context.new_page()
        page.goto(f"{address}?{urlencode(query)}")
        return Dashboard(page)

    yield open_tab
    context.close()
    assert not faults
