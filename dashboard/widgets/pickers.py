"""Controls whose value lives in the link."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard import state
from dashboard.link import BASES
from engine.chemistry.notation import read_component, subscripted
from engine.errors import InputError
from engine.explore.nearest import common_components
from engine.models.protocol import Model
from engine.properties import MAIN_KEYS, PROPERTIES


def bound(key: str, value: object, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a Streamlit control show `value` and hand a change to `on_change`."""

    def deliver() -> None:
        with state.reporting():
            on_change(st.session_state[key])

    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": deliver}


def _bound_choice(
    name: str, value: object, resets: Sequence[str], write: Callable[[Any], str] = str
) -> dict[str, Any]:
    def store(changed: object) -> None:
        state.set_choice(name, None if changed is None else write(changed))
        for other in resets:
            state.set_choice(other, None)

    return bound(f"choice-{name}", value, store)


def one_of(options: Iterable[str]) -> Callable[[str], str]:
    """A reader for `state.choice` that takes only these."""
    keys = list(options)
    return lambda text: keys[keys.index(text)]


def option_picker(
    label: str,
    name: str,
    options: Mapping[str, str],
    default: str | None = None,
    resets: Sequence[str] = (),
    buttons: bool = False,
    **arguments: Any,
) -> str:
    """One key of `options`, shown by its label. A change resets the choices named in `resets`."""
    keys = list(options)
    chosen = state.choice(name, default or keys[0], one_of(keys))
    binding = _bound_choice(name, chosen, resets) | arguments
    if buttons:
        st.segmented_control(label, keys, format_func=options.__getitem__, required=True, **binding)
    else:
        st.selectbox(label, keys, format_func=options.__getitem__, **binding)
    return chosen


def main_group(model: Model) -> dict[str, str]:
    return {"main": "The nine main ones" if set(MAIN_KEYS) <= set(model.keys) else "The main ones"}


def all_groups(model: Model) -> dict[str, str]:
    return main_group(model) | {"all": "All properties"}


def property_picker(
    model: Model,
    name: str = "property",
    default: str = "tg",
    label: str = "Property",
    extra: Mapping[str, str] | None = None,
) -> str:
    """`extra` options, then the main nine, then the model's further properties."""
    options = {**(extra or {}), **{key: row.label for key, row in PROPERTIES.items() if key in model.keys}}
    default = default if default in options else next(iter(options))
    if (wanted := state.choice(name, default, str)) in PROPERTIES.keys() - options.keys():
        state.set_choice(name, None)
        with state.reporting():
            raise InputError(
                f"This model does not predict {PROPERTIES[wanted].label}, so the choice was reset."
            )
    return option_picker(label, name, options, default)


def component_box(label: str, first: Sequence[str] = (), **arguments: Any) -> None:
    """A list of components that also takes any typed formula. Its value is for `read_component`."""
    options = list(map(subscripted, dict.fromkeys((*first, *common_components()))))
    st.selectbox(label, options, accept_new_options=True, **arguments)


def component_picker(label: str, name: str, default: str, resets: Sequence[str] = ()) -> str:
    chosen = state.choice(name, default, read_component)
    first = (*state.workspace().glass.components, chosen)
    component_box(label, first, **_bound_choice(name, subscripted(chosen), resets, read_component))
    return chosen


def own_component_picker(
    label: str, name: str, offered: Sequence[str], resets: Sequence[str] = (), **arguments: Any
) -> str:
    """One of the current glass's components. When the glass loses it, the first one offered steps in."""
    state.drop_stale_choice(name, offered[0], offered)
    chosen = state.choice(name, offered[0], str)
    st.selectbox(label, offered, format_func=subscripted, **arguments, **_bound_choice(name, chosen, resets))
    return chosen


def span_picker(label: str, name: str, default: tuple[float, float], most: float) -> tuple[float, float]:
    """A stretch of 0 to `most`. One that no longer fits is cut, or returns to the default."""

    def write(span: tuple[float, float]) -> str:
        return f"{span[0]:g}-{span[1]:g}"

    def read(text: str) -> tuple[float, float]:
        low, high = map(float, text.split("-"))
        return (low, min(high, most)) if 0 <= low < min(high, most) else default

    span = state.choice(name, write(default), read)
    step = 1.0 if most > 20 else 0.1
    st.slider(label, 0.0, most, step=step, format="%.3g", **_bound_choice(name, span, (), write))
    return span


def basis_switch(label_visibility: Any = "visible") -> None:
    def switch(basis: Any) -> None:
        state.set_workspace(replace(state.workspace(), basis=basis))

    st.segmented_control(
        "Basis",
        BASES,
        format_func="{}%".format,
        required=True,
        label_visibility=label_visibility,
        **bound("basis", state.workspace().basis, switch),
    )
