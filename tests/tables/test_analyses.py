"""Chemical analyses: iron, halogens and traces."""

import pytest

from engine.data.tables.reading import read_table
from tests.tables.samples import GLASSES, HEADER, exported, glasses, near


@pytest.mark.parametrize(
    ("columns", "cells", "iron"),
    [
        ("FeO,Fe2O3,FeOT", "8,2,9.8", {"FeO": 8, "Fe2O3": 2}),
        ("FeO,Fe2O3,FeO*", ",,10", {"Fe2O3": 11.113}),
        ("Total Fe as Fe2O3", "10", {"Fe2O3": 10}),
        ("Fe2O3(t)", "10", {"Fe2O3": 10}),
        ("FeO,TFe2O3", "4.5,10", {"FeO": 4.5, "Fe2O3": 4.999}),
        ("FeOtot,Fe2O3T", "10,11.11", {"Fe2O3": 11.113}),
    ],
)
def test_iron_is_counted_once(columns, cells, iron):
    table = read_table(f"SiO2 (wt%),{columns}\n90,{cells}")
    amounts = {"SiO2": 90} | iron
    expected = near({name: 100 * x / sum(amounts.values()) for name, x in amounts.items()})
    assert glasses(table) == expected == glasses(read_table(exported(table)))
    assert any("iron" in note for note in table.account.notes)


@pytest.mark.parametrize("correction", [(",-O=F", ",-3.37"), (",O≡F", ",3.37"), ("", "")])
def test_oxygen_replaced_by_fluorine_is_taken_off_the_total(correction):
    table = read_table("SiO2 (wt%),CaO,F{}\n60,35.37,8{}".format(*correction))
    assert table.glasses.components == ("SiO2", "CaO", "F")
    assert table.account.total_range == pytest.approx((100, 100), abs=0.01)


def test_salts_elements_and_traces_are_components():
    assert read_table("AlF3 (mol%),Ba(PO3)2,AlO1.5\n60,39,1").glasses.components == (
        "AlF3",
        "Ba(PO3)2",
        "AlO1.5",
    )
    assert glasses(read_table("No,Ge (at%),P,Se\n1,20,10,70"), "mol") == near({"Ge": 20, "P": 10, "Se": 70})
    table = read_table("SiO2 (wt%),Ag,Er2O3 (ppm),Sr (ppm)\n99.85,0.1,500,20")
    assert (
        glasses(table)
        == near({"SiO2": 99.85, "Ag": 0.1, "Er2O3": 0.05})
        == glasses(read_table(exported(table)))
    )


@pytest.mark.parametrize(("unit", "cell"), [("mg/kg", 150), ("µg/g", 150), ("ppb", 150_000), ("‰", 0.15)])
@pytest.mark.parametrize("header", ["SiO2 (wt%),Fe2O3 ({})", "SiO2,Fe2O3\nwt%,{}"])
def test_trace_units_are_not_taken_for_percent(header, unit, cell):
    table = read_table(f"{header.format(unit)}\n99.985,{cell}\n")
    for read in (table, read_table(exported(table))):
        assert glasses(read) == near({"SiO2": 99.985, "Fe2O3": 0.015})


def test_what_is_measured_about_an_oxide_is_no_amount():
    table = read_table(f"{HEADER},SO3 solubility,Si4+\na,72.5,15,12.5,1.2,0.3\nerror,0.5,0.3,0.2\n")
    assert glasses(table) == GLASSES[:1]
    assert table.account.unused == ("SO3 solubility", "Si4+")
