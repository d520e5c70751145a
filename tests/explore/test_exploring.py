import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.bundle import load_bundle
from engine.chemistry.composition import Compositions
from engine.errors import InputError
from engine.explore.editing import with_amount, without
from engine.explore.effects import one_percent_effects
from engine.explore.presets import PRESETS
from engine.explore.series import binary_line, predict_series, supported_span, swap_line, sweep_line
from engine.explore.ternary import GRID, contour_bands, contour_levels, predict_map, triangle_of

SODA_LIME = {"SiO2": 70.0, "Na2O": 20.0, "CaO": 10.0}
GLASS = Compositions.from_mapping(SODA_LIME, "mol")


@pytest.fixture(scope="module")
def model():
    return load_bundle().model("atlas")


def test_the_unlocked_others_keep_their_proportions():
    assert with_amount(SODA_LIME, "Na2O", 60) == pytest.approx({"SiO2": 35, "Na2O": 60, "CaO": 5})
    assert with_amount(SODA_LIME, "Na2O", 95, {"CaO"}) == pytest.approx({"SiO2": 0, "Na2O": 90, "CaO": 10})
    assert with_amount({"SiO2": 100, "Na2O": 0}, "SiO2", 80) == {"SiO2": 80, "Na2O": 20}
    assert without(SODA_LIME, "Na2O", {"CaO"}) == pytest.approx({"SiO2": 90, "CaO": 10})


@settings(derandomize=True, max_examples=50)
@given(
    st.lists(st.tuples(st.sampled_from(["SiO2", "Na2O"]), st.integers(0, 1000)), max_size=6), st.booleans()
)
def test_edits_keep_the_total_and_the_locked_amounts(edits, lock):
    amounts = SODA_LIME
    for component, tenths in edits:
        amounts = with_amount(amounts, component, tenths / 10, {"CaO"} if lock else ())
    assert sum(amounts.values()) == pytest.approx(100)
    assert min(amounts.values()) >= 0
    assert not lock or amounts["CaO"] == 10


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: with_amount(SODA_LIME, "SiO2", 120), "SiO2 must be 0–100%, got 120"),
        (lambda: with_amount(SODA_LIME, "SiO2", float("nan")), "must be 0–100%"),
        (lambda: with_amount(SODA_LIME, "SiO2", 50, {"Na2O", "CaO"}), "unlock"),
        (lambda: without({"SiO2": 100}, "SiO2"), "would be empty"),
        (lambda: binary_line("SiO2", "SiO2", "mol"), "two different"),
        (lambda: swap_line(GLASS, "K2O", "PbO", "mol"), "no room"),
        (lambda: triangle_of(["SiO2", "SiO2", "CaO"], "mol"), "three different"),
        (lambda: triangle_of(["Na2O", "P2O5", "NaPO3"], "mol"), "mixture of the others"),
        (lambda: triangle_of(["K2O", "PbO", "B2O3"], "mol", GLASS), "nothing to vary"),
    ],
)
def test_impossible_requests_are_refused_by_cause(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def test_lines_hold_what_they_promise():
    assert binary_line("Na2O", "B2O3", "wt").at(30).mapping("wt") == pytest.approx({"B2O3": 70, "Na2O": 30})
    swept = sweep_line(GLASS, "Na2O", "mol").at(60)
    assert swept.mapping("mol") == pytest.approx({"SiO2": 35, "Na2O": 60, "CaO": 5})
    swap = swap_line(GLASS, "K2O", "Na2O", "mol")
    assert swap.most == 20
    assert swap.at(5).mapping("mol") == pytest.approx({"SiO2": 70, "Na2O": 15, "CaO": 10, "K2O": 5})


@pytest.mark.parametrize("basis", ["mol", "wt"])
def test_a_glass_is_located_at_its_own_amount(basis):
    line = sweep_line(GLASS, "CaO", basis)
    assert line.amounts(line.section.locate(GLASS)) == pytest.approx(GLASS.mapping(basis)["CaO"])
    assert line.section.locate(PRESETS["Lead crystal"]) is None


def test_measured_sodium_borates_show_the_boron_anomaly(model):
    line = binary_line("Na2O", "B2O3", "mol")
    points = predict_series(model, line, ["tg"], (0, 60)).measured["tg"]
    soda = line.amounts(points.weights)
    pure, peak, rich = (np.median(points.values[abs(soda - at) < 2]) for at in (0, 30, 50))
    assert pure == pytest.approx(260, abs=25)
    assert peak == pytest.approx(470, abs=20)
    assert rich < peak - 50
    assert soda.max() <= 60.001
    assert supported_span(model, line)[1] < 100


def test_measured_glasses_match_however_the_line_is_written():
    oxides, compound = binary_line("Na2O", "P2O5", "mol"), binary_line("NaPO3", "P2O5", "mol")
    by_oxides, by_compound = (line.section.measured(["tg"])["tg"] for line in (oxides, compound))
    at_half = by_oxides.values[abs(oxides.amounts(by_oxides.weights) - 50) < 1e-3]
    at_end = by_compound.values[compound.amounts(by_compound.weights) > 99.999]
    assert len(at_half) > 20
    assert set(at_half) <= set(at_end)


def test_effects_are_differences_between_two_predictions(model):
    effects = one_percent_effects(model, Compositions.from_mapping(SODA_LIME, "wt"), "wt", "Na2O", ["tg"])
    before, after = (
        engine.predict(glass, basis="wt")["tg_pred"].iloc[0]
        for glass in (SODA_LIME, SODA_LIME | {"Na2O": 19, "Al2O3": 1})
    )
    assert "Na2O" not in effects.components
    assert effects.changes["tg"][effects.components.index("Al2O3")] == pytest.approx(after - before, abs=0.01)


def test_a_triangle_holds_the_rest_fixed():
    triangle = triangle_of(["SiO2", "Na2O", "B2O3"], "mol", GLASS)
    expected = {"SiO2": 45, "Na2O": 27, "B2O3": 18, "CaO": 10}
    assert triangle.section.at([[0.5, 0.3, 0.2]]).mapping("mol") == pytest.approx(expected)


def test_the_map_marks_measured_glasses_on_every_edge_and_doubts_pure_soda(model):
    result = predict_map(model, triangle_of(["SiO2", "Na2O", "B2O3"], "mol"), "tg")
    assert ((result.measured.weights < 1e-4).sum(axis=0) > 5).all()
    assert not result.grounded[GRID[:, 1] == 1].any()
    expected = engine.predict("60SiO2-15Na2O-25B2O3", basis="mol")["tg_pred"].iloc[0]
    at = np.isclose(GRID, [0.6, 0.15, 0.25]).all(axis=1)
    assert result.estimate.value[at] == pytest.approx(expected, abs=0.01)


def test_levels_ignore_guesses_and_bands_fill_the_triangle():
    values = np.where(GRID[:, 1] > 0.8, 5000, 100 * GRID[:, 0])
    levels = contour_levels(values, GRID[:, 1] <= 0.8)
    assert levels.tolist() == list(range(0, 101, 10))

    bowl = 100 * np.linalg.norm(GRID - 1 / 3, axis=1)  # its bands are rings, with holes
    outlines = contour_bands(bowl, np.array([10, 20, 30, 40]))
    areas = [np.nansum(o[1:, 0] * o[:-1, 1] - o[:-1, 0] * o[1:, 1]) / 2 for o in outlines]
    assert sum(areas) == pytest.approx(0.5)
    assert areas[0] == pytest.approx(np.pi * 0.2**2 / np.sqrt(3), rel=0.01)
