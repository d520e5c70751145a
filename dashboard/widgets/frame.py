"""What surrounds every page: title, logo, messages, presentation mode and credit."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard import state
from dashboard.figures.style import paper_theme
from dashboard.hosting import SIGN_OUT_PATH, read_hosting
from dashboard.models import uses_upload
from dashboard.report.store import keep_copy_in_tab
from dashboard.widgets.chart import PLOTLY_SCRIPT
from dashboard.widgets.component import mount, source
from dashboard.widgets.markup import tag
from dashboard.widgets.model_choice import check_model, model_note
from dashboard.widgets.text import plain_text
from engine.data.glasses import CREDIT

_MISSING_CORRECTION = (
    "This link was made with private measurements, which no link holds. Their correction is missing here, "
    "so the numbers differ from the sender's. Upload the same file on Files to get it."
)


def backstage(name: str, **layout: Any) -> DeltaGenerator:
    """A container for controls that presentation mode hides."""
    return st.container(key=f"backstage-{name}", **layout)


def _presentation_switch() -> None:
    presenting = state.workspace().presenting
    st.button(
        "Leave" if presenting else "Present",
        key="present",
        icon=":material/cancel_presentation:" if presenting else ":material/slideshow:",
        type="tertiary",
        on_click=lambda: state.set_workspace(replace(state.workspace(), presenting=not presenting)),
    )


def _sign_out_link() -> None:
    hosting = read_hosting(os.environ)
    if hosting.sign_in and not state.workspace().presenting:
        # Streamlit's own links open another tab, and would leave this one showing the page.
        st.html(tag("a", "Sign out", css="sign-out", href=hosting.url + SIGN_OUT_PATH), width="content")


def _messages() -> None:
    note = ""
    with state.reporting():
        note = model_note()
    plain_text("\n".join(state.take_problems()), "problem")
    plain_text(note, "correction")
    state.set_upload_in_use(uses_upload())
    if state.correction_is_missing():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            plain_text(_MISSING_CORRECTION, "caution")
            st.button("Go on without it", on_click=state.accept_missing_correction)


@contextmanager
def page_frame(title: str) -> Iterator[None]:
    """An `InputError` ends the page with its message on top."""
    st.set_page_config(page_title=f"{title} · Glass Atlas", page_icon=source("icon.svg"), layout="wide")
    st.logo(source("logo.svg"), size="large")
    st.html(f"<style>{source('page.css', *['presenting.css'] * state.workspace().presenting)}</style>")
    with st.container(key="unseen"):
        mount("history", "history", {}, None)
        tools = {"style": source("toolbar.css"), "paper": paper_theme(), "script": PLOTLY_SCRIPT}
        mount("tools", "tools", tools, None)
        keep_copy_in_tab()
    with st.container(key="corner", horizontal=True, vertical_alignment="center", wrap=False):
        _presentation_switch()
        _sign_out_link()
    with state.reporting():
        check_model()
    # Always there, so that a message moves no element to another slot, which would redraw it.
    messages = st.container(key="messages", gap="xsmall")
    with st.container(key=f"page-{title}"), state.reporting():
        yield
    plain_text(CREDIT, "note")
    with messages:
        _messages()
