"""Files with measured properties."""

import numpy as np
import pytest

from engine.data.tables.measured import measured_column, units_of
from engine.data.tables.reading import read_table
from engine.errors import InputError
from engine.properties import PROPERTIES
from tests.tables.samples import HEADER


def test_only_a_refused_row_with_values_stops_the_measurements():
    text = HEADER + ",Tg\na,80,20,0,480\nplanned,,,,\n"
    assert read_table(text, measured=True).measurements()[1]["tg"].tolist() == [480]
    with pytest.raises(InputError, match=r"Row 4 .*total is 90"):
        read_table(text + "b,70,20,0,490\n", measured=True).measurements()


# fmt: off
@pytest.mark.parametrize(("header", "cell", "key", "value"), [
    ("Tg (K)", "833.15", "tg", 560), ("Tg/°C", "560 ± 2", "tg", 560), ("T_g [°F]", "1040", "tg", 560),
    ("tg", "560", "tg", 560), ("Tg (±2 °C)", "560", "tg", 560), ("Liquidus (°C)", "1,050", "liquidus", 1050),
    ("Tliq", "1 050", "liquidus", 1050), ("Density (kg/m³)", "2.500", "density", 2.5),
    ("ρ (g·cm⁻³)", "2,500", "density", 2.5), ("density_g_cm3", "2.5", "density", 2.5),
    ("CTE (1e-7/K)", "90", "cte", 9), ("α20-300 (×10⁻⁶ K⁻¹)", "9", "cte", 9), ("CTE (ppm/°C)", "9", "cte", 9),
    ("Expansion, 20–300 °C (10⁻⁶/K)", "9", "cte", 9), ("CTE (1/K)", "9e-6", "cte", 9),
    ("E [GPa]", "72", "youngs_modulus", 72), ("Young’s modulus (MPa)", "72000", "youngs_modulus", 72),
    ("K (GPa)", "40", "bulk_modulus", 40), ("HV0.1", "550", "hardness", 5.3937),
    ("Hv (GPa)", "5.5", "hardness", 5.5), ("Vickers hardness (kgf/mm2)", "550", "hardness", 5.3937),
    ("Density at 25 °C", "2.5", "density", 2.5), ("Resistivity @150°C (log Ω·m)", "6", "resistivity", 8),
    ("Tg mean (°C)", "560", "tg", 560), ("Annealing pt. (°C)", "560", "annealing_point", 560),
    ("T(10^4 dPas) [°C]", "1250", "working_point", 1250), ("T at 10³ Pa·s", "1250", "working_point", 1250),
    ("T(10^7.6 P) (°C)", "820", "littleton_point", 820), ("Tw (°C)", "1250", "working_point", 1250),
    ("Littleton softening point (°C)", "820", "littleton_point", 820), ("CTE 50-300 °C", "9", "cte", 9),
    ("Softening point (dilatometer) (°C)", "610", "dilatometric_softening", 610),
    ("Td (°C)", "610", "dilatometric_softening", 610),
    ("nd", "1.518", "refractive_index", 1.518), ("Refractive index (589 nm)", "1.5", "refractive_index", 1.5),
])
def test_measured_values_come_in_our_units(header, cell, key, value):
    table = read_table(f"SiO2 (wt%)\tNa2O\t{header}\n75\t25\t{cell}\n80\t20\t\n", measured=True)
    _, values = table.measurements()
    assert values.to_dict("list") == {key: pytest.approx([value, np.nan], rel=1e-4, nan_ok=True)}
    assert table.account.unused == ()


