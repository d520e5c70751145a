"""The pages with the papers' models, checked against `engine.predict`."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import engine
from engine.chemistry.notation import subscripted
from engine.properties import PROPERTIES
from scripts.benchmarks.browser import settle
from tests.browser.actions import add_to_report, card, choose, download, export, go, upload
from tests.browser.test_explore_pages import assert_rounds_to
from tests.other_models import partly_answered


def table(page, key):
    return pd.read_csv(io.BytesIO(export(page, key, "CSV")))


def expect_no_nan(page):
    settle(page)
    expect(page.get_by_text(re.compile(r"\b(nan|null|undefined)\b", re.I))).to_have_count(0)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_a_gap_keeps_its_reason_from_the_cards_to_the_report(page, dashboard):
    formula, component, answered, empty = partly_answered()
    expected = engine.predict(formula, basis="mol", model="kiss-gp").iloc[0]
    reason = expected[f"{empty}_reason"]
    shown = subscripted(reason)
    page.goto(f"{dashboard}/?glass={formula}")
    choose(page, "Model", "kiss")
    expect(page.get_by_text("Predicted by kiss-gp")).to_be_visible()
    expect(card(page, empty)).to_contain_text(shown)
    expect(page.locator(".st-key-effects")).to_contain_text(shown)
    expect_no_nan(page)
    assert_rounds_to(card(page, answered, ".value").inner_text(), expected[f"{answered}_pred"])
    expect(page.get_by_role("heading", name="Viscosity")).to_have_count(0)
    assert table(page, "main-cards").loc[0, ["predicted_by", f"{empty}_reason"]].tolist() == [
        "kiss-gp",
        reason,
    ]
    assert reason in table(page, "effects").to_numpy()

    add_to_report(page, "main-cards")
    go(page, "Compare")
    expect(page.locator(".st-key-compared")).to_contain_text(shown)
    expect_no_nan(page)
    go(page, "Report")
    expect(page.get_by_label("Title of item 1")).to_have_value(re.compile("by kiss-gp$"))
    expect(page.get_by_role("cell", name=shown).first).to_be_visible()
    expect(page.get_by_text("Model kiss-gp")).to_be_visible()

    page.goto(f"{dashboard}/curves?model=kiss-gp&glass={formula}&line=sweep&x=Na2O")
    expect(page.locator(".st-key-curves .annotation", has_text=subscripted(component)).first).to_be_visible()
    expect_no_nan(page)
    page.goto(f"{dashboard}/ternary?model=kiss-gp&c={component}&property={empty}")
    expect(page.get_by_role("alert")).to_contain_text(shown)
    choose(page, "Property", PROPERTIES[answered].label)
    expect(page.locator("[data-drawn] .legendtitletext")).to_have_text(["kiss-gp"] * 2)


def test_the_informed_model_draws_binaries_and_explains_itself_elsewhere(page, dashboard):
    page.goto(f"{dashboard}/curves?property=density")
    choose(page, "Model", "informed")
    expect(page.get_by_role("alert")).to_contain_text("does not predict Density")
    expect(page.locator(".st-key-curves .annotation")).to_have_count(3)
    point = table(page, "curves").iloc[40]
    glass = {name: point[f"{name} (mol%)"] for name in ("Na2O", "B2O3")}
    expected = engine.predict(glass, basis="mol", model="informed")["tg_pred"].iloc[0]
    assert point["tg_pred (°C)"] == pytest.approx(expected, rel=1e-4)

    go(page, "Glass")
    expect(card(page, "tg")).to_contain_text("binary")
    expect_no_nan(page)
    choose(page, "Model", "atlas")
    expect(page.locator(".cards .card:not(.gap)")).to_have_count(9)


def test_measurements_are_said_to_correct_atlas_alone(page, dashboard):
    formula, component, _, empty = partly_answered()
    page.goto(f"{dashboard}/files?model=kiss-gp")
    upload(page, f"formula,Tg\n75SiO2-25Na2O,500\n{formula},\n")
    page.get_by_role("button", name="Use it as measurements").click()
    expect(page.get_by_text(re.compile("This view uses atlas.*Corrected with 1 of your"))).to_be_visible()
    page.get_by_text("Predict a table").click()
    expect(page.get_by_text("Measurements correct atlas only")).to_be_visible()
    button = page.locator('[class*="st-key-download-predicted"]').get_by_role("button", name="CSV")
    result = pd.read_csv(download(button).path())
    expected = engine.predict("75SiO2-25Na2O", basis="mol", model="kiss-gp")["tg_pred"].iloc[0]
    assert result.loc[0, ["predicted_by", "tg_pred (°C)"]].tolist() == [
        "kiss-gp",
        pytest.approx(expected, rel=1e-5),
    ]
    assert component in result[f"{empty}_reason"][1]
    expect_no_nan(page)
