"""The design search's grammar, projection and chances."""

from math import inf

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from engine.errors import InputError
from engine.explore.design.chance import ErrorShape
from engine.explore.design.choosing import pareto_front
from engine.explore.design.limits import Range, read_component_limits, read_property_limits, write_limits
from engine.explore.design.space import design_space
from engine.properties import PROPERTIES

SEEDED = settings(derandomize=True, deadline=None, max_examples=60)


@pytest.mark.parametrize(
    ("written", "key", "low", "high"),
    [
        ("tg<=600", "tg", -inf, 600),
        ("Tg ≤ 600 °C", "tg", -inf, 600),
        ("tg<873.15K", "tg", -inf, 600),
        ("500 <= tg <= 600", "tg", 500, 600),
        ("tg=500–600", "tg", 500, 600),
        ("tg>=500, tg<=600", "tg", 500, 600),
        ("nd = 1.8:", "refractive_index", 1.8, inf),
        ("cte=-0.5:0.5", "cte", -0.5, 0.5),
        ("cte<=90 10^-7/K", "cte", -inf, 9),
        ("Young's modulus > 9e1", "youngs_modulus", 90, inf),
        ({"tg": "<=600"}, "tg", -inf, 600),
        ({"density": [0, np.float32(4.5)]}, "density", 0, 4.5),
    ],
)
def test_limits_as_people_write_them(written, key, low, high):
    assert read_property_limits(written) == {key: pytest.approx((low, high))}


@SEEDED
@given(st.sampled_from(list(PROPERTIES)), st.integers(-999, 9999), st.integers(0, 9999))
def test_written_limits_read_back(key, low, width):
    limits = {key: Range(low / 100, (low + width) / 100)}
    assert read_property_limits(write_limits(limits)) == limits


@SEEDED
@given(st.lists(st.sampled_from(["tg", "SiO2", "<=", "=", ">", ":", "-", "1e999", "6", ".", ",", " ", "K"])))
def test_any_text_gives_ordered_limits_or_a_refusal(pieces):
    for read in (read_property_limits, lambda text: read_component_limits(text, "mol")):
        try:
            limits = read("".join(pieces))
        except InputError:
            continue
        assert all(span.low <= span.high for span in limits.values())


@SEEDED
@given(st.integers(0, 2**32 - 1))
def test_projection_lands_on_weighable_amounts_within_the_bounds(seed):
    random = np.random.default_rng(seed)
    inside = 100 * random.dirichlet(np.ones(5))
    low, high = (inside - 1 - 9 * random.random(5)).clip(0.5).round(1), (inside + 5).round(1)
    names = ["SiO2", "B2O3", "Na2O", "CaO", "MgO"]
    space = design_space({name: Range(*ends) for name, *ends in zip(names, low, high, strict=True)}, "mol")
    amounts = space.project(random.random((50, 5)) ** 3)
    assert np.allclose(amounts.sum(axis=1), 100) and (amounts == amounts.round(1)).all()
    assert ((amounts >= low) & (amounts <= high)).all()
    assert (space.project(amounts) == amounts).all()


def normal_errors(correlation):
    keys, levels = ["resistivity", "liquidus_viscosity", "poisson_ratio"], (np.arange(200) + 0.5) / 200
    quantiles = pd.DataFrame(dict.fromkeys(keys, stats.norm.ppf(levels) / 1.96), index=levels)
    return keys, ErrorShape(quantiles, pd.DataFrame(correlation, index=keys, columns=keys))


def test_chance_matches_the_multivariate_normal():
    correlation = [[1, 0.8, -0.3], [0.8, 1, 0], [-0.3, 0, 1]]
    keys, errors = normal_errors(correlation)
    targets = dict(zip(keys, [Range(0, inf), Range(-1, 1.5), Range(-inf, 0.5)], strict=True))
    exact = stats.multivariate_normal(cov=correlation).cdf([9, 1.5, 0.5], lower_limit=[0, -1, -9])
    assert errors.chance(targets, np.zeros((1, 3)), np.full((1, 3), 1.96)) == pytest.approx([exact], abs=0.01)


def test_chance_survives_correlations_that_contradict_each_other():
    keys, errors = normal_errors([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]])
    targets = dict(zip(keys, [Range(), Range(), Range(-1, 1)], strict=True))
    assert errors.chance(targets, np.zeros((1, 3)), np.ones((1, 3))) == pytest.approx([0.95], abs=0.01)


def test_pareto_front_drops_the_beaten_and_the_tied():
    gains = np.array([[1, 3], [3, 1], [2, 2], [1, 2], [3, 0], [0, 3]])
    assert pareto_front(gains).tolist() == [1, 2, 0]
