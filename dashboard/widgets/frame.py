"""What surrounds every page: title, logo, messages and credit."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from dashboard import state
from dashboard.widgets.component import ASSETS, mount
from dashboard.widgets.text import plain_text
from engine.data.glasses import CREDIT

_ICON, _LOGO, _STYLE = ((ASSETS / name).read_text("utf-8") for name in ("icon.svg", "logo.svg", "page.css"))


@contextmanager
def page_frame(title: str) -> Iterator[None]:
    """An `InputError` ends the page with its message on top."""
    st.set_page_config(page_title=f"{title} · Glass Atlas", page_icon=_ICON, layout="wide")
    st.logo(_LOGO, size="large")
    st.html(f"<style>{_STYLE}</style>")
    mount("history", "history", {}, None)
    # Always there, so that a message moves no element to another slot, which would redraw it.
    messages = st.container(key="messages")
    with st.container(key=f"page-{title}"), state.reporting():
        yield
    plain_text(CREDIT, "note")
    with messages:
        plain_text("\n".join(state.take_problems()), "problem")
