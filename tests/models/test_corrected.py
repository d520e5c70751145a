import numpy as np
import pandas as pd
import pytest

from engine.bundle import load_bundle
from engine.chemistry.composition import Compositions
from engine.errors import InputError
from engine.models.corrected import MOST_MEASUREMENTS, correct, joined
from engine.models.protocol import Support
from engine.models.residuals import Kernel, Process, squared_distances

MODULI = ["youngs_modulus", "shear_modulus", "bulk_modulus", "poisson_ratio"]


def soda_lime(*soda):
    return Compositions.from_amounts(
        ["SiO2", "Na2O", "CaO"], [[90 - share, share, 10] for share in soda], "mol"
    )


MELTS, BETWEEN = soda_lime(12, 14, 16, 18, 20), soda_lime(15)


@pytest.fixture(scope="module")
def atlas():
    return load_bundle().model("atlas")


def predicted(model, glasses, *keys):
    return pd.DataFrame(model.values(glasses, keys), columns=keys)


def test_a_laboratory_offset_is_learned_and_narrows_the_interval(atlas):
    corrected = correct(atlas, MELTS, predicted(atlas, MELTS, "tg") + 20)
    before, after = (model.predict(BETWEEN, ["tg", "density"]).estimates for model in (atlas, corrected))
    assert after["tg"].value - before["tg"].value == pytest.approx(20, abs=1.5)
    assert after["tg"].high - after["tg"].low < 0.7 * (before["tg"].high - before["tg"].low)
    assert (after["density"].value, after["density"].low) == (before["density"].value, before["density"].low)
    assert corrected.values(BETWEEN, ["tg"])[0] == pytest.approx(after["tg"].value)
    assert (corrected.review["after"] - corrected.review["measured"]).abs().max() < 8


def test_an_unlike_chemistry_is_left_alone(atlas):
    corrected = correct(atlas, MELTS, predicted(atlas, MELTS, "tg") + 20)
    tellurite = Compositions.from_mapping({"TeO2": 80, "ZnO": 20}, "mol")
    before, after = (model.predict(tellurite, ["tg"]).estimates["tg"] for model in (atlas, corrected))
    assert (after.value[0], after.low[0]) == pytest.approx((before.value[0], before.low[0]), abs=1)


@pytest.mark.parametrize("keys", [["youngs_modulus"], ["shear_modulus"], ["youngs_modulus", "bulk_modulus"]])
def test_the_moduli_follow_and_stay_consistent(atlas, keys):
    values = predicted(atlas, MELTS, *keys) * [1.06, 0.97][: len(keys)]
    corrected = correct(atlas, MELTS, values)
    np.testing.assert_allclose(corrected.values(MELTS, keys), values, rtol=0.005)
    youngs, shear, bulk, poisson = corrected.values(BETWEEN, MODULI)[0]
    assert youngs == pytest.approx(2 * shear * (1 + poisson)) == pytest.approx(3 * bulk * (1 - 2 * poisson))


def test_a_measured_working_point_moves_the_whole_curve(atlas):
    corrected = correct(atlas, MELTS, predicted(atlas, MELTS, "working_point") + 25)
    keys = ["working_point", "littleton_point"]
    working, littleton = (corrected.values(BETWEEN, keys) - atlas.values(BETWEEN, keys))[0]
    assert working == pytest.approx(25, abs=2)
    assert 3 < littleton < 25


def test_a_measured_glass_gives_support_where_there_was_none(atlas):
    glass = Compositions.from_mapping({"CaO": 1, "MgO": 1}, "mol")
    for key, nearby in (("tg", True), ("liquidus", False)):
        after = correct(atlas, glass, predicted(atlas, glass, key)).predict(glass, [key])
        assert (after.estimates[key].support[0], after.glass_nearby[0]) == (Support.GOOD, nearby)


@pytest.mark.parametrize(("error", "doubt"), [(273.15, "kelvin"), (-180, "typo")])
def test_a_wild_value_is_named_and_left_out(atlas, error, doubt):
    values = predicted(atlas, MELTS, "tg")
    values.loc[2, "tg"] += error
    corrected = correct(atlas, MELTS, values)
    assert corrected.review["used"].tolist() == [True, True, False, True, True]
    assert doubt in corrected.review.at[2, "doubt"]
    assert corrected.values(BETWEEN, ["tg"]) == pytest.approx(atlas.values(BETWEEN, ["tg"]), abs=0.5)


def test_a_whole_column_in_kelvin_corrects_nothing(atlas):
    corrected = correct(atlas, MELTS, predicted(atlas, MELTS, "tg") + 273.15)
    before, after = (model.predict(BETWEEN, ["tg"]).estimates["tg"] for model in (atlas, corrected))
    assert not corrected.review["used"].any()
    assert (after.value[0], after.low[0]) == pytest.approx((before.value[0], before.low[0]))


def test_a_column_that_is_mostly_left_out_lends_no_doubtful_value(atlas):
    reading = atlas.read(MELTS, ["tg"])
    misses = np.array([6, -6, 12, 1.5, 0.2])[:, None] * reading.half_widths
    values = (predicted(atlas, MELTS, "tg") + 273.15) * np.exp(misses) - 273.15
    assert correct(atlas, MELTS, values).review["used"].tolist() == [False] * 4 + [True]


def test_a_property_is_corrected_alike_whatever_else_is_asked(atlas):
    keys = ["density", "youngs_modulus", "bulk_modulus", "liquidus", "working_point", "liquidus_viscosity"]
    values = predicted(atlas, MELTS, *keys) * 1.02
    values.iloc[0, 1] = np.nan
    corrected = correct(atlas, MELTS, values)
    together = corrected.predict(BETWEEN, atlas.keys).estimates
    for key in atlas.keys:
        alone = corrected.predict(BETWEEN, [key]).estimates[key]
        assert (alone.value[0], alone.low[0]) == pytest.approx((together[key].value[0], together[key].low[0]))


def test_tables_with_other_components_and_properties_are_joined(atlas):
    borate = Compositions.from_mapping({"B2O3": 80, "Na2O": 20}, "mol")
    glasses, values = joined((BETWEEN, pd.DataFrame({"tg": [560.0]})), (borate, pd.DataFrame({"cte": [9.0]})))
    assert glasses.mapping("mol", 1) == pytest.approx({"SiO2": 0, "Na2O": 20, "CaO": 0, "B2O3": 80})
    review = correct(atlas, glasses, values).review
    assert review[["row", "property", "measured"]].to_numpy().tolist() == [[1, "cte", 9], [0, "tg", 560]]


def test_limits(atlas):
    many = soda_lime(*np.linspace(10, 20, MOST_MEASUREMENTS + 1))
    with pytest.raises(InputError, match="limit is 2,000"):
        correct(atlas, many, pd.DataFrame({"tg": [550.0] * len(many)}))
    with pytest.raises(InputError, match="no value"):
        correct(atlas, BETWEEN, pd.DataFrame({"tg": [np.nan]}))


def test_leave_one_out_equals_refitting_without_each_value():
    random = np.random.default_rng(0)
    points, residuals = random.dirichlet(np.ones(4), 8), random.normal(size=(8, 1))
    covariance = Kernel(0.5, 0.5, 0.2)(squared_distances(points, points))
    others = np.arange(1, 8)
    refitted = covariance[0, others] @ Process.at(covariance[np.ix_(others, others)]).weights(
        residuals[others]
    )
    assert Process.at(covariance).left_out(residuals)[0] == pytest.approx(residuals[0] - refitted)
