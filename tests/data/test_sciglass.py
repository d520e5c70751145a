import zipfile

import numpy as np
import pandas as pd
import pytest

from engine.data.glasses import load_sciglass, read_snapshot, write_snapshot
from engine.data.sciglass import read_sciglass
from engine.data.sciglass_values import EXPANSION_RANGES, bulk_modulus
from engine.errors import InputError
from engine.properties import PROPERTIES

COLUMNS = [
    *(row.column for row in PROPERTIES.values() if row.column),
    *(f"TEC{middle}" for middle in EXPANSION_RANGES),
    *(f"T{n}" for n in range(1, 14)),
    *(f"V{celsius}" for celsius in (*range(500, 1700, 100), 1800, 2000, 2200)),
    *("LPT", "ANPT", "SPT", "Trademark"),
]


def packed(*parts):
    return "\x7f" + "".join(f"{name}\x7f0\x7f{wt}\x7f{mol}\x7f" for name, wt, mol in parts)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Four records in SciGlass's layout: plain, lumped, empty, and a second row under a shared key."""
    folder = tmp_path_factory.mktemp("tables")
    compositions = [
        packed(("SiO2", 74.41, 75), ("Na2O", 25.59, 25)),
        packed(("SiO2", 75, 0), ("Na2O", 15, 0), ("CaO", 10, 0), ("R2O", 0.5, 0)),
        "\x7f",
    ]
    pd.DataFrame({"Kod": 1, "GlasNo": [1, 2, 3], "Composition": compositions}).to_csv(
        folder / "select_Gcomp.csv", sep="\t", index=False
    )
    first = {
        "ANY_TEC": 110,
        "TEC160": 120,
        "T3": 1100,
        "T5": 900,
        "ANPT": 470,
        "TLiq": 1000,
        "Trademark": "-",
    }
    rows = [{"GLASNO": 1, "M_WT": 60.56} | first, {"GLASNO": 2}, {"GLASNO": 3}, {"GLASNO": 1, "M_WT": 99}]
    table = pd.DataFrame(rows).assign(KOD=1, Author="Müller A.", Year=1970)
    table.reindex(columns=list(dict.fromkeys([*table, *COLUMNS]))).to_csv(
        folder / "select_SciGK.csv", sep="\t", index=False, encoding="latin-1"
    )
    return read_sciglass(folder)


def test_records_without_a_composition_of_their_own_are_left_out(tiny):
    assert tiny.records["number"].tolist() == [1, 2]
    assert tiny.sources().tolist() == ["Müller A.|1970"] * 2


def test_a_lump_that_zeroes_mol_percent_is_bridged_from_wt_percent(tiny):
    amounts = tiny.compositions().mapping("mol", 1)
    assert amounts == pytest.approx({"SiO2": 74.81, "Na2O": 14.50, "CaO": 10.69}, abs=0.01)
    assert tiny.records["unspecified"].tolist() == [0, 0.5]


def test_units_become_ours(tiny):
    record = tiny.records.iloc[0]
    assert record["cte"] == pytest.approx(12.0)  # the 20-300 °C value goes first
    assert record["viscosity_point_2"] == pytest.approx(1100)  # 10³ poise
    assert record["annealing_point"] == pytest.approx(470)
    assert record["working_point"] == pytest.approx(2 / (1 / 1373.15 + 1 / 1173.15) - 273.15, abs=0.01)
    assert record["liquidus_viscosity"] == pytest.approx(2.92, abs=0.01)
    assert np.isnan(
        record[["melting_point", "littleton_point"]].astype(float)
    ).all()  # too far from any point


def test_bulk_modulus_comes_from_any_two_constants():
    nan = np.nan
    youngs, shear, poisson = (
        pd.Series([72, 72, nan, 72]),
        pd.Series([30, nan, 30, nan]),
        pd.Series([nan, 0.2, 0.2, nan]),
    )
    np.testing.assert_allclose(bulk_modulus(youngs, shear, poisson), [40, 40, 40, nan])


def test_a_snapshot_reads_back(tiny, tmp_path):
    write_snapshot(tiny, tmp_path / "snapshot.parquet")
    again = read_snapshot(tmp_path / "snapshot.parquet")
    np.testing.assert_allclose(again.moles.toarray(), tiny.moles.toarray(), atol=1e-5)
    np.testing.assert_array_equal(again.records["cte"], tiny.records["cte"])


def test_another_wheel_or_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no select_Gcomp"):
        read_sciglass(tmp_path)
    zipfile.ZipFile(tmp_path / "other.whl", "w").close()
    with pytest.raises(InputError, match="SHA-256"):
        read_sciglass(tmp_path / "other.whl")


def test_the_shipped_snapshot_holds_sciglass():
    glasses = load_sciglass()
    assert len(glasses) > 422_000
    np.testing.assert_allclose(glasses.moles.sum(axis=1), 1)
    silica = glasses.records[glasses.moles[:, [glasses.components.index("SiO2")]].toarray()[:, 0] == 1]
    assert silica["density"].median() == pytest.approx(2.202, abs=0.003)
    assert silica["cte"].median() == pytest.approx(0.55, abs=0.05)
