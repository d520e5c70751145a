"""The user's columns as results show them, such that an export reads back as the same glasses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.chemistry.composition import Basis
from engine.data.tables.amounts import Amounts
from engine.data.tables.headers import COMPONENT_KINDS, Kind
from engine.data.tables.layout import Body, Column
from engine.data.tables.table import REFUSAL_COLUMN
from engine.data.tables.writing import amount_header, six_digits

TOTAL_COLUMN = "original_total"


@dataclass(frozen=True, eq=False)
class Reading:
    """The amounts of a table, and where they came from."""

    amounts: Amounts
    columns: list[Column]  # those that the amounts came from
    basis: Basis
    origin: str
    in_place: bool  # each amount can be shown in the column that it came from


def _numbers(column: Column, values: np.ndarray, refused: np.ndarray) -> pd.Series:
    """A refused row keeps what was typed there."""
    shown = np.where(refused, column.numbers.values, values)
    typed = refused & (column.numbers.unreadable | column.numbers.balance | np.isinf(shown))
    if not typed.any():
        return pd.Series(shown)
    as_text = pa.array(six_digits(shown), from_pandas=True).cast("large_string")
    return pd.Series(pc.if_else(typed, column.cells, as_text), dtype="str")


def _label(column: Column, basis: Basis | None) -> str:
    """A component's header with all that the rows around it said, so that it can stand alone."""
    header = column.header
    if header.per_percent or not basis:
        return column.label
    name = header.name + ("T" if header.kind is Kind.TOTAL_IRON else "")
    return amount_header(f"{name} {header.qualifier}".strip(), basis)


def _shown(column: Column, read: Reading, scale: np.ndarray, refused: np.ndarray) -> tuple[str, pd.Series]:
    header, numbers = column.header, column.numbers if column.header.kind is not Kind.OTHER else None
    if numbers and column in read.columns and read.in_place:
        values = np.where(numbers.balance, read.amounts.by_component.get(header.name, 0), numbers.values)
        return _label(column, read.basis), _numbers(column, np.nan_to_num(values) * scale, refused)
    if numbers and header.kind in (Kind.LOSS, Kind.OXYGEN_EQUIVALENT) and not numbers.unreadable.any():
        return column.label, _numbers(column, numbers.values * scale, refused)
    is_second_copy = header.kind in (Kind.COMPOUND, Kind.TOTAL_IRON) and column not in read.columns
    return _label(column, header.basis if is_second_copy else None), pd.Series(column.cells, dtype="str")


def shown_cells(body: Body, read: Reading, refused: np.ndarray, parts: bool) -> pd.DataFrame:
    """Amounts become numbers under headers that state the basis; fractions and parts become percent."""
    totals = read.amounts.totals
    with np.errstate(all="ignore"):  # a refused row may total zero
        scale = 100 / totals if parts else np.where(totals < 2, 100.0, 1.0)
        shown = [
            _shown(column, read, scale, refused)
            for column in body.columns
            if column.label not in (TOTAL_COLUMN, REFUSAL_COLUMN) and not column.is_padding
        ]
        if not any(column.header.kind in COMPONENT_KINDS for column in read.columns):
            added = {
                amount_header(name, read.basis): pd.Series(np.where(refused, np.nan, 100 * values / totals))
                for name, values in read.amounts.by_component.items()
            }
            shown = [*(column for column in shown if column[0] not in added), *added.items()]
    shown.append((TOTAL_COLUMN, pd.Series(totals)))
    return pd.concat([cells for _, cells in shown], axis=1, keys=[label for label, _ in shown])
