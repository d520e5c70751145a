"""From component columns to amounts: totals, ignition loss, oxygen equivalents and total iron."""

from dataclasses import dataclass, field

import numpy as np

from engine.chemistry.components import quoted
from engine.chemistry.composition import Basis, basis_weights
from engine.chemistry.elements import atomic_weights
from engine.data.tables.headers import Kind
from engine.data.tables.layout import Column
from engine.data.tables.numbers import matches, may_be_thousands

TOLERANCE = 2.0  # percent of the total
_HALOGENS = ("F", "Cl", "Br")


@dataclass(eq=False)
class Amounts:
    """Every row's amounts as the table gives them, refused rows included."""

    by_component: dict[str, np.ndarray]
    totals: np.ndarray
    faults: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def refuse(self, rows: np.ndarray, reason: str) -> None:
        """A row keeps the first reason found."""
        for row in np.flatnonzero(rows).tolist():
            self.faults.setdefault(row, reason)


def misfit(totals: np.ndarray) -> np.ndarray:
    """How far each total lies from 100 or from 1, in percent."""
    return np.minimum(np.abs(totals - 100), np.abs(totals - 1) * 100).round(6)


def check_totals(amounts: Amounts, exempt: np.ndarray | bool = False) -> None:
    components = sum(values > 0 for values in amounts.by_component.values())
    # Among percentages, a lone 1 is a dopant whose glass was left out, not a mole fraction.
    lone = (components == 1) & (amounts.totals < 2) & bool(np.any(amounts.totals > 2))
    off = ((misfit(amounts.totals) > TOLERANCE) | lone) & (amounts.totals > 0) & ~np.asarray(exempt)
    for row in np.flatnonzero(off).tolist():
        reason = f"the total is {amounts.totals[row]:.6g}, not within {TOLERANCE:g}% of 100 (or of 1)"
        amounts.faults.setdefault(row, reason)


def _values(column: Column) -> np.ndarray:
    values = np.where(column.numbers.present, column.numbers.values, 0.0)
    return values / (column.header.per_percent or 1)


def _check_cells(amounts: Amounts, columns: list[Column], parts: bool) -> None:
    decimal_commas = parts and any(matches(c.cells, r",(?:\d\d?|\d{4,})\b|^0,").any() for c in columns)
    for column in columns:
        unreadable = column.numbers.unreadable | np.isinf(column.numbers.values)
        problems = {"is not a number": unreadable, "is negative": column.numbers.values < 0}
        if parts:  # no total would show these up
            problems["is not a number"] = (
                unreadable | matches(column.cells, r"(?i)^\s*nan") | column.numbers.balance
            )
        if (parts and not decimal_commas) or column.header.per_percent:
            problems["may have a decimal or a thousands comma"] = may_be_thousands(column.cells, ",")
        for problem, rows in problems.items():
            for row in np.flatnonzero(rows).tolist():
                cell = quoted(column.cells[row].as_py().strip())
                amounts.faults.setdefault(row, f"the amount of {column.header.name} {problem} ({cell})")


def _add_total_iron(amounts: Amounts, column: Column, in_wt: np.ndarray) -> None:
    """Count iron once. A total alone becomes Fe2O3, as most of SciGlass gives it."""
    per_iron = {"FeO": np.ones(len(in_wt)), "Fe2O3": np.full(len(in_wt), 0.5)}
    per_iron["FeO"][in_wt], per_iron["Fe2O3"][in_wt] = basis_weights(["FeO", "Fe2O3"], "wt") / [1, 2]
    ferrous, ferric = (amounts.by_component.get(name, np.zeros(len(in_wt))) for name in per_iron)
    iron = _values(column) / per_iron[column.header.name]
    rest = (iron - ferrous / per_iron["FeO"] - ferric / per_iron["Fe2O3"]).clip(0)
    rest[((ferrous > 0) & (ferric > 0)) | (rest < 0.02 * iron)] = 0  # split already, or only rounding
    for name, rows in (("Fe2O3", ferric == 0), ("FeO", ferric > 0)):
        if (rest * rows).any():
            amounts.by_component[name] = amounts.by_component.get(name, 0) + rest * rows * per_iron[name]
            amounts.notes.append(
                f"Total iron in {column.label}, less any that has its own column, was restated as {name} "
                f"in {np.count_nonzero(rest * rows):,} of the rows."
            )
    if ((iron > 0) & (rest == 0)).any():
        amounts.notes.append(f"Where other columns give all the iron, {column.label} was not counted again.")
    amounts.totals = amounts.totals + rest * per_iron[column.header.name]


