import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.chemistry.composition import Compositions
from engine.data.tables import writing
from engine.data.tables.reading import read_table
from engine.data.tables.writing import check_output, composition_columns, six_digits, table_bytes, write_table
from engine.errors import InputError

NAMES = [
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    "'=x",
    "a;=1+1",
    "007",
    "1.10",
    'a "b", c',
    "![x](y) <b>",
    "Стекло",
    "NA",
]


def named_glasses():
    glasses = Compositions.from_amounts(["SiO2", "Er2O3"], [[99.99991, 0.00009]] * len(NAMES), "mol")
    return pd.concat([pd.Series(NAMES, name="name"), composition_columns(glasses, "mol")], axis=1)


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_names_and_traces_read_back_as_they_were(file_format):
    table = read_table(table_bytes(named_glasses(), file_format))
    assert table.names.tolist() == NAMES
    assert table.glasses.mapping("mol")["Er2O3"] == pytest.approx(0.00009, rel=1e-5)


def test_no_cell_becomes_a_formula():
    frame = named_glasses().rename(columns={"name": "=name"})
    lines = table_bytes(frame, "csv").decode("utf_8_sig").splitlines()
    assert [line.split(",")[0] for line in lines[:4]] == ["'=name", "'=1+1", "'@SUM(A1)", "'-2+3"]
    assert ";=" not in lines[5]
    sheet = zipfile.ZipFile(io.BytesIO(table_bytes(frame, "xlsx"))).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet


def test_headers_have_units_and_numbers_six_digits():
    frame = pd.DataFrame({"tg_pred": [512.345678, np.nan], "refractive_index_low": [1.5, -0.00012345678]})
    expected = "\ufefftg_pred (°C),refractive_index_low\n512.346,1.5\n,-0.000123457\n"
    assert table_bytes(frame, "csv").decode() == expected


@settings(derandomize=True, deadline=None, database=None)
@given(st.floats(1e-15, 1e15))
def test_rounding_keeps_six_digits(value):
    [rounded] = six_digits(np.array([value]))
    assert rounded == float(f"{rounded:.6g}") == pytest.approx(value, rel=5.1e-6)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(frame, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_text("old")
    monkeypatch.setattr(writing, "_write_csv", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_table(named_glasses(), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_an_output_is_never_the_input_under_another_name(tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("x")
    (tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(InputError, match="overwrite the input"):
        check_output(tmp_path / "link.csv", [None, source])
