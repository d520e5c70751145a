"""`engine.design` and `glassatlas design`, checked against `engine.predict`."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import engine
from engine.cli import app
from engine.errors import InputError
from engine.explore.design import evolution
from engine.explore.design.api import design_with_bundle, read_brief
from engine.explore.design.space import COMMON_OXIDES

FLINT = ["refractive_index>=1.8", "density<=4.5", "tg<=600"]
BOROSILICATES = {"SiO2": (40, 80), "B2O3": (0, 30), "Na2O": (5, 25)}


def amounts_of(result):
    return result[[name for name in result if name[0].isupper()]]


def exchanged(first, second):
    return np.abs(first - second).sum(axis=-1) / 2


@pytest.fixture(scope="module")
def flints():
    return engine.design(FLINT)


def test_candidates_meet_the_targets_as_rounded(flints):
    amounts = amounts_of(flints)
    assert len(flints) == 20
    assert np.allclose(amounts.sum(axis=1), 100)
    assert amounts.equals(amounts.round(1))
    again = engine.predict(amounts, basis="mol")
    pd.testing.assert_frame_equal(flints[again.columns], again, rtol=1e-5)
    assert again.eval("refractive_index_pred >= 1.8 and density_pred <= 4.5 and tg_pred <= 600").all()
    assert again["glass_nearby"].all()
    assert (again[["refractive_index_support", "density_support", "tg_support"]] != "none").all(axis=None)
    assert flints["chance"].is_monotonic_decreasing
    assert flints["chance"].between(0.5, 1).all()


def test_candidates_are_distinct_ordinary_glasses(flints):
    amounts = amounts_of(flints)
    assert min(exchanged(*pair) for pair in combinations(amounts.to_numpy(), 2)) >= 2.99
    assert all(amounts[name].max() <= COMMON_OXIDES[name] for name in amounts)
    assert (amounts.filter(["SiO2", "B2O3", "P2O5"]).sum(axis=1) >= 15).all()
    assert flints["nearest_source"].str.contains(r", \d{4}$").all()


def test_an_easy_target_is_not_met_with_a_glass_of_mostly_alkalis():
    amounts = amounts_of(engine.design("tg<=450"))
    assert amounts.filter(["Li2O", "Na2O", "K2O"]).sum(axis=1).max() <= 45.001


def test_a_seed_fixes_the_result_whichever_way_the_targets_are_written(flints):
    targets = {"refractive_index": (1.8, None), "density": (None, 4.5), "tg": (None, 600)}
    pd.testing.assert_frame_equal(engine.design(targets), flints)
    assert not engine.design(targets, seed=1).equals(flints)


def test_bounds_bans_and_the_number_of_components_hold_in_weight_percent():
    vary = ["SiO2=20:40", "PbO=10:30", "Er2O3=0.25"]
    result = engine.design("nd>=1.65", vary=vary, basis="wt", others=True, ban="Ba", max_components=5)
    amounts = amounts_of(result)
    assert amounts["SiO2"].between(20, 40).all() and amounts["PbO"].between(10, 30).all()
    assert (amounts["Er2O3"] == 0.25).all() and "BaO" not in amounts
    assert (amounts > 0).sum(axis=1).max() <= 5
    assert np.allclose(engine.predict(amounts, basis="wt")["density_pred"], result["density_pred"])


def test_staying_close_to_a_glass():
    start = {"SiO2": 72, "Na2O": 14, "CaO": 14}
    amounts = amounts_of(engine.design("cte<=8.5", near=start, within=6))
    centre = pd.Series(start).reindex(amounts.columns, fill_value=0).to_numpy()
    assert len(amounts) == 20
    assert exchanged(amounts.to_numpy(), centre).max() <= 6 + 1e-6


def test_a_fluoride_is_found_beside_the_oxides_of_the_same_metals():
    zblan = "53ZrF4-20BaF2-20NaF-4LaF3-3AlF3"
    own = engine.predict(zblan, basis="mol").iloc[0]
    widths = {"density": 0.1, "refractive_index": 0.01, "tg": 10}
    targets = {key: (own[f"{key}_pred"] - x, own[f"{key}_pred"] + x) for key, x in widths.items()}
    assert engine.design(targets, vary="ZrF4,BaF2,NaF,LaF3,AlF3", others=True)["meets_targets"].all()


def test_one_objective_comes_close_to_the_best_of_a_grid():
    grid = pd.DataFrame(
        [(100 - b - n, b, n) for b in range(31) for n in range(5, 26)], columns=list(BOROSILICATES)
    )
    predicted = engine.predict(grid[grid["SiO2"].between(40, 80)], basis="mol").query("cte_pred <= 9")
    result = engine.design("cte<=9", vary=BOROSILICATES, maximise="youngs_modulus")
    assert result["youngs_modulus_pred"].is_monotonic_decreasing
    assert result["youngs_modulus_pred"].iloc[0] >= 0.985 * predicted["youngs_modulus_pred"].max()


def test_two_objectives_give_a_pareto_front():
    front = engine.design([], maximise="refractive_index", minimise="density")
    assert len(front) == 20
    assert (front[["refractive_index_pred", "density_pred"]].diff().dropna() < 0).all(axis=None)
    assert np.ptp(front["refractive_index_pred"]) > 0.5


def test_an_unreachable_target_gives_marked_misses_that_keep_the_others():
    result = engine.design(["refractive_index>=2.8", "density<=4.5"])
    closest = result.iloc[0]
    assert result.attrs["blocking"] == "refractive_index"
    assert not result["meets_targets"].any() and result["glass_nearby"].all()
    assert closest["misses"] == "refractive_index"
    assert closest["refractive_index_pred"] > 1.95 and closest["chance"] < 0.02


@pytest.mark.filterwarnings("error")
def test_a_target_below_what_physics_allows_gives_the_lightest_glasses():
    result = engine.design("density<=0", vary=BOROSILICATES)
    assert result.attrs["blocking"] == "density" and result["density_pred"][0] < 2.25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": ["SiO2=70:80", "B2O3=40:50"]}, "minimums total 110 mol%.*SiO2 70, B2O3 40"),
        ({"vary": ["SiO2=0:40", "B2O3=0:30"]}, "maximums total 70 mol%.*SiO2 40, B2O3 30"),
        ({"vary": "SiO2=0:120"}, "SiO2 must be 0–100 mol%, got 120"),
        ({"vary": "SiO2=60:40"}, "SiO2 cannot be at least 60 and at most 40"),
        ({"vary": "SiO2=0:40 wt%"}, "the basis is mol%"),
        ({"vary": "Si02"}, "Did you mean SiO2"),
        ({"vary": "PbO=5:100", "ban": "Pb"}, "PbO is banned"),
        ({"vary": "SiO2>=5,CaO>=5,MgO>=5", "max_components": 2}, "3 components have a minimum"),
        ({"vary": "SiO2<=40,CaO<=40,MgO<=40", "max_components": 2}, "No 2 of these components"),
        ({"near": "50SiO2-50PbO", "ban": "PbO"}, "change 50 mol%"),
        ({"within": 5}, "needs a glass"),
        ({"vary": "K2O"}, "measured as a solid glass"),
        ({"maximise": "tg,cte,density"}, "At most 2"),
        ({"maximise": "tg", "minimise": "Tg"}, "both"),
        ({"count": 10_000}, "1 to 100"),
        ({"basis": "atom"}, "basis"),
        ({"targets": []}, "Give a target"),
        ({"targets": "tg"}, "no limit"),
        ({"targets": "tg=600"}, "Give a range"),
        ({"targets": "colour<=3"}, "Unknown property 'colour'"),
        ({"targets": "tg>=1e300"}, "beyond any glass"),
        ({"targets": "cte<=90"}, "may be in 10⁻⁷/K"),
        ({"targets": "liquidus<=1,200"}, "cannot be read"),
        ({"targets": {"tg": (float("nan"), 600)}}, "low, high"),
    ],
)
def test_refusals_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        engine.design(**{"targets": "tg<=600"} | options)


def test_progress_rises_and_the_time_limit_still_gives_candidates(monkeypatch):
    shares = []
    design_with_bundle(read_brief(FLINT), None, None, 20, 0, shares.append)
    assert shares == sorted(shares) and 0 < shares[0] < shares[-1] < 1
    monkeypatch.setattr(evolution, "MOST_SECONDS", -1)
    shares.clear()
    assert design_with_bundle(read_brief(FLINT), None, None, 20, 0, shares.append).reached
    assert not shares


def test_next_melts_are_varied_and_must_beat_the_glasses_in_hand():
    brief = {"targets": "cte<=9", "vary": BOROSILICATES, "maximise": "tg", "next_melts": 3}
    first = engine.design(**brief)
    assert min(exchanged(*pair) for pair in combinations(amounts_of(first).to_numpy(), 2)) >= 3
    melted = amounts_of(first).head(1).assign(tg=first["tg_pred"][0] + 30, cte=first["cte_pred"][0])
    second = engine.design(**brief, measurements=melted)
    assert second["expected_improvement"].sum() < first["expected_improvement"].sum() / 3
    assert exchanged(amounts_of(second).to_numpy(), amounts_of(melted).to_numpy()).min() > 0.5
    corrected = engine.predict(amounts_of(second), basis="mol", measurements=melted)
    assert np.allclose(second["tg_pred"], corrected["tg_pred"])


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_the_command_writes_a_table_that_predict_reads_back(tmp_path, flints, name):
    result = run("design", *(f"--target={target}" for target in FLINT), "-o", tmp_path / name)
    assert result.exit_code == 0 and not result.stdout
    assert "not a promise" in result.stderr and "durability" in result.stderr
    path = tmp_path / name
    if name.endswith("csv"):
        written = pd.read_csv(path)
        assert list(amounts_of(written)) == [f"{component} (mol%)" for component in amounts_of(flints)]
        assert np.allclose(written["tg_pred (°C)"], flints["tg_pred"], rtol=1e-5)
    assert run("predict", path, "--properties", "abbe_number", "-o", tmp_path / "again.csv").exit_code == 0
    expected = engine.predict(amounts_of(flints), basis="mol", properties="abbe_number")["abbe_number_pred"]
    assert np.allclose(pd.read_csv(tmp_path / "again.csv")["abbe_number_pred"], expected, rtol=1e-5)


def test_the_command_names_the_obstacle_and_writes_nothing_when_refused(tmp_path):
    missed = run("design", "--target", "tg>=900", "--vary", "B2O3", "--vary", "Na2O=0:40")
    assert missed.exit_code == 0 and "blocks is Glass transition at least 900 °C" in missed.stderr
    assert ",False,tg," in missed.stdout
    refused = run("design", "--target", "tg>=500", "--vary", "SiO2=0:40", "-o", tmp_path / "out.csv")
    assert refused.exit_code == 2 and "SiO2 40" in refused.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{"ban": "AlO1.5"}, {"vary": "AlO1.5=0:5", "others": True}])
def test_another_spelling_of_an_oxide_does_not_escape_its_limit(options):
    assert "Al2O3" not in read_brief("tg<=600", **options).space.components


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": "Ba=0:5", "others": True}, "limits of BaO"),
        ({"max_components": 2.5}, "whole"),
        ({"count": 3.0}, "number of candidates"),
    ],
)
def test_limits_that_would_not_hold_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        engine.design("tg<=600", **options)


def test_a_target_may_have_a_tolerance():
    assert read_brief("tg=550±10").targets == {"tg": (540, 560)}
