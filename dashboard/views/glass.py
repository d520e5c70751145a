"""`/`: the composition editor and the predicted properties."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard import state
from dashboard.figures.viscosity import REFERENCE_POINTS, viscosity_figure
from dashboard.formatting import glass_name
from dashboard.models import current_model
from dashboard.report.tables import predicted_frame
from dashboard.widgets import editor
from dashboard.widgets.cards import main_cards, property_cards
from dashboard.widgets.chart import chart
from dashboard.widgets.frame import backstage
from dashboard.widgets.panel import panel
from dashboard.widgets.pickers import bound, own_component_picker
from dashboard.widgets.tables import effects_table, nearest_table
from dashboard.widgets.text import plain_text, property_notes, unseen_caution
from engine.chemistry.notation import subscripted
from engine.explore.design.limits import listed
from engine.explore.effects import one_percent_effects, replaceable
from engine.explore.nearest import nearest_evidence
from engine.explore.viscosity import viscosity_curve
from engine.models.protocol import Model, PhysicalModel, Prediction
from engine.properties import MAIN_KEYS, PROPERTIES, choose_properties


def _predict(model: Model, keys: Sequence[str]) -> tuple[Prediction, Prediction | None]:
    """The current glass, and the pinned one."""
    now = state.workspace()
    return model.predict(now.glass, keys), None if now.pinned is None else model.predict(now.pinned, keys)


def _title(subject: str) -> str:
    now = state.workspace()
    return f"{subject} {glass_name(now.glass, now.basis)}"


def _pinned_note() -> str:
    now = state.workspace()
    return "" if now.pinned is None else f"The pinned glass is {glass_name(now.pinned, now.basis)}."


def _further_keys(model: Model) -> list[str]:
    return [key for key in model.keys if key not in MAIN_KEYS]


def _watched(model: Model) -> list[str]:
    linked = state.choice("watch", "", listed)
    return [key for key in linked if key in _further_keys(model)]


def _watch_picker(model: Model) -> None:
    if offered := _further_keys(model):
        st.multiselect(
            "Further properties to watch",
            offered,
            format_func=lambda key: PROPERTIES[key].label,
            placeholder="Watch further properties",
            label_visibility="collapsed",
            select_all=False,
            **bound("watch", _watched(model), lambda keys: state.set_choice("watch", ";".join(keys))),
        )


@st.fragment
def _sliders_and_cards(card_slot: DeltaGenerator) -> None:
    editor.sliders()
    model, now = current_model(), state.workspace()
    keys = choose_properties(None, model.keys)
    caution = unseen_caution(model.unseen_elements(now.glass))
    with card_slot:
        panel(
            main_cards(now, keys, *_predict(model, keys), caution),
            "main-cards",
            title=_title("Properties of"),
            table=partial(predicted_frame, model, now.glass, now.basis, keys),
        )
    if watched := _watched(model):
        panel(property_cards(watched, *_predict(model, watched), "list"), "watched", tools=False)


def _effects(model: Model, keys: Sequence[str]) -> None:
    now = state.workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(f"What 1 {now.basis}% of each oxide does, in place of", anchor=False, width="content")
        offered = replaceable(now.glass, now.basis)
        replaced = own_component_picker(
            "In place of", "replace", offered, label_visibility="collapsed", width=140
        )
    effects = one_percent_effects(model, now.glass, now.basis, replaced, keys)
    title = f"What 1 {now.basis}% of each oxide does, in place of {subscripted(replaced)}"
    panel(effects_table(effects, now.basis), "effects", title=title)


def _nearest(prediction: Prediction, keys: Sequence[str]) -> None:
    now = state.workspace()
    neighbours = nearest_evidence(now.glass, keys=keys)

    def open_record(row: str) -> None:
        state.set_glass(neighbours.glass(int(row)))

    st.header("Nearest measured glasses", anchor=False)
    panel(
        nearest_table(neighbours, prediction, keys, now.basis),
        "nearest",
        open_record,
        title="Nearest measured glasses",
    )


def _viscosity(model: PhysicalModel, prediction: Prediction) -> None:
    now = state.workspace()
    curve = viscosity_curve(model, now.glass)
    pinned = None if now.pinned is None else viscosity_curve(model, now.pinned)
    st.header("Viscosity", anchor=False)
    note = f"Fragility index {curve.fragility:.0f}. The band is the 95% interval in temperature."
    disagreement = "This curve and the predicted glass transition disagree, so trust both less."
    caution = disagreement if curve.disagrees_with_tg else ""
    columns = {
        "log viscosity (Pa·s)": curve.log_viscosity,
        "temperature (°C)": curve.celsius,
        "low (°C)": curve.low,
        "high (°C)": curve.high,
    }
    chart(
        viscosity_figure(curve, prediction, pinned),
        "viscosity",
        "Viscosity against temperature",
        "576px",
        title=_title("Viscosity of"),
        note=f"{note} {caution} {_pinned_note()}",
        table=partial(pd.DataFrame, columns),
    )
    plain_text(note, "note")
    plain_text(caution, "caution")


def show() -> None:
    controls, results = st.columns([1, 2.5 if state.workspace().presenting else 1.8], gap="medium")
    with controls:
        with backstage("sources"):
            editor.glass_sources()
        _sliders_and_cards(results)
        editor.glass_actions()
        with backstage("watch"):
            _watch_picker(current_model())

    model, now = current_model(), state.workspace()
    main = choose_properties(None, model.keys)
    further = _further_keys(model)
    prediction, pinned = _predict(model, model.keys)
    plain_text(f"* {property_notes(main)} Melting atmosphere and thermal history are not modelled.", "note")
    _effects(model, [key for key in (*main, "working_point") if key in model.keys])
    _nearest(prediction, main)
    left, right = st.columns([1, 1.25], gap="medium")
    if isinstance(model, PhysicalModel) and set(REFERENCE_POINTS) <= set(model.keys):
        with left:
            _viscosity(model, prediction)
    if further:
        with right:
            st.header("Further properties", anchor=False)
            panel(
                property_cards(further, prediction, pinned, "list"),
                "further",
                title=_title("Further properties of"),
                note=_pinned_note(),
                table=partial(predicted_frame, model, now.glass, now.basis, further),
            )
            plain_text(f"* {property_notes(further)}", "note")
