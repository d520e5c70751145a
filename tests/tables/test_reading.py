"""Each way of saving two glasses must give those two glasses, in the file and in its export."""

import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.data.tables.reading import MissingBasisError, read_table
from engine.errors import InputError
from tests.tables.samples import CLEAN, GLASSES, HEADER, ROWS, SHEET, exported, glasses, workbook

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
    "title_against_basis_column": ("In wt%\nname,unit,SiO2,Na2O\na,mol%,80,20\n", "the other basis"),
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


def test_sample_names_that_look_like_typos_do_not_turn_the_table():
    names = ["B203", "P205", "K20", "V205", "g102", "N2O1"]
    table = read_table(HEADER + "".join(f"\n{name},80,20,0" for name in names))
    assert (table.names.tolist(), table.refused) == (names, {})
