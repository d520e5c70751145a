"""Exports, the report, links, presentation mode and `/compare`, as a viewer uses them."""

import io
import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from pptx import Presentation

import engine
from dashboard.figures.style import paper_theme
from engine.bundle import load_bundle
from engine.data.glasses import CREDIT
from scripts.benchmarks.browser import running_server, settle
from tests.browser.actions import add_to_report, choose, download, enter, export, go, upload

GLASS = "70SiO2-20Na2O-10CaO"
SODA_LIME = f"?v=1&basis=mol&glass={GLASS}"
AWKWARD = '=1+1 <img src="a.png"> ![a](a.png) </script>'


def saved(page, label):
    return download(page.get_by_role("button", name=label)).path().read_bytes()


def expect_titles(page, *titles):
    for number, title in enumerate(titles, 1):
        expect(page.get_by_label(f"Title of item {number}").first).to_have_value(title)
    expect(page.get_by_label("Title of item")).to_have_count(len(titles))


def test_a_dark_chart_leaves_in_paper_colours_with_its_numbers(new_page, dashboard):
    page = new_page(color_scheme="dark")
    page.goto(f"{dashboard}/ternary{SODA_LIME}&property=density")
    png = Image.open(io.BytesIO(export(page, "value", "PNG, 300 dpi")))
    assert png.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert png.size == (2100, 1800)
    assert png.convert("RGBA").getpixel((2, 2)) == (255, 255, 255, 255)

    svg = export(page, "value", "SVG").decode()
    assert "var(" not in svg
    assert "Density (g/cm³)" in "".join(ElementTree.fromstring(svg).itertext())
    assert "rgb({}, {}, {})".format(*bytes.fromhex(paper_theme()["--st-text-color"][1:])) in svg
    assert export(page, "uncertainty", "PDF for print").startswith(b"%PDF")
    page.keyboard.press("Shift+Tab")  # the focus has come back from the menu, and is free to move on
    expect(page.locator(".st-key-uncertainty").get_by_title("Add to report")).to_be_focused()

    table = pd.read_csv(io.BytesIO(export(page, "value", "CSV")))
    predicted = table[table["source"] == "predicted"]
    row = predicted.set_index(["SiO2 (mol%)", "Na2O (mol%)", "B2O3 (mol%)"]).sort_index().loc[60, 25, 15]
    expected = engine.predict("60SiO2-25Na2O-15B2O3", basis="mol")["density_pred"].iloc[0]
    assert (len(predicted), row["density_pred (g/cm³)"]) == (5151, pytest.approx(expected, abs=1e-4))
    assert table["density_measured (g/cm³)"].count() == len(table) - 5151 > 100


def test_the_report_is_arranged_and_leaves_as_a_deck_and_a_page(page, new_page, dashboard):
    page.goto(f"{dashboard}/{SODA_LIME}")
    density = page.locator('[data-property="density"] .value').inner_text()
    for key in ("main-cards", "effects", "viscosity"):
        add_to_report(page, key)
    go(page, "Report")
    expect_titles(page, re.compile("^Properties of 70SiO₂"), re.compile("^What"), re.compile("^Viscosity"))
    page.get_by_role("button", name="Remove").nth(1).click()
    expect_titles(page, re.compile("^Properties"), re.compile("^Viscosity"))
    page.get_by_role("button", name="Up").last.click()
    expect_titles(page, re.compile("^Viscosity"), re.compile("^Properties"))
    enter(page.get_by_label("Title of item 1"), AWKWARD)
    expect(page.get_by_role("img", name=AWKWARD)).to_be_visible()

    deck = Presentation(io.BytesIO(saved(page, "PowerPoint")))
    _, figure, cards = deck.slides
    assert figure.shapes.title.text == AWKWARD
    assert figure.shapes[-1].image.size == (2240, 1152)
    assert [cell.text for cell in cards.shapes[-1].table.rows[1].cells][:3] == ["Density", density, "g/cm³"]
    origin = ("70SiO₂-20Na₂O-10CaO (mol%)", "Model atlas", load_bundle().version, CREDIT)
    for slide in (figure, cards):
        assert all(part in slide.shapes[1].text for part in origin)

    html = saved(page, "HTML").decode()
    reader = new_page(offline=True)
    reader.set_content(html)
    expect(reader.get_by_role("heading", level=2).first).to_have_text(AWKWARD)
    expect(reader.get_by_role("cell", name=density, exact=True)).to_be_visible()
    reader.locator(".scatterlayer .point").first.hover(force=True)
    expect(reader.locator(".hovertext")).to_contain_text("at log viscosity")
    assert all(part in reader.locator("section").first.inner_text() for part in origin)

    other = new_page()
    other.goto(page.url)
    expect(other.get_by_text("Your report is empty")).to_be_visible()


