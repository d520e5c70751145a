"""`/files` as a viewer uses it, checked against `engine.predict`."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import engine
from scripts.benchmarks.browser import settle
from tests.browser.actions import card, download, go, upload

GLASS = "75SiO2-15Na2O-10CaO"
MELTS = pd.DataFrame({"SiO2": [77, 75, 73, 71], "Na2O": [13, 15, 17, 19], "CaO": 10})


def lab_file(offset):
    """A laboratory whose Tg reads high. Its last value is in kelvin."""
    tg = engine.predict(MELTS, basis="mol")["tg_pred"] + offset + [0, 0, 0, 273]
    names = [f"secret-{number}" for number in range(len(MELTS))]
    return MELTS.add_suffix(" (mol%)").assign(name=names, tg=tg.round()).to_csv(index=False)


def predictions(page):
    return download(page.locator('[class*="st-key-download-predicted"]').get_by_role("button", name="CSV"))


def shown_tg(page):
    return card(page, "tg", ".value")


def test_a_pasted_table_is_asked_about_predicted_downloaded_and_opened(dashboard, page):
    page.goto(f"{dashboard}/files")
    expect(page.locator(".st-key-batch [data-drawn] .point").first).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Paste cells").click()
    name = "![x](x.png)<b>"
    page.get_by_role("textbox").fill(f"name\tSiO2\tNa2O\tfurnace\nshort\t3\t1\tA\n{name}\t70\t30\tB")
    page.get_by_role("button", name="Read", exact=True).click()
    expect(page.get_by_text("Nothing is predicted yet")).to_be_visible()
    page.get_by_text("wt%", exact=True).click()
    for line in ("Basis: wt%, as given.", "Columns not used: furnace.", "Row 2 (short): the total is 4"):
        expect(page.locator(".st-key-account")).to_contain_text(line)
    expect(page.get_by_role("heading", name="1 glass predicted")).to_be_visible()
    page.get_by_text("The amounts are parts").click()
    expect(page.get_by_role("heading", name="2 glasses predicted")).to_be_visible()
    expect(page.get_by_role("button", name="short")).to_be_visible()

    result = pd.read_csv(predictions(page).path())
    expected = engine.predict(pd.DataFrame({"SiO2": [3, 70], "Na2O": [1, 30]}), basis="wt")
    assert result["name"].tolist() == ["short", name]
    assert result["tg_pred (°C)"].tolist() == pytest.approx(expected["tg_pred"].tolist(), rel=1e-5)

    page.get_by_role("button", name=name).click()
    expect(shown_tg(page)).to_be_visible()
    assert float(shown_tg(page).inner_text()) == pytest.approx(expected["tg_pred"][1], abs=5.1)


def test_an_upload_corrects_its_viewer_alone(dashboard, new_page):
    owner, other = new_page(), new_page()
    received = []
    other.on("websocket", lambda socket: socket.on("framereceived", received.append))
    other.goto(f"{dashboard}/?v=1&basis=mol&glass={GLASS}")
    before = shown_tg(other).inner_text()

    owner.goto(f"{dashboard}/files?v=1&basis=mol&glass={GLASS}&section=measurements")
    expect(owner.locator(".st-key-review [data-drawn]")).to_be_visible()
    upload(owner, lab_file(30))
    expect(owner.get_by_text("Row 5 (secret-3)")).to_contain_text("looks like kelvin")
    upload(owner, "SiO2 (mol%),Na2O,Tg\n50,20,480\n")
    expect(owner.get_by_text("Your earlier upload is still in use")).to_be_visible()
    go(owner, "Glass")
    expect(owner.get_by_text("Corrected with 3 of your measured glasses")).to_be_visible()
    assert float(shown_tg(owner).inner_text()) == pytest.approx(float(before) + 30, abs=6)
    assert "secret" not in owner.url

    other.goto(owner.url)
    expect(shown_tg(other)).to_have_text(before)
    go(other, "Files")
    other.get_by_text("Your measurements", exact=True).click()
    expect(other.get_by_role("heading", name="An example: what")).to_be_visible()
    assert received
    assert not any(b"secret" in frame for frame in received)

    go(owner, "Files")
    owner.get_by_role("button", name="Remove").click()
    expect(owner.get_by_role("heading", name="An example: what")).to_be_visible()
    go(owner, "Glass")
    expect(shown_tg(owner)).to_have_text(before)


def test_a_predicted_sheet_becomes_the_measurements_with_its_answers(dashboard, page):
    page.goto(f"{dashboard}/files")
    upload(page, lab_file(30).replace(" (mol%)", ""))
    page.get_by_text("mol%", exact=True).click()
    page.get_by_role("button", name="Use it as measurements").first.click()
    expect(page.get_by_text("Corrected with 3 of your measured glasses")).to_be_visible()
    expect(page.get_by_text("Row 5 (secret-3)")).to_contain_text("looks like kelvin")


def test_equal_downloads_of_two_viewers_share_no_address(dashboard, new_page):
    addresses = set()
    for page in (new_page(), new_page()):
        page.goto(f"{dashboard}/files")
        addresses.add(predictions(page).url)
    assert len(addresses) == 2


def test_the_hosts_file_is_the_teams_and_survives_a_broken_edit(start_dashboard, page, tmp_path):
    path = tmp_path / "team.csv"
    path.write_text(lab_file(30))
    address = start_dashboard("--measurements", path)
    page.goto(f"{address}/files?v=1&section=measurements")
    expect(page.get_by_text("Corrected with 3 of the team's measured glasses")).to_be_visible()
    upload(page, "SiO2 (mol%),Na2O,Density\n75,25,2.43\n")
    expect(page.get_by_text("Corrected with 4 of your measured glasses")).to_be_visible()

    path.write_text(lab_file(30) + "76,14,10,new,590\n")
    go(page, "Glass")
    expect(page.get_by_text("Corrected with 5 of your measured glasses")).to_be_visible()
    path.write_text("SiO2 (mol%),Na20,Tg\n75,25,480\n")
    go(page, "Files")
    expect(page.get_by_role("alert").filter(has_text="last good version")).to_contain_text("Na20")
    expect(page.get_by_text("Corrected with 5 of your measured glasses")).to_be_visible()