def _correct_totals(amounts: Amounts, others: list[Column], in_wt: np.ndarray) -> None:
    """Tables total 100 with or without ignition loss and O=F, so each row takes the nearer reading."""
    losses = {c.label: np.nan_to_num(_values(c)) for c in others if c.header.kind is Kind.LOSS}
    stated = [np.abs(_values(c)) for c in others if c.header.kind is Kind.OXYGEN_EQUIVALENT]
    weights = atomic_weights()
    implied = [
        amounts.by_component[halogen] * np.where(in_wt, weights["O"] / weights[halogen], 0) / 2
        for halogen in _HALOGENS
        if halogen in amounts.by_component and any("O" in name[1:] for name in amounts.by_component)
    ]
    loss, oxygen = (sum(terms, np.zeros(len(in_wt))) for terms in (losses.values(), stated or implied))
    if not (loss.any() or oxygen.any()):
        return
    readings = amounts.totals + np.array([loss - oxygen, loss, -oxygen, 0 * loss])
    amounts.totals = np.take_along_axis(readings, misfit(readings).argmin(axis=0)[None], axis=0)[0]
    if loss.any():
        amounts.notes.append(f"Counted towards the total, but no part of the glass: {', '.join(losses)}.")
    if oxygen.any():
        amounts.notes.append("The oxygen that halogens replace (O=F) was allowed for in the total.")


def read_amounts(columns: list[Column], others: list[Column], bases: np.ndarray, parts: bool) -> Amounts:
    """`bases` holds each row's basis, and `others` the columns that are no components."""
    in_wt = bases == "wt"
    plain = [column for column in columns if column.header.kind is not Kind.TOTAL_IRON]
    amounts = Amounts({column.header.name: _values(column) for column in plain}, np.zeros(len(bases)))
    _check_cells(amounts, columns, parts)
    with np.errstate(all="ignore"):  # rows with infinite amounts are refused already
        amounts.totals = sum(amounts.by_component.values(), amounts.totals)
        for column in columns:
            if column.header.kind is Kind.TOTAL_IRON:
                _add_total_iron(amounts, column, in_wt)
        amounts.refuse(
            np.sum([c.numbers.balance for c in columns], axis=0) > 1, "two amounts are the balance"
        )
        for column in plain:
            if (rows := column.numbers.balance).any():
                amounts.by_component[column.header.name][rows] = 100 - amounts.totals[rows]
                amounts.totals[rows] = 100
        if not parts:
            _correct_totals(amounts, others, in_wt)
            check_totals(amounts)
    if any(column.header.per_percent for column in columns):
        amounts.notes.append("Amounts in trace units, such as ppm, were taken in the same basis as the rest.")
    return amounts


def restate(amounts: Amounts, bases: np.ndarray, basis: Basis) -> None:
    """Bring rows in the other basis into this one, keeping their sum."""
    other = np.flatnonzero(bases != basis)
    if not len(other) or not amounts.by_component:
        return
    masses = basis_weights(list(amounts.by_component), "wt")
    given = np.column_stack([values[other] for values in amounts.by_component.values()])
    with np.errstate(all="ignore"):
        converted = given * masses if basis == "wt" else given / masses
        converted *= np.nan_to_num(given.sum(axis=1) / converted.sum(axis=1))[:, None]
    for values, column in zip(amounts.by_component.values(), converted.T, strict=True):
        values[other] = column
    amounts.notes.append(f"{len(other):,} of the rows state the other basis, and were converted to {basis}%.")
