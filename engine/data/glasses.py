"""A table of measured glasses, and the snapshot file that stores one."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from engine.chemistry.composition import Compositions
from engine.chemistry.formulas import stoichiometry
from engine.paths import SNAPSHOT

CREDIT = "Contains information from SciGlass, made available under the Open Database License (ODbL) 1.0."
_STEPS_PER_UNIT = 100_000  # amounts are stored as whole thousandths of a mol%


@dataclass(frozen=True, eq=False)
class Glasses:
    """Compositions beside their records.

    `records` has `author`, `year`, `table`, `number`, `trade_name`, `unspecified` (the wt% given only as
    a lump such as R2O) and a column per property. Its index is the row's position in the snapshot.
    """

    components: tuple[str, ...]
    moles: sparse.csr_array  # mole fractions, (n_glasses, n_components)
    records: pd.DataFrame

    def __len__(self) -> int:
        return len(self.records)

    def take(self, rows: np.ndarray) -> Self:
        """By position or by mask."""
        return replace(self, moles=self.moles[rows], records=self.records.iloc[rows])

    def with_records(self, records: pd.DataFrame) -> Self:
        return replace(self, records=records)

    def sources(self) -> pd.Series:
        """`Author|Year`. SciGlass's table number is no source: one paper has several tables."""
        return self.records["author"].astype(str) + "|" + self.records["year"].astype(str)

    def used_columns(self) -> np.ndarray:
        return np.flatnonzero(np.bincount(self.moles.indices, minlength=len(self.components)))

    def compositions(self) -> Compositions:
        """Dense, over the components that these glasses hold. Take the wanted rows first."""
        used = self.used_columns()
        return Compositions(tuple(self.components[i] for i in used), self.moles[:, used].toarray())

    def atom_fractions(self) -> sparse.csr_array:
        """(n_glasses, n_elements), in the order of `element_symbols()`."""
        return _row_fractions(self.moles @ sparse.csr_array(stoichiometry(self.components)))


def _row_fractions(amounts: sparse.csr_array) -> sparse.csr_array:
    totals = np.repeat(amounts.sum(axis=1), np.diff(amounts.indptr))
    return sparse.csr_array((amounts.data / totals, amounts.indices, amounts.indptr), shape=amounts.shape)


def write_snapshot(glasses: Glasses, path: Path) -> None:
    steps = (glasses.moles * _STEPS_PER_UNIT).rint()
    steps.eliminate_zeros()
    offsets = steps.indptr.astype("int32")
    records = glasses.records.astype({"author": "category", "trade_name": "category"})
    table = (
        pa.Table.from_pandas(records, preserve_index=False)
        .append_column("components", pa.ListArray.from_arrays(offsets, steps.indices.astype("int16")))
        .append_column("amounts", pa.ListArray.from_arrays(offsets, steps.data.astype("int32")))
        .replace_schema_metadata({"components": " ".join(glasses.components), "credit": CREDIT})
    )
    pq.write_table(table, path, compression="zstd", compression_level=19)


def read_snapshot(path: Path) -> Glasses:
    with pq.ParquetFile(path) as file:
        table = file.read()
    components = tuple(table.schema.metadata[b"components"].decode().split())
    columns, amounts = (table[name].combine_chunks() for name in ("components", "amounts"))
    steps = sparse.csr_array(
        (amounts.values.to_numpy(), columns.values.to_numpy().astype("int32"), columns.offsets.to_numpy()),
        shape=(len(table), len(components)),
        copy=True,
    )
    return Glasses(components, _row_fractions(steps), table.drop(["components", "amounts"]).to_pandas())


@cache
def load_sciglass() -> Glasses:
    """Every SciGlass record as published, wild values included. Shared: do not change it in place."""
    return read_snapshot(SNAPSHOT)
