"""`/curves`: properties along a line of compositions."""

from typing import Any

import streamlit as st

from dashboard import state
from dashboard.figures.curves import curves_figure
from dashboard.formatting import formula_text, gap_note
from dashboard.models import current_model
from dashboard.report.tables import section_frame
from dashboard.widgets import pickers
from dashboard.widgets.chart import chart
from dashboard.widgets.frame import backstage
from dashboard.widgets.model_choice import model_picker
from dashboard.widgets.text import plain_text, property_notes, unseen_caution
from engine.explore.series import Line, binary_line, predict_series, supported_span, swap_line, sweep_line
from engine.properties import PROPERTIES, choose_properties

_KINDS = {"binary": "Binary", "sweep": "Sweep one oxide", "swap": "Swap two oxides"}
_RESETS = ("range",)


def _choose_line() -> Line:
    now = state.workspace()
    with st.container(width=170):
        kind = pickers.option_picker("Line", "line", _KINDS, resets=_RESETS)
    with st.container(width=125):
        component = pickers.component_picker("Vary", "x", "Na2O", _RESETS)
    with st.container(width=125):
        if kind == "binary":
            other = pickers.component_picker("With", "with", "B2O3", _RESETS)
        elif kind == "swap":
            by_amount = sorted(now.amounts, key=now.amounts.__getitem__, reverse=True)
            offered = [name for name in by_amount if name != component] or by_amount
            other = pickers.own_component_picker("In place of", "replace", offered, _RESETS)
        else:
            st.selectbox("In place of", ["the others"], disabled=True)
    if kind == "sweep":
        return sweep_line(now.glass, component, now.basis, now.locked)
    if kind == "swap":
        return swap_line(now.glass, component, other, now.basis)
    return binary_line(component, other, now.basis)


def show() -> None:
    model, now = current_model(), state.workspace()
    controls = st.container(horizontal=True, vertical_alignment="center" if now.presenting else "top")
    with controls:
        with st.container(width=300 if now.presenting else 210):
            shown = pickers.property_picker(model, default="main", extra=pickers.main_group(model))
        with backstage("line", horizontal=True):
            model_picker(binary_too=True)
            line = _choose_line()
            pickers.basis_switch()
            span = pickers.span_picker(
                f"Range ({now.basis}%)", "range", supported_span(model, line), line.most
            )

    def choose(point: dict[str, Any]) -> None:
        state.open_glass(line.at(float(point["x"])))

    keys = choose_properties(None if shown == "main" else shown, model.keys)
    series = predict_series(model, line, keys, span)
    weights = line.section.locate(now.glass)
    figure = curves_figure(series, keys, None if weights is None else float(line.amounts(weights)))
    start, end = (formula_text(line.at(amount), now.basis) for amount in span)
    description = f"From {start} to {end} ({now.basis}%)."
    plain_text(unseen_caution(model.unseen_elements(line.section.corners)), "caution")
    if now.presenting:
        with controls:
            plain_text(description)
    gaps = gap_note(series.prediction.reasons)
    subject = "Properties" if shown == "main" else PROPERTIES[shown].label
    chart(
        figure,
        "curves",
        description,
        f"max(512px, 100vh - {7.8 if now.presenting else 10.5}rem - var(--note-height, 0px))",
        choose,
        title=f"{subject} from {start} to {end} ({now.basis}%)",
        note=f"{description} {gaps}",
        table=lambda: section_frame(model, line.section, line.at(series.amounts), series.measured),
    )
    plain_text(gaps, "note")
    plain_text(f"{description} Click a curve or a point to open that glass. {property_notes(keys)}", "note")
