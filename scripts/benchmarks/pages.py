"""The pages' speed in a real browser, each beside a plain Streamlit baseline or beside `/`."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page

from dashboard.app import PAGES
from scripts.benchmarks.browser import STREAMLIT_RUN, chromium, drag, running_server
from scripts.benchmarks.rows import Row

_BASELINE = Path(__file__).with_name("baseline_app.py")
_BASELINE_FLAGS = (
    "--server.address=127.0.0.1",
    "--browser.gatherUsageStats=false",
    "--server.fileWatcherType=none",
)
_SYSTEMS = ("MgO", "SrO", "CaO", "BaO", "PbO", "ZnO")
_DRAG_SECONDS = 3.0

# Times, inside the browser, from the last key press to the frame after an element's markup changes.
_WATCH = """selector => {
  const find = (root) => root.querySelector(selector) ??
    [...root.querySelectorAll("*")].map((node) => node.shadowRoot && find(node.shadowRoot)).find(Boolean);
  window.delays = [];
  addEventListener("keydown", () => (window.pressed = performance.now()), true);
  const watched = find(document);
  let before = watched.textContent;
  new MutationObserver(() => {
    if (watched.textContent === before || !watched.textContent.includes(window.awaited ?? "")) return;
    before = watched.textContent;
    requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - window.pressed)));
  }).observe(watched, { subtree: true, childList: true, characterData: true });
}"""
_IDLE = '[data-test-script-state="notRunning"]'
# A page whose study the bundle lacks ends in a message, not in a chart.
_OPENED = f"""() => document.querySelector('{_IDLE} :is([data-drawn], .problem:not(:empty))')
  && !document.querySelector('[role="img"].root:not([data-drawn])') && performance.now()"""


@contextmanager
def _opened(browser: Browser, address: str, ready: str) -> Iterator[Page]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.goto(address)
        page.wait_for_selector(ready, timeout=60_000)
        yield page


def _median_delay(page: Page, watched: str, actions: list[Callable[[], None]]) -> float:
    """In ms. The first action warms up and is not counted."""
    page.evaluate(_WATCH, watched)
    delays = []
    for action in actions:
        page.wait_for_timeout(700)
        page.wait_for_selector(_IDLE)
        page.evaluate("delays.length = 0")
        action()
        page.wait_for_function("() => delays.length", polling=20)
        delays.append(page.evaluate("delays[0]"))
    return statistics.median(delays[1:])


def _slider_rows(browser: Browser, ours: str, baseline: str) -> list[Row]:
    with _opened(browser, baseline, '[data-testid="stMetric"]') as page:
        native = page.get_by_role("slider").first
        theirs = _median_delay(page, '[data-testid="stMetric"]', [lambda: native.press("ArrowRight")] * 10)
    with _opened(browser, ours, "[data-drawn]") as page:
        slider = page.get_by_label("Na2O slider")
        delay = _median_delay(page, ".root:has(.headline)", [lambda: slider.press("ArrowRight")] * 10)
        drag(page, slider, 0.14, 0.15)
        box = slider.bounding_box()
        assert box is not None
        page.evaluate("delays.length = 0")
        start = time.perf_counter()
        while (elapsed := time.perf_counter() - start) < _DRAG_SECONDS:
            page.mouse.move(box["x"] + box["width"] * (0.2 + 0.7 * elapsed / _DRAG_SECONDS), box["y"] + 10)
        rate = page.evaluate("delays.length") / elapsed
    measured = (
        f"{delay:.0f} ms; native sliders with constant metrics {theirs:.0f} ms ({delay / theirs:.2f} times)"
    )
    return [
        Row("Slider to painted numbers", measured, "within 1.5 times", delay <= 1.5 * theirs),
        Row("Updates in a drag", f"{rate:.0f} a second", "10 a second", rate >= 10),
    ]


def _new_system_delay(browser: Browser, address: str, watched: str) -> float:
    with _opened(browser, address, f"{watched} .ternary") as page:
        box = page.get_by_role("combobox", name="Left")

        def request(component: str) -> Callable[[], None]:
            def act() -> None:
                page.evaluate("label => (window.awaited = label)", component)
                box.fill(component)
                page.wait_for_timeout(200)
                box.press("Enter")

            return act

        return _median_delay(page, watched, [request(component) for component in _SYSTEMS])


def _ternary_row(browser: Browser, ours: str, baseline: str) -> Row:
    theirs = _new_system_delay(browser, f"{baseline}/?job=ternary", ".st-key-map")
    delay = _new_system_delay(browser, f"{ours}/ternary", ".st-key-uncertainty")
    measured = (
        f"{delay:.0f} ms for two maps with prediction; one `create_ternary_contour` map of ready values "
        f"{theirs:.0f} ms ({theirs / delay:.1f} times faster)"
    )
    return Row(
        "Ternary of a new system, request to painted map", measured, "2 times faster", theirs >= 2 * delay
    )


def _opening_row(browser: Browser, ours: str, paths: list[str]) -> Row:
    with _opened(browser, ours, "[data-drawn]") as page:

        def opening(path: str) -> float:
            page.goto(f"{ours}/{path}", wait_until="commit")
            return page.wait_for_function(_OPENED).json_value() / 1000

        seconds = {path: min(opening(path) for _ in range(2)) for path in ["", *paths]}
    slowest = max(paths, key=seconds.__getitem__)
    ratio = seconds[slowest] / seconds[""]
    measured = f"slowest `/{slowest}` {seconds[slowest]:.2f} s; `/` {seconds['']:.2f} s ({ratio:.2f} times)"
    return Row("Opening any page on a warm server", measured, "within 2 times", ratio <= 2)


def run() -> list[Row]:
    with (
        running_server() as ours,
        running_server((*STREAMLIT_RUN, str(_BASELINE), *_BASELINE_FLAGS)) as baseline,
        chromium() as browser,
    ):
        return [
            *_slider_rows(browser, ours, baseline),
            _ternary_row(browser, ours, baseline),
            _opening_row(browser, ours, [path for section in PAGES.values() for path in section if path]),
        ]
