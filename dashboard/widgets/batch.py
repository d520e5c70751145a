"""The predictions for a viewer's table: a chart and a table, a page at a time, and all as a download."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard import state
from dashboard.figures.own_glasses import batch_figure
from dashboard.formatting import formula_text, gap_note
from dashboard.widgets import pickers
from dashboard.widgets.chart import chart
from dashboard.widgets.downloads import table_downloads
from dashboard.widgets.exports import with_origin
from dashboard.widgets.markup import Markup, tag
from dashboard.widgets.model_choice import model_picker
from dashboard.widgets.panel import panel
from dashboard.widgets.tables import chosen_page, opener, predicted_cell, property_table, with_reasons
from dashboard.widgets.text import plain_text, unseen_caution
from engine.api import prediction_frame
from engine.data.tables.table import Table
from engine.models.protocol import Model, Prediction
from engine.properties import PROPERTIES, choose_properties


def _main_and(key: str, model: Model) -> list[str]:
    return list(dict.fromkeys([*choose_properties(None, model.keys), key]))


def _downloads(table: Table, model: Model, charted: str) -> None:
    scope = pickers.option_picker("Download", "download", pickers.all_groups(model))
    keys = model.keys if scope == "all" else _main_and(charted, model)
    table_downloads(
        lambda: table.with_results(with_origin(prediction_frame(model, table.glasses, keys))),
        "predicted",
        len(table.cells),
    )


def _results_table(
    table: Table, rows: range, first: int, prediction: Prediction, keys: Sequence[str]
) -> Markup:
    """`rows` count refused ones too, and `first` is where their glasses begin in `table.glasses`."""
    lines, at = [], 0
    for row in rows:
        if row in table.refused:
            reason = tag("td", f"Refused: {table.refused[row]}", css="text caution", colspan=str(len(keys)))
            lines.append(tag("tr", tag("th", table.where(row), css="text"), reason))
            continue
        name = opener(table.name(row), first + at)
        formula = tag("small", formula_text(table.glasses, table.account.basis, first + at))
        lines.append(
            tag(
                "tr",
                tag("th", name, formula, css="text"),
                (predicted_cell(prediction, key, at) for key in keys),
            )
        )
        at += 1
    heading = tag("th", f"Glass ({table.account.basis}%)", css="text")
    return with_reasons(property_table([heading], keys, lines, "found"), prediction.reasons)


def batch_results(table: Table, model: Model, below: DeltaGenerator) -> None:
    """The chart goes here, and the wide table into `below`."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = pickers.property_picker(model)
        model_picker()
        _downloads(table, model, key)
    plain_text(unseen_caution(model.unseen_elements(table.glasses)), "caution")
    figure_slot = st.container()
    rows = range(len(table.cells))[chosen_page(len(table.cells), f"batch-page-{id(table)}")]

    read = table.measured.index
    first, last = read.searchsorted([rows.start, rows.stop]).tolist()
    keys = _main_and(key, model)
    prediction = model.predict(table.glasses.take(slice(first, last)), keys)
    names = np.array([table.name(row) for row in read[first:last]], dtype=object)

    def on_this_page() -> pd.DataFrame:
        results = prediction_frame(model, table.glasses.take(slice(first, last)), keys)
        return results.set_axis(pd.Index(names, name="glass")).reset_index()

    if first == last:
        figure_slot.markdown("Every row on this page was refused.")
    else:
        gaps = gap_note({key: prediction.reasons[key]} if prediction.reasons else {})
        with figure_slot:
            plain_text(gaps, "caution")
            chart(
                batch_figure(prediction, key, names),
                "batch",
                f"{PROPERTIES[key].label} of each glass",
                "26rem",
                lambda point: state.open_row(table.glasses, first + int(point["x"])),
                note=gaps,
                table=on_this_page,
            )
    with below:
        panel(
            _results_table(table, rows, first, prediction, keys),
            "batch-table",
            lambda row: state.open_row(table.glasses, int(row)),
            title="Predicted properties",
            table=on_this_page,
        )
