"""What the shipped model must get right, from the model alone."""

import subprocess
import sys

import numpy as np
import pytest

import engine
from engine.bundle import load_bundle
from engine.chemistry.composition import Compositions
from engine.chemistry.elements import element_symbols
from engine.data.glasses import load_sciglass
from engine.explore.viscosity import viscosity_curve
from engine.models.protocol import Support
from engine.properties import MAIN_KEYS, PROPERTIES

FLOAT = {"SiO2": 72.6, "Al2O3": 0.8, "Na2O": 13.6, "K2O": 0.3, "MgO": 4, "CaO": 8.7}
PYREX = {"SiO2": 80.6, "B2O3": 13, "Na2O": 4.1, "Al2O3": 2.3}
CHECKED = ("density", "refractive_index", "youngs_modulus", "cte", "tg")


@pytest.fixture(scope="module")
def atlas():
    return load_bundle().model("atlas")


@pytest.fixture(scope="module")
def mixed_glasses():
    return load_sciglass().take(np.random.default_rng(0).choice(400_000, 700, replace=False)).compositions()


def sodium_borates(atlas, key):
    soda = np.arange(0, 60.5, 0.5)
    return soda, atlas.values(
        Compositions.from_amounts(["Na2O", "B2O3"], np.c_[soda, 100 - soda], "mol"), [key]
    )[:, 0]


@pytest.mark.parametrize(
    ("glass", "handbook", "cte_tolerance"),
    [
        pytest.param({"SiO2": 100}, (2.20, 1.458, 72, 0.55, 1200), 0.3, id="fused silica"),
        pytest.param({"B2O3": 100}, (1.83, 1.458, 17, 15.1, 260), 0.7, id="B2O3"),
        pytest.param(PYREX, (2.23, 1.473, 63, 3.3, 525), 0.7, id="Pyrex type"),
        pytest.param(FLOAT, (2.50, 1.518, 72, 9.0, 560), 0.7, id="float"),
    ],
)
def test_handbook_glasses(glass, handbook, cte_tolerance):
    result = engine.predict(glass, basis="wt").iloc[0]
    for key, value, tolerance in zip(CHECKED, handbook, (0.05, 0.01, 5, cte_tolerance, 35), strict=True):
        assert result[f"{key}_pred"] == pytest.approx(value, abs=tolerance), key
        assert result[f"{key}_support"] == "good"
    assert result["glass_nearby"]


def test_the_boron_anomaly(atlas):
    soda, tg = sodium_borates(atlas, "tg")
    assert 22 <= soda[tg.argmax()] <= 36
    assert 10 <= soda[sodium_borates(atlas, "cte")[1].argmin()] <= 24


def test_the_sodium_borates_liquidus_has_its_two_maxima_and_is_smooth(atlas):
    soda, liquidus = sodium_borates(atlas, "liquidus")
    turns = soda[1:-1][np.diff(np.sign(np.diff(liquidus))) != 0]
    first, dip, last = (turns[np.abs(turns - near).argmin()] for near in (20, 31, 50))
    assert (first, last) == pytest.approx((20, 50), abs=3)
    assert liquidus[soda == dip] < min(liquidus[soda == first], liquidus[soda == last]) - 40
    assert len(turns[turns > 5]) <= 5  # the diborate's own small maximum may show


@pytest.mark.parametrize("glass", [{"Na2O": 1}, {"CaO": 1, "MgO": 1}, {"MgO": 1}, {"ZrO2": 1}, {"Si": 1}])
def test_what_nobody_made_as_a_glass_is_marked(atlas, glass):
    prediction = atlas.predict(Compositions.from_mapping(glass, "mol"), atlas.keys)
    assert not prediction.glass_nearby[0]
    solid = [key for key in atlas.keys if PROPERTIES[key].solid]
    assert all(prediction.estimates[key].support[0] < Support.GOOD for key in solid)


def test_an_unseen_element_is_named_and_rules_out_good_support(atlas):
    glass = Compositions.from_mapping({"SiO2": 74, "Na2O": 25, "PoO2": 1}, "mol")
    assert atlas.unseen_elements(glass) == ("Po",)
    assert atlas.predict(glass, ["density"]).estimates["density"].support[0] == Support.THIN
    assert atlas.unseen_elements(Compositions.from_mapping(FLOAT | {"PoO2": 0}, "wt")) == ()


