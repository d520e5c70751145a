import io

import pandas as pd
from playwright.sync_api import expect

from engine.bundle import load_bundle
from engine.studies.uncertainty_published import MIXTURE
from scripts.benchmarks.browser import settle
from tests.browser.actions import export, link_of


def open_section(page, name):
    settle(page)
    page.get_by_role("radio", name=name, exact=True).click()


def test_the_bars_are_the_studys_own(page, dashboard):
    page.goto(f"{dashboard}/uncertainty?property=tg")
    expect(page.locator(".st-key-bars .legend")).to_contain_text("Measurement noise")
    drawn = pd.read_csv(io.BytesIO(export(page, "bars", "CSV"))).set_index(["series", "x"])
    stored = load_bundle().table("uncertainty.components").set_index(["property", "component"])
    shown = drawn.loc[("The model's own σ", "SiO₂"), "KISS-GP (°C)"].item()
    assert abs(shown - stored["model_sigma"]["tg", "SiO2"]) < 0.01


def test_each_section_draws_in_its_turn(page, dashboard):
    scores = load_bundle().table("uncertainty.scores").set_index(["property", "model"])["test"]
    page.goto(f"{dashboard}/uncertainty?section=fit&property=hardness")
    expect(page.locator(".st-key-scores")).to_contain_text(f"{scores['hardness', MIXTURE]:.3f}")
    expect(page.locator(".st-key-errors .legend")).to_contain_text("90%: −")

    open_section(page, "Data")
    expect(page.locator(".st-key-counts")).to_contain_text("SiO₂")
    open_section(page, "Borate curves")
    expect(page.locator(".st-key-borates .cartesianlayer > .subplot")).to_have_count(9)
    expect(page.locator(".st-key-borates .legend")).to_contain_text("2σ and 3σ")
    open_section(page, "Borosilicate maps")
    expect(page.locator(".st-key-maps .colorbar")).to_have_count(9)
    expect(page.locator(".st-key-maps")).to_contain_text("Density: σ")
    open_section(page, "Against the paper")
    row = page.locator(".st-key-comparison tr", has_text="Liquidus")
    expect(row).to_contain_text("paper 0.85")
    expect(row).to_contain_text(f"{scores['liquidus', MIXTURE]:.3f}")
    expect(page.locator("[data-drawn]")).to_have_count(0)
    assert link_of(page)["section"] == "table"
