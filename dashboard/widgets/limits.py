"""Editors for lists of limits and names, which the link holds as text such as `tg=:600;density=2:3`."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from math import inf
from typing import Any

import streamlit as st

from dashboard import state
from dashboard.widgets.pickers import bound, component_box
from engine.chemistry.notation import read_component, subscripted
from engine.explore.design.limits import (
    Range,
    listed,
    read_component_limits,
    read_property_limits,
    write_limits,
)
from engine.explore.nearest import common_components
from engine.properties import PROPERTIES

Limits = dict[str, Range]
_OFTEN_BANNED = ("Pb", "As", "Cd", "Sb", "Tl", "Be", "F")


class _Editor:
    def __init__(self, name: str, default: str, read: Callable[[str], Limits]) -> None:
        self._name, self._read = name, read
        self.limits = state.choice(name, default, read)

    def _store(self, changes: Mapping[str, Range | None]) -> None:
        # From the stored text: two edits may arrive together, before the page runs again.
        limits = {**state.choice(self._name, "", self._read), **changes}
        text = write_limits({entry: span for entry, span in limits.items() if span is not None})
        self._read(text)
        state.set_choice(self._name, text)

    def add(self, entry: str) -> None:
        if entry not in self.limits:
            self._store({entry: Range()})

    def _set_end(self, entry: str, end: str, value: float | None) -> None:
        alone = Range() if value is None else Range(**{end: value})
        span = (
            state.choice(self._name, "", self._read)
            .get(entry, Range())
            ._replace(**{end: getattr(alone, end)})
        )
        # An end typed past the other one is the start of a new range.
        self._store({entry: span if span.low <= span.high else alone})

    def rows(self, label: Callable[[str], str]) -> None:
        for entry, span in self.limits.items():
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
                st.text(label(entry), width="stretch")
                for end, hint in (("low", "min"), ("high", "max")):
                    value = getattr(span, end)
                    st.number_input(
                        f"{label(entry)} {hint}",
                        value=None,
                        format="%g",
                        placeholder=hint,
                        label_visibility="collapsed",
                        width=86,
                        **bound(
                            f"{self._name}-{entry}-{end}",
                            None if abs(value) == inf else value,
                            partial(self._set_end, entry, end),
                        ),
                    )
                st.button(
                    "✕",
                    key=f"{self._name}-{entry}-remove",
                    type="tertiary",
                    help="Remove",
                    on_click=self._store,
                    args=({entry: None},),
                )


def property_limits(name: str, default: str, keys: Iterable[str], prompt: str) -> Limits:
    editor = _Editor(name, default, read_property_limits)
    editor.rows(lambda key: PROPERTIES[key].title)
    st.selectbox(
        prompt,
        [key for key in keys if key not in editor.limits],
        index=None,
        format_func=lambda key: PROPERTIES[key].label,
        placeholder=prompt,
        label_visibility="collapsed",
        **bound(f"{name}-add", None, editor.add),
    )
    return editor.limits


def component_limits(name: str, prompt: str) -> Limits:
    basis = state.workspace().basis
    editor = _Editor(name, "", lambda text: read_component_limits(text, basis))
    editor.rows(lambda component: f"{subscripted(component)} ({basis}%)")
    adding = bound(f"{name}-add", None, lambda text: editor.add(read_component(text)))
    component_box(prompt, index=None, placeholder=prompt, label_visibility="collapsed", **adding)
    return editor.limits


def ban_picker(name: str) -> list[str]:
    def read(text: str | list[str]) -> list[str]:
        return list(dict.fromkeys(map(read_component, listed(text))))

    banned = state.choice(name, "", read)
    st.multiselect(
        "Leave out",
        list(dict.fromkeys((*_OFTEN_BANNED, *common_components(), *banned))),
        format_func=subscripted,
        placeholder="Elements or components",
        accept_new_options=True,
        select_all=False,
        **bound(name, banned, lambda chosen: state.set_choice(name, ";".join(read(chosen)))),
    )
    return banned


def number_picker(
    label: str, name: str, span: tuple[float, float], default: float | None = None, **arguments: Any
) -> float | None:
    """A number within `span`, whole if the span's ends are. With no default it may be left empty."""
    kind = type(span[0])

    def read(text: str) -> float | None:
        if text and not span[0] <= kind(text) <= span[1]:
            raise ValueError(text)
        return kind(text) if text else default

    def write(value: float | None) -> str:
        return "" if value is None else f"{value:.10g}"

    chosen = state.choice(name, write(default), read)
    binding = bound(name, chosen, lambda value: state.set_choice(name, write(value)))
    st.number_input(
        label, span[0], span[1], None, format="%d" if kind is int else "%g", **arguments | binding
    )
    return chosen
