"""The parts that all tables share, and the two tables under the cards."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import streamlit as st

from dashboard.formatting import MISSING, formula_text, gap_note, number, reading
from dashboard.widgets.markup import Markup, tag
from engine.chemistry.composition import Basis
from engine.chemistry.notation import subscripted
from engine.explore.effects import Effects
from engine.explore.nearest import Neighbours
from engine.explore.sections import citations
from engine.models.protocol import Prediction, Support
from engine.properties import PROPERTIES

_PAGE = 25


def wide_table(headers: Iterable[Markup], rows: Iterable[Markup], css: str = "") -> Markup:
    """It scrolls sideways where it does not fit."""
    table = tag("table", tag("thead", tag("tr", headers)), tag("tbody", rows), css=css)
    return tag("div", table, css="scroll")


def property_table(first: Iterable[Markup], keys: Sequence[str], rows: Iterable[Markup], css: str) -> Markup:
    def header(key: str) -> Markup:
        name, comma, condition = PROPERTIES[key].label.partition(", ")  # "20–300 °C" stays on one line
        return tag("th", name, comma, tag("span", condition), tag("small", PROPERTIES[key].unit or "\xa0"))

    return wide_table([*first, *map(header, keys)], rows, css)


def opener(name: str, pick: object) -> Markup:
    return tag("button", name, data_pick=str(pick), title="Open this glass")


def _gap_cell(reason: str) -> Markup:
    return tag("td", MISSING, css="gap", title=reason)


def with_reasons(table: Markup, reasons: Mapping[str, np.ndarray]) -> Markup:
    """The table, and under it why it has gaps."""
    note = gap_note(reasons)
    return tag("div", table, tag("p", note, css="remark reasons")) if note else table


def predicted_cell(prediction: Prediction, key: str, row: int, missed: bool = False) -> Markup:
    estimate = prediction.estimates[key]
    if reason := estimate.reason(row):
        return _gap_cell(reason)
    shown = reading(key, estimate, row)
    remarks = ["misses"] * missed + ["thin support"] * int(estimate.support[row] == Support.THIN)
    below = [tag("small", shown.interval), *(tag("small", text, css="caution") for text in remarks)]
    return tag("td", tag("b", shown.value), below, css="" if prediction.grounded(key)[row] else "guess")


def measured_cell(key: str, value: float) -> Markup:
    return tag("td", number(value, PROPERTIES[key].digits))


def chosen_page(rows: int, key: str) -> slice:
    """The rows to show. Another key starts at the first page."""
    pages = -(-rows // _PAGE)
    page = st.pagination(pages, key=key) if pages > 1 else 1
    return slice((page - 1) * _PAGE, page * _PAGE)


def effects_table(effects: Effects, basis: Basis) -> Markup:
    """A cell's tint shows its sign, and its size beside the largest in the column."""

    def cell(key: str, row: int) -> Markup:
        if key in effects.reasons and (reason := effects.reasons[key][row]):
            return _gap_cell(reason)
        changes = effects.changes[key]
        text = number(changes[row], max(PROPERTIES[key].digits, 1), signed=True)
        if not effects.grounded[key][row] or not np.isfinite(changes[row]):
            return tag("td", text, css="guess", title="No support: a guess")
        size = abs(changes[row]) / (np.nanmax(np.abs(changes[effects.grounded[key]])) or 1)
        return tag("td", text, css="rise" if changes[row] > 0 else "fall", style=f"--size:{size:.2f}")

    keys = list(effects.changes)
    rows = (
        tag("tr", tag("th", subscripted(name), css="text"), (cell(key, row) for key in keys))
        for row, name in enumerate(effects.components)
    )
    table = property_table([tag("th", f"+1 {basis}% of", css="text")], keys, rows, "effects")
    return with_reasons(table, effects.reasons)


def nearest_table(
    neighbours: Neighbours, prediction: Prediction, keys: Sequence[str], basis: Basis
) -> Markup:
    def predicted(key: str) -> Markup:
        estimate = prediction.estimates[key]
        if reason := estimate.reason():
            return _gap_cell(reason)
        return tag("td", reading(key, estimate).value, css="" if prediction.grounded(key)[0] else "guess")

    own = tag("th", "This glass, predicted", css="text")
    rows = [tag("tr", own, tag("td"), map(predicted, keys), css="own")]
    records = neighbours.glasses.records
    columns = {name: records[name].tolist() for name in ("trade_name", *keys)}
    for row, source in enumerate(citations(records)):
        name = opener(formula_text(neighbours.glass(row), basis), row)
        trade_name = columns["trade_name"][row]
        origin = tag("small", source, f" · {trade_name}" if trade_name else "")
        values = (measured_cell(key, columns[key][row]) for key in keys)
        distance = tag("td", f"{100 * neighbours.distances[row]:.1f}")
        rows.append(tag("tr", tag("th", name, origin, css="text"), distance, values))
    first = [
        tag("th", f"Composition ({basis}%) and source", css="text"),
        tag("th", "Atoms that differ", tag("small", "%")),
    ]
    return property_table(first, keys, rows, "nearest")
