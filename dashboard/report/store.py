"""One viewer's report. Their tab keeps a copy, so that it outlasts a reload and a restart of the server."""

from dataclasses import dataclass, field
from functools import reduce
from typing import Any
from uuid import uuid4

import streamlit as st

from dashboard import state
from dashboard.formatting import glass_name
from dashboard.models import correction_note, served_bundle
from dashboard.report.items import LONGEST_TITLE, Item, Report, unpack
from dashboard.widgets.component import mount
from engine.data.glasses import CREDIT
from engine.models.protocol import DEFAULT_MODEL


@dataclass
class _Store:
    report: Report = field(default_factory=Report)
    owner: str = field(default_factory=lambda: uuid4().hex)  # tells this session's copy from an earlier one's
    restored: bool = False
    changes: int = 0
    changes_copied: int = 0


def _store() -> _Store:
    return st.session_state.setdefault("report-store", _Store())


def current_report() -> Report:
    return _store().report


def set_report(report: Report) -> None:
    store = _store()
    store.report, store.changes = report, store.changes + 1


def add_to_report(title: str, **content: Any) -> int:
    """`content` is an `Item`'s note, and its figure or table. Returns the item's number."""
    now, model = state.workspace(), state.shown_model()
    origin = (
        f"Current glass {glass_name(now.glass, now.basis)}" * (state.current_page() != "files"),
        model and f"Model {model}",
        f"Bundle {served_bundle().version}",
        correction_note() if model == DEFAULT_MODEL else "",
    )
    item = Item(title[:LONGEST_TITLE], " · ".join(filter(None, origin)), CREDIT, **content)
    set_report(current_report().with_item(item))
    return len(current_report().items)


@st.fragment
def keep_copy_in_tab() -> None:
    store = _store()

    def hear(event: dict[str, Any]) -> None:
        if "copied" in event:
            store.changes_copied = event["copied"]
            return
        store.restored, store.changes = True, store.changes + 1  # a copy that cannot be read is replaced too
        with state.reporting():
            set_report(reduce(Report.with_item, store.report.items, unpack(event["earlier"])))
            if state.current_page() != "report":
                return
        st.rerun()

    packed = store.report.packed if store.changes != store.changes_copied else None
    data = {"owner": store.owner, "restored": store.restored, "changes": store.changes, "packed": packed}
    mount("keeper", "keeper", data, hear)
