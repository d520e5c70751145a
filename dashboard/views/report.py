"""`/report`: the charts and tables collected so far, to arrange and download."""

import base64
import json
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from dashboard import state
from dashboard.models import current_model
from dashboard.report.items import LONGEST_TITLE, MOST_ITEMS, Item, Report
from dashboard.report.store import current_report, set_report
from dashboard.report.web_page import table_markup, web_page_bytes
from dashboard.widgets import comparing
from dashboard.widgets.chart import chart
from dashboard.widgets.component import Reply, mount, send_reply
from dashboard.widgets.downloads import download_button
from dashboard.widgets.exports import file_reply, file_stem
from dashboard.widgets.frame import backstage
from dashboard.widgets.panel import panel
from dashboard.widgets.pickers import bound
from dashboard.widgets.text import plain_text
from engine.errors import InputError
from engine.properties import choose_properties

_TITLE_BOX: dict[str, Any] = {"max_chars": LONGEST_TITLE, "label_visibility": "collapsed"}


def _ask_for_images() -> None:
    figures = {item.id: item.figure for item in current_report().items if item.figure}
    send_reply("deck", {"figures": figures, "notice": "Drawing the slides…"})


def _deck(request: dict[str, Any]) -> Reply:
    from dashboard.report.deck import deck_bytes  # late: most viewers never need python-pptx

    report = current_report()
    try:
        images = [base64.b64decode(request["images"][item.id]) for item in report.items if item.figure]
    except KeyError as error:
        raise InputError("The report changed meanwhile. Ask for the deck again.") from error
    return file_reply(f"{file_stem(report.title)}.pptx", deck_bytes(report, images))


def _heading(report: Report) -> None:
    def rename(title: str) -> None:
        set_report(replace(current_report(), title=title))

    with backstage("report", horizontal=True, vertical_alignment="center"):
        st.text_input("Title of the report", **_TITLE_BOX, **bound("report-title", report.title, rename))
        st.button("PowerPoint", icon=":material/download:", type="primary", on_click=_ask_for_images)
        download_button("HTML", partial(web_page_bytes, report), file_stem(report.title), "html", "report")
        with st.container(width=200):
            mount("deck", "deck", {"tools": {}}, None, on_request=_deck)


def _controls(item: Item, place: int, count: int) -> None:
    def retitle(title: str) -> None:
        set_report(current_report().retitled(item.id, title))

    def move(to: int) -> None:
        set_report(current_report().moved(item.id, to))

    def remove() -> None:
        set_report(current_report().without(item.id))

    with backstage(item.id, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{place + 1}**", width="content")
        st.text_input(
            f"Title of item {place + 1}", **_TITLE_BOX, **bound(f"title-{item.id}", item.title, retitle)
        )
        for label, icon, action, useless in (
            ("Up", "arrow_upward", partial(move, place - 1), place == 0),
            ("Down", "arrow_downward", partial(move, place + 1), place == count - 1),
            ("Remove", "delete", remove, False),
        ):
            st.button(
                label, f"{label}-{item.id}", on_click=action, icon=f":material/{icon}:", disabled=useless
            )


def _preview(item: Item) -> None:
    plain_text(item.title if state.workspace().presenting else "", "title")
    if item.figure:
        figure = json.loads(item.figure)
        height = f"{figure['layout']['meta']['paper']['height']}px"
        chart(figure, f"shown-{item.id}", item.title, height, tools=False)
    else:
        panel(table_markup(item.table), f"shown-{item.id}", tools=False)
    plain_text("\n".join(item.small_print), "note")


def _first_steps() -> None:
    st.markdown(
        "**Your report is empty.** Click :material/post_add: beside any chart or table to add it, "
        "such as these. The report downloads as a PowerPoint deck or as one HTML file."
    )
    model = current_model()
    comparing.comparison(model, comparing.AT_FIRST, state.workspace(), choose_properties(None, model.keys))


def show() -> None:
    report = current_report()
    if not report.items:
        _first_steps()
        return
    _heading(report)
    for place, item in enumerate(report.items):
        with st.container(border=True, key=f"item-{item.id}"):
            _controls(item, place, len(report.items))
            _preview(item)
    plain_text(
        f"{len(report.items)} of {MOST_ITEMS} items. The report lasts until you close this tab, "
        "and no link holds it.",
        "note",
    )
