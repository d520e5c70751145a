"""Weigh-out sheets, against handbook gravimetric factors."""

import numpy as np
import pytest

from engine.chemistry.batching import raw_materials, weigh_out
from engine.chemistry.composition import Compositions
from engine.errors import InputError
from engine.explore.presets import PRESETS


def grams(amounts, *options, mass=100):
    batch = weigh_out(Compositions.from_mapping(amounts, "wt"), mass, *options)
    return dict(zip((material.formula for material in batch.materials), batch.grams, strict=True))


def test_carbonates_boric_acid_and_phosphate():
    weighed = grams({"SiO2": 60, "Na2O": 10, "CaO": 10, "B2O3": 10, "P2O5": 10, "MgO": 0})
    expected = {"SiO2": 60, "Na2CO3": 17.10, "CaCO3": 17.85, "H3BO3": 17.76, "NH4H2PO4": 16.21}
    assert weighed == pytest.approx(expected, abs=0.011)


def test_an_impure_material_is_weighed_heavier():
    weighed = grams({"P2O5": 60, "ZnO": 40}, {"P2O5": "H3PO4"}, {"P2O5": 85})
    assert weighed == pytest.approx({"H3PO4": 60 * 1.3808 / 0.85, "ZnO": 40}, abs=0.011)


def test_a_salt_that_brings_two_oxides_replaces_part_of_the_other_material():
    weighed = grams({"Na2O": 10, "B2O3": 90}, {"Na2O": "Na2B4O7"})
    assert weighed == pytest.approx({"Na2B4O7": 32.47, "H3BO3": (90 - 22.47) * 1.7763}, abs=0.02)
    assert grams({"SiO2": 80, "Na2O": 19, "SO3": 1})["Na2SO4"] == pytest.approx(1.774, abs=0.005)


@pytest.mark.parametrize("name", PRESETS)
@pytest.mark.parametrize("mass", [5, 20_000])
def test_the_rounded_batch_converts_back_to_the_glass(name, mass):
    batch = weigh_out(PRESETS[name], mass)
    assert np.allclose(batch.obtained, PRESETS[name].percent("wt")[0], atol=0.01)
    assert batch.melted.sum() == pytest.approx(mass, rel=2e-4)


def test_fluorine_as_an_analysis_lists_it_is_no_raw_material():
    with pytest.raises(InputError, match="F cannot be weighed"):
        grams({"SiO2": 70, "Na2O": 27, "F": 3})


def test_a_dopant_keeps_its_digits():
    assert grams({"SiO2": 99.9877, "CoO": 0.0123}, mass=1000)["CoO"] == 0.123


@pytest.mark.parametrize(
    "component", ["Li2O", "Na2O", "K2O", "MgO", "CaO", "SrO", "BaO", "Al2O3", "PbO", "MnO"]
)
def test_every_choice_of_material_supplies_its_component(component):
    assert len(raw_materials(component)) > 1
    for formula in raw_materials(component):
        weighed = grams({component: 5, "P2O5": 60, "B2O3": 35}, {component: formula})
        assert weighed[formula] >= 5


@pytest.mark.parametrize(
    ("options", "mass", "message"),
    [
        ([{"Na2O": "NaPO3"}], 100, "NaPO3 would bring P2O5"),
        ([{"Na2O": "Na2B4O7"}], 100, "Na2B4O7 would bring more B2O3"),
        ([{"Na2O": "K2CO3"}], 100, "Na2O can be weighed as Na2CO3"),
        ([None, {"Na2O": 0.995}], 100, "purity of Na2CO3 must be 50–100%"),
        ([], float("nan"), "The melt must be"),
    ],
)
def test_refusals_name_their_cause(options, mass, message):
    with pytest.raises(InputError, match=message):
        grams({"SiO2": 75, "Na2O": 20, "B2O3": 5}, *options, mass=mass)


def test_an_oxide_written_per_cation_gets_its_usual_material():
    assert grams({"SiO2": 90, "NaO0.5": 10}) == pytest.approx({"SiO2": 90, "Na2CO3": 17.10}, abs=0.011)


def test_sulfate_comes_with_a_metal_that_the_glass_holds():
    assert grams({"SiO2": 70, "CaO": 29, "SO3": 1})["CaSO4"] == pytest.approx(1.700, abs=0.002)


@pytest.mark.parametrize("options", [({"Na2CO3": "NaNO3"}, None), (None, {"Na2CO3": 95})])
def test_a_choice_under_a_materials_name_is_not_ignored(options):
    with pytest.raises(InputError, match="go by component"):
        grams({"SiO2": 75, "Na2O": 25}, *options)
