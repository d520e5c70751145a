"""The one reader of users' tables: CSV, tab-separated text, Excel and pasted cells."""

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.chemistry.components import quoted
from engine.chemistry.composition import Basis, Compositions, amount_faults, check_basis
from engine.chemistry.notation import is_formula, read_formula
from engine.data.tables.amounts import TOLERANCE, Amounts, misfit, read_amounts, restate
from engine.data.tables.files import Source, read_grids
from engine.data.tables.formula_cells import read_formulas
from engine.data.tables.frames import agreed_basis
from engine.data.tables.headers import NAME_HEADER, Kind
from engine.data.tables.layout import Body, Column, Layout, find_layout, read_body
from engine.data.tables.measured import in_range, measured_column, range_faults
from engine.data.tables.numbers import matches, may_be_thousands
from engine.data.tables.roles import MissingBasisError, basis_by_row, component_columns, stated_basis
from engine.data.tables.shown import Reading, shown_cells
from engine.data.tables.table import RESULT_COLUMNS, Account, Table
from engine.errors import InputError

__all__ = ["MissingBasisError", "SeveralSheetsError", "Table", "read_table"]

_NO_VALUE = r"^\s*(?:[<>≤≥]|#DIV/0!)"  # a bound, or the average of empty cells
_SPREAD = "it holds standard deviations, not a glass"
_SPREAD_ROW = (
    r"(?i)^\s*(?:±|(?:[±12] ?)?"
    r"(?:σ|sigma|s\.?d\.?|std\.?(?: ?dev\w*\.?)?|stdev|standard deviation|errors?|uncertaint(?:y|ies)))\s*$"
)


class SeveralSheetsError(InputError):
    """More than one sheet holds compositions, so the caller must name one of `sheets`."""

    def __init__(self, sheets: list[str]) -> None:
        super().__init__(f"Several sheets hold compositions: {', '.join(sheets)}. Choose one.")
        self.sheets = sheets


def _only_layout(source: Source, sheet: str | None) -> Layout:
    layouts: dict[str, Layout] = {}
    for grid in read_grids(source):
        if sheet in (None, grid.name) and (layout := find_layout(grid)):
            layouts[grid.name] = layout
    if len(layouts) > 1:
        raise SeveralSheetsError(list(layouts))
    if not layouts:
        raise InputError(
            f"No compositions were found{f' on a sheet named {quoted(sheet)}' if sheet else ''}. "
            "A table needs a column or row for each component, such as SiO2, "
            "or a column of formulas such as 75SiO2-25Na2O."
        )
    return layouts.popitem()[1]


def _split_glass(formulas: Column, dopant: Column) -> InputError:
    return InputError(
        f"Part of each glass stands under {quoted(formulas.label)} and part under {quoted(dopant.label)}. "
        "Put every component into the formulas, or give each its own column."
    )


def _from_formulas(body: Body, column: Column, given: Basis | None, parts: bool) -> Reading:
    by_row = basis_by_row(body.columns)
    stated = column.header.basis or (next(iter(body.bases)) if len(body.bases) == 1 else None)
    basis = agreed_basis(stated, given, "The file") or "mol"
    amounts, bases = read_formulas(column.cells, parts)
    for other in body.columns:
        is_apart = other.header.kind is Kind.COMPOUND and other.header.name not in amounts.by_component
        if is_apart and np.nansum(other.numbers.values):
            raise _split_glass(column, other)
    bases = np.where(bases != "", bases, basis if by_row is None else by_row)
    origin = "as the file states" if stated else "as given" if given else "as usual for formulas"
    if (bases != basis).all():
        basis, origin = ("wt" if basis == "mol" else "mol"), "as the file states"
        agreed_basis(basis, given, "The file")
    restate(amounts, bases, basis)
    return Reading(amounts, [column], basis, origin, in_place=False)


def _from_columns(body: Body, given: Basis | None, parts: bool) -> Reading:
    columns = component_columns(body, given, body.notes)
    stated = stated_basis(body, columns)
    bases = None if stated else basis_by_row(body.columns)
    if bases is not None and (given is None or given not in bases):
        stated = "wt" if bases[0] == "wt" else "mol"
    basis = agreed_basis(stated, given, "The file")
    if basis is None:
        raise MissingBasisError("The file must say whether its amounts are in mol% or wt%.")
    bases = np.full(len(body.rows), basis) if bases is None else bases
    others = [column for column in body.columns if column not in columns]
    amounts = read_amounts(columns, others, bases, parts)
    if (misfit(amounts.totals) > TOLERANCE).all():  # the columns may be dopants alone
        for other in others:
            first = other.cells[0].as_py()
            if is_formula(first) and read_formula(first)[0].keys() - amounts.by_component.keys():
                raise _split_glass(other, columns[0])
    restate(amounts, bases, basis)
    origin = "as the file states" if stated else "as given"
    return Reading(amounts, columns, basis, origin, in_place=bool((bases == basis).all()))


