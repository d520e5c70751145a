import re

from playwright.sync_api import expect

from dashboard.formatting import significant
from engine.bundle import load_bundle


def rmse(key, model, element, systems="borates"):
    errors = (
        load_bundle().table("extrapolation.errors").set_index(["property", "model", "held_out", "systems"])
    )
    return significant(errors["rmse"][key, model, element, systems])


def test_the_curves_and_tables_follow_the_viewers_choices(page, dashboard):
    page.goto(f"{dashboard}/extrapolation")
    curves = page.locator(".st-key-borates [data-drawn]")
    expect(curves).to_contain_text(f"Informed: RMSE {rmse('tg', 'informed', 'Na')} °C")
    for name in ("Li₂O, seen", "Rb₂O, seen", "Na₂O, unseen", "95% band of the mean", "Worst member"):
        expect(curves.locator(".legend")).to_contain_text(name)
    expect(page.get_by_text("not of a measurement")).to_be_visible()
    row = page.locator(".st-key-errors tr", has_text="Glass transition: RMSE")
    expect(row).to_contain_text(f"{rmse('tg', 'informed', 'Na')} (62.5)")
    expect(row).to_contain_text("(27%)")
    expect(page.locator(".st-key-sizes")).to_contain_text("(1,385)")
    expect(page.locator(".st-key-descriptors")).to_contain_text("Follows Atomic number")

    page.locator(".st-key-choice-blind").get_by_text("16").click()
    expect(curves).to_contain_text(f"Blind, 16 layers: RMSE {rmse('tg', 'blind-16', 'Na')}")
    page.locator(".st-key-choice-element").get_by_text("Li").click()  # which has no 16-layer ensemble
    expect(curves).to_contain_text("Li₂O, unseen")
    expect(page).to_have_url(re.compile("element=Li"))
    page.get_by_text("All its binary glasses").click()
    expect(page.locator(".st-key-gains")).to_contain_text(f"{rmse('tg', 'informed', 'K', 'all')} against")
    expect(page.get_by_role("alert")).not_to_be_visible()


def test_a_link_opens_youngs_modulus_which_has_no_rubidium_glasses(page, dashboard):
    page.goto(f"{dashboard}/extrapolation?property=youngs_modulus&element=Ba")
    curves = page.locator(".st-key-borates [data-drawn]")
    expect(curves).to_contain_text(f"Informed: RMSE {rmse('youngs_modulus', 'informed', 'Ba')} GPa")
    expect(curves).not_to_contain_text("Rb₂O")
