"""The viewer's choice of model, and the line that names the one behind a page."""

from dataclasses import replace

import streamlit as st

from dashboard import state
from dashboard.models import correction_note, current_correction, first_model_name, served_bundle
from dashboard.widgets.pickers import bound
from engine.errors import InputError
from engine.models.binary_networks import BLIND, INFORMED
from engine.models.protocol import DEFAULT_MODEL

_BINARY_MODELS = (INFORMED, *BLIND)


def check_model() -> None:
    now, instead = state.workspace(), first_model_name()
    if now.model not in served_bundle().model_names:
        state.set_workspace(replace(now, model=instead))
        raise InputError(
            f"The link asks for the model “{now.model[:40]}”, which this dashboard does not have. "
            f"It shows {instead} instead."
        )


def model_picker(binary_too: bool = False, labelled: bool = True) -> None:
    """Models of binary glasses are offered with `binary_too`. The one in use is always listed."""
    chosen = state.workspace().model
    names = [
        name
        for name in served_bundle().model_names
        if binary_too or name == chosen or name not in _BINARY_MODELS
    ]
    if len(names) > 1:
        st.selectbox(
            "Model",
            names,
            format_func=str if labelled else "{} model".format,
            label_visibility="visible" if labelled else "collapsed",
            width=125 if labelled else 160,
            **bound(
                "model", chosen, lambda name: state.set_workspace(replace(state.workspace(), model=name))
            ),
        )


def model_note() -> str:
    """What the page's numbers come from. Empty for `atlas` as shipped."""
    if name := state.other_model():
        study = "extrapolation" if name in _BINARY_MODELS else "uncertainty"
        scope = ", for binary oxide glasses only" * (name in _BINARY_MODELS)
        unused = f" Measurements correct {DEFAULT_MODEL} only, so they are not used." * bool(
            current_correction()
        )
        return f"Predicted by {name}, a model of the {study} study{scope}.{unused}"
    overruled = state.shown_model() not in ("", state.workspace().model)
    remark = f"This view uses {DEFAULT_MODEL}, whichever model is chosen" * overruled
    return ". ".join(filter(None, (remark, correction_note(" (see Files)"))))
