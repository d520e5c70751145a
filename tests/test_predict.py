"""`engine.predict` and `glassatlas predict`, against the shipped model's own output."""

import io

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import engine
from engine import api
from engine.bundle import load_bundle
from engine.chemistry.composition import Compositions
from engine.cli import app
from engine.commands.common import read_measurements
from engine.errors import InputError
from engine.properties import MAIN_KEYS

GLASSES = pd.DataFrame({"SiO2": [75, 4, 60], "Na2O": [25, 1, 40]}, index=["z", "a", "z"])
TABLE = "name,SiO2 (wt%),Na2O (wt%),furnace\n007,75,25,B\n"


def tg(glasses, basis="mol", **options):
    return engine.predict(glasses, basis=basis, properties="tg", **options)["tg_pred"].tolist()


def run(*arguments):
    return CliRunner().invoke(app, ["predict", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(TABLE)
    (tmp_path / "bare.csv").write_text("SiO2,Na2O\n3,1\n")
    return tmp_path


def test_a_frame_keeps_its_order_and_index_across_batches(monkeypatch):
    monkeypatch.setattr(api, "_GLASSES_AT_ONCE", 2)
    result = engine.predict(GLASSES, basis="wt")
    glasses = Compositions.from_amounts(GLASSES.columns, GLASSES, "wt")
    expected = load_bundle().model("atlas").predict(glasses, ["tg"]).estimates["tg"]
    parts = ("pred", "low", "high", "support")
    assert result.index.tolist() == ["z", "a", "z"]
    assert result.columns.tolist() == [f"{key}_{part}" for key in MAIN_KEYS for part in parts] + [
        "glass_nearby"
    ]
    assert (
        pytest.approx(np.array([expected.value, expected.low, expected.high]), rel=1e-4)
        == result[["tg_pred", "tg_low", "tg_high"]].to_numpy().T
    )
    assert result["tg_support"].tolist() == [("none", "thin", "good")[level] for level in expected.support]


@pytest.mark.parametrize(
    "glass",
    [
        {"sio2": 3, "Na₂O": 1},
        GLASSES.iloc[0],
        pd.DataFrame({"name": ["a"], "SiO2 (mol%)": ["75"], "Na2O": [25], "tg": [480], "tg_pred": [1]}),
    ],
)
def test_every_form_of_a_glass_gives_the_same_result(glass):
    assert tg(glass) == pytest.approx(tg("75SiO2-25Na2O"))


def test_no_rows_give_no_rows():
    assert tg(GLASSES.iloc[:0]) == []


@pytest.mark.parametrize(
    ("glasses", "options", "cause"),
    [
        (GLASSES.assign(CaO=[0, -1, 0]), {}, "Row a: the amount of CaO is negative"),
        (GLASSES.assign(CaO=[0, np.nan, 0]), {}, "Row a: .*NaN"),
        (GLASSES.assign(CaO=[0, "x", 0]), {}, "Row a: 'x' under CaO"),
        (GLASSES.assign(K20=1), {}, "Did you mean K2O"),
        (GLASSES.assign(batch=1), {}, "'batch' is not a known component"),
        (GLASSES.assign(sio2=1), {}, "twice"),
        ({"SiO2": 0}, {}, "all amounts are zero"),
        ({"SiO2": 70, "K": -1}, {}, "K is negative"),
        ({}, {}, "empty"),
        ("75SiO2-25Na2O wt%", {}, "says wt%"),
        ("SiO2", {"basis": "mass"}, "'mol' or 'wt'"),
        ("SiO2", {"properties": ["colour"]}, "Unknown property"),
        ("SiO2", {"model": "oracle"}, "oracle"),
        ("SiO2", {"measurements": GLASSES}, "no property column"),
        ("SiO2", {"measurements": GLASSES.assign(density=[2.4, 2400, 2.5])}, "row a: density.*kg/m³"),
    ],
)
def test_bad_input_is_named(glasses, options, cause):
    with pytest.raises(InputError, match=cause):
        engine.predict(glasses, **{"basis": "mol"} | options)


def test_measurements_pull_the_prediction_their_way(folder):
    [before] = tg("75SiO2-25Na2O", "wt")
    lab = pd.DataFrame({"SiO2": [75], "Na2O": [25], "tg": [before + 20]})
    [after] = tg("75SiO2-25Na2O", "wt", measurements=lab)
    assert before + 5 < after < before + 21
    (folder / "lab.csv").write_text(f"SiO2 (wt%),Na2O (wt%),Tg (K)\n75,25,{before + 293.15}\n")
    result = run("in.csv", "--measurements", "lab.csv")
    written = pd.read_csv(io.StringIO(result.stdout)).iloc[0]
    assert written["tg_pred (°C)"] == pytest.approx(after, rel=1e-4)
    assert written["predicted_by"] == "atlas, corrected with measurements"


def test_a_value_that_is_left_out_is_named_by_its_row(folder):
    lab = pd.DataFrame({"SiO2": [75, 70], "Na2O": [25, 30], "tg": [478, 467 + 273]}, index=["A1", "A2"])
    with pytest.warns(engine.MeasurementWarning, match="Row A2: .* 740 °C looks like kelvin.*left out"):
        tg("75SiO2-25Na2O", measurements=lab)
    (folder / "lab.csv").write_text(f"Melts in mol%\nname{lab.to_csv()}")
    result = run("75SiO2-25Na2O", "--measurements", "lab.csv")
    assert result.exit_code == 0
    assert "Row 4 (A2): Glass transition 740 °C looks like kelvin" in result.stderr


@pytest.mark.parametrize(
    ("text", "basis"),
    [("formula,Tg\n75SiO2-25Na2O,480\n", "wt"), ("SiO2 (mol%),Na2O,Tg\n75,25,480\n", "mol")],
)
def test_measurements_take_the_given_basis_unless_they_state_one(folder, text, basis):
    (folder / "lab.csv").write_text(text)
    glasses, _ = read_measurements(folder / "lab.csv", "wt")
    assert glasses.mapping(basis) == pytest.approx({"SiO2": 75, "Na2O": 25})


def test_a_formula_is_answered_with_a_table_and_its_basis():
    result = run("75SiO₂-25Na₂O", "--properties", "tg,density")
    assert result.exit_code == 0
    assert "Read as mol%: 75SiO2-25Na2O" in result.stderr
    [line] = [line for line in result.stdout.splitlines() if "Glass transition" in line]
    assert f" {tg('75SiO2-25Na2O')[0]:.0f} " in line


@pytest.mark.parametrize("arguments", ["in.csv", "bare.csv --basis wt --parts", "75SiO2-25Na2O --basis wt"])
def test_the_output_holds_the_glass_and_its_predictions(folder, arguments):
    assert run(*arguments.split(), "-o", "out.csv").exit_code == 0
    [row] = pd.read_csv("out.csv").to_dict("records")
    assert row["SiO2 (wt%)"] == 75
    assert [row["tg_pred (°C)"]] == pytest.approx(tg("75SiO2-25Na2O", "wt"), rel=1e-5)


def test_predicting_an_export_again_changes_nothing(folder):
    run("in.csv", "-o", "out.xlsx")
    assert run("out.xlsx").stdout == run("in.csv").stdout


def test_refused_rows_are_written_with_status_1(folder):
    (folder / "in.csv").write_text(TABLE + "short,60,25,A\n")
    result = run("in.csv", "-o", "out.csv")
    assert result.exit_code == 1
    assert "Row 3 (short): the total is 85" in result.stderr
    written = pd.read_csv("out.csv", dtype=str)
    assert written[["name", "furnace"]].to_numpy().tolist() == [["007", "B"], ["short", "A"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("bare.csv -o out.csv", "--basis"),
        ("bare.csv --basis wt -o out.csv", "--parts"),
        ("missing.csv", "Cannot read missing.csv"),
        ("75SiO2-25Na20 -o out.csv", "Did you mean Na2O"),
        ("-5SiO2-3Na2O", "negative"),
        ("--basis wt -5SiO2-3CoO -o out.csv", "negative"),
        ("in.csv -o ./in.csv", "overwrite the input"),
        ("in.csv -o out.txt", ".csv or .xlsx"),
        ("in.csv -o nowhere/out.csv", "does not exist"),
        ("in.csv --measurements in.csv", "No measured values"),
        ("in.csv --bundle nowhere", "nowhere"),
    ],
)
def test_nothing_is_written_with_status_2(folder, arguments, cause):
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["bare.csv", "in.csv"]
    assert (folder / "in.csv").read_text() == TABLE


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ({"Tm": 1450}, "'Tm' may be an element"),
        ({"Tl": 1050}, "'Tl' may be an element"),
        ({"Ta": [90, 450, 520]}, "'Ta' may be an element"),
        ({"K": 40}, "'K' may be an element"),
        ({"Nd": 1.5}, "'Nd' may be an element"),
        ({"Alumnia": ["n.d.", 10, 5]}, "'Alumnia' is not a known component"),
        ({"basis": "wt%"}, "says wt%"),
    ],
)
def test_a_doubtful_column_is_neither_melted_nor_dropped(column, cause):
    with pytest.raises(InputError, match=cause):
        tg(GLASSES.assign(**column))


def test_a_symbol_is_an_element_in_a_dict_or_with_a_unit():
    expected = pytest.approx(tg("70SiO2-25Na2O-5N"))
    assert tg({"SiO2": 70, "Na2O": 25, "N": 5}) == expected
    assert tg(pd.DataFrame({"SiO2": [70], "Na2O": [25], "N (mol%)": [5]})) == expected


def test_numbered_names_dates_and_results_are_passed_over():
    logged = GLASSES.assign(id=[1, 2, 3], melted=pd.Timestamp("2020-05-04"), chance=0.5, meets_targets=True)
    assert tg(logged) == tg(GLASSES)
