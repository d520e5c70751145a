"""The study from end to end with tiny ensembles, and the models that it ships."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.bundle import Part, load_bundle, write_bundle
from engine.errors import GlassRefused
from engine.models.binary_networks import BLIND
from engine.models.binary_training import Protocol
from engine.studies import extrapolation
from engine.studies.extrapolation_jobs import ENSEMBLES, PART, PROTOCOLS, Ensemble, holds
from engine.studies.extrapolation_outcomes import Outcome
from engine.studies.jobs import run_jobs
from engine.studies.run import Run

KEY, RUN = "shear_modulus", Run("quick", "cpu")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Trained in two goes, as if interrupted."""
    folder = tmp_path_factory.mktemp("runs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PROTOCOLS, "quick", Protocol(members=3, most_epochs=2, rate=0.01))
        patch.setattr(extrapolation, "KEYS", (KEY,))
        patch.setattr(extrapolation, "ENSEMBLES", [own for own in ENSEMBLES if own.key == KEY])
        for count in (5, 7):
            run_jobs([replace(job, threads=None) for job in extrapolation.jobs(RUN, folder)[:count]])
        write_bundle(folder / "bundle", extrapolation.parts(RUN, folder))
        yield folder


def test_only_unfinished_ensembles_are_trained_again(runs):
    assert extrapolation.jobs(RUN, runs) == []
    assert len(extrapolation.jobs(replace(RUN, seed=1), runs)) == 12
    full = extrapolation.jobs(replace(RUN, effort="full"), runs)
    assert len(full) == 12
    assert not any(job.folder.exists() for job in full)


def test_no_ensemble_sees_sodium_or_its_own_element():
    for element in ("Na", "K", "Li", "Ba"):
        glasses = Ensemble("informed", KEY, element).training_glasses()
        assert not holds(glasses, "Na", element).any()
        assert holds(glasses, "Rb").any()


def test_constant_members_are_dropped_unless_all_are(runs, tmp_path):
    ensemble = Ensemble("blind-2", KEY)
    saved = load_bundle(ensemble.folder(RUN, runs))

    def outcome(gains):
        arrays = saved.arrays(PART)
        arrays["weights.property.1.weight"] *= np.float16(gains)[:, None, None]
        write_bundle(tmp_path / "job", {PART: Part(saved.manifest["parts"][PART], arrays)})
        loaded = Outcome.load(ensemble, tmp_path / "job")
        return loaded.varying, len(loaded.arrays["weights.property.0.weight"])

    assert outcome([5, 0.01, 5]) == (2, 2)
    assert outcome([0, 0, 0]) == (0, 3)


@pytest.mark.parametrize("model", ["informed", *BLIND])
def test_a_trained_bundle_answers_by_name_with_the_errors_that_it_reports(runs, model):
    check_reported_errors(runs / "bundle", model, KEY)


@pytest.mark.parametrize("key", ["tg", "youngs_modulus", "shear_modulus"])
def test_the_shipped_informed_model_has_the_errors_that_the_page_reports(key):
    check_reported_errors(None, "informed", key)


def check_reported_errors(folder, model, key):
    points, errors = (load_bundle(folder).table(f"extrapolation.{name}") for name in ("points", "errors"))
    points = points[(points["property"] == key) & (points["element"] == "Na")]
    glasses = pd.DataFrame({"B2O3": points["b2o3"], "Na2O": 100 - points["b2o3"]})
    predicted = engine.predict(glasses, basis="mol", model=model, properties=key, bundle=folder)
    misses = (predicted[f"{key}_pred"] - points["value"]).abs()
    reported = errors.set_index(["property", "model", "held_out", "systems"]).loc[
        (key, model, "Na", "borates")
    ]
    assert [(misses**2).mean() ** 0.5, misses.mean(), misses.max()] == pytest.approx(
        reported[["rmse", "mae", "max"]].tolist(), rel=1e-4
    )
    assert points["value"].between(predicted[f"{key}_low"], predicted[f"{key}_high"]).mean() > 0.9


def test_the_shipped_study_ran_the_full_protocol():
    bundle = load_bundle()
    info = bundle.manifest["parts"]["extrapolation"]
    assert Protocol(**info["protocol"]) == Protocol(50, 0.2, 8, 1e-3, 1e-5, 1000, 50, 100)
    assert sum(job["held_out"] == "Na" for job in info["jobs"]) == 18
    assert not set(BLIND) & set(bundle.model_names)


def informed(glasses, basis="mol"):
    return engine.predict(glasses, basis=basis, model="informed")


def test_an_answer_depends_on_the_glass_alone():
    alone = informed("50Na2O-50P2O5").filter(regex="_(pred|low|high)").iloc[0]
    batch = pd.DataFrame(
        [{"CaO": 60, "Al2O3": 40}, {"PbO": 1, "SiO2": 1}] * 70 + [{"Na2O": 1, "P2O5": 1}]
    ).fillna(0)
    for other in (informed("NaPO3"), informed({"P2O5": 141.943, "Na2O": 61.979}, "wt"), informed(batch)):
        np.testing.assert_allclose(other[alone.index].iloc[-1], alone, rtol=1e-4)


def test_an_unseen_element_or_a_stretch_without_glasses_widens_the_interval():
    seen, sodium, beyond = (
        informed(text).iloc[0] for text in ("20K2O-80B2O3", "20Na2O-80B2O3", "80BaO-20SiO2")
    )
    assert seen["tg_support"] == "good" != sodium["tg_support"]
    for other in (sodium, beyond):
        assert other["tg_high"] - other["tg_low"] > 2 * (seen["tg_high"] - seen["tg_low"])


@pytest.mark.parametrize("formula", ["70SiO2-15Na2O-15CaO", "SiO2", "40As-60Se", "20NaF-80B2O3"])
def test_other_glasses_are_refused(formula):
    with pytest.raises(GlassRefused, match="only binary oxide glasses"):
        informed(formula)


def test_an_oxide_that_a_property_never_met_leaves_it_empty_with_the_reason():
    glasses = pd.DataFrame(
        [{"Rb2O": 20, "B2O3": 80}, {"FeO": 40, "P2O5": 60}, {"Y2O3": 25, "B2O3": 75}]
    ).fillna(0)
    result = informed(glasses)
    assert result["tg_pred"].notna().tolist() == [True, False, False]
    assert "no oxide of Rb" in result["youngs_modulus_reason"][0]
    assert "other oxidation states" in result["tg_reason"][1]
    assert "no oxide of Y" in result["tg_reason"][2]
    assert result["tg_support"][2] == "none"


def test_serving_needs_no_training_library():
    script = (
        "import sys, engine, dashboard.views.extrapolation;"
        "engine.predict('20K2O-80B2O3', basis='mol', model='informed');"
        "print(sorted({'torch', 'mendeleev'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
