"""Glasses and measurements as Python callers give them."""

import re
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.chemistry.components import as_component, quoted
from engine.chemistry.composition import Basis, Compositions
from engine.chemistry.notation import read_formula
from engine.data.tables.headers import ALSO_QUANTITIES, NAME_HEADER, Kind, read_header
from engine.data.tables.layout import Column
from engine.data.tables.measured import measured_column, range_faults
from engine.data.tables.roles import basis_by_row
from engine.errors import InputError
from engine.properties import PROPERTIES

GivenGlasses: TypeAlias = str | Mapping[str, float] | pd.Series | pd.DataFrame


_RESULT = re.compile("glass_nearby|meets_targets|chance|expected_improvement|nearest_")


class OtherBasisError(InputError):
    """The input states one basis, and the caller gave the other."""


def agreed_basis(stated: Basis | None, given: Basis | None, source: str) -> Basis | None:
    if stated and given and stated != given:
        raise OtherBasisError(f"{source} says {stated}%, but the basis was given as {given}%.")
    return stated or given


def _numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    numbers = pd.to_numeric(column, errors="coerce")
    for row in np.flatnonzero(numbers.isna() & column.notna())[:1]:
        cell = quoted(str(column.iloc[row]))
        raise InputError(f"Row {column.index[row]}: {cell} under {column.name} is not a number.")
    return numbers.to_numpy(float, na_value=np.nan)


def _is_passed_over(column: Column, values: pd.Series) -> bool:
    """Names, notes, dates, totals and properties. Any other numbers may be a component's."""
    label, kind = column.label, column.header.kind
    is_result = _RESULT.match(label) or label.split(" ")[0].rpartition("_")[0] in PROPERTIES
    if kind is Kind.TOTAL or is_result or measured_column(label):
        return True
    if kind is not Kind.OTHER:
        return False
    is_text = not pd.api.types.is_numeric_dtype(values) and not column.numbers.mostly_numbers
    return is_text or bool(NAME_HEADER.match(label))


def _component_of(column: Column, values: pd.Series, basis: Basis) -> str | None:
    label, header = column.label, column.header
    if header.kind in (Kind.COMPOUND, Kind.ELEMENT) and not (header.qualifier or header.per_percent):
        agreed_basis(header.basis, basis, f"The column {quoted(label)}")
        return header.name
    if _is_passed_over(column, values):
        return None
    if header.problem:
        raise InputError(header.problem)
    if name := as_component(label):
        return name
    raise InputError(f"{quoted(label)} is not a known component. Name it like SiO2 or BaF2, or drop it.")


def _column(label: str, values: pd.Series) -> Column:
    """Only text is copied, for the file reader's rules."""
    texts = [] if pd.api.types.is_numeric_dtype(values) else values.dropna().astype("str").tolist()
    return Column(label, read_header(label), pa.array(texts, pa.large_string()))


def _check_symbols(columns: list[Column], amounts: dict[str, np.ndarray]) -> None:
    """Parts have any total, so nothing else would show that `Tm` was a temperature and `K` a modulus."""
    if not any(column.header.kind is Kind.COMPOUND for column in columns):
        return
    for column in columns:
        name = column.header.name
        most = np.max(amounts.get(name, 0), initial=0)
        too_large = column.header.kind is Kind.ELEMENT and most > 100  # Tl and Ta may be temperatures
        is_doubtful = name in ALSO_QUANTITIES or too_large or (name and measured_column(column.label))
        if is_doubtful and not column.header.basis and np.any(amounts.get(name, 0)):
            raise InputError(
                f"The column {quoted(column.label)} may be an element or another quantity. "
                f"For the element, head it {name} (mol%) or {name} (wt%); otherwise rename or drop it."
            )


def frame_glasses(frame: pd.DataFrame, basis: Basis, all_components: bool = False) -> Compositions:
    """`all_components` is for a dict, in which a symbol can only be an element."""
    series = [values for _, values in frame.items()]
    columns = [_column(str(values.name), values) for values in series]
    amounts: dict[str, np.ndarray] = {}
    for column, values in zip(columns, series, strict=True):
        if component := _component_of(column, values, basis):
            if component in amounts:
                raise InputError(f"{component} is given twice.")
            amounts[component] = _numbers(values)
    if not amounts:
        raise InputError("The composition is empty: no column names a component.")
    if not all_components:
        _check_symbols(columns, amounts)
    if (bases := basis_by_row(columns)) is not None:
        for stated in np.unique(bases).tolist():
            agreed_basis(stated, basis, "A column")
    return Compositions.from_amounts(
        list(amounts), np.column_stack(list(amounts.values())), basis, frame.index
    )


def given_glasses(glasses: GivenGlasses, basis: Basis) -> tuple[Compositions, pd.Index]:
    """The glasses of a formula, a dict or a DataFrame, and the index that their results carry."""
    if isinstance(glasses, str):
        amounts, stated = read_formula(glasses)
        agreed_basis(stated, basis, "The formula")
        return Compositions.from_mapping(amounts, basis), pd.RangeIndex(1)
    if isinstance(glasses, Mapping | pd.Series):
        if not all(pd.api.types.is_scalar(amount) for _, amount in glasses.items()):
            raise InputError("A dict holds one glass. Give several as a DataFrame.")
        row = pd.DataFrame([dict(glasses)])
        return frame_glasses(row, basis, all_components=isinstance(glasses, Mapping)), row.index
    if not isinstance(glasses, pd.DataFrame):
        raise InputError(f"Give a formula, a dict or a DataFrame, not a {type(glasses).__name__}.")
    return frame_glasses(glasses, basis), glasses.index


def frame_measurements(frame: pd.DataFrame, basis: Basis) -> tuple[Compositions, pd.DataFrame]:
    """The measured glasses, and their values by property key in our units."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Measurements must be a DataFrame, not a {type(frame).__name__}.")
    try:
        glasses = frame_glasses(frame, basis)
    except InputError as error:
        raise InputError(f"In the measurements: {error}") from error
    values: dict[str, np.ndarray] = {}
    for label, column in frame.items():
        if not (found := measured_column(str(label))):
            continue
        if found.key in values:
            raise InputError(f"{found.key} is given twice.")
        unit, numbers = found.known_unit(str(label)), _numbers(column)
        for row, fault in range_faults(found.key, numbers, unit).items():
            raise InputError(f"Measurements, row {frame.index[row]}: {fault}.")
        values[found.key] = unit.convert(numbers)
    if not values:
        raise InputError(f"The measurements have no property column. Name them: {', '.join(PROPERTIES)}.")
    return glasses, pd.DataFrame(values, index=[f"Row {label}" for label in frame.index])
