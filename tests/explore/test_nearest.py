import numpy as np
import pytest

from engine.chemistry.composition import Compositions
from engine.explore.nearest import common_components, measured_glasses, nearest_evidence, nearest_glasses
from engine.properties import MAIN_KEYS


def glass(**parts):
    return Compositions.from_mapping(parts, "mol")


def test_nearest_agrees_with_comparing_every_record():
    wanted = glass(SiO2=61, B2O3=13, Na2O=9, ZnO=11, TiO2=6)
    found = nearest_glasses(wanted, count=5, keys=["tg"])

    with_tg = measured_glasses().take(measured_glasses().records["tg"].notna().to_numpy())
    distances = np.abs(with_tg.atom_fractions().toarray() - wanted.atom_fractions()).sum(axis=1) / 2
    assert found.distances == pytest.approx(np.sort(distances)[:5], abs=1e-6)
    assert found.glasses.records["tg"].notna().all()


def test_a_glass_has_the_same_neighbours_however_it_is_written():
    compound, oxides = nearest_glasses(glass(NaPO3=1), 40), nearest_glasses(glass(Na2O=1, P2O5=1), 40)
    assert list(compound.glasses.records.index) == list(oxides.glasses.records.index)
    assert compound.distances.max() < 1e-6


def test_the_evidence_covers_every_property_and_repeats_nothing():
    found = nearest_evidence(glass(SiO2=71.5, Na2O=13, CaO=9, MgO=6, Al2O3=0.5))
    values = found.glasses.records[list(MAIN_KEYS)]
    assert values.notna().any().all()
    assert not values.assign(distance=found.distances).duplicated().any()
    assert list(found.distances) == sorted(found.distances)


def test_silica_is_the_commonest_component():
    assert common_components()[0] == "SiO2"
