"""`/design` and `/data` as a viewer uses them, checked against the engine."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import engine
from engine.chemistry.notation import read_formula
from engine.explore.design.limits import Range
from engine.explore.search import Query, search
from scripts.benchmarks.browser import settle
from tests.browser.actions import add_to_report, choose, download, enter, go, link_of

FLINT = {"refractive_index": (1.8, None), "density": (None, 4.5), "tg": (None, 600)}


def type_in(page, label, text, role="spinbutton"):
    enter(page.get_by_role(role, name=label), text)


def downloaded(page):
    return pd.read_csv(download(page.get_by_role("button", name="CSV")).path())


def click_point(page, key, legend):
    """Clicks the trace's highest point, and gives its index."""
    settle(page)
    index, x, y = page.locator(f".st-key-{key} [data-drawn]").evaluate(
        """(chart, name) => {
            const { x, y } = chart.data.find((trace) => trace.name === name);
            const index = y.indexOf(Math.max(...y)), box = chart.getBoundingClientRect();
            const { xaxis, yaxis } = chart._fullLayout;
            const along = (axis, values) => axis._offset + axis.l2p(values[index]);
            return [index, box.x + along(xaxis, x), box.y + along(yaxis, y)];
        }""",
        legend,
    )
    page.mouse.move(x, y)
    expect(page.locator(".hovertext")).to_be_visible()
    page.mouse.click(x, y)
    expect(page.locator(".card").first).to_be_visible()
    return index


def test_edit_the_brief_export_and_open_a_candidate(page, new_page, dashboard):
    page.goto(f"{dashboard}/design")
    expect(page.get_by_text("20 candidates meet the targets")).to_be_visible()
    expect(page.get_by_text("not a promise. Chemical durability is not predicted")).to_be_visible()
    type_in(page, "Glass transition (°C) max", "520")
    expect(page).to_have_url(re.compile("520"))
    choose(page, "Leave out", "Nb")
    expect(page).to_have_url(re.compile("ban=Nb"))
    page.keyboard.press("Escape")

    expected = engine.design(FLINT | {"tg": (None, 520)}, ban=link_of(page)["ban"])
    best = expected.iloc[0].filter(regex="^[A-Z]")
    assert downloaded(page)["tg_pred (°C)"].tolist() == pytest.approx(expected["tg_pred"].tolist(), rel=1e-5)
    colleague = new_page()
    colleague.goto(page.url)
    colleague.get_by_title("Open this glass").first.click()
    expect(colleague.locator(".card").first).to_be_visible()
    expect(colleague).to_have_url(re.compile(r"/\?.*glass="))
    assert read_formula(link_of(colleague)["glass"])[0] == pytest.approx(best[best > 0].to_dict())


def test_a_click_on_the_pareto_front_opens_that_glass(page, dashboard):
    page.goto(f"{dashboard}/design?targets=tg=:700&aim=max-refractive_index%3Bmin-density")
    expect(page.get_by_text("Pareto front", exact=True)).to_be_visible()
    row = click_point(page, "candidates-chart", "Candidates")
    expected = engine.design("tg<=700", maximise="refractive_index", minimise="density").iloc[row]
    expect(page).to_have_url(re.compile(r"/\?.*glass="))
    assert all(expected[name] == x for name, x in read_formula(link_of(page)["glass"])[0].items())


def test_a_search_near_the_current_glass_lists_it_above_the_candidates(page, dashboard):
    glass = "81SiO2-13B2O3-4Na2O-2Al2O3"
    page.goto(f"{dashboard}/design?basis=wt&glass={glass}&targets=cte=:3.5&aim=min-working_point&within=12")
    start, best = (float(page.locator(".found td:last-child b").nth(row).inner_text()) for row in (0, 1))
    expect(page.locator(".found .own")).to_contain_text("Starting glass")
    expected = engine.predict(glass, basis="wt", properties="working_point")["working_point_pred"].iloc[0]
    assert best < start == pytest.approx(expected, abs=5.1)
    expect(page.locator(".st-key-candidates-chart .legend")).to_contain_text("Starting glass")

    first = page.get_by_title("Open this glass").first
    name = first.inner_text()
    first.click()
    expect(page.locator(".card").first).to_be_visible()
    go(page, "Design")
    expect(first).to_have_text(name)
    page.get_by_role("button", name="Start from the current glass").click()
    expect(page.locator(".found .own")).not_to_contain_text("81SiO₂")