@pytest.mark.parametrize(("header", "cell", "cause"), [
    ("Density", "2500", r"Row 2 \(a\): density of 2500 g/cm³ is outside 1 to 10.*kg/m³"),
    ("Hardness", "550", "may be in .*HV"), ("Tg (eV)", "1", "unit in"), ("Tg,Tg (K)", "500,773", "Both"),
    ("Tg", "5OO", "not a number"), ("tg_pred (°C),tg_low (°C),Tg sd", "500,480,2", "No measured"),
    ("Density at 1400 °C", "2.3", "No measured"), ("CTE 600-700 (ppm/K)", "30", "No measured"),
    ("Resistivity at 25 °C (log Ω·cm),Resistivity RT", "12,12", "No measured"),
    ("Heat capacity at 150 °C,Density at 150 °C", "950,2.4", "No measured"),
    ("Softening point (°C)", "610", "Littleton point or the dilatometer's"),
    ("T4 (°C),T(10^4 Pa s) (°C),Annealing temperature (°C)", "1250,1100,550", "No measured"),
    ("Tg/Tl,n,N,Tg calc (K)", "0.6,3,3,800", "No measured"), ("n (633 nm)", "1.5", "No measured"),
])
def test_doubtful_measurements_are_refused_but_do_not_stop_a_prediction(header, cell, cause):
    text = f"name,SiO2 (wt%),Na2O,{header}\na,75,25,{cell}\n"
    with pytest.raises(InputError, match=cause):
        read_table(text, measured=True).measurements()
    assert len(read_table(text).glasses) == 1
# fmt: on


def test_an_expansion_over_another_range_is_restated():
    def read(span):
        table = read_table(f"SiO2 (wt%),Na2O,CTE {span} °C (ppm/K)\n75,25,10\n", measured=True)
        return table.measurements()[1]["cte"].item(), " ".join(table.account.notes)

    (cool, note), (own, silence), (hot, _) = map(read, ("20-100", "20-300", "20-400"))
    assert 11.5 > cool > 10.3 and own == 10 and 9.4 < hot < 9.9  # expansion rises with temperature
    assert f"restated for 20–300 °C by +{10 * (cool - 10):.1f}%" in note
    assert "restated" not in silence


@pytest.mark.parametrize("name", ["Mean", "average:", "Max"])
def test_a_summary_under_the_measurements_is_no_glass(name):
    text = f"name,SiO2 (wt%),Na2O,Tg,Density\na,75,25,480,2.43\nb,70,30,470,2.47\n{name},,,475,2.45\n"
    assert read_table(text, measured=True).measurements()[1]["tg"].tolist() == [480, 470]
    assert len(read_table(text.replace(f"{name},,", f"{name},72,28")).glasses) == 3


def test_bounds_empty_averages_and_spreads_are_no_measurements():
    rows = "a,75,25,>1200\nb,70,30,<900\nc,72,28,#DIV/0!\nd,80,20,1100\nSD,3,3,7\n"
    _, values = read_table(f"name,SiO2 (wt%),Na2O,Liquidus\n{rows}", measured=True).measurements()
    assert values["liquidus"].dropna().to_dict() == {"Row 5 (d)": 1100}


@pytest.mark.parametrize("row", PROPERTIES.values(), ids=list(PROPERTIES))
def test_every_property_is_found_under_its_own_names(row):
    for header in (row.key, row.label, row.title):
        found = measured_column(header)
        assert (found.key, found.unit) == (row.key, units_of(row.key)[0])


@pytest.mark.parametrize(
    ("header", "key", "factor"),
    [
        ("Density, ρ (kg/m3)", "density", 1e-3),
        ("Young’s modulus, E (GPa)", "youngs_modulus", 1),
        ("Refractive index (nd)", "refractive_index", 1),
        ("Abbe number (νd)", "abbe_number", 1),
        ("CTE (α) (10-7/K)", "cte", 0.1),
        ("Vickers hardness, Hv (GPa)", "hardness", 1),
        ("Hardness (HV0.2)", "hardness", 0.00980665),
        ("Tl (°C)", "liquidus", 1),
    ],
)
def test_a_symbol_may_follow_the_name(header, key, factor):
    found = measured_column(header)
    assert (found.key, found.unit.factor) == (key, factor)
