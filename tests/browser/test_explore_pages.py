"""The three exploring pages as a viewer uses them, checked against `engine.predict`."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import engine
from engine.chemistry.notation import read_formula
from engine.properties import MAIN_KEYS
from scripts.benchmarks.browser import drag, settle
from tests.browser.actions import card, choose, enter, go, link_of, ternary_position

SODA_LIME = "?v=1&basis=mol&glass=70SiO2-20Na2O-10CaO"


def linked_glass(page):
    return read_formula(link_of(page)["glass"])[0]


def assert_rounds_to(text, value):
    """Whole numbers that end in 0 may have been rounded to tens."""
    decimals = len(text.partition(".")[2])
    step = 10 if not decimals and text.endswith("0") else 10**-decimals
    assert float(text.replace("−", "-")) == pytest.approx(value, abs=0.51 * step)


def assert_cards_match_engine(page):
    settle(page)
    expected = engine.predict(linked_glass(page), basis=link_of(page)["basis"]).iloc[0]
    for key in MAIN_KEYS:
        shown = [
            card(page, key, ".value").inner_text(),
            *card(page, key, ".interval").inner_text().split(" to "),
        ]
        for text, part in zip(shown, ("pred", "low", "high"), strict=True):
            assert_rounds_to(text, expected[f"{key}_{part}"])
        if expected["glass_nearby"]:
            expect(card(page, key, f".support.{expected[f'{key}_support']}")).to_be_visible()


def test_a_watched_property_follows_a_drag(page, dashboard):
    page.goto(f"{dashboard}/{SODA_LIME}")
    choose(page, "Further properties to watch", "Working")
    expect(page).to_have_url(re.compile("watch=working_point"))
    page.keyboard.press("Escape")
    watched = page.locator(".st-key-watched .value")
    before = watched.inner_text()
    settle(page)
    drag(page, page.get_by_label("Na2O slider"), 0.2, 0.3)
    expect(watched).not_to_have_text(before)  # with the button still down
    assert float(watched.inner_text()) < float(before)


def test_drag_a_slider_click_the_ternary_and_reload(page, new_page, dashboard):
    page.goto(f"{dashboard}/{SODA_LIME}")
    before = card(page, "cte", ".value").inner_text()
    drag(page, page.get_by_label("Na2O slider"), 0.2, 0.3)
    expect(card(page, "cte", ".value")).not_to_have_text(before)  # with the button still down
    page.mouse.up()
    expect(page).not_to_have_url(re.compile("-20Na2O"))
    glass = linked_glass(page)
    assert glass["Na2O"] == pytest.approx(30, abs=2)
    assert glass["SiO2"] / glass["CaO"] == pytest.approx(7)
    expect(page.get_by_label("SiO2 in mol%")).to_have_value(f"{glass['SiO2']:.2f}")
    assert_cards_match_engine(page)

    go(page, "Ternary")
    expect(page).to_have_url(re.compile("ternary.*CaO.*property=tg"))
    page.mouse.move(*ternary_position(page, "value", (0.3, 0.35, 0.35)))
    expect(page.locator(".hovertext")).to_contain_text(re.compile("SiO₂.*Na₂O.*B₂O₃.*°C"))
    page.mouse.down()
    page.mouse.up()
    expect(page).not_to_have_url(re.compile("CaO"))
    assert linked_glass(page) == pytest.approx({"SiO2": 30, "Na2O": 35, "B2O3": 35}, abs=2)

    page.get_by_role("button", name="All properties").click()
    expect(page).to_have_url(re.compile(r"\d/\?v=1.*replace="))
    assert_cards_match_engine(page)
    shown, link = page.locator(".headline").inner_text(), page.url
    page.reload()
    other = new_page()
    other.goto(link)
    for viewer in (page, other):
        expect(viewer.locator(".headline")).to_have_text(shown, use_inner_text=True)
        assert viewer.url == link
    page.go_back()
    expect(page).to_have_url(re.compile("ternary.*B2O3.*property=tg"))


@pytest.mark.parametrize("height", [720, 1600], ids=["out of sight", "in sight"])
def test_the_tables_under_the_cards_catch_up_with_a_drag(new_page, dashboard, height):
    page = new_page(viewport={"width": 1280, "height": height})
    page.goto(f"{dashboard}/{SODA_LIME}")
    predicted = page.locator(".nearest .own")
    before = predicted.inner_text()
    drag(page, page.get_by_label("Na2O slider"), 0.2, 0.3)
    page.mouse.up()
    expect(predicted).not_to_have_text(before, use_inner_text=True)
    expect(predicted).to_contain_text(card(page, "cte", ".value").inner_text())


def wait_until(page, reached):
    for _ in range(300):
        if reached():
            return
        page.wait_for_timeout(100)
    pytest.fail("The awaited message was never sent.")


@contextmanager
def stalled(page, address, slow):
    """Opens the page, then holds back the browser's "edits" or the server's "answers" until the end."""
    held, holding = [], False

    def relay(browser_end):
        server_end = browser_end.connect_to_server()
        source, target = (browser_end, server_end) if slow == "edits" else (server_end, browser_end)
        source.on_message(lambda message: held.append((target, message)) if holding else target.send(message))

    page.route_web_socket(re.compile("stream"), relay)
    page.goto(address)
    settle(page)
    holding = True
    yield held
    while held:
        target, message = held.pop(0)
        target.send(message)
    holding = False


def test_the_end_of_a_drag_is_not_lost_while_the_server_is_out_of_reach(page, dashboard):
    predicted = page.locator(".nearest .own")
    with stalled(page, f"{dashboard}/{SODA_LIME}", "edits") as held:
        before = predicted.inner_text()
        drag(page, page.get_by_label("Na2O slider"), 0.2, 0.3)
        page.mouse.up()
        wait_until(page, lambda: len(held) >= 3)
    expect(page).to_have_url(re.compile(r"-(29|30)(\.\d)?Na2O"))
    expect(predicted).not_to_have_text(before, use_inner_text=True)
    expect(predicted).to_contain_text(card(page, "cte", ".value").inner_text())


def test_a_click_that_still_carries_the_old_address_does_not_undo_an_edit(page, dashboard):
    cards = page.locator(".st-key-main-cards")
    with stalled(page, f"{dashboard}/{SODA_LIME}", "answers") as held:
        enter(page.get_by_label("Na2O in mol%"), "30")
        wait_until(page, lambda: any(b"-30Na2O" in message for _, message in held))
        cards.get_by_title("Add to report").press("Enter")
        page.wait_for_timeout(100)
    expect(cards.get_by_role("status")).to_contain_text("Added to the report")
    settle(page)
    assert linked_glass(page)["Na2O"] == 30


def test_editing_locking_pinning_and_going_back(page, dashboard):
    page.goto(f"{dashboard}/{SODA_LIME}")
    page.get_by_role("button", name="Pin to compare").click()
    expect(card(page, "tg", ".difference")).to_have_text("Δ 0")
    page.get_by_label("Lock CaO").click()
    expect(page).to_have_url(re.compile("lock=CaO"))
    choose(page, "Add a component", "k2o")
    enter(page.get_by_label("K2O in mol%"), "9")
    expect(page).to_have_url(re.compile("glass=63SiO2-18Na2O-10CaO-9K2O&lock=CaO&pin=70SiO2"))
    settle(page)
    now, pinned = (
        engine.predict(link_of(page)[name], basis="mol")["cte_pred"].iloc[0] for name in ("glass", "pin")
    )
    assert_rounds_to(card(page, "cte", ".difference").inner_text().removeprefix("Δ "), now - pinned)

    page.get_by_label("Remove Na2O").click()
    expect(page).to_have_url(re.compile(r"glass=78\.75SiO2-10CaO-11\.25K2O"))
    page.go_back()
    expect(page.get_by_label("Na2O in mol%")).to_have_value("18.00")

    settle(page)
    values = page.locator(".cards .value").all_inner_texts()
    page.get_by_role("radio", name="wt%").click()
    expect(page.get_by_label("K2O in wt%")).to_have_value("13.44")
    settle(page)
    assert page.locator(".cards .value").all_inner_texts() == values


def test_pasted_formulas_show_the_basis_they_were_read_in(page, dashboard):
    page.goto(dashboard)
    enter(page.get_by_role("textbox", name="Formula"), "60SiO2-40PbO")
    expect(page.get_by_text("Read as mol%")).to_be_visible()
    expect(page.get_by_label("PbO in mol%")).to_have_value("40.00")
    enter(page.get_by_role("textbox", name="Formula"), "60SiO2-40PbO wt%")
    expect(page.get_by_label("PbO in wt%")).to_have_value("40.00")
    choose(page, "Preset", "Bioglass 45S5")
    expect(page.get_by_label("P2O5 in wt%")).to_have_value("6.00")


def test_bad_input_gets_a_plain_message_and_keeps_the_glass(page, dashboard):
    page.goto(f"{dashboard}/{SODA_LIME}")
    box, alert = page.get_by_role("textbox", name="Formula"), page.get_by_role("alert")
    enter(box, "75Si02-25Na2O")
    expect(alert).to_contain_text("Did you mean SiO2?")
    expect(box).to_have_value("75Si02-25Na2O")
    enter(page.get_by_label("CaO in mol%"), "120")
    expect(alert).to_contain_text("CaO must be 0–100%, got 120")
    expect(page.get_by_label("CaO in mol%")).to_have_value("10.00")
    choose(page, "Add a component", "![a](a.png)<img src=a>")
    expect(alert).to_contain_text("![a](a.png)<img src=a>")
    assert linked_glass(page) == {"SiO2": 70, "Na2O": 20, "CaO": 10}

    page.goto(f"{dashboard}/ternary{SODA_LIME}&property=colour&c=Xx&b=K2O")
    expect(alert).to_contain_text(re.compile("“property”.*“c”", re.S))
    expect(page).to_have_url(re.compile("10CaO&property=tg&a=SiO2&b=K2O&c=B2O3"))


def test_pure_soda_does_not_pass_for_a_finding(page, dashboard):
    page.goto(f"{dashboard}/?glass=Na2O")
    expect(page.locator(".cards .card.guess")).to_have_count(9)
    expect(page.locator(".headline")).to_contain_text("No similar composition was measured as a solid glass")


def test_controls_and_cards_fit_a_projector(page, dashboard):
    page.goto(dashboard)
    parts = [card(page, key) for key in MAIN_KEYS]
    for part in (*parts, page.get_by_label("K2O slider"), page.get_by_role("button", name="Pin to compare")):
        expect(part).to_be_in_viewport(ratio=0.99)


def test_curves_follow_the_link_and_redraw_in_place(page, dashboard):
    page.goto(f"{dashboard}/curves{SODA_LIME}&property=main&line=swap&x=K2O&replace=Na2O&range=0-20")
    plot = page.locator(".st-key-curves [data-drawn]")
    expect(plot.locator(".annotation")).to_have_count(9)
    plot.evaluate("plot => plot.seenBefore = true")
    choose(page, "Property", "Density")
    expect(plot.locator(".annotation")).to_have_text(["Density (g/cm³)"])
    assert plot.evaluate("plot => plot.seenBefore")

    curve = plot.evaluate("plot => plot.data.findLast(trace => trace.mode === 'lines')")
    potash, density = curve["x"][-1], curve["y"][-1]
    expected = engine.predict({"SiO2": 70, "Na2O": 20 - potash, "K2O": potash, "CaO": 10}, basis="mol")
    assert density == pytest.approx(expected["density_pred"].iloc[0], abs=1e-4)
