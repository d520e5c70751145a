"""Glasses and measurements as Python callers give them."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from engine.chemistry.components import quoted
from engine.chemistry.composition import Basis, Compositions
from engine.chemistry.notation import read_component, read_formula
from engine.data.tables.headers import Kind, read_header
from engine.data.tables.measured import measured_column, range_faults
from engine.errors import InputError
from engine.properties import PROPERTIES

GivenGlasses: TypeAlias = str | Mapping[str, float] | pd.Series | pd.DataFrame


class OtherBasisError(InputError):
    """The input states one basis, and the caller gave the other."""


def agreed_basis(stated: Basis | None, given: Basis | None, source: str) -> Basis | None:
    if stated and given and stated != given:
        raise OtherBasisError(f"{source} says {stated}%, but the basis was given as {given}%.")
    return stated or given


def _numbers(column: pd.Series) -> np.ndarray:
    numbers = pd.to_numeric(column, errors="coerce")
    for row in np.flatnonzero(numbers.isna() & column.notna())[:1]:
        cell = quoted(str(column.iloc[row]))
        raise InputError(f"Row {column.index[row]}: {cell} under {column.name} is not a number.")
    return numbers.to_numpy(float, na_value=np.nan)


def _component_of(label: str, column: pd.Series, basis: Basis) -> str | None:
    """None for names, totals and properties. Any other numbers must be a component's: none is dropped."""
    header = read_header(label)
    if header.kind in (Kind.COMPOUND, Kind.ELEMENT) and not (header.qualifier or header.ppm):
        agreed_basis(header.basis, basis, f"The column {quoted(label)}")
        return header.name
    is_result = label == "glass_nearby" or label.split(" ")[0].rpartition("_")[0] in PROPERTIES
    is_text = header.kind is Kind.OTHER and pd.to_numeric(column, errors="coerce").isna().any()
    if header.kind is Kind.TOTAL or is_result or measured_column(label):
        return None
    if is_text and not pd.api.types.is_numeric_dtype(column):
        return None
    if header.problem:
        raise InputError(header.problem)
    return read_component(label)


def frame_glasses(frame: pd.DataFrame, basis: Basis) -> Compositions:
    amounts: dict[str, np.ndarray] = {}
    for label, column in frame.items():
        if component := _component_of(str(label), column, basis):
            if component in amounts:
                raise InputError(f"{component} is given twice.")
            amounts[component] = _numbers(column)
    if not amounts:
        raise InputError("The composition is empty: no column names a component.")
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
        glasses = pd.DataFrame([dict(glasses)])
    if not isinstance(glasses, pd.DataFrame):
        raise InputError(f"Give a formula, a dict or a DataFrame, not a {type(glasses).__name__}.")
    return frame_glasses(glasses, basis), glasses.index


def frame_measurements(frame: pd.DataFrame, basis: Basis) -> tuple[Compositions, pd.DataFrame]:
    """The measured glasses, and their values by property key in our units."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Measurements must be a DataFrame, not a {type(frame).__name__}.")
    glasses = frame_glasses(frame, basis)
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
