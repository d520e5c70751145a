"""Each way of saving two glasses must give those two glasses, in the file and in its export."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.tables import files
from engine.data.tables.measured import measured_column, units_of
from engine.data.tables.reading import MissingBasisError, SeveralSheetsError, read_table
from engine.data.tables.writing import table_bytes
from engine.errors import InputError
from engine.properties import PROPERTIES

HEADER = "name,SiO2 (wt%),Na2O (wt%),CaO (wt%)"
ROWS = "\na,72.5,15,12.5\nb,80,20,0\n"
CLEAN = HEADER + ROWS


def glasses(table, basis="wt"):
    rows = (table.glasses.mapping(basis, row) for row in range(len(table.glasses)))
    return [{name: x for name, x in row.items() if x} for row in rows]


def near(*expected):
    return [pytest.approx(glass, rel=2e-4) for glass in expected]


def exported(table, file_format="csv"):
    results = pd.DataFrame({"tg_pred": np.full(len(table.glasses), 500.0), "glass_nearby": True})
    return table_bytes(table.with_results(results), file_format)


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(row, 0, cells)
    return file.getvalue()


GLASSES = near({"SiO2": 72.5, "Na2O": 15, "CaO": 12.5}, {"SiO2": 80, "Na2O": 20})
SHEET = [["name", "SiO2", "Na2O", "CaO"], ["a", 72.5, 15, 12.5], ["b", 80, 20]]
# fmt: off
SAVED = {
    "clean": CLEAN,
    "pasted": CLEAN.replace(",", "\t").replace("\n", "\r\n").rstrip(),
    "old_mac_lines": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "separator_hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "quoted_decimal_commas": HEADER + '\na,"72,5",15,"12,5"\nb,80,20,0',
    "from_a_pdf": "Table 1 (wt%)\nGlass SiO2 Na2O CaO\na 72.5 15 12.5\nb 80 20 0\n",
    "utf_16": CLEAN.replace(",", "\t").encode("utf_16"),
    "utf_8_subscripts": ("name,SiO₂ / wt %,Na₂O / wt %,CaO / wt %" + ROWS).encode(),
    "windows_1252": ("März, Gew.-%\nname,SiO2,Na2O,CaO" + ROWS.replace(",15,", ",15 ± 1,")).encode("cp1252"),
    "any_case": "name, sio2_wt, NA2O_wt, Cao_wt" + ROWS,
    "spaced_formulas": "name,SiO 2 (wt%),Na 2 O (wt%),CaO (wt%)" + ROWS,
    "footnote_marks": "name,SiO2* (wt%),Na2Oᵃ (wt%),CaO (a)" + ROWS + "* by XRF on a fused bead\n",
    "title": "Melts of 2020 in mass %,,,\n,,,\nname,SiO2,Na2O,CaO" + ROWS,
    "doped_title": "Like the glass with 1 mol% Er2O3\nname,SiO2,Na2O,CaO" + ROWS + "All in wt%\n",
    "unit_row": "name,SiO2,Na2O,CaO\n,wt.%,wt.%,wt.%" + ROWS,
    "basis_in_cells": "name,SiO2,Na2O,CaO\na,72.5 wt%,15 wt%,12.5 wt%\nb,80 wt%,20 wt%,\n",
    "basis_column": "name,SiO2,Na2O,CaO,unit\na,72.5,15,12.5,wt%\nb,80.493,19.507,0,mol%\n",
    "repeated_header": f"{HEADER}\na,72.5,15,12.5\n\n{HEADER}\nb,80,20,0\n",
    "percent_signs": HEADER + "\na,72.5%,15 %,12.5%\nb,80%,20%,0%\n",
    "full_width_digits": CLEAN.replace("72.5", "７２．５"),
    "row_of_totals": CLEAN + "Total,152.5,35,12.5\n",
    "dashes_for_units": HEADER + "\n(-),[-],[-],[-]" + ROWS,
    "bare_dashes_for_units": HEADER + "\n,-,-,-" + ROWS,
    "glued_basis": "name,SiO2wt%,Na2Owt%,CaOwt%" + ROWS,
    "basis_over_names": "Melt code (weight),SiO2,Na2O,CaO" + ROWS,
    "grams": "name,SiO2 (g),Na2O (g),CaO (g)" + ROWS,
    "structure": HEADER + ",NBO,BO4,fO2\na,72.5,15,12.5,1,1,1\nb,80,20,0,1,1,1\n",
    "fractions": HEADER + "\na,.725,0.15,1.25E-01\nb,0.8,0.2,\n",
    "marks": HEADER + ",MgO,K2O\na,72.5(3),15 ± 0.2,12.5*,n.d.,<0.01\nb,80 +/- 1,20,–,b.d.l.,tr\n",
    "balance": HEADER + "\na,bal.,15,12.5\nb,bal.,20,\n",
    "short_total": HEADER + "\na,71.775,14.85,12.375\nb,81.6,20.4,0\n",
    "ignition_loss": HEADER + ",L.O.I.,Total\na,68.875,14.25,11.875,5,100\nb,80,20,0,4,100\n",
    "conditions": HEADER + ",T,P,nd,Nd,Tm,No,rate\na,72.5,15,12.5,9,1,1.5,1.5,1400,1,2\nb,80,20,0,,1,,,,2,2",
    "derived": HEADER + ",SiO2 sd,Na2O/CaO,Na2O+CaO,R2O\na,72.5,15,12.5,1,1.2,27.5,15\nb,80,20,0,1,,20,20\n",
    "in_rows": "wt%,a,b\nSiO2,72.5,80\nNa2O,15,20\nCaO,12.5,-\n,,\nTotal,100,100\n",
    "in_rows_titled": "Table 2: analyses (wt%)\nOxide,a,b\nSiO2,72.5,80\nNa2O,15,20\nCaO,12.5,\n",
    "in_rows_late": "Operator,AB\nOxide (wt%),a,b\nSiO2,72.5,80\nNa2O,15,20\nCaO,12.5,\n",
    "in_rows_named": "wt%,70SiO2-15Na2O-15CaO,75SiO2-25Na2O\nSiO2,72.5,80\nNa2O,15,20\nCaO,12.5,\n",
    "in_rows_units": "Oxide,Unit,a,b\nSiO2,wt%,72.5,80\nNa2O,wt%,15,20\nCaO,wt%,12.5,\n",
    "in_rows_twice": ",a,b\nwt%\nSiO2,72.5,80\nNa2O,15,20\nCaO,12.5\nmol%\nSiO2,72,81\nNa2O,15,19\nCaO,13",
    "both_bases": ",wt%,,,mol%,,\n,SiO2,Na2O,CaO,SiO2,Na2O,CaO\na,72.5,15,12.5,72,15,13\nb,80,20,,81,19,\n",
    "analysed": "wt%,Nominal,,,XRF\n,SiO2,Na2O,CaO,SiO2,Na2O,CaO\na,70,15,15,72.5,15,12.5\nb,75,25,,80,20,",
    "formulas": "name,Composition (wt%)\na,72.5SiO2-15Na2O-12.5CaO\nb,1Na2O·4SiO2\n",
    "bare_formulas": "72,5SiO2-15Na2O-12,5CaO wt%\n80SiO2-20Na2O wt%\n",
    "bare_formulas_with_spaces": "formula\nSiO2 72.5 Na2O 15 CaO 12.5 wt%\nwt% SiO2 80 Na2O 20\n",
    "bare_formulas_with_commas": "72.5 SiO2, 15 Na2O, 12.5 CaO (wt%)\nSiO2: 80; Na2O: 20 (wt%)\n",
    "numbered_formulas": "no,Formula (wt%)\n1,72.5SiO2-15Na2O-12.5CaO\n2,80SiO2-20Na2O\n",
    "formulas_and_oxides": "wt% formula,varied\n72.5SiO2-15Na2O-12.5CaO,CaO\n80SiO2-20Na2O,Na2O\n",
    "in_rows_notes": "wt%,Method,a,b,Notes\nSiO2,XRF,72.5,80,from sand\nNa2O,AAS,15,20,\nCaO,XRF,12.5,,\n",
    "template": "name,SiO2 (wt%),Na2O,CaO,Total\na,72.5,15,12.5,100\nb,80,20,,100\n,,,,0\n,,,,0.00\n",
    "workbook": workbook(Notes=[["See the next sheet"]], Melts=[["Composition, wt%"], [], *SHEET]),
    "basis_in_sheet_name": workbook(**{"Glasses wt%": SHEET}),
}
REFUSED = {
    "empty": (b"", "empty"),
    "header_only": (HEADER, "no glasses"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "no table"),
    "pdf": (b"%PDF-1.7\n1 0 obj", "no table"),
    "cut_workbook": (workbook(Melts=SHEET)[:900], "cut short"),
    "no_components": ("name,Tg\na,500\n", "No compositions"),
    "typos": ("name,SiO2 (wt%),AI2O3,Na20" + ROWS, "'AI2O3'.*Al2O3.*'Na20'.*Na2O"),
    "unknown_oxide": ("name,SiO2 (wt%),Na2O,Xy2O3" + ROWS, "Xy2O3"),
    "raw_material": ("name,SiO2 (wt%),Na2CO3,CaO" + ROWS, "raw material.*Na2O"),
    "oxide_by_name": ("name,SiO2 (wt%),Sodium oxide,CaO" + ROWS, "sodium oxide as a formula"),
    "basis_of_another_column": ("name,Crystals (wt%),SiO2,Na2O\na,,80,20\n", "mol% or wt%"),
    "lump": ("name,SiO2 (wt%),Na2O+K2O,CaO" + ROWS, "several oxides"),
    "generic_lump": ("name,SiO2 (wt%),R2O,CaO" + ROWS, "several oxides"),
    "twice": ("name,SiO2 (wt%),Na2O,Na2O" + ROWS, "Na2O is given twice"),
    "two_bases": ("name,SiO2 (wt%),Na2O (mol%),CaO" + ROWS, "mol% but"),
    "cations_only": ("name,Si (wt%),Na,Ca" + ROWS, "no oxygen"),
    "second_table": (CLEAN + "\nname,Na2O,SiO2,CaO" + ROWS, "second table starts in row 5"),
    "basis_changes": (CLEAN + "mol%" + ROWS, "basis changes"),
    "long_table": ("name,oxide,wt%\n" + "".join(f"g{n},SiO2,80\ng{n},CaO,20\n" for n in range(600)), "Pivot"),
    "oxides_last": ("a,b,wt%\n72.5,80,SiO2\n27.5,20,Na2O\n", "last column"),
    "oxides_last_of_many": ("80," * 12 + "SiO2\n" + "20," * 12 + "Na2O\n", "last column"),
    "open_quote": (HEADER + '\n"a,72.5,15,12.5\nb,80,20,0\n', "quotation mark"),
    "wide": (HEADER + ",x" * 1000 + ROWS, "1,000 columns"),
    "far_off_cell": (workbook(Melts={0: SHEET[0], 1_000_000: [None] * 9000 + [1]}), "cells"),
}
# fmt: on


@pytest.mark.parametrize("source", SAVED.values(), ids=SAVED)
def test_a_file_and_its_exports_give_the_clean_glasses(source):
    table = read_table(source)
    assert (glasses(table), table.refused) == (GLASSES, {})
    for file_format in ("csv", "xlsx"):
        assert glasses(read_table(exported(table, file_format))) == GLASSES


@pytest.mark.parametrize(("source", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refused_file_names_the_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        read_table(source)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("c,60,15,13", "total is 88"),
        ("c,,,1", "total is 1"),
        ("c,83,20,−3", "CaO is negative"),
        ("c,80,2O,0", "Na2O is not a number"),
        ("c,80,inf,0", "Na2O is not a number"),
        ("c,,,", "empty"),
        ("c,80,19,1,5", "more cells"),
        ("SD,0.6,0.3,0.1", "standard deviations"),
        ("c,80,19", "ends in the middle"),
    ],
)
def test_a_bad_row_keeps_its_place_and_gets_a_reason(row, cause):
    table = read_table(CLEAN + row)
    assert glasses(table) == GLASSES
    assert cause in table.refusal(2)
    assert table.refusal(2).startswith("Row 4 (")
    result = pd.read_csv(io.BytesIO(exported(table)))
    assert result["tg_pred (°C)"].isna().tolist() == [False, False, True]
    assert cause in result["refused"][2]
    assert glasses(read_table(exported(table))) == GLASSES


CELLS = [
    "",
    "SiO2",
    "Na2O",
    "FeOT",
    "F",
    "LOI",
    "wt%",
    "mol%",
    "75",
    "25",
    "100",
    "-1",
    "1e308",
    "bal",
    "Tg",
    '"',
]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from([*CELLS, "Na2O·3SiO2"]), max_size=4), max_size=5), st.booleans())
def test_any_table_is_read_or_refused(rows, parts):
    try:
        table = read_table("\n".join(map(",".join, rows)), basis="wt", parts=parts, measured=True)
    except InputError:
        return
    assert len(table.glasses) + len(table.refused) == len(pd.read_csv(io.BytesIO(exported(table))))
    assert table.glasses.moles.sum(axis=1) == pytest.approx(1)


def test_the_basis_is_asked_for_and_never_overruled():
    unstated = "name,SiO2,Na2O,CaO,Vm (cm3/mol)" + ROWS
    with pytest.raises(MissingBasisError):
        read_table(unstated)
    assert glasses(read_table(exported(read_table(unstated, basis="wt")))) == GLASSES
    with pytest.raises(InputError, match="says wt%"):
        read_table(CLEAN, basis="mol")


def test_parts_may_have_any_total():
    table = read_table(HEADER + '\na,145,30,25\nb,4,1,\nc,"1,200",300,', parts=True)
    assert glasses(table) == GLASSES == glasses(read_table(exported(table)))
    assert table.cells["original_total"][:2].tolist() == [200, 5]
    assert "thousands" in table.refused[2]


def test_the_account_lists_what_was_not_used():
    account = read_table(SAVED["conditions"]).account
    assert (account.basis, account.components) == ("wt", ("SiO2", "Na2O", "CaO"))
    assert account.unused == ("T", "P", "nd", "Nd", "Tm", "No", "rate")
    assert "not read: row 1" in read_table("M,60.08,61.98,56.08\n" + CLEAN).account.notes[0]
    assert read_table(SAVED["short_total"]).account.total_range == pytest.approx((99, 102))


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


def test_a_column_of_formulas_refuses_by_row():
    rows = ["75SiO2-25Na20", "75SiO2-25Na2O", "70SiO2-18Na2O", "50SiO2-50SiO2", "SiO2", "(Na2O)25(SiO2)75"]
    table = read_table("\n".join(["glass", *rows]))
    assert table.account.basis == "mol"
    assert glasses(table, "mol") == near({"SiO2": 75, "Na2O": 25}, {"SiO2": 100}, {"SiO2": 75, "Na2O": 25})
    assert [cause in table.refused[row] for row, cause in {0: "Na2O", 2: "88", 3: "twice"}.items()] == [
        True
    ] * 3


def test_a_headed_column_of_formulas_needs_no_mixture():
    assert glasses(read_table("name,formula\na,SiO2\nb,B2O3\n")) == near({"SiO2": 100}, {"B2O3": 100})
    assert "Did you mean Na2O" in read_table("composition,name\n75SiO2-25Na20,a\n").refused[0]


def test_sample_names_that_look_like_typos_do_not_turn_the_table():
    names = ["B203", "P205", "K20", "V205", "g102", "N2O1"]
    table = read_table(HEADER + "".join(f"\n{name},80,20,0" for name in names))
    assert (table.names.tolist(), table.refused) == (names, {})


def test_only_a_refused_row_with_values_stops_the_measurements():
    text = HEADER + ",Tg\na,80,20,0,480\nplanned,,,,\n"
    assert read_table(text, measured=True).measurements()[1]["tg"].tolist() == [480]
    with pytest.raises(InputError, match=r"Row 4 .*total is 90"):
        read_table(text + "b,70,20,0,490\n", measured=True).measurements()


def test_several_sheets_need_a_choice():
    book = workbook(Old=SHEET[:2], New=SHEET)
    with pytest.raises(SeveralSheetsError) as refusal:
        read_table(book, basis="wt")
    assert refusal.value.sheets == ["Old", "New"]
    assert glasses(read_table(book, basis="wt", sheet="New")) == GLASSES


def test_sizes_past_a_limit_are_refused(monkeypatch):
    monkeypatch.setattr(files, "MOST_FILE_MB", 1)
    monkeypatch.setattr(files, "MOST_UNPACKED_MB", 1)
    monkeypatch.setattr(files, "MOST_ROWS", 10)
    swollen = io.BytesIO(workbook(Melts=SHEET))
    with zipfile.ZipFile(swollen, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2**21)
    too_large = {"MB a file": b" " * 2**21, "unpacked": swollen.getvalue(), "10 rows": HEADER + ROWS * 200}
    for cause, source in too_large.items():
        with pytest.raises(InputError, match=cause):
            read_table(source)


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
    ("Tg/Tl,n,N,Tg calc (K)", "0.6,3,3,800", "No measured"), ("n (633 nm)", "1.5", "No measured"),
])
def test_doubtful_measurements_are_refused_but_do_not_stop_a_prediction(header, cell, cause):
    text = f"name,SiO2 (wt%),Na2O,{header}\na,75,25,{cell}\n"
    with pytest.raises(InputError, match=cause):
        read_table(text, measured=True).measurements()
    assert len(read_table(text).glasses) == 1
# fmt: on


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


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("composition,Er2O3 (mol%)\n70TeO2-30ZnO,1\n", "part under 'Er2O3"),
        ("composition,Er2O3 (mol%),Yb2O3 (mol%)\n70TeO2-30ZnO,1,2\n", "part under 'Er2O3"),
        ("TeO2,ZnO,Er3+ (mol%)\n70,29,1\n", "Give it as Er2O3"),
        ("TeO2,ZnO,Bi3+ (mol%)\n70,29,1\n", "Bi2O3"),
    ],
)
def test_a_dopant_is_never_lost(text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(text, basis="mol")


def test_a_compound_among_weight_percentages_counts_moles():
    table = read_table("Composition (wt%)\n80SiO2-20Na2O\nNa2O·4SiO2\n")
    assert glasses(table) == near({"SiO2": 80, "Na2O": 20}, {"SiO2": 79.50, "Na2O": 20.50})


def test_a_column_that_repeats_part_of_the_formulas_is_exported_once():
    table = read_table("composition,Er2O3 (mol%)\n99TeO2-1Er2O3,1\n")
    assert glasses(read_table(exported(table)), "mol") == near({"TeO2": 99, "Er2O3": 1})
