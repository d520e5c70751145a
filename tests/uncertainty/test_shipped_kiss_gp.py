import subprocess
import sys

import numpy as np
import pytest

from engine.bundle import load_bundle
from engine.chemistry.composition import Compositions
from engine.data.glasses import load_sciglass
from engine.explore.ternary import GRID
from engine.models.protocol import Support
from engine.properties import MAIN_KEYS, PROPERTIES
from engine.studies.uncertainty_jobs import dataset_of
from engine.studies.uncertainty_published import BEST_SINGLE, MIXTURE, PUBLISHED

SYSTEM = ("SiO2", "Na2O", "B2O3")


@pytest.fixture(scope="module")
def model():
    return load_bundle().model("kiss-gp")


def table(name):
    return load_bundle().table(f"uncertainty.{name}")


def test_intervals_are_finite_along_every_edge_of_the_ternary(model):
    edges = Compositions(SYSTEM, GRID[~GRID.all(axis=1)])
    for key, estimate in model.predict(edges, MAIN_KEYS).estimates.items():
        least, most = PROPERTIES[key].physical_range
        assert ((least <= estimate.low) & (estimate.low < estimate.high) & (estimate.high <= most)).all()
        assert ((estimate.low <= estimate.value) & (estimate.value <= estimate.high)).all()


def test_a_glass_gets_the_same_answer_alone_and_in_any_batch(model):
    def answer(glasses, row):
        estimate = model.predict(glasses, ["tg"]).estimates["tg"]
        return estimate.value[row], estimate.low[row], estimate.high[row], estimate.support[row]

    crowd = Compositions(SYSTEM, GRID[::3])
    for row in (0, 255, 256, 1030, len(crowd) - 1):
        reordered = Compositions(
            ("CaO", *SYSTEM[::-1]), np.array([[1, 0, 0, 0], [0, *crowd.moles[row, ::-1]]])
        )
        alone = pytest.approx(answer(crowd.take([row]), 0), rel=1e-12)
        assert answer(crowd, row) == alone
        assert answer(reordered, 1) == alone
    assert model.values(crowd, ["tg"])[0, 0] == pytest.approx(answer(crowd, 0)[0], rel=1e-12)


def test_a_component_outside_the_selection_empties_that_property_alone(model):
    keys = ["density", "liquidus"]
    assert ["PbO" in model.mixtures[key].components for key in keys] == [True, False]
    parts = [[75, 25, 0, 0], [75, 25, 1e-6, 0], [70, 20, 5, 5]]
    glasses = Compositions.from_amounts(("SiO2", "Na2O", "PbO", "PuO2"), parts, "mol")
    density, liquidus = model.predict(glasses, keys).estimates.values()

    assert np.isnan(model.values(glasses, keys)).tolist() == [[False, False], [False, True], [True, True]]
    assert np.isnan([liquidus.value[1], liquidus.low[1], liquidus.high[1]]).all()
    assert liquidus.support.tolist() == [Support.GOOD, Support.NONE, Support.NONE]
    lacking = "The components selected for this property lack {}.".format
    assert liquidus.reasons.tolist() == ["", lacking("PbO"), lacking("PbO, PuO2")]
    assert density.reasons.tolist() == ["", "", lacking("PuO2")]


def test_no_glasses_give_no_rows(model):
    none = Compositions(SYSTEM, GRID[:0])
    assert model.predict(none, ["tg"]).estimates["tg"].value.shape == (0,)


def test_the_studys_tables_describe_the_served_model(model):
    key = "bulk_modulus"
    data, tested = dataset_of(load_sciglass(), key), table("tested").query("property == @key")
    posterior = model.mixtures[key].posterior(data.test.compositions())
    np.testing.assert_allclose(tested["predicted"], posterior.mean, atol=0.01)

    holds = data.test.moles[:, [data.test.components.index("MgO")]].toarray()[:, 0] > 0
    bar = table("components").query("property == @key and component == 'MgO'").iloc[0]
    assert bar["test_glasses"] == holds.sum()
    assert bar["model_sigma"] == pytest.approx(posterior.model_sigma[holds].mean(), rel=1e-3)
    assert bar["model_sigma"] < bar["sigma"]


def test_it_matches_the_paper_and_its_sigma_means_something():
    ours = table("scores").set_index(["model", "property"])["test"][MIXTURE]
    assert (ours >= PUBLISHED[BEST_SINGLE][ours.index]).sum() >= 7
    summary = table("summary")
    assert summary["coverage"].between(0.93, 0.98).all()
    assert summary["corner_ratio"].median() >= 1.3
    assert summary["rarity_ratio"].median() > 1


def test_serving_needs_no_torch():
    code = "import sys, engine; engine.predict('SiO2', basis='mol', model='kiss-gp'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "engine.models.kiss_gp" in loaded.split()
    assert not {"torch", "gpytorch"} & set(loaded.split())
