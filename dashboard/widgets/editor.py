"""The composition editor: presets, a formula box, and a slider and a number per component."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import streamlit as st

from dashboard import state
from dashboard.link import Workspace
from dashboard.widgets.component import mount
from dashboard.widgets.frame import backstage
from dashboard.widgets.model_choice import model_picker
from dashboard.widgets.pickers import basis_switch, bound, component_box
from dashboard.widgets.text import plain_text
from engine.chemistry.composition import Compositions
from engine.chemistry.notation import read_component, read_formula, subscripted
from engine.explore.editing import with_amount, without
from engine.explore.presets import PRESETS

REST_SECONDS = 2  # after which the part of the page that is out of sight catches up


@dataclass
class _Editing:
    answered: str = ""  # the browser sends its next edit once this one comes back
    drag_start: tuple[str, Workspace] | None = None
    pasted: tuple[Compositions, str] | None = None


def _editing() -> _Editing:
    return st.session_state.setdefault("editing", _Editing())


def _apply(edit: dict[str, Any]) -> None:
    editing, now, name = _editing(), state.workspace(), edit.get("component")
    editing.answered = edit["id"]
    if name is None or name not in now.glass.components:
        return
    if edit["action"] == "lock":
        state.set_workspace(replace(now, locked=now.locked ^ {name}))
    elif edit["action"] == "remove":
        state.set_workspace(now.with_amounts(without(now.amounts, name, now.locked)))
    else:
        # Scaling from where the drag began brings the others back after a trip to 100%.
        if editing.drag_start is None or editing.drag_start[0] != edit["gesture"]:
            editing.drag_start = (edit["gesture"], now)
        amounts = with_amount(editing.drag_start[1].amounts, name, float(edit["amount"]), now.locked)
        state.set_workspace(now.with_amounts(amounts))


def sliders() -> None:
    """In a fragment, a drag reruns only that fragment.

    The link follows when the drag ends. So does the rest of the page, unless the browser postpones it.
    """

    def on_edit(edit: dict[str, Any]) -> None:
        if edit["id"] == _editing().answered:  # sent again, because the answer was slow
            return
        with state.reporting():
            _apply(edit)
        if edit.get("postponed"):
            state.write_link()
        elif not edit.get("dragging"):
            st.rerun()

    now = state.workspace()
    rows = [
        {"component": name, "label": subscripted(name), "amount": amount, "locked": name in now.locked}
        for name, amount in now.amounts.items()
    ]
    data = {"rows": rows, "unit": f"{now.basis}%", "answered": _editing().answered, "rest": REST_SECONDS}
    mount("editor", "editor", data, on_edit)


def _paste() -> None:
    if not st.session_state["formula"].strip():
        return
    with state.reporting():
        parts, stated = read_formula(st.session_state["formula"])
        basis = stated or "mol"
        glass = Compositions.from_mapping(parts, basis)
        state.set_workspace(replace(state.workspace().with_glass(glass), basis=basis))
        reason = "as the formula says" if stated else "since the formula does not say wt%"
        _editing().pasted = (glass, f"Read as {basis}%, {reason}.")
        st.session_state["formula"] = ""  # a refused formula stays in the box, to be mended


def _preset_name(glass: Compositions) -> str | None:
    for name, preset in PRESETS.items():
        if preset.components == glass.components and np.allclose(preset.moles, glass.moles, 0, 1e-7):
            return name
    return None


def glass_sources() -> None:
    """The ways to start from another glass, the basis and the model."""

    def choose(name: str | None) -> None:
        if name is not None:
            state.set_glass(PRESETS[name])

    glass = state.workspace().glass
    with st.container(horizontal=True, wrap=False):
        st.selectbox(
            "Preset",
            list(PRESETS),
            index=None,
            placeholder="Start from a preset",
            label_visibility="collapsed",
            **bound("preset", _preset_name(glass), choose),
        )
        basis_switch("collapsed")
    with st.container(horizontal=True, wrap=False):
        st.text_input(
            "Formula",
            key="formula",
            on_change=_paste,
            label_visibility="collapsed",
            placeholder="Formula: 75SiO2-25Na2O",
        )
        model_picker(labelled=False)
    pasted = _editing().pasted
    plain_text(pasted[1] if pasted and pasted[0] is glass else "", "caution")


def glass_actions() -> None:
    """Adding a component, and pinning the glass for comparison."""

    def add(text: str | None) -> None:
        if text:
            now, name = state.workspace(), read_component(text)
            state.set_workspace(now.with_amounts(now.amounts | {name: now.amounts.get(name, 0.0)}))

    def pin(pinned: bool) -> None:
        now = state.workspace()
        state.set_workspace(replace(now, pinned=now.glass if pinned else None))

    with st.container(horizontal=True, wrap=False):
        with backstage("add"):
            component_box(
                "Add a component",
                index=None,
                placeholder="Add a component",
                label_visibility="collapsed",
                **bound("add", None, add),
            )
        pinned = state.workspace().pinned is not None
        label = "Unpin" if pinned else "Pin to compare"
        st.button(label, key="pin", icon=":material/keep:", on_click=pin, args=(not pinned,))
