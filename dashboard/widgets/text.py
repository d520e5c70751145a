"""Text that stays text. Streamlit's own messages and captions read Markdown, which can load images."""

from collections.abc import Iterable
from html import escape
from typing import Literal

import streamlit as st

from engine.properties import PROPERTIES

_LONGEST = 2000


def plain_text(
    text: str, kind: Literal["body", "title", "note", "caution", "problem", "correction"] = "body"
) -> None:
    """Use it for anything that a user, a link or a file wrote. Empty text keeps its slot and is hidden."""
    shown = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
    role = ' role="alert"' if kind == "problem" else ""
    st.html(f'<p class="plain {kind}"{role}>{escape(shown)}</p>')


def property_notes(keys: Iterable[str]) -> str:
    return " ".join(f"{row.label}: {row.note}" for row in map(PROPERTIES.__getitem__, keys) if row.note)


def unseen_caution(elements: Iterable[str]) -> str:
    names = ", ".join(elements)
    return names and f"No training glass held {names}, so the model can only guess at the effect."
