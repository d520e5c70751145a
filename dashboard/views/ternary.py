"""`/ternary`: maps of a property and its uncertainty over three components."""

import io
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from dashboard import state
from dashboard.figures.ternary import ternary_figure
from dashboard.formatting import gap_note, glass_name, reading
from dashboard.models import current_model
from dashboard.report.tables import section_frame
from dashboard.widgets import pickers
from dashboard.widgets.chart import chart
from dashboard.widgets.frame import backstage
from dashboard.widgets.model_choice import model_picker
from dashboard.widgets.text import plain_text, property_notes, unseen_caution
from engine.chemistry.notation import subscripted
from engine.errors import InputError
from engine.explore.ternary import GRID, TernaryMap, predict_map, triangle_of
from engine.models.protocol import Model
from engine.properties import PROPERTIES

_CORNERS = (("Top", "a", "SiO2"), ("Left", "b", "Na2O"), ("Right", "c", "B2O3"))
_RESTS = {"none": "Nothing else", "glass": "Rest of the current glass"}
_CAVEAT = "Phase separation is not predicted."


def _printed(
    result: TernaryMap, uncertainty: bool, current: np.ndarray | None, model: str, suffix: str
) -> bytes:
    from dashboard.figures.print_ternary import print_ternary  # late: Matplotlib takes a second to load

    file = io.BytesIO()
    print_ternary(result, uncertainty, current, model).savefig(file, format=suffix, bbox_inches="tight")
    return file.getvalue()


def _current_glass(model: Model, key: str) -> None:
    now, row = state.workspace(), PROPERTIES[key]
    prediction = model.predict(now.glass, [key])
    shown = reading(key, prediction.estimates[key])
    warning = "" if prediction.grounded(key)[0] else ", a guess"
    answer = subscripted(prediction.estimates[key].reason()) or f"{shown.value} ({shown.interval}){warning}"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="current"):
        st.button("All properties", icon=":material/tune:", on_click=state.open_glass, args=(now.glass,))
        plain_text(f"Current glass: {glass_name(now.glass, now.basis)}\n{row.title}: {answer}")
        st.markdown(f"Click a map to choose a glass.  \n**{_CAVEAT}**", width="content")


def show() -> None:
    model, now = current_model(), state.workspace()
    with st.container(horizontal=True):
        with st.container(width=300 if now.presenting else 230):
            key = pickers.property_picker(model)
        with backstage("system", horizontal=True):
            components = [pickers.component_picker(*corner) for corner in _CORNERS]
            rest = pickers.option_picker("Held fixed", "rest", _RESTS)
            pickers.basis_switch()
            model_picker()
    triangle = triangle_of(components, now.basis, now.glass if rest == "glass" else None)

    def choose(point: dict[str, Any]) -> None:
        weights = [float(point[axis]) for axis in "abc"]
        state.set_glass(triangle.section.at([weights]))

    result = predict_map(model, triangle, key)
    gaps = "" if result.estimate.reasons is None else gap_note({key: result.estimate.reasons})
    if not result.has_area:
        raise InputError(f"This model cannot map this system. Choose another model or system.\n{gaps}")
    plain_text(gaps or unseen_caution(model.unseen_elements(triangle.section.corners)), "caution")
    current = triangle.section.locate(now.glass)
    label, system = PROPERTIES[key].label, subscripted("-".join(components))
    controls_height = 12.2 if now.presenting else 14.3
    for column, name in zip(st.columns(2), ("value", "uncertainty"), strict=True):
        drawn = result, name == "uncertainty", current
        with column:
            chart(
                ternary_figure(*drawn),
                name,
                f"Map of {label} {name}",
                f"clamp(432px, 100vh - {controls_height}rem - var(--note-height, 0px), 47vw)",
                choose,
                title=f"{label}{'' if name == 'value' else ' uncertainty'} in {system}",
                note=f"{_CAVEAT} {property_notes([key])} {gaps}",
                table=lambda: section_frame(
                    model, triangle.section, triangle.section.at(GRID), {key: result.measured}
                ),
                prints={
                    suffix: partial(_printed, *drawn, state.other_model(), suffix)
                    for suffix in ("pdf", "svg")
                },
            )
    _current_glass(model, key)
    plain_text(
        "A glass near measured ones may still separate into two phases or crystallise. "
        f"Measured glasses are filled with the colour of their measured value. {property_notes([key])}",
        "note",
    )
