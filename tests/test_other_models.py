"""`engine.predict` and `glassatlas predict` with models that leave gaps or refuse glasses."""

import io

import numpy as np
import pandas as pd
import pytest

import engine
from engine import api
from engine.bundle import load_bundle
from engine.chemistry.composition import Compositions
from engine.data.tables.reading import read_table
from engine.errors import GlassRefused, InputError
from engine.models.gaps import WithGaps
from engine.properties import MAIN_KEYS
from tests.other_models import partly_answered
from tests.test_predict import run

# The second and the fourth are no binary glasses.
MIXED = pd.DataFrame(
    {"SiO2": [75, 70, 0, 10], "Na2O": [25, 20, 20, 30], "B2O3": [0, 10, 80, 60]}, index=[*"abcd"]
)


def printed(*arguments):
    return pd.read_csv(io.StringIO(run(*arguments).stdout))


@pytest.fixture
def melts(tmp_path):
    path = tmp_path / "melts.csv"
    path.write_text(f"formula\n75SiO2-25Na2O\n{partly_answered()[0]}\n")
    return path


def test_an_empty_property_has_a_reason_that_names_the_component():
    formula, component, answered, empty = partly_answered()
    [row] = engine.predict(formula, basis="mol", model="kiss-gp").to_dict("records")
    assert [key for key in MAIN_KEYS if f"{key}_reason" in row] == list(MAIN_KEYS)
    assert np.isfinite(row[f"{answered}_pred"]) and row[f"{answered}_reason"] == ""
    assert np.isnan([row[f"{empty}_{part}"] for part in ("pred", "low", "high")]).all()
    assert row[f"{empty}_support"] == "none" and component in row[f"{empty}_reason"]

    result = run(formula, "--model", "kiss-gp")
    assert result.exit_code == 0 and component in result.stderr.partition(f"{empty} has no value")[2]
    assert "no value" in result.stdout and "nan" not in result.stdout


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_export_with_reasons_reads_back_and_keeps_nothing_for_the_next_model(melts, suffix):
    _, component, _, empty = partly_answered()
    out = melts.with_name(f"out{suffix}")
    assert run(melts, "--model", "kiss-gp", "-o", out).exit_code == 0
    assert read_table(out).glasses.moles == pytest.approx(read_table(melts).glasses.moles)
    again = printed(out, "--model", "kiss-gp")
    assert again["predicted_by"].tolist() == ["kiss-gp"] * 2
    assert again[f"{empty}_reason"].fillna("").str.contains(component).tolist() == [False, True]
    pd.testing.assert_frame_equal(printed(out, "--properties", "tg"), printed(melts, "--properties", "tg"))


def test_a_refusal_names_the_first_row_across_batches(monkeypatch):
    monkeypatch.setattr(api, "_GLASSES_AT_ONCE", 1)
    with pytest.raises(GlassRefused, match=r"^Row b \(and 1 more\): .*binary") as refusal:
        engine.predict(MIXED, basis="mol", model="informed")
    assert refusal.value.rows == (1, 3)


def test_a_file_run_refuses_those_rows_and_writes_the_rest(tmp_path):
    path = tmp_path / "melts.csv"
    path.write_text(MIXED.rename_axis("name").to_csv().replace("\na,", "\nshort,1,2,3\na,"))
    result = run(path, "--basis", "mol", "--model", "informed")
    assert result.exit_code == 1
    assert "2 read, 3 refused" in result.stderr and "Row 4 (b): " in result.stderr
    written = pd.read_csv(io.StringIO(result.stdout), index_col="name")
    expected = engine.predict(MIXED.loc[["a", "c"]], basis="mol", model="informed")["tg_pred"]
    assert written["tg_pred (°C)"].dropna().to_dict() == pytest.approx(expected.to_dict(), rel=1e-5)
    assert written["refused"].dropna().index.tolist() == ["short", "b", "d"]

    path.write_text("formula\n70SiO2-20Na2O-10CaO\n")
    result = run(path, "--model", "informed")
    assert (result.exit_code, result.stdout) == (2, "") and "binary" in result.stderr


@pytest.mark.parametrize("rows", [[0, 1, 2, 3], [1, 3]])
def test_for_a_page_a_refused_glass_becomes_a_gap(rows):
    glasses, bundle = Compositions.from_amounts(MIXED.columns, MIXED.iloc[rows], "mol"), load_bundle()
    model = WithGaps(bundle.model("informed"), bundle.model("atlas").glass_nearby)
    prediction, binary = model.predict(glasses, ["tg"]), np.array(rows) % 2 == 0
    assert np.isfinite(model.values(glasses, ["tg"])[:, 0]).tolist() == binary.tolist()
    assert ["binary" in reason for reason in prediction.reasons["tg"]] == (~binary).tolist()
    assert prediction.glass_nearby.all()


def test_measurements_are_refused_for_another_model(melts):
    lab = MIXED.assign(tg=480)
    with pytest.raises(InputError, match="'atlas' only"):
        engine.predict(MIXED, basis="mol", model="kiss-gp", measurements=lab)
    lab.to_csv(path := melts.with_name("lab.csv"))
    result = run(melts, "--basis", "mol", "--model", "kiss-gp", "--measurements", path)
    assert (result.exit_code, result.stdout) == (2, "") and "'atlas' only" in result.stderr
