"""What a viewer does. Each waits for the page to settle, since a run replaces and moves its controls."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from scripts.benchmarks.browser import settle


def link_of(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def card(page, key, part=""):
    return page.locator(f'.card[data-property="{key}"] {part}')


def enter(control, text):
    settle(control.page)
    control.fill(text)
    control.press("Enter")


def choose(page, label, text):
    """Type into a list's box, and take the first match."""
    settle(page)
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(text)
    expect(page.get_by_role("option").first).to_be_visible()
    box.press("Enter")


def go(page, title):
    page.get_by_role("link", name=title, exact=True).click()
    expect(page).to_have_title(re.compile(f"^{title} "))
    settle(page)


def upload(page, text):
    settle(page)  # a used box stays until the run ends
    file = {"name": "melts.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)


def download(button):
    settle(button.page)
    with button.page.expect_download() as started:
        button.press("Enter")
    return started.value


def export(page, key, choice):
    """The content of one of a chart's or a table's downloads."""
    owner = page.locator(f".st-key-{key}")
    settle(page)
    owner.get_by_title("Download").press("Enter")
    return download(owner.get_by_role("button", name=choice, exact=True)).path().read_bytes()


def add_to_report(page, key):
    owner = page.locator(f".st-key-{key}")
    settle(page)
    owner.get_by_title("Add to report").press("Enter")
    expect(owner.get_by_role("status")).to_contain_text("Added to the report")


def ternary_position(page, key, weights):
    """Where the mixture of the top, left and right corners lies in the window."""
    settle(page)
    triangle = page.locator(f".st-key-{key} [data-drawn] .ternary .plotbg path")
    box = triangle.evaluate("triangle => triangle.getBoundingClientRect().toJSON()")
    top, _, right = weights
    return box["x"] + (right + top / 2) * box["width"], box["y"] + (1 - top) * box["height"]
