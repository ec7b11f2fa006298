import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import panel as pn
import pytest
from bokeh.util.token import generate_jwt_token, generate_session_id
from playwright.sync_api import expect
from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

from qedash.app import access

HERE = {"Host": "localhost:5006"}


@pytest.mark.parametrize(
    ("remote_ip", "headers", "local"),
    [
        ("127.0.0.1", HERE, True),
        ("::1", {"Host": "[::1]:5006"}, True),
        ("::ffff:127.0.0.1", {"Host": "127.0.0.1:5006", "Origin": "http://127.0.0.1:5006"}, True),
        ("192.0.2.7", HERE, False),
        ("::ffff:192.0.2.7", HERE, False),
        ("127.0.0.1", {"Host": "qe.example.org"}, False),
        ("127.0.0.1", {"Host": "localhost.example.org"}, False),
        ("127.0.0.1", {}, False),
        ("127.0.0.1", HERE | {"X-Forwarded-For": "127.0.0.1"}, False),
        ("127.0.0.1", HERE | {"forwarded": "for=192.0.2.7"}, False),
        ("127.0.0.1", HERE | {"Origin": "https://qe.example.org"}, False),
        ("127.0.0.1", HERE | {"Origin": "null"}, False),
    ],
)
def test_only_requests_from_and_for_this_computer_are_local(remote_ip, headers, local):
    assert access.is_local(remote_ip, headers) is local


@pytest.mark.parametrize(
    ("basic_auth", "user", "allowed"),
    [("secret", "ana", True), ("secret", None, False), ("secret", "guest", False), (None, "ana", False)],
)
def test_a_remote_request_needs_a_login(monkeypatch, basic_auth, user, allowed):
    request = SimpleNamespace(remote_ip="192.0.2.7", headers={"Host": "qe.example.org"})
    document = SimpleNamespace(session_context=SimpleNamespace(request=request))
    monkeypatch.setattr(pn, "state", SimpleNamespace(user=user, curdoc=document, cookies={"user": "signed"}))
    monkeypatch.setattr(pn, "config", SimpleNamespace(basic_auth=basic_auth, oauth_provider=None))
    assert access.is_allowed() is allowed


def fetch(url, headers):
    try:
        with build_opener(ProxyHandler({})).open(Request(url, headers=headers)) as response:
            return response.status, response.read().decode()
    except HTTPError as refusal:
        return refusal.code, refusal.read().decode()


def websocket_status(address, headers):
    async def connect():
        request = HTTPRequest(f"{address.replace('http', 'ws', 1)}/ws", headers=headers)
        token = generate_jwt_token(generate_session_id())
        try:
            connection = await websocket_connect(request, subprotocols=["bokeh", token])
        except HTTPClientError as refusal:
            return refusal.code
        await connection.read_message()
        connection.close()
        return 101

    with ThreadPoolExecutor() as pool:  # Playwright may already have an event loop in this thread
        return pool.submit(asyncio.run, connect()).result()


@pytest.fixture(params=["panel", "qedash"])
def address(request, launch):
    if request.param == "qedash":
        return launch("qedash", "serve")
    return launch("panel", "serve", "qedash", "--address", "127.0.0.1")


@pytest.mark.parametrize("headers", [{"X-Forwarded-For": "192.0.2.7"}, {"Host": "qe.example.org"}])
def test_the_server_refuses_page_script_and_websocket(address, headers):
    status, page = fetch(address, headers)
    assert status == 403
    assert "--basic-auth" in page
    assert fetch(f"{address}/autoload.js?bokeh-autoload-element=1", headers)[0] == 403
    assert websocket_status(address, headers) == 403


def test_qedash_serve_answers_under_both_loopback_names(launch):
    address = launch("qedash", "serve")
    for host in ("localhost", "127.0.0.1"):
        assert "Starting…" in fetch(address, {"Host": host})[1]
        assert websocket_status(address, {"Origin": f"http://{host}:{urlsplit(address).port}"}) == 101


def log_in(tab, user):
    tab.page.get_by_label("Username").fill(user)
    tab.page.get_by_label("Password").fill("open sesame")
    tab.click("Log in")
    expect(tab.page.locator("#corpus")).to_contain_text("rows")


def test_the_login_needs_nothing_from_outside_and_logging_out_ends_the_open_tabs(dashboard, launch, browser):
    login = ("--basic-auth", "open sesame", "--cookie-secret", "for this test alone")
    address = launch("panel", "serve", "qedash", "--address", "127.0.0.1", *login)
    first = dashboard(address=address, view="data", features="quest17", inducing=20)
    log_in(first, "ana")
    second = dashboard(address=address, view="data", features="quest17", inducing=20)
    second.card("How much work")
    with browser.new_context() as elsewhere:
        colleague = type(first)(elsewhere.new_page())
        colleague.page.goto(first.page.url)
        log_in(colleague, "bo")
        cookies = "; ".join(f"{c['name']}={c['value']}" for c in first.page.context.cookies())
        assert fetch(address, {"Cookie": cookies})[0] == 200

        first.page.get_by_role("link", name="Log out").click()
        expect(first.page.get_by_text("Signed out")).to_be_visible()
        expect(second.page.get_by_label("Password")).to_be_visible()
        assert fetch(address, {"Cookie": cookies})[0] == 403
        colleague.open("Segments")
        colleague.card("Which words")
    first.page.goto(address)
    log_in(first, "ana")