@pytest.mark.parametrize("base", [{"SiO2": 1}, FLOAT, {"Se": 1}], ids=["silica", "float", "selenium"])
def test_one_ppm_of_any_element_changes_nothing(atlas, base):
    traces = [symbol for symbol in element_symbols() if symbol not in base]
    parts = np.array(list(base.values())) / sum(base.values())
    amounts = np.hstack([np.tile(parts, (len(traces) + 1, 1)), 1e-6 * np.eye(len(traces) + 1)[:, 1:]])
    estimates = atlas.predict(
        Compositions.from_amounts([*base, *traces], amounts, "mol"), atlas.keys
    ).estimates
    for key, estimate in estimates.items():
        assert np.abs(estimate.value - estimate.value[0]).max() < 0.01 * (estimate.high - estimate.low)[0], (
            key
        )


def test_other_compounds_for_the_same_glass_give_the_same_answer():
    first, second = (
        engine.predict(text, basis="mol", properties="all") for text in ("NaPO3", "50Na2O-50P2O5")
    )
    np.testing.assert_allclose(first.select_dtypes("number"), second.select_dtypes("number"), rtol=1e-5)


def test_a_prediction_does_not_depend_on_its_batch(atlas, mixed_glasses):
    together = atlas.predict(mixed_glasses, atlas.keys)
    for row in (0, 17, 511, 512, 699):
        alone = atlas.predict(mixed_glasses.take([row]), ["tg", "working_point"])
        assert alone.glass_nearby[0] == together.glass_nearby[row]
        for key, estimate in alone.estimates.items():
            for name in ("value", "low", "high", "support"):
                assert getattr(estimate, name)[0] == pytest.approx(
                    getattr(together.estimates[key], name)[row], rel=1e-6
                )


def test_the_moduli_are_isotropic(atlas, mixed_glasses):
    keys = ["youngs_modulus", "shear_modulus", "bulk_modulus", "poisson_ratio"]
    youngs, shear, bulk, poisson = atlas.values(mixed_glasses, keys).T
    np.testing.assert_allclose(youngs, 2 * shear * (1 + poisson), rtol=1e-12)
    np.testing.assert_allclose(youngs, 3 * bulk * (1 - 2 * poisson), rtol=1e-12)


def test_values_and_intervals_stay_inside_physical_bounds(atlas, mixed_glasses):
    symbols = element_symbols()
    for glasses in (mixed_glasses, Compositions.from_amounts(symbols, np.eye(len(symbols)), "mol")):
        for key, estimate in atlas.predict(glasses, atlas.keys).estimates.items():
            least, most = PROPERTIES[key].physical_range
            ordered = np.array([estimate.low, estimate.value, estimate.high])
            assert (np.diff(ordered, axis=0) >= 0).all(), key
            assert least - 1e-9 <= ordered.min() <= ordered.max() <= most + 1e-9, key


def test_float_glass_has_its_viscosity_curve(atlas):
    glass = Compositions.from_mapping(FLOAT, "wt")
    curve = viscosity_curve(atlas, glass)
    assert (np.diff(curve.celsius) < 0).all()
    assert (curve.low < curve.celsius).all()
    assert (curve.celsius < curve.high).all()
    at_points = np.interp([1, 3, 12], curve.log_viscosity, curve.celsius)
    assert at_points == pytest.approx(
        atlas.values(glass, ["melting_point", "working_point", "annealing_point"])[0]
    )
    assert at_points == pytest.approx([1450, 1030, 545], abs=30)
    assert 30 < curve.fragility < 42
    assert not curve.disagrees_with_tg


def test_the_served_networks_keep_to_their_budget(atlas):
    assert sum(array.size for name, array in atlas.arrays.items() if name.endswith(".weight")) <= 500_000
    assert atlas.keys[:9] == MAIN_KEYS


def test_predicting_imports_no_torch_and_no_dashboard():
    script = "import engine, sys; engine.predict('SiO2', basis='mol'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"torch", "streamlit", "plotly", "dashboard", "mendeleev", "sklearn"} & set(loaded)