def _measured_values(others: list[Column], amounts: Amounts) -> tuple[dict[str, np.ndarray], list[Column]]:
    """Values in our units by property key, and the columns that held them. A faulty value refuses its row."""
    values: dict[str, np.ndarray] = {}
    used: dict[str, Column] = {}
    for column in others:
        found = measured_column(column.label)
        if not found or not matches(column.cells, r"\d").any():
            continue
        key, unit, numbers = found.key, found.known_unit(column.label), column.numbers.values
        if key in used:
            raise InputError(
                f"Both {quoted(used[key].label)} and {quoted(column.label)} give {key}. Keep one."
            )
        # 1,050 °C is a thousand degrees, and 2,500 g/cm³ is two and a half.
        thousands = may_be_thousands(column.cells, ".,") & in_range(key, unit.convert(numbers * 1000))
        numbers = np.where(thousands, numbers * 1000, numbers)
        no_value = matches(column.cells, _NO_VALUE)
        for row in np.flatnonzero(column.numbers.unreadable & ~no_value).tolist():
            amounts.faults.setdefault(row, f"{key} is not a number ({quoted(column.cells[row].as_py())})")
        amounts.faults = range_faults(key, numbers, unit) | amounts.faults
        values[key], used[key] = unit.convert(numbers), column
        assumed = "" if found.unit_stated else ", since it names no unit"
        in_unit = f" in {unit.label}" if unit.label != "no unit" else ""
        amounts.notes.append(f"{column.label} was read as {key}{in_unit}{assumed}.")
        if found.unit and found.other_middle:
            change = unit.factor / found.unit.factor - 1
            amounts.notes.append(f"It was restated for 20–300 °C by {change:+.1%}, the median in SciGlass.")
        if no_value.any():
            example = quoted(column.cells[int(no_value.argmax())].as_py())
            amounts.notes.append(f"Under {column.label}, cells such as {example} count as not measured.")
    return values, list(used.values())


def _name_column(others: list[Column]) -> Column | None:
    """The column headed as names, or else the first of text."""
    texts = [column for column in others if column.header.kind is Kind.OTHER and not column.is_padding]
    texts = [column for column in texts if column.label not in RESULT_COLUMNS]
    headed = [c for c in texts if NAME_HEADER.match(c.label)]
    wordy = (column for column in texts if column.numbers.unreadable.mean() > 0.5)
    return next(iter(headed), None) or next(wordy, None)


def read_table(
    source: Source,
    *,
    basis: Basis | None = None,
    parts: bool = False,
    sheet: str | None = None,
    measured: bool = False,
) -> Table:
    """Read compositions from a file's `Path`, its bytes, or pasted text.

    Args:
        source: CSV, tab-separated text or an Excel workbook, whatever its name.
        basis: Needed where the table does not state one, and must agree where it does.
        parts: Accept any total.
        sheet: Needed where several sheets hold compositions.
        measured: Read measured properties too, and refuse rows whose values are impossible.

    Raises:
        InputError: The table as a whole cannot be read. `MissingBasisError` and `SeveralSheetsError`
            ask for an argument. A bad row raises nothing: it is listed in `Table.refused`.
    """
    if basis is not None:
        check_basis(basis)
    layout = _only_layout(source, sheet)
    grid, body = layout.grid, read_body(layout)
    if layout.formula_column is None:
        read = _from_columns(body, basis, parts)
    else:
        read = _from_formulas(body, body.columns[layout.formula_column], basis, parts)
    amounts, others = read.amounts, [column for column in body.columns if column not in read.columns]
    values, measured_columns = _measured_values(others, amounts) if measured else ({}, [])

    name_column = _name_column(others)
    names = name_column.cells if name_column else pa.array([""] * len(body.rows))
    is_spread = matches(names, _SPREAD_ROW)
    amounts.faults |= dict.fromkeys(np.flatnonzero(is_spread).tolist(), _SPREAD)
    components = tuple(amounts.by_component)
    matrix = np.column_stack([*amounts.by_component.values(), np.empty((len(body.rows), 0))])
    faults = dict(sorted((amount_faults(components, matrix) | amounts.faults | body.faults).items()))
    refused = np.isin(np.arange(len(body.rows)), list(faults))
    kept = np.flatnonzero(~refused)

    notes = [f"Read from the sheet {quoted(grid.name)}."] if grid.name else []
    notes += ["Each column was read as one glass."] if grid.transposed else []
    not_used = [c for c in others if c.label and c is not name_column and c not in measured_columns]
    totals = amounts.totals[kept]
    has_values = np.any([c.numbers.present | c.numbers.unreadable for c in measured_columns], axis=0)
    account = Account(
        basis=read.basis,
        basis_origin=read.origin,
        components=components,
        unused=tuple(column.label for column in not_used),
        total_range=(float(totals.min()), float(totals.max())) if len(kept) else None,
        rows_read=len(kept),
        rows_refused=len(faults),
        notes=(*notes, *body.notes, *amounts.notes),
    )
    return Table(
        cells=shown_cells(body, read, refused, parts),
        glasses=Compositions.from_amounts(components, matrix[kept], read.basis),
        measured=pd.DataFrame({key: column[kept] for key, column in values.items()}, index=kept),
        refused=faults,
        refused_measurements=np.flatnonzero(refused & has_values & ~is_spread).tolist(),
        names=pd.Series(names, dtype="str"),
        places=body.rows + 1 if grid.transposed else grid.numbers[body.rows],
        transposed=grid.transposed,
        account=account,
    )
