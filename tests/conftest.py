"""Fixtures for tests that use the dashboard in a real browser."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from scripts.benchmarks.browser import CHROMIUM_NAMES, LAUNCHER, chromium, running_server


@pytest.fixture(scope="session")
def browser():
    if not any(map(shutil.which, CHROMIUM_NAMES)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need Chromium on PATH.")
    expect.set_options(timeout=30_000)
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def dashboard():
    """The address of a server with default settings, which all tests share."""
    with running_server() as address:
        yield address


@pytest.fixture
def start_dashboard():
    """Starts a server of the test's own: `start_dashboard("--bundle", folder, env={...})`."""
    with ExitStack() as servers:

        def start(*arguments, command=LAUNCHER, **options):
            return servers.enter_context(running_server([*command, *map(str, arguments)], **options))

        yield start


@pytest.fixture
def new_page(browser):
    """Opens a page for a new viewer. A script error, or a request to another host, fails the test."""
    faults = []

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:")):
            faults.append(f"Request to {request.url}")

    def check_message(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with ExitStack() as contexts:

        def open_page(**options):
            context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
            page = contexts.enter_context(context).new_page()
            page.on("request", check_request)
            page.on("console", check_message)
            page.on("pageerror", lambda error: faults.append(str(error)))
            return page

        yield open_page
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