def test_after_a_restart_a_reload_brings_back_the_view_and_the_report(page):
    with running_server() as address:
        page.goto(f"{address}/compare{SODA_LIME}")
        choose(page, "Glasses", "60SiO2-40PbO wt%")
        expect(page).to_have_url(re.compile("PbO"))
        page.keyboard.press("Escape")
        add_to_report(page, "compared")
        page.get_by_role("button", name="Present").click()
        expect(page).to_have_url(re.compile("present=1"))
        settle(page)
        link, table = page.url, page.locator("table").inner_text()
    with running_server(port=urlsplit(address).port):
        page.reload()
        expect(page.locator("table")).to_have_text(table, use_inner_text=True)
        assert page.url == link
        page.get_by_role("button", name="Leave").click()
        go(page, "Report")
        expect_titles(page, "Properties side by side")
        page.reload()
        expect_titles(page, "Properties side by side")


def test_compare_matches_the_engine_and_refuses_a_bad_formula(page, dashboard):
    page.goto(
        f"{dashboard}/compare{SODA_LIME}&property=tg&glasses=Current glass;60SiO2-40PbO wt%25;Na2O mol%25"
    )
    table = pd.read_csv(io.BytesIO(export(page, "compared", "CSV")))
    glasses = ((GLASS, "mol"), ("60SiO2-40PbO", "wt"), ("Na2O", "mol"))
    expected = [engine.predict(glass, basis=basis)["tg_high"].iloc[0] for glass, basis in glasses]
    assert table["tg_high (°C)"].tolist() == pytest.approx(expected, abs=0.01)
    expect(page.locator("td.guess")).to_have_count(1)
    choose(page, "Glasses", "75Si02-25Na2O")
    expect(page.locator(".problem")).to_contain_text(re.compile("75Si02-25Na2O.*Did you mean SiO2"))
    expect(page.locator("tbody td")).to_have_count(3)


def test_presenting_hides_controls_and_enlarges_type_across_pages(page, dashboard):
    page.goto(f"{dashboard}/{SODA_LIME}")
    page.get_by_role("button", name="Present").press("Enter")
    expect(page.get_by_role("textbox", name="Formula")).to_be_hidden()
    expect(page.get_by_title("Add to report").first).to_be_hidden()
    expect(page.locator('[data-property="liquidus"]')).to_be_in_viewport(ratio=0.99)
    go(page, "Ternary")
    expect(page).to_have_url(re.compile("ternary.*present=1.*b=Na2O"))
    expect(page.get_by_role("combobox", name="Left")).to_be_hidden()
    expect(page.locator(".st-key-value .legendtext").first).to_have_css("font-size", "20px")
    expect(page.get_by_text("Phase separation is not predicted.")).to_be_in_viewport()


def test_a_link_says_what_it_cannot_restore(page, new_page, dashboard):
    owner = new_page()
    owner.goto(f"{dashboard}/files{SODA_LIME}&section=measurements")
    upload(owner, "SiO2 (mol%),Na2O,Tg\n77,23,487\n")
    expect(owner).to_have_url(re.compile("corrected=1"))
    go(owner, "Report")
    owner.locator(".st-key-compared").get_by_title("Add to report").click()
    expect(owner.get_by_text(re.compile("Bundle .* Corrected with 1 of your"))).to_be_visible()
    settle(owner)
    assert urlsplit(owner.url).query == f"v=1&model=atlas&basis=mol&glass={GLASS}&corrected=1"

    page.goto(owner.url.replace("atlas", "<b>next</b>"))
    expect(page.get_by_role("alert")).to_contain_text("“<b>next</b>”, which this dashboard does not have")
    expect(page).to_have_url(re.compile(f"model=atlas.*{GLASS}.*corrected=1"))
    go(page, "Curves")
    expect(page).to_have_url(re.compile("curves.*corrected=1"))
    expect(page.get_by_text("correction is missing")).to_be_visible()
    page.get_by_role("button", name="Go on without it").click()
    expect(page.get_by_text("correction is missing")).to_be_hidden()
    expect(page).not_to_have_url(re.compile("corrected"))
