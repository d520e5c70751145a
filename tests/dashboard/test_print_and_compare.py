import numpy as np
import pytest
from matplotlib.path import Path
from plotly.colors import unlabel_rgb

from dashboard.figures.print_ternary import print_ternary
from dashboard.figures.ternary import ternary_figure
from dashboard.link import Workspace
from dashboard.widgets.comparing import checked_entries, compared_glasses, linked_entries
from engine.bundle import load_bundle
from engine.errors import InputError
from engine.explore.presets import PRESETS
from engine.explore.ternary import GRID, predict_map, triangle_of


@pytest.mark.parametrize("rest", [None, PRESETS["Float glass"]])
def test_the_print_ternary_has_the_screens_colour_at_each_glass(rest):
    triangle = triangle_of(["SiO2", "Na2O", "B2O3"], "mol", rest)
    result = predict_map(load_bundle().model("atlas"), triangle, "density")
    scale = ternary_figure(result)["layout"]["coloraxis"]
    levels, colours = scale["colorbar"]["tickvals"], [colour for _, colour in scale["colorscale"][::2]]
    (bands,) = print_ternary(result).findobj(lambda part: part.get_gid() == "bands")
    assert bands.get_facecolor()[:, :3] * 255 == pytest.approx(np.array(list(map(unlabel_rgb, colours))))

    inner = np.flatnonzero(GRID.min(axis=1) > 0)[::97]
    for (top, _, right), value in zip(GRID[inner], result.estimate.value[inner], strict=True):
        place = np.array([right + top / 2, top * 3**0.5 / 2]) * triangle.total
        rings = bands.get_paths()[np.searchsorted(levels[1:-1], value)].to_polygons()
        assert sum(Path(ring).contains_point(place) for ring in rings) % 2 == 1


def test_compared_formulas_state_their_basis_and_survive_a_link():
    entries = checked_entries(["E-glass", "Na₂O·2SiO₂", "60SiO2 40PbO (wt%)", "E-glass", "Pinned glass"])
    assert entries == ["E-glass", "1Na2O-2SiO2 mol%", "60SiO2-40PbO wt%", "Pinned glass"]
    assert linked_entries(";".join(entries)) == entries
    names, glasses = compared_glasses(entries, Workspace(PRESETS["S-glass"], "wt"))
    assert names == ["E-glass", "33.3Na₂O-66.7SiO₂ mol%", "60SiO₂-40PbO wt%"]
    assert glasses.mapping("wt", 2)["PbO"] == pytest.approx(40)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("E-glass;60SiO2-40PbO", "cut short"),
        ("60SiO2 mol% 40PbO wt%", "mixes"),
        (";".join(list(PRESETS)[:9]), "8 glasses"),
    ],
)
def test_a_bad_list_of_glasses_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        linked_entries(text)
