"""What the buttons beside a chart or a table do. Nothing is made until one is pressed."""

import base64
import re
from collections.abc import Callable
from unicodedata import normalize

import pandas as pd

from dashboard import state
from dashboard.models import current_correction
from dashboard.report.store import add_to_report
from dashboard.widgets.component import Reply
from engine.api import with_model_name
from engine.data.tables.writing import table_bytes
from engine.models.protocol import DEFAULT_MODEL

ADD, CSV = "Add to report", "CSV"
TableMaker = Callable[[], pd.DataFrame]


def titled(title: str) -> str:
    """With the model's name, unless that is the default."""
    return f"{title}, by {model}" if (model := state.other_model()) else title


def file_stem(title: str) -> str:
    """`Density in Na₂O` as `Density-in-Na2O`."""
    return "-".join(re.findall(r"[A-Za-z0-9]+", normalize("NFKD", title)))[:80] or "glass-atlas"


def file_reply(name: str, content: bytes) -> Reply:
    return {"file": {"name": name, "base64": base64.b64encode(content).decode()}}


def with_origin(table: pd.DataFrame) -> pd.DataFrame:
    """Names the page's model, unless that is the default, and any correction of the table's predictions."""
    predicts = any("_pred" in str(column) for column in table)
    corrected = predicts and state.shown_model() == DEFAULT_MODEL and current_correction() is not None
    return with_model_name(table, state.shown_model(), corrected)


def csv_reply(title: str, table: pd.DataFrame) -> Reply:
    return file_reply(f"{file_stem(title)}.csv", table_bytes(with_origin(table), "csv"))


def added_reply(title: str, **content: object) -> Reply:
    return {"notice": f"Added to the report as item {add_to_report(title, **content)}.", "changed": True}
