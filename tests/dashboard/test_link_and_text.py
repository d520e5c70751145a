from dataclasses import replace

import numpy as np
import pytest

from dashboard.formatting import number, reading
from dashboard.link import Workspace, from_parameters, to_parameters
from dashboard.widgets.markup import tag
from engine.chemistry.composition import Compositions
from engine.explore.nearest import common_components, measured_glasses
from engine.explore.presets import PRESETS
from engine.models.protocol import Estimate

BEFORE = Workspace(PRESETS["E-glass"], "wt")


def through_link(workspace):
    restored, problems = from_parameters(to_parameters(workspace), BEFORE)
    assert problems == []
    return restored


@pytest.mark.parametrize("basis", ["mol", "wt"])
def test_a_link_restores_the_whole_workspace(basis):
    glass = Compositions.from_mapping({"SiO2": 70, "Er2O3": 1e-5, "CaO": 0, "Na2O": 29}, "mol")
    workspace = Workspace(
        glass, basis, frozenset({"Na2O", "CaO"}), PRESETS["ZBLAN fluoride"], "kiss-gp", True
    )
    restored = through_link(workspace)
    assert restored.amounts == pytest.approx(workspace.amounts, abs=1e-6)
    assert (restored.basis, restored.locked) == (basis, workspace.locked)
    assert (restored.model, restored.presenting) == ("kiss-gp", True)
    assert restored.pinned.moles == pytest.approx(workspace.pinned.moles, abs=1e-7)


def test_every_component_of_a_measured_glass_survives_a_link():
    for component in set(measured_glasses().components) - {"SiO2"}:
        workspace = replace(BEFORE, glass=Compositions.from_mapping({"SiO2": 95, component: 5}, "wt"))
        assert through_link(workspace).amounts == pytest.approx(workspace.amounts)


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ({"v": "1", "basis": "mol", "glass": "70SiO2-20Na2O-9Ca"}, "cut short"),
        ({"v": "1", "glass": "75SiO2-25Na2O"}, "basis"),
        ({"basis": "kg", "glass": "75SiO2-25Na2O"}, "basis"),
        ({"glass": ""}, "empty"),
        ({"glass": "0SiO2"}, "empty"),
        ({"glass": "75SiO2-25Xx2O"}, "Xx2O"),
        ({"v": "2", "basis": "mol", "glass": "100SiO2"}, "format 1"),
        ({"pin": "?"}, "pinned glass"),
        ({"glass": "-".join(f"1{name}" for name in common_components()[:41])}, "40 components"),
    ],
)
def test_a_damaged_link_names_the_cause_and_changes_nothing(link, cause):
    workspace, [problem] = from_parameters(link, BEFORE)
    assert workspace == BEFORE
    assert cause in problem


@pytest.mark.parametrize(
    ("key", "value", "half_width", "expected"),
    [
        ("density", 2.49731, 0.03, ("2.497", "2.467 to 2.527")),
        ("density", 2.49731, 0.3, ("2.50", "2.20 to 2.80")),
        ("density", 2.49731, 1.2, ("2.5", "1.3 to 3.7")),
        ("tg", 563.4, 2, ("563", "561 to 565")),
        ("tg", 563.4, 120, ("560", "440 to 680")),
        ("cte", 0.3, 0.61, ("0.30", "−0.31 to 0.91")),
        ("tg", np.nan, np.nan, ("–", "–")),
    ],
)
def test_numbers_have_the_digits_that_their_interval_supports(key, value, half_width, expected):
    middle = np.array([value])
    shown = reading(key, Estimate(middle, middle - half_width, middle + half_width, np.array([2])))
    assert (shown.value, shown.interval) == expected


def test_zero_has_no_sign():
    assert [number(value, 1, signed=True) for value in (-0.04, 0.04, 0.06)] == ["0.0", "0.0", "+0.1"]


def test_markup_escapes_text_and_attributes():
    written = tag("p", "<img>", tag("b", "&"), title='"x')
    assert written == '<p title="&quot;x">&lt;img&gt;<b>&amp;</b></p>'