def test_impossible_bounds_and_unreachable_targets_are_named(page, dashboard):
    page.goto(f"{dashboard}/design?targets=tg=1000:&vary=B2O3=70:%3BNa2O=40:&among=listed")
    expect(page.get_by_role("alert")).to_contain_text("B2O3 70, Na2O 40")
    type_in(page, "Na₂O (mol%) min", "10")
    expect(page.get_by_text("blocks is Glass transition at least 1000 °C")).to_be_visible()
    expect(page.locator(".found .caution").first).to_have_text("misses")


def test_weigh_out_a_next_melt_and_the_current_glass(page, dashboard):
    page.goto(f"{dashboard}/design?basis=wt&glass=80SiO2-20Na2O&show=next")
    expect(page.locator(".found tbody tr")).to_have_count(4)
    page.get_by_role("button", name="Weigh", exact=True).nth(1).click()
    expect(page.get_by_text("Melt 2: ")).to_be_visible()
    choose(page, re.compile("Glass$"), "Current glass")
    expect(page).to_have_url(re.compile("weigh=current"))
    type_in(page, "Purity of Na2CO3", "95")
    expect(page).to_have_url(re.compile("purit[^&]*95"))
    type_in(page, "Glass to melt (g)", "500")
    expect(page.locator(".st-key-sheet")).to_contain_text("180.0")  # 100 g of Na2O × 1.710 / 0.95
    expect(page).to_have_url(re.compile("mass=500"))
    sheet = downloaded(page).set_index("raw_material")
    assert sheet["weigh (g)"].to_dict() == pytest.approx({"SiO2": 400, "Na2CO3": 180.01}, abs=0.01)
    assert set(sheet["glass"]) == {"Current glass: 80SiO2-20Na2O (wt%)"}

    page.get_by_role("spinbutton", name="Glass to melt (g)").fill("50")  # and no Enter
    with page.expect_download() as started:
        page.get_by_role("button", name="CSV").click()
    assert pd.read_csv(started.value.path())["weigh (g)"].tolist() == pytest.approx([40, 18], abs=0.01)

    add_to_report(page, "weighed")
    go(page, "Report")
    expect(page.locator("tr", has_text="Sodium carbonate")).to_contain_text("18.00")


def test_search_the_records_and_export_them(page, dashboard):
    page.goto(f"{dashboard}/data")
    choose(page, "Add a component", "GeO2")
    type_in(page, "GeO₂ (mol%) min", "60")
    expect(page).to_have_url(re.compile("GeO2%3D60"))
    type_in(page, "From year", "2005")
    count = len(search(Query(components={"GeO2": Range(60)}, years=Range(2005))))
    expect(page.get_by_test_id("stMetricValue")).to_have_text(f"{count:,}")
    expect(page.locator(".found tbody tr").first).to_contain_text("SciGlass table")
    expect(page).to_have_url(re.compile("from=2005"))
    records = downloaded(page)
    assert len(records) == count and records["credit"].str.contains("ODbL").all()

    type_in(page, "First author", "![x](nobody.png)<b>", "textbox")
    expect(page.get_by_test_id("stMetricValue")).to_have_text("0")
    expect(page.get_by_text("0 of the records have both")).to_be_visible()


def test_the_selection_chart_zooms_and_opens_a_glass(page, dashboard):
    page.goto(f"{dashboard}/design")
    expect(page.get_by_text("20 candidates meet the targets")).to_be_visible()
    go(page, "Data")
    page.get_by_text("Modulus against density").click()
    chart = page.locator(".st-key-selection [data-drawn]")
    expect(chart).to_contain_text("Young's modulus (GPa)")
    expect(chart.locator(".legend")).to_contain_text(re.compile("Silicate.*Candidates.*Current glass"))

    settle(page)
    note = page.get_by_text("of the records have both")
    before, box = note.inner_text(), chart.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + 0.4 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 0.6 * box["height"], steps=3)
    drawn = chart.get_attribute("data-drawn")
    page.mouse.up()
    expect(note).not_to_have_text(before)
    expect(chart).not_to_have_attribute("data-drawn", drawn)
    drawn = chart.get_attribute("data-drawn")
    page.get_by_role("button", name="Zoom out").click()
    expect(chart).not_to_have_attribute("data-drawn", drawn)
    expect(page.get_by_role("button", name="Zoom out")).to_be_disabled()
    expect(chart).to_contain_text("Tellurite")
    click_point(page, "selection", "Tellurite")
    expect(page).to_have_url(re.compile(r"/\?.*glass=.*TeO2"))
