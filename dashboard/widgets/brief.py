"""The controls that make a design brief, and the search that answers it."""

import threading
from collections.abc import Hashable
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard import state
from dashboard.formatting import formula_text
from dashboard.link import BASES, FORMAT_VERSION, read_glass, to_parameters
from dashboard.models import correctable_model, served_bundle
from dashboard.widgets import pickers
from dashboard.widgets.limits import ban_picker, component_limits, number_picker, property_limits
from dashboard.widgets.text import plain_text
from engine.chemistry.composition import Compositions
from engine.chemistry.notation import subscripted
from engine.errors import InputError
from engine.explore.design.brief import MOST_OBJECTIVES, Brief
from engine.explore.design.chance import error_shape
from engine.explore.design.limits import Range, listed, read_property_limits
from engine.explore.design.results import Design, run_design
from engine.explore.design.space import COMMON_OXIDES, design_space, is_banned
from engine.explore.editing import MOST_COMPONENTS
from engine.models.protocol import Model
from engine.properties import PROPERTIES

_EXAMPLE = "refractive_index=1.8:;density=:4.5;tg=:600"
_AIMS = {"max": ("Highest", 1), "min": ("Lowest", -1)}
_PALETTES = {"common": "Common oxides too", "listed": "Only these"}
_ONE_SEARCH_AT_A_TIME = threading.Lock()  # so that searches never take every core from the other viewers
_EXAMPLE_DESIGNS: dict[Hashable, Design] = {}  # by basis. Every viewer opens on one, so they share it


def _objectives(model: Model) -> dict[str, int]:
    options = {
        f"{aim}-{key}": f"{word}: {PROPERTIES[key].label}"
        for key in model.keys
        for aim, (word, _) in _AIMS.items()
    }

    def read(text: str | list[str]) -> list[str]:
        chosen = listed(text)
        if not set(chosen) <= set(options) or len(chosen) > MOST_OBJECTIVES:
            raise InputError(f"Choose {MOST_OBJECTIVES} properties at most.")
        return list({option.partition("-")[2]: option for option in chosen}.values())

    chosen = state.choice("aim", "", read)
    st.multiselect(
        "Maximise or minimise",
        options,
        format_func=options.__getitem__,
        placeholder="Optional; two give a Pareto front",
        max_selections=MOST_OBJECTIVES,
        select_all=False,
        **pickers.bound("aim", chosen, lambda changed: state.set_choice("aim", ";".join(read(changed)))),
    )
    return {key: _AIMS[aim][1] for aim, key in (option.split("-") for option in chosen)}


def _read_start(formula: str) -> Compositions:
    return read_glass({"v": FORMAT_VERSION, "basis": "mol", "near": formula}, "near")[0]


def _starting_glass(within: float | None) -> Compositions | None:
    """The glass that was current when the limit was set, so that opening a candidate moves no search."""
    now = state.workspace()
    if within is None:
        state.set_choice("near", None)
        return None
    current = to_parameters(replace(now, basis="mol"))["glass"]
    start = state.choice("near", current, _read_start)
    plain_text(f"At most {within:g} {now.basis}% of {formula_text(start, now.basis)} is exchanged.", "note")
    if formula_text(start, "mol") != formula_text(now.glass, "mol"):
        st.button("Start from the current glass", on_click=state.set_choice, args=("near", None))
    return start


def brief_controls(model: Model) -> tuple[Brief, Hashable]:
    """The brief, and a value that changes whenever it does: for the example, its basis alone.

    A target with no limit yet is left out.
    """
    now = state.workspace()
    st.header("Targets", anchor=False)
    limits = property_limits("targets", _EXAMPLE, model.keys, "Add a target")
    targets, objectives = {key: span for key, span in limits.items() if span != Range()}, _objectives(model)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Components", anchor=False)
        pickers.basis_switch("collapsed")
    bounds = component_limits("vary", "Allow or bound a component")
    others = not bounds or pickers.option_picker("Choose among", "among", _PALETTES, buttons=True) == "common"
    banned = ban_picker("ban")
    most = number_picker("Most components in a glass", "most", (1, MOST_COMPONENTS), placeholder="Any")
    hint = f"Most {now.basis}% to exchange, such as 10"
    within = number_picker(
        "Stay close to the current glass", "within", (0.1, 100.0), step=1.0, placeholder=hint
    )
    near = _starting_glass(within)
    common = ", ".join(name for name in COMMON_OXIDES if not is_banned(name, banned))
    plain_text(f"Common oxides: {subscripted(common)}." if others else "", "note")

    most = None if most is None else int(most)
    space = design_space(
        bounds, now.basis, banned=banned, others=others, most_components=most, near=near, within=within
    )
    brief = Brief(targets, objectives, space)
    if limits == read_property_limits(_EXAMPLE) and not (objectives or bounds or banned or most or within):
        return brief, now.basis
    start = None if near is None else near.mapping("mol")
    return brief, repr((targets, objectives, bounds, now.basis, banned, others, most, within, start))


def last_design() -> Design | None:
    """This viewer's latest search, which `/data` draws too."""
    return st.session_state.get("design", (None, None))[1]


def _search(brief: Brief, model: Model, bar: DeltaGenerator) -> Design:
    bar.progress(0.0)
    with _ONE_SEARCH_AT_A_TIME:
        try:
            return run_design(brief, model, error_shape(served_bundle()), progress=bar.progress)
        finally:
            bar.empty()


def searched(brief: Brief, signature: Hashable, model: Model, bar: DeltaGenerator) -> Design:
    """Searches again only when the brief or the model has changed, with its progress in the slot `bar`."""
    if st.session_state.get("design", (None,))[0] != (signature, model):
        is_public = signature in BASES and model is correctable_model()
        found = (is_public and _EXAMPLE_DESIGNS.get(signature)) or _search(brief, model, bar)
        if is_public:
            _EXAMPLE_DESIGNS[signature] = found
        st.session_state["design"] = (signature, model), found
    return st.session_state["design"][1]
