"""The server's safe defaults, and the ways to start it."""

import os
import re
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from scripts.benchmarks.browser import LAUNCHER, STREAMLIT_RUN, free_port, running_server

CHECKOUT = Path(__file__).parents[2]
WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    "Sec-WebSocket-Protocol": "streamlit",
}


def answer(address, path="/", **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=30)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    connection.close()
    return response


def test_pages_may_load_from_this_server_alone(dashboard):
    assert "default-src 'self';" in answer(dashboard).headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("path", "upgrade", "accepted"), [("/", {}, 200), ("/_stcore/stream", WEBSOCKET, 101)]
)
def test_other_host_names_and_origins_are_refused(dashboard, path, upgrade, accepted):
    assert answer(dashboard, path, Origin=dashboard, **upgrade).status == accepted
    assert answer(dashboard, path, Host="localhost", **upgrade).status == accepted
    for header in ({"Host": "elsewhere.invalid"}, {"Origin": "http://localhost:1"}, {"Origin": "null"}):
        assert answer(dashboard, path, **header, **upgrade).status == 403


def test_the_defaults_are_private(tmp_path):
    show = "from streamlit import config as c; c._main_script_path = {!r}; print(*map(c.get_option, {!r}))"
    options = ["server.address", "browser.gatherUsageStats", "client.showErrorDetails"]
    code = show.format(str(CHECKOUT / "dashboard" / "server.py"), options)
    shown = subprocess.run(
        [LAUNCHER[0], "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert shown.stdout.split() == ["127.0.0.1", "False", "none"]


def test_streamlit_run_serves_charts_under_a_sub_path(page, start_dashboard):
    command = (*STREAMLIT_RUN, CHECKOUT / "dashboard" / "app.py")
    address = start_dashboard("--server.baseUrlPath=glass/atlas", command=command)
    response = page.goto(f"{address}/glass/atlas/curves")
    expect(page.locator("[data-drawn] .annotation")).to_have_count(9)
    assert "content-security-policy" in response.headers


@pytest.mark.parametrize("command", [LAUNCHER, (*STREAMLIT_RUN, CHECKOUT / "dashboard" / "server.py")])
def test_a_damaged_bundle_stops_the_start(tmp_path, command):
    (tmp_path / "manifest.json").write_text("{")
    settings = {"GLASSATLAS_BUNDLE": str(tmp_path), "STREAMLIT_SERVER_PORT": "0"}
    ended = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=90)
    assert ended.returncode != 0
    assert "manifest.json is damaged" in ended.stderr
    assert "Traceback" not in ended.stderr


def test_reloading_after_a_restart_brings_back_the_view(page):
    port, cards = free_port(), page.locator(".headline")
    with running_server(port=port) as address:
        page.goto(f"{address}/?basis=wt&glass=60SiO2-25PbO-15K2O")
        page.get_by_label("Lock K2O").click()
        page.get_by_label("PbO in wt%").fill("31")
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile("glass=54SiO2-31PbO-15K2O"))
        expect(cards).to_contain_text("54SiO₂-31PbO")
        before = cards.text_content()
    with running_server(port=port):
        page.reload()
        expect(cards).to_have_text(before)
        expect(page.get_by_label("Lock K2O")).to_have_attribute("aria-pressed", "true")
