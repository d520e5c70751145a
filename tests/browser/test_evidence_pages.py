import re

import pytest
from playwright.sync_api import expect

from engine.bundle import load_bundle
from engine.data.families import ALL_OXIDES
from scripts.benchmarks.browser import settle
from tests.browser.actions import download


def test_accuracy_shows_the_bundles_errors_for_the_chosen_split(page, dashboard):
    errors = load_bundle().table("accuracy.errors").set_index(["split", "family", "property", "model"])["mae"]
    page.goto(f"{dashboard}/accuracy")
    expect(page.locator("[data-drawn]")).to_have_count(3)
    cell = page.locator(".st-key-errors tr", has_text="Glass transition").locator("td").nth(1)
    expect(cell).to_contain_text(f"{errors['new-publication', ALL_OXIDES, 'tg', 'atlas']:.1f}")
    expect(page.locator(".st-key-expectations")).to_contain_text("Half of all new glasses come within")
    expect(page.locator(".st-key-glassnet")).to_contain_text("GlassNet")

    page.get_by_text("Random glasses").click()
    expect(cell).to_contain_text(f"{errors['random', ALL_OXIDES, 'tg', 'atlas']:.1f}")
    expect(page).to_have_url(re.compile("split=random"))


@pytest.mark.parametrize("choices", ["family=Chalcogenide&property=working_point", "property=heat_capacity"])
def test_accuracy_opens_where_few_glasses_were_held_out(page, dashboard, choices):
    page.goto(f"{dashboard}/accuracy?{choices}")
    expect(page.locator(".st-key-coverage")).to_contain_text(ALL_OXIDES)
    expect(page.get_by_role("alert")).not_to_be_visible()


def test_a_click_on_the_funnel_lists_what_that_step_removed(page, dashboard):
    page.goto(f"{dashboard}/cleaning")
    settle(page)
    bar = page.locator(".st-key-funnel [data-drawn] .bars .point").nth(2)
    bar.hover(force=True)
    bar.click(force=True)
    expect(page.get_by_role("heading", name="Outside the physical range")).to_be_visible()
    removed = download(page.locator(".st-key-download-removed-csv").get_by_role("button")).path()
    assert ",4122," in removed.read_text("utf-8").replace("\n", ",")  # SciGlass's wildest density
