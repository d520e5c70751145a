"""Real servers with private data, signed in to in a real browser."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from dashboard.app import PAGES
from dashboard.widgets.chart import PLOTLY_SCRIPT
from engine.data.glasses import CREDIT
from scripts.benchmarks.browser import LAUNCHER, STREAMLIT_RUN, free_port, running_server, settle
from tests.browser.test_server import CHECKOUT, WEBSOCKET, answer

LINK = "?v=1&basis=wt&glass=60SiO2-25PbO-15K2O"


def sign_in(page, link, email="viewer@example.org"):
    page.goto(link)
    page.get_by_label("Email").fill(email)
    page.get_by_role("button", name="Continue").click()


def assert_shows_the_link(page):
    expect(page.get_by_label("PbO in wt%")).to_have_value("25.00")
    expect(page.locator("[data-drawn]").first).to_be_attached()
    settle(page)  # the address is written last
    assert parse_qs(LINK[1:]).items() <= parse_qs(urlsplit(page.url).query).items()


def upload_and_download(page, url, table):
    """Returns the download's address."""
    page.goto(f"{url}/files")
    page.locator("input[type=file]").set_input_files(table)
    expect(page.get_by_role("heading", name="2 glasses predicted")).to_be_visible()
    settle(page)
    with page.expect_download() as started:
        page.get_by_role("button", name="CSV").first.click()
    assert "density_pred" in started.value.path().read_text("utf-8-sig")
    return started.value.url


def test_sign_in_covers_everything_and_only_the_provider_is_contacted(
    new_page, provider, measurements, start_dashboard, tmp_path
):
    port, attempts = free_port(), tmp_path / "attempts.txt"
    watched = (sys.executable, Path(__file__).with_name("watched.py"), attempts, str(provider.server_port))
    url = start_dashboard(
        *("--host", "0.0.0.0", "--measurements", measurements),
        command=watched,
        env=provider.settings(f"http://127.0.0.1:{port}"),
        port=port,
    )
    stranger, page = new_page(), new_page()
    sign_in(stranger, f"{url}/{LINK}", "other@example.com")
    expect(stranger.get_by_text("other@example.com is not on this dashboard's list")).to_be_visible()
    sign_in(page, f"{url}/{LINK}")
    assert_shows_the_link(page)
    download = urlsplit(upload_and_download(page, url, measurements)).path

    for path in ("/", download, "/_stcore/metrics", "/_stcore/host-config", f"/{PLOTLY_SCRIPT}"):
        assert (page.request.get(url + path).status, stranger.request.get(url + path).status) == (200, 401)
    assert stranger.request.put(f"{url}/_stcore/upload_file/a/b").status == 401
    assert stranger.request.post(f"{url}/_stcore/agent/interact").status == 401
    assert stranger.request.get(f"{url}/_stcore/health").status == 200
    assert answer(url, "/_stcore/stream", **WEBSOCKET).status == 403
    # Streamlit alone would now ask another host for this machine's public address.
    cookie = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in page.context.cookies())
    for origin, status in ((url, 101), ("http://elsewhere.invalid", 403)):
        assert answer(url, "/_stcore/stream", Cookie=cookie, Origin=origin, **WEBSOCKET).status == status

    for section in PAGES.values():
        for path, (title, _) in section.items():
            page.goto(f"{url}/{path}")
            expect(page).to_have_title(re.compile(title))
            expect(page.get_by_text(CREDIT).last).to_be_attached()  # it ends every page
    page.get_by_role("link", name="Sign out").click()
    expect(page.get_by_text("You are signed out.")).to_be_visible()
    assert page.request.get(f"{url}/").status == 401
    assert set(attempts.read_text().splitlines()) == {str(provider.server_address)}


@pytest.mark.parametrize(
    "command",
    [
        (*LAUNCHER, "--host", "0.0.0.0"),
        (*STREAMLIT_RUN, CHECKOUT / "dashboard" / "app.py", "--server.address=0.0.0.0"),
    ],
)
def test_private_data_without_sign_in_stops_the_start(command, measurements):
    settings = {"GLASSATLAS_MEASUREMENTS": str(measurements), "STREAMLIT_SERVER_PORT": "0"}
    ended = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=90)
    assert ended.returncode != 0
    assert "until sign-in is configured" in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.fixture
def nginx(tmp_path):
    """Runs the docs' configuration. Yields its address, the replicas' ports, and a log of who answered."""
    program = shutil.which("nginx", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This test needs nginx.")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run(["openssl", *certificate.split()], cwd=tmp_path, capture_output=True, check=True)
    front, *replicas = (free_port() for _ in range(3))
    (site,) = re.findall(r"(?s)```nginx\n(.*?)```", (CHECKOUT / "docs" / "hosting.md").read_text("utf-8"))
    ours = {
        "listen 443": f"listen 127.0.0.1:{front}",
        ":8501;": f":{replicas[0]};",
        ":8502;": f":{replicas[1]};",
        "glass.example.org": "127.0.0.1",
        "/etc/ssl/glass-atlas": str(tmp_path),
    }
    for theirs, text in ours.items():
        assert theirs in site
        site = site.replace(theirs, text)
    scratch = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    log = "log_format who '$cookie_glassatlas_replica $upstream_addr'; access_log answered.log who;"
    main = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
    (tmp_path / "nginx.conf").write_text(f"{main} http {{ {scratch} {log}\n{site} }}")
    with subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf"]) as process:
        try:
            while not (tmp_path / "nginx.pid").exists():
                assert process.poll() is None
                time.sleep(0.05)
            yield f"https://127.0.0.1:{front}/atlas", replicas, tmp_path / "answered.log"
        finally:
            process.kill()


def test_two_replicas_behind_nginx_under_a_sub_path(nginx, browser, provider, measurements):
    url, ports, log = nginx

    def replica(port):
        command = (*LAUNCHER, "--measurements", measurements)
        return running_server(command, env=provider.settings(url), port=port)

    with browser.new_context(ignore_https_errors=True) as context, ExitStack() as stack:
        servers = {port: stack.enter_context(ExitStack()) for port in ports}
        addresses = [servers[port].enter_context(replica(port)) for port in ports]
        assert answer(addresses[0], "/_stcore/health").status == 200
        page = context.new_page()
        sign_in(page, f"{url}/{LINK}")
        assert_shows_the_link(page)
        upload_and_download(page, url, measurements)
        cookies = {cookie["name"]: cookie for cookie in context.cookies()}
        assert all(cookie["secure"] and cookie["sameSite"] == "Lax" for cookie in cookies.values())
        assert cookies["glassatlas_session"]["httpOnly"]

        # A first chart after a change of page finds its script under the sub-path too.
        page.goto(f"{url}/report{LINK}")
        page.get_by_role("link", name="Glass", exact=True).click()
        assert_shows_the_link(page)
        assert page.url.startswith(f"{url}/")

        browser_id = cookies["glassatlas_replica"]["value"]
        (port,) = set(re.findall(rf"{browser_id} 127.0.0.1:(\d+)", log.read_text()))
        servers[int(port)].close()
        page.reload()
        assert_shows_the_link(page)
