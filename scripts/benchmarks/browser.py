"""A dashboard on a free loopback port and a headless Chromium, for benchmarks and browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
LAUNCHER = (sys.executable, "-m", "dashboard.launch")
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run")
_START_SECONDS = 90
# The script has ended, each element's code has loaded, and each chart is drawn.
_SETTLED = """() => document.fonts.status === "loaded"
  && document.querySelector('[data-test-script-state="notRunning"] .plain')
  && !document.querySelector('[data-testid="stSkeleton"], [role="img"].root:not([data-drawn])')"""


@contextmanager
def chromium() -> Iterator[Browser]:
    path = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


def _answers(port: int) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=_START_SECONDS)
    try:
        connection.request("GET", "/_stcore/health")
        connection.getresponse()
    except OSError:
        return False
    finally:
        connection.close()
    return True


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server_process(
    command: Sequence[str] = LAUNCHER,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    port: int | None = None,
) -> Iterator[tuple[str, int]]:
    """Runs a command that starts Streamlit, and yields its address and process id once it answers."""
    port = port or free_port()
    settings = {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true", **(env or {})}
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen(command, env=os.environ | settings, cwd=cwd, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _answers(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"The server did not start:\n{log.read()}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", server.pid
        finally:
            server.kill()
            server.wait()
            log.seek(0)
            if "Traceback" in (written := log.read()):  # viewers are shown none
                print(written, file=sys.stderr)


@contextmanager
def running_server(command: Sequence[str] = LAUNCHER, **options: Any) -> Iterator[str]:
    with server_process(command, **options) as (address, _):
        yield address


def settle(page: Page) -> None:
    """Wait before measuring a position: Streamlit loads each kind of element, and our styles, on its own."""
    page.wait_for_function(_SETTLED)


def drag(page: Page, slider: Locator, start: float, end: float, steps: int = 5) -> None:
    """Press at one share of a slider's length and move to another. The button stays down."""
    settle(page)
    slider.hover()  # which waits until it stands still
    left, middle, width = slider.evaluate(
        "slider => { const box = slider.getBoundingClientRect(); "
        "return [box.x + 10, box.y + box.height / 2, box.width - 20] }"
    )
    page.mouse.move(left + start * width, middle)
    page.mouse.down()
    page.mouse.move(left + end * width, middle, steps=steps)
