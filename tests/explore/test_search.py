"""The search of the measured glasses, against plain filters of the same records."""

import numpy as np
import pytest

from engine.chemistry.notation import read_formula
from engine.data.tables.reading import read_table
from engine.data.tables.writing import write_table
from engine.explore.design.api import read_brief
from engine.explore.design.limits import Range
from engine.explore.nearest import measured_glasses
from engine.explore.search import Query, formulas, meeting_brief, one_per_spot, records_export, search


def found(**conditions):
    return measured_glasses().take(search(Query(**conditions)))


@pytest.mark.parametrize("basis", ["mol", "wt"])
def test_ranges_find_what_a_plain_filter_finds(basis):
    everything = measured_glasses()
    rows = np.flatnonzero(everything.records.eval("1990 <= year <= 1992 and tg <= 400"))
    glasses = everything.take(rows).compositions()
    lead = glasses.percent(basis)[:, glasses.components.index("PbO")]
    query = Query(basis, {"PbO": Range(30, 60)}, properties={"tg": Range(high=400)}, years=Range(1990, 1992))
    assert search(query).tolist() == rows[(lead >= 29.995) & (lead <= 60.005)].tolist() != []


def test_a_system_alone_and_a_banned_element():
    binary = found(components={"Na2O": Range(), "B2O3": Range()}, only=True).compositions()
    amounts = binary.percent("mol")[:, [binary.components.index(name) for name in ("Na2O", "B2O3")]]
    assert len(binary) > 1000 and (amounts > 0).all() and (amounts.sum(axis=1) >= 99.5).all()
    without = found(components={"AlF3": Range(10)}, banned=["Pb"]).compositions()
    assert "BaF2" in without.components and not any("Pb" in name for name in without.components)


def test_names_match_without_case_or_punctuation_and_never_as_patterns():
    crowns = found(trade_name="bk-7").records
    assert crowns["refractive_index"].median() == pytest.approx(1.5168, abs=0.001)
    assert found(author="MAZURIN").records["author"].str.contains("Mazurin").all()
    assert not len(found(author=".*")) and not len(found(components={"EuI2": Range(99)}))


def test_measured_glasses_meet_the_brief_and_its_bans():
    glasses = measured_glasses().take(
        meeting_brief(read_brief("nd>=1.8;density<=4.5", ban="Nb", maximise="tg"))
    )
    assert len(glasses) > 10 and glasses.records["tg"].is_monotonic_decreasing
    assert (glasses.records["refractive_index"] >= 1.8).all() and (glasses.records["density"] <= 4.5).all()
    assert "Nb2O5" not in glasses.compositions().components


def test_formulas_match_the_records():
    rows = search(Query(trade_name="Pyrex"))[:5]
    for row, formula in zip(rows, formulas(measured_glasses().take(rows), "wt", 3).to_pylist(), strict=True):
        expected = measured_glasses().take(np.array([row])).compositions().mapping("wt")
        assert read_formula(formula)[0] == pytest.approx(expected, abs=1e-3)


def test_an_export_carries_the_credit_and_reads_back(tmp_path):
    rows = search(Query(components={"K2O": Range(20, 30), "GeO2": Range()}, only=True))
    export = records_export(measured_glasses().take(rows), "wt")
    assert export["credit"].str.contains("ODbL").all()
    write_table(export, tmp_path / "found.csv")
    back, original = read_table(tmp_path / "found.csv").glasses, measured_glasses().take(rows).compositions()
    assert np.allclose(back.atom_fractions(), original.atom_fractions(), atol=1e-4)
    assert "formula (mol%)" in records_export(measured_glasses().take(np.arange(0, 200_000, 100)), "mol")
    assert records_export(measured_glasses().take(rows[:0]), "mol").empty


def test_a_crowded_chart_keeps_its_lone_points_and_a_zoom_brings_back_the_rest():
    points = np.vstack([np.random.default_rng(0).random((70_000, 2)), [[9, 9]]])
    drawn = one_per_spot(points, np.array([[0, 10], [0, 10]]), (100, 100))
    assert len(drawn) == 101 and 70_000 in drawn
    corner = one_per_spot(points, np.array([[0, 0.1], [0, 0.1]]), (100, 100))
    assert corner.tolist() == np.flatnonzero((points <= 0.1).all(axis=1)).tolist()
