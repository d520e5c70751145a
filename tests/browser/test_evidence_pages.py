import re

import pytest
from playwright.sync_api import expect

from engine.bundle import Part, load_bundle, write_bundle
from engine.data.families import ALL_OXIDES
from scripts.benchmarks.browser import settle
from tests.browser.actions import choose, download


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


def last_count(page):
    return page.locator(".st-key-counts tbody tr").last.locator("td").nth(1)


def test_each_study_has_its_own_account_of_cleaning(page, dashboard):
    page.goto(f"{dashboard}/cleaning?property=abbe_number")
    key = "youngs_modulus"  # the first that the extrapolation study has
    for label in ("Extrapolation", "Uncertainty"):
        counts = load_bundle().table(f"{label.lower()}.cleaning_counts").set_index("property").loc[key]
        choose(page, "Cleaned for", label)
        expect(last_count(page)).to_have_text(f"{counts['samples'].iloc[-1]:,}")
        expect(page.get_by_text("The paper's data differ")).to_have_count(int("paper_samples" in counts))
        expect(page.get_by_role("alert")).not_to_be_visible()
    kept = load_bundle().table("uncertainty.selection").set_index("property").loc[key, "kept"]
    expect(page.get_by_role("heading", name=f"keeps {kept.sum()} components")).to_be_visible()
    expect(page.locator(".st-key-selection .scatterlayer .point")).to_have_count(len(kept))


def test_a_bundle_of_one_study_shows_it_and_names_what_it_lacks(page, start_dashboard, tmp_path):
    shipped = load_bundle()
    tables = {
        name: shipped.table(f"extrapolation.{name}") for name in ("cleaning_counts", "cleaning_removed")
    }
    informed = Part(shipped.manifest["parts"]["informed"], shipped.arrays("informed"))
    write_bundle(tmp_path / "bundle", {"informed": informed, "extrapolation": Part({}, tables=tables)})
    address = start_dashboard("--bundle", tmp_path / "bundle")
    page.goto(f"{address}/cleaning?model=informed&property=tg")
    counts = tables["cleaning_counts"].set_index("property").loc["tg"]
    expect(last_count(page)).to_have_text(f"{counts['samples'].iloc[-1]:,}")
    expect(page.locator(".st-key-removed")).to_contain_text("Published")
    page.goto(f"{address}/accuracy?model=informed")
    expect(page.get_by_role("alert")).to_contain_text("glassatlas train accuracy")
