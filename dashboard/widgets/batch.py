"""The predictions for a viewer's table: a chart and a table, a page at a time, and all as a download."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard import state
from dashboard.figures.own_glasses import batch_figure
from dashboard.formatting import formula_text, reading
from dashboard.widgets import pickers
from dashboard.widgets.chart import chart
from dashboard.widgets.downloads import table_downloads
from dashboard.widgets.panel import Markup, panel, tag
from dashboard.widgets.tables import property_table
from dashboard.widgets.text import plain_text, unseen_caution
from engine.api import prediction_frame
from engine.chemistry.composition import Compositions
from engine.data.tables.table import Table
from engine.models.protocol import Model, Prediction, Support
from engine.properties import PROPERTIES, choose_properties

_PAGE = 25
_MOST_IN_EXCEL = 20_000  # more would take minutes to write
_SCOPES = {"main": "Main nine", "all": "All properties"}


def open_own_glass(glasses: Compositions, row: int) -> None:
    """Without the table's other components, the largest first."""
    amounts = sorted(glasses.mapping("mol", row).items(), key=lambda item: -item[1])
    state.open_glass(Compositions.from_mapping({name: part for name, part in amounts if part}, "mol"))


def _downloads(table: Table, model: Model) -> None:
    scope = pickers.option_picker("Download", "download", _SCOPES)
    keys = choose_properties("all" if scope == "all" else None, model.keys)
    table_downloads(
        lambda: table.with_results(prediction_frame(model, table.glasses, keys)),
        "predicted",
        ("csv", "xlsx") if len(table.cells) <= _MOST_IN_EXCEL else ("csv",),
    )


def _results_table(
    table: Table, rows: range, first: int, prediction: Prediction, keys: Sequence[str]
) -> Markup:
    """`rows` count refused ones too, and `first` is where their glasses begin in `table.glasses`."""

    def cell(key: str, at: int) -> Markup:
        estimate = prediction.estimates[key]
        shown, thin = reading(key, estimate, at), estimate.support[at] == Support.THIN
        below = [tag("small", shown.interval), tag("small", "thin support", css="caution") if thin else ""]
        return tag("td", tag("b", shown.value), below, css="" if prediction.grounded(key)[at] else "guess")

    lines, at = [], 0
    for row in rows:
        if row in table.refused:
            reason = tag("td", f"Refused: {table.refused[row]}", css="text caution", colspan=str(len(keys)))
            lines.append(tag("tr", tag("th", table.where(row), css="text"), reason))
            continue
        name = tag("button", table.name(row), data_pick=str(first + at), title="Open this glass")
        formula = tag("small", formula_text(table.glasses, table.account.basis, first + at))
        lines.append(tag("tr", tag("th", name, formula, css="text"), (cell(key, at) for key in keys)))
        at += 1
    return property_table([tag("th", f"Glass ({table.account.basis}%)", css="text")], keys, lines, "found")


def batch_results(table: Table, model: Model, below: DeltaGenerator) -> None:
    """The chart goes here, and the wide table into `below`."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = pickers.property_picker(model)
        _downloads(table, model)
    plain_text(unseen_caution(model.unseen_elements(table.glasses)), "caution")
    figure_slot = st.container()
    pages = -(-len(table.cells) // _PAGE)
    page = st.pagination(pages, key=f"batch-page-{id(table)}") if pages > 1 else 1
    rows = range(len(table.cells))[(page - 1) * _PAGE : page * _PAGE]

    read = table.measured.index
    first, last = read.searchsorted([rows.start, rows.stop]).tolist()
    keys = list(dict.fromkeys([*choose_properties(None, model.keys), key]))
    prediction = model.predict(table.glasses.take(slice(first, last)), keys)
    names = np.array([table.name(row) for row in read[first:last]], dtype=object)

    def on_this_page() -> pd.DataFrame:
        results = prediction_frame(model, table.glasses.take(slice(first, last)), keys)
        return results.set_axis(pd.Index(names, name="glass")).reset_index()

    if first == last:
        figure_slot.markdown("Every row on this page was refused.")
    else:
        with figure_slot:
            chart(
                batch_figure(prediction, key, names),
                "batch",
                f"{PROPERTIES[key].label} of each glass",
                "26rem",
                lambda point: open_own_glass(table.glasses, first + int(point["x"])),
                table=on_this_page,
            )
    with below:
        panel(
            _results_table(table, rows, first, prediction, keys),
            "batch-table",
            lambda row: open_own_glass(table.glasses, int(row)),
            title="Predicted properties",
            table=on_this_page,
        )
