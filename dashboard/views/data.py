"""`/data`: a search of the measured glasses, and selection charts."""

from math import inf

import numpy as np
import streamlit as st

from dashboard import state
from dashboard.figures import selection
from dashboard.formatting import glass_name
from dashboard.models import atlas_model
from dashboard.widgets import pickers
from dashboard.widgets.brief import last_design
from dashboard.widgets.chart import chart
from dashboard.widgets.found import candidates_trace, open_point, records_table
from dashboard.widgets.limits import ban_picker, component_limits, number_picker, property_limits
from dashboard.widgets.text import plain_text, property_notes
from engine.explore.design.limits import Range
from engine.explore.nearest import measured_glasses
from engine.explore.search import Query, search
from engine.models.protocol import Model
from engine.properties import PROPERTIES

_PRESETS = {
    "Abbe diagram": ("abbe_number", "refractive_index"),
    "Modulus against density": ("density", "youngs_modulus"),
}
_OTHERS = {"any": "Any", "none": "None"}
_YEARS = (1800, 2100)
_LONGEST_NAME = 60


def _name_box(label: str, name: str, example: str) -> str:
    text = state.choice(name, "", lambda text: text[:_LONGEST_NAME])
    binding = pickers.bound(name, text, lambda typed: state.set_choice(name, typed))
    st.text_input(label, max_chars=_LONGEST_NAME, placeholder=example, **binding)
    return text


def _query() -> Query:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Components", anchor=False)
        pickers.basis_switch("collapsed")
    components = component_limits("has", "Add a component")
    only = (
        bool(components)
        and pickers.option_picker("Other components", "others", _OTHERS, buttons=True) == "none"
    )
    banned = ban_picker("ban")
    st.header("Properties", anchor=False)
    properties = property_limits("measured", "", PROPERTIES, "Add a property")
    st.header("Source", anchor=False)
    with st.container(horizontal=True, wrap=False):
        author, trade_name = (
            _name_box("First author", "author", "such as Mazurin"),
            _name_box("Trade name", "trade", "such as BK7"),
        )
    with st.container(horizontal=True, wrap=False):
        years = Range(
            number_picker("From year", "from", _YEARS) or -inf, number_picker("To year", "to", _YEARS) or inf
        )
    return Query(state.workspace().basis, components, banned, only, properties, author, trade_name, years)


def _choose_axes(model: Model) -> selection.Axes:
    def use(preset: str | None) -> None:
        for name, key in zip("xy", _PRESETS.get(preset or "", ()), strict=False):
            state.set_choice(name, key)

    first = next(iter(_PRESETS.values()))
    up = pickers.property_picker(model, "y", first[1], "Up")
    across = pickers.property_picker(model, "x", first[0], "Across")
    shown = next((name for name, axes in _PRESETS.items() if axes == (across, up)), None)
    st.segmented_control("Presets", list(_PRESETS), **pickers.bound("preset", shown, use))
    return across, up


def _chart(model: Model, rows: np.ndarray, axes: selection.Axes) -> None:
    now, design = state.workspace(), last_design()
    found = None if design is None else design.candidates
    name = glass_name(now.glass, now.basis)
    on_top = [
        selection.predicted_trace(model.predict(now.glass, axes), axes, [name], "current", "Current glass")
    ]
    if found is not None:
        on_top.insert(0, candidates_trace(found, model, axes, "Candidates"))
    measured = selection.measured_points(rows, axes)[1]
    predicted = [np.column_stack([trace["x"], trace["y"]]) for trace in on_top]
    whole, usual = selection.whole_and_usual_windows(measured, np.vstack(predicted))

    # A zoom belongs to the chart that it was made on.
    zoomed_on, zoom = st.session_state.get("zoom", (None, None))
    this_chart = (axes, len(rows))
    window = zoom if zoomed_on == this_chart and zoom is not None else usual

    def set_zoom(ranges: list[list[float]] | None) -> None:
        st.session_state["zoom"] = this_chart, None if ranges is None else np.sort(np.array(ranges, float))

    traces = selection.family_traces(rows, axes, window, now.basis)
    description = f"{PROPERTIES[axes[1]].label} against {PROPERTIES[axes[0]].label}, by glass family"
    figure = selection.selection_figure([*traces, *on_top], axes, window)
    chart(
        figure,
        "selection",
        description,
        "max(26rem, 100vh - 17rem)",
        lambda point: open_point(point, found, now.glass),
        set_zoom,
    )
    drawn, both = sum(len(trace["x"]) for trace in traces), len(measured)
    thinned = f" {drawn:,} are drawn, one for each spot in view." if drawn < both else ""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        plain_text(
            f"{both:,} of the records have both properties.{thinned} "
            "Drag to zoom in, and click a glass to open it.",
            "note",
        )
        st.button("Zoom out", on_click=set_zoom, args=(whole.tolist(),), disabled=np.allclose(window, whole))


def show() -> None:
    model = atlas_model()
    controls, results = st.columns([1, 2.7], gap="medium")
    with controls.container(gap="xsmall"):
        query = _query()
        rows = search(query)
        st.metric("Matching records", f"{len(rows):,}", border=True)
    with results:
        with st.container(horizontal=True, wrap=False):
            axes = _choose_axes(model)
        _chart(model, rows, axes)
    if not len(rows):
        return
    records = measured_glasses().records
    keys = list(
        dict.fromkeys((*query.properties, *axes[::-1], "density", "tg", "cte", "youngs_modulus", "liquidus"))
    )
    # The records in the chart come first, the newest of them on top.
    uncharted = records[list(dict.fromkeys(axes))].isna().any(axis=1).to_numpy()[rows]
    records_table(rows[np.lexsort((-records["year"].to_numpy()[rows], uncharted))], keys)
    plain_text(f"Values are as published, apart from impossible ones. {property_notes(keys)}", "note")
