"""Mounts our browser components, whose code lies in `assets/`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st

from dashboard import state
from engine.errors import InputError

ASSETS = Path(__file__).with_name("assets")
Reply = dict[str, Any]  # for `tools.js`: a `notice` to show, a `file` to save, or `figures` to draw

_SHARED_SCRIPTS = {
    "chart": ("plots.js", "attach.js"),
    "panel": ("attach.js",),
    "deck": ("attach.js",),
    "tools": ("plots.js",),
}


@cache
def source(*names: str) -> str:
    """These assets joined, as far as they exist."""
    return "\n".join(path.read_text("utf-8") for name in names if (path := ASSETS / name).exists())


def send_reply(key: str, reply: Reply) -> None:
    """The component of this key gets it once, when it is next mounted."""
    st.session_state[f"reply-{key}"] = reply | {"id": uuid4().hex}


def mount(
    name: str,
    key: str,
    data: dict[str, Any],
    on_event: Callable[[Any], None] | None,
    isolated: bool = True,
    on_request: Callable[[Any], Reply] | None = None,
) -> None:
    """`on_event` and `on_request` get the browser's triggers of those names, before the page runs again."""

    def deliver() -> None:
        event = st.session_state[key].get("event")
        if on_event is not None and event is not None:
            with state.reporting():
                on_event(event)

    def answer() -> None:
        request = st.session_state[key].get("request")
        if on_request is None or request is None:
            return
        try:
            reply = on_request(request)
        except InputError as error:
            reply = {"notice": str(error)}
        send_reply(key, reply)
        if reply.get("changed"):
            st.rerun()  # the whole page, even from within a fragment

    component = st.components.v2.component(
        name,
        html='<div class="root"></div>',
        js=source(*_SHARED_SCRIPTS.get(name, ()), f"{name}.js"),
        css=source(f"{name}.css") or None,
        isolate_styles=isolated,
    )
    data = data | {"reply": st.session_state.pop(f"reply-{key}", None)}
    component(key=key, data=data, on_event_change=deliver, on_request_change=answer)
