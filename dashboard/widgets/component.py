"""Mounts our browser components, whose code lies in `assets/`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from dashboard import state

ASSETS = Path(__file__).with_name("assets")


@cache
def _source(name: str) -> str | None:
    path = ASSETS / name
    return path.read_text(encoding="utf-8") if path.exists() else None


def mount(
    name: str, key: str, data: dict[str, Any], on_event: Callable[[Any], None] | None, isolated: bool = True
) -> None:
    """`on_event` gets what the browser sent as the trigger `event`, before the page runs again."""

    def deliver() -> None:
        event = st.session_state[key].get("event")
        if on_event is not None and event is not None:
            with state.reporting():
                on_event(event)

    component = st.components.v2.component(
        name,
        html='<div class="root"></div>',
        js=_source(f"{name}.js"),
        css=_source(f"{name}.css"),
        isolate_styles=isolated,
    )
    component(key=key, data=data, on_event_change=deliver)
