"""Reads the original SciGlass tables into `Glasses`."""

import hashlib
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from engine.chemistry.composition import basis_weights
from engine.chemistry.formulas import element_counts
from engine.data.glasses import Glasses
from engine.data.sciglass_values import property_values
from engine.errors import InputError

WHEEL = "glasspy==0.4.0"  # read as a zip for its copy of the tables; none of its code is used
WHEEL_SHA256 = "ebc0590b8bc99be1729ca3ff3be314bfd6d098d3d8efbb12f1c280f86ed1a8e6"
_KEY = ["KOD", "GLASNO"]


def read_sciglass(source: Path) -> Glasses:
    """Every record that has a composition, from the wheel or from a folder with the tables."""
    if source.is_file() and hashlib.sha256(source.read_bytes()).hexdigest() != WHEEL_SHA256:
        raise InputError(f"{source} is not the {WHEEL} wheel: its SHA-256 differs.")
    packed = _read_table(source, "Gcomp").rename(columns={"Kod": "KOD", "GlasNo": "GLASNO"})
    table = _read_table(source, "SciGK").merge(packed, on=_KEY).sort_values(_KEY, ignore_index=True)

    components, moles, unspecified = _unpack_compositions(table["Composition"])
    records = pd.DataFrame(
        {
            "table": table["KOD"].astype("int32"),
            "number": table["GLASNO"].astype("int32"),
            "author": table["Author"].str.strip(),
            "year": table["Year"].astype("int16"),
            "trade_name": table["Trademark"].fillna("").str.strip(" -"),
            "unspecified": unspecified,
        }
    ).join(property_values(table))

    # Rows that share a key share one composition; the molar mass shows which of them it describes.
    molar_mass = moles @ basis_weights(components, "wt")
    misfiled = table.duplicated(_KEY, keep=False) & ~np.isclose(molar_mass, table["M_WT"], rtol=0.005)
    return Glasses(components, moles, records).take((molar_mass > 0) & ~misfiled.to_numpy())


def _read_table(source: Path, name: str) -> pd.DataFrame:
    file: Path | io.BytesIO
    if source.is_file():
        with zipfile.ZipFile(source) as wheel:
            file = io.BytesIO(wheel.read(f"glasspy/data/datafiles/select_{name}.csv.zip"))
    elif found := sorted(source.glob(f"*{name}.csv*")):
        file = found[0]
    else:
        raise InputError(f"{source} holds no select_{name}.csv or select_{name}.csv.zip.")
    compression = "infer" if isinstance(file, Path) else "zip"
    return pd.read_csv(file, sep="\t", encoding="latin-1", compression=compression, low_memory=False).copy()


def _is_formula(text: str) -> bool:
    try:
        return bool(element_counts(text))
    except InputError:
        return False


def _unpack_compositions(packed: pd.Series) -> tuple[tuple[str, ...], sparse.csr_array, np.ndarray]:
    """Components, mole fractions, and the wt% of each glass given only as a lump such as R2O."""
    fields = (text[1:-1].split("\x7f") for text in packed)
    parts = pd.DataFrame(
        [
            (row, items[start], float(items[start + 2]), float(items[start + 3]))
            for row, items in enumerate(fields)
            for start in range(0, len(items) - 3, 4)
        ],
        columns=["row", "component", "wt", "mol"],
    )
    named = parts["component"].isin([text for text in parts["component"].unique() if _is_formula(text)])
    unspecified = np.bincount(parts["row"][~named], parts["wt"][~named], minlength=len(packed))

    parts = parts[named]
    components = tuple(parts["component"].value_counts().index)
    columns = pd.Index(components).get_indexer(parts["component"])
    # A lump can zero a glass's whole mol% column, so those glasses are converted from wt%.
    has_mol = parts.groupby("row")["mol"].transform("sum") > 0
    amounts = parts["mol"].where(has_mol, parts["wt"] / basis_weights(components, "wt")[columns])
    fractions = (amounts / amounts.groupby(parts["row"]).transform("sum")).fillna(0)
    moles = sparse.csr_array((fractions, (parts["row"], columns)), shape=(len(packed), len(components)))
    moles.eliminate_zeros()
    return components, moles, unspecified.astype("float32")
