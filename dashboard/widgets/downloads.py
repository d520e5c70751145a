"""Buttons that download a file, which is made only when the button is pressed."""

from collections.abc import Callable
from functools import partial
from secrets import token_hex

import pandas as pd
import streamlit as st
from streamlit.runtime import get_instance

from dashboard.widgets.component import mount
from dashboard.widgets.frame import backstage
from engine.data.tables.writing import Format, table_bytes

_LABELS = {"csv": "CSV", "xlsx": "Excel"}
_MOST_IN_EXCEL = 20_000  # rows; more would take minutes to write


def download_button(label: str, content: Callable[[], bytes], stem: str, extension: str, key: str) -> None:
    """The file is made in the run that the click starts, so it holds whatever was typed just before.

    `st.download_button` would give the file of the run before.
    """
    with backstage(f"download-{key}", width="content", gap=None):
        if st.button(label, f"download-{key}", icon=":material/download:"):
            # Streamlit stores a file, for all viewers, under a hash of its name and a sample of its content.
            # A random name keeps two similar files apart, and makes the address unguessable.
            name = f"{stem}-{token_hex(6)}.{extension}"
            address = get_instance().media_file_mgr.add(
                content(), "application/octet-stream", key, name, is_for_static_download=True
            )
            mount("saver", f"saver-{key}", {"address": address.lstrip("/")}, None)  # relative, for a sub-path


def table_downloads(table: Callable[[], pd.DataFrame], stem: str, rows: int = 0) -> None:
    """Give the number of `rows` of a table that may be too long for Excel."""

    def content(file_format: Format) -> bytes:
        return table_bytes(table(), file_format)

    formats: list[Format] = ["csv", "xlsx"] if rows <= _MOST_IN_EXCEL else ["csv"]
    for file_format in formats:
        download_button(
            _LABELS[file_format], partial(content, file_format), stem, file_format, f"{stem}-{file_format}"
        )
