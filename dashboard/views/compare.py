"""`/compare`: several glasses side by side."""

from collections.abc import Sequence

import streamlit as st

from dashboard import state
from dashboard.models import current_model
from dashboard.widgets import comparing, pickers
from dashboard.widgets.comparing import CURRENT, PINNED
from dashboard.widgets.frame import backstage
from dashboard.widgets.model_choice import model_picker
from dashboard.widgets.text import plain_text, property_notes
from engine.explore.presets import PRESETS
from engine.properties import choose_properties


def _choose_glasses() -> list[str]:
    now = state.workspace()
    linked = state.choice("glasses", ";".join(comparing.AT_FIRST), comparing.linked_entries)
    # The pinned glass keeps its place in the link while there is none, and joins as soon as there is one.
    absent = [] if now.pinned else [PINNED]
    chosen = [entry for entry in linked if entry not in absent]

    def store(texts: Sequence[str]) -> None:
        entries = comparing.checked_entries(texts)
        waiting = [entry for entry in linked if entry in absent][: comparing.MOST_GLASSES - len(entries)]
        state.set_choice("glasses", ";".join(entries + waiting))

    def keep() -> None:
        with state.reporting():
            store([*chosen, comparing.formula_entry(now.amounts, now.basis)])

    st.multiselect(
        "Glasses: pick presets, or type a formula",
        [entry for entry in dict.fromkeys((CURRENT, PINNED, *PRESETS, *chosen)) if entry not in absent],
        format_func=comparing.entry_label,
        accept_new_options=True,
        select_all=False,
        placeholder="75SiO2-25Na2O (mol%)",
        **pickers.bound("glasses", chosen, store),
    )
    st.button(
        "Keep current", on_click=keep, help="Add a copy of the current glass, which later edits leave alone"
    )
    return chosen


def show() -> None:
    model, now = current_model(), state.workspace()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=300 if now.presenting else 200):
            shown = pickers.property_picker(model, default="main", extra=pickers.all_groups(model))
        with backstage("glasses", horizontal=True, vertical_alignment="bottom"):
            entries = _choose_glasses()
            pickers.basis_switch()
            model_picker()
    if not entries:
        plain_text("Pick a preset or type a formula to compare it.")
        return
    keys = choose_properties(None if shown == "main" else shown, model.keys)
    comparing.comparison(model, entries, now, keys)
    plain_text(
        "Predicted values, with 95% intervals for a new measurement. Hatched cells are guesses. Presets are "
        f"typical compositions, not any maker's analysis. {property_notes(keys)}",
        "note",
    )
