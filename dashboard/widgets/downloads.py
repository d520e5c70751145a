"""Buttons that download a file, which is made only when the button is pressed."""

from collections.abc import Callable, Sequence
from functools import partial
from secrets import token_hex

import pandas as pd
import streamlit as st

from engine.data.tables.writing import Format, table_bytes

_LABELS = {"csv": "CSV", "xlsx": "Excel"}


def download_button(label: str, content: Callable[[], bytes], stem: str, extension: str) -> None:
    # Streamlit stores a download, for all viewers, under a hash of its name and a sample of its content.
    # A random name keeps two similar files apart, and makes the address unguessable.
    name = f"{stem}-{token_hex(6)}.{extension}"
    key = f"download-{stem}-{extension}"
    st.download_button(label, content, name, icon=":material/download:", key=key, on_click="ignore")


def table_downloads(
    table: Callable[[], pd.DataFrame], stem: str, formats: Sequence[Format] = ("csv", "xlsx")
) -> None:
    def content(file_format: Format) -> bytes:
        return table_bytes(table(), file_format)

    for file_format in formats:
        download_button(_LABELS[file_format], partial(content, file_format), stem, file_format)
