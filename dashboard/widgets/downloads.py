"""Buttons that download a table."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from engine.data.tables.writing import Format, table_bytes

_LABELS = {"csv": "CSV", "xlsx": "Excel"}


def table_downloads(
    table: Callable[[], pd.DataFrame], name: str, formats: Sequence[Format] = ("csv", "xlsx")
) -> None:
    """The table is made only when a button is pressed."""

    def content(file_format: Format) -> bytes:
        return table_bytes(table(), file_format)

    for file_format in formats:
        st.download_button(
            _LABELS[file_format],
            partial(content, file_format),
            f"{name}.{file_format}",
            icon=":material/download:",
            key=f"download-{name}-{file_format}",
            on_click="ignore",
        )
