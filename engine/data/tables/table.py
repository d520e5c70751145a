"""What the reader returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.chemistry.composition import Basis, Compositions
from engine.data.tables.writing import header_with_unit
from engine.errors import InputError
from engine.properties import PROPERTIES

REFUSAL_COLUMN = "refused"
MODEL_COLUMN = "predicted_by"
# What only models other than the default add to a file, and then every column that any model adds.
_MODEL_MARKS = {MODEL_COLUMN, *(f"{key}_reason" for key in PROPERTIES)}
RESULT_COLUMNS = _MODEL_MARKS | {
    name
    for key in PROPERTIES
    for part in ("pred", "low", "high", "support")
    for name in (f"{key}_{part}", header_with_unit(f"{key}_{part}"))
}


@dataclass(frozen=True)
class Account:
    """How a table was read. Labels and notes quote the user's text: show them as text, never as markup."""

    basis: Basis
    basis_origin: str  # "as the file states", "as given" or "as usual for formulas"
    components: tuple[str, ...]
    unused: tuple[str, ...]  # the headers of the columns not used
    total_range: tuple[float, float] | None  # of the rows read, before they were scaled to 100
    rows_read: int
    rows_refused: int
    notes: tuple[str, ...]

    def lines(self) -> list[str]:
        lines = [
            f"Glasses: {self.rows_read:,} read, {self.rows_refused:,} refused.",
            f"Basis: {self.basis}%, {self.basis_origin}.",
            f"Components: {', '.join(self.components) or 'none'}.",
        ]
        if self.unused:
            lines.append(f"Columns not used: {', '.join(self.unused)}.")
        if self.total_range:
            span = " to ".join(dict.fromkeys(f"{total:.5g}" for total in self.total_range))
            lines.append(f"Totals: {span}{'' if span == '100' else ', scaled to 100'}.")
        return [*lines, *self.notes]


@dataclass(frozen=True, eq=False)
class Table:
    """A user's table. Every index here counts its glasses from 0, refused ones included."""

    cells: pd.DataFrame  # every row: the user's columns, amounts as numbers, and the original total
    glasses: Compositions  # the rows that were read
    measured: pd.DataFrame  # for the same rows, by property key in our units; NaN where not measured
    refused: dict[int, str]  # each refused row's reason
    refused_measurements: list[int]  # the refused rows that hold measured values
    names: pd.Series  # every row's name; empty where the table has none
    places: np.ndarray  # every row's number in the file, or its column's where oxides stand in rows
    transposed: bool
    account: Account

    def where(self, row: int) -> str:
        """`Row 3 (short)`, as the user finds it in the file."""
        return self._place_text(self.places[row], self.names.iloc[row])

    def _place_text(self, place: int, name: str) -> str:
        name = name.strip()[:40]
        return f"{'Column' if self.transposed else 'Row'} {place}{f' ({name})' if name else ''}"

    def name(self, row: int) -> str:
        return self.names.iloc[row].strip()[:60] or self.where(row)

    @property
    def refused_totals(self) -> bool:
        """Whether reading the amounts as parts would admit more rows."""
        return any(reason.startswith("the total") for reason in self.refused.values())

    def refusal(self, row: int) -> str:
        reason = self.refused[row]
        return f"{self.where(row)}: {reason}{'' if reason.endswith('?') else '.'}"

    def measurements(self) -> tuple[Compositions, pd.DataFrame]:
        """For correcting a model, which must not go ahead with part of a file. `where` gives the index."""
        for row in self.refused_measurements:
            raise InputError(self.refusal(row))
        if not self.measured.notna().any(axis=None):
            raise InputError(
                "No measured values were found. Head their columns like Tg (°C) or Density (g/cm3)."
            )
        rows = self.measured.index
        places = map(self._place_text, self.places[rows].tolist(), self.names[rows].tolist())
        return self.glasses, self.measured.set_axis(list(places))

    def refusing(self, positions: Sequence[int], reason: str) -> "Table":
        """Without these of `glasses`, whose rows count as refused."""
        kept = np.delete(np.arange(len(self.glasses)), positions)
        refused = self.refused | dict.fromkeys(self.measured.index[list(positions)], reason.removesuffix("."))
        return replace(
            self,
            glasses=self.glasses.take(kept),
            measured=self.measured.iloc[kept],
            refused=dict(sorted(refused.items())),
            account=replace(self.account, rows_read=len(kept), rows_refused=len(refused)),
        )

    def with_results(self, results: pd.DataFrame) -> pd.DataFrame:
        """The user's rows beside `results`, which has a row for each of `glasses`."""
        results = results.set_axis(self.measured.index)
        if self.refused:
            results = results.astype(dict.fromkeys(results.select_dtypes(bool), "boolean")).reindex(
                self.cells.index
            )
            results[REFUSAL_COLUMN] = pd.Series(self.refused, dtype="str")
        replaced = self.cells.columns.isin([*results, *map(header_with_unit, results)])
        if not _MODEL_MARKS.isdisjoint([*self.cells, *results]):  # two models' results must not mix
            replaced |= self.cells.columns.isin(RESULT_COLUMNS)
        return pd.concat([self.cells.loc[:, ~replaced], results], axis=1)
