"""`/files`: predictions for a table of glasses, and the team's own measurements."""

from dataclasses import replace
from functools import cache

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard import models, state
from dashboard.widgets import pickers
from dashboard.widgets.batch import batch_results
from dashboard.widgets.downloads import table_downloads
from dashboard.widgets.review import review_results
from dashboard.widgets.table_input import Given, give, reading_account, table_input
from dashboard.widgets.text import plain_text
from engine.data.tables.reading import Table, read_table
from engine.data.tables.writing import table_bytes
from engine.explore.example import EXAMPLE_CREDIT, example_table
from engine.models.corrected import Corrected, correct
from engine.models.protocol import DEFAULT_MODEL

_SECTIONS = {"predict": "Predict a table", "measurements": "Your measurements"}
_WIDTHS = [1, 2.5]


@cache
def _example(measured: bool) -> Table:
    return read_table(table_bytes(example_table(), "csv"), measured=measured)


@cache
def _example_correction() -> Corrected:
    return correct(models.correctable_model(), *_example(True).measurements())


def _offer_example(measured: bool) -> None:
    reading_account(f"Example: {EXAMPLE_CREDIT}", _example(measured))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("The example:", width="content")
        table_downloads(example_table, "example")


def _correct_with(table: Table) -> None:
    models.set_upload(table.measurements())


def _offer_correction(given: Given) -> None:
    """A laboratory's sheet often holds measured values too, and need not be uploaded twice."""

    def hand_over() -> None:
        give("measurements", replace(given, measured=True, accept=_correct_with, answers=dict(given.answers)))
        state.set_choice("section", "measurements")

    if given.table and given.table.account.unused:
        meaning = "If the columns not used hold measured properties, they correct every page, for you alone"
        st.button("Use it as measurements", on_click=hand_over, help=meaning)


def _predictions(given: Given | None, below: DeltaGenerator) -> None:
    table = given.table if given else _example(False)
    if table is None or not len(table.glasses):
        st.header("Nothing is predicted yet", anchor=False)
        return
    count = f"{len(table.glasses):,} glass{'es' * (len(table.glasses) > 1)}"
    st.header(f"{count} predicted" if given else f"An example: {count} predicted", anchor=False)
    batch_results(table, models.current_model(), below)


def _measurements(given: Given | None, correction: Corrected | None) -> None:
    state.set_shown_model(DEFAULT_MODEL)
    waiting = given is not None and (given.table is None or bool(given.problem))
    if correction is None and waiting:
        st.header("Nothing is corrected yet", anchor=False)
        return
    if correction is None:
        title = "An example: what one laboratory's glasses teach the model"
        remark = (
            "Upload your own, and every page is corrected for your laboratory. The example corrects nothing "
            "else, and the model was trained on it, so its errors are smaller than a new laboratory's."
        )
    elif models.uses_upload():
        title = "Your earlier upload is still in use" if waiting else "Your measurements correct every page"
        remark = "No other viewer sees your upload. It is gone when you remove it, reload or close this tab."
    else:
        title = "The team's measurements correct every page"
        remark = "They come from the host's file. An upload is added to them, for you alone."
    st.header(title, anchor=False)
    plain_text(remark)
    review_results(correction or _example_correction())


def show() -> None:
    controls, results = st.columns(_WIDTHS, gap="medium")
    below = st.container()
    with controls.container(gap="xsmall"):
        section = pickers.option_picker("What to do", "section", _SECTIONS, buttons=True)
        measured = section == "measurements"
        if measured:
            given = table_input(section, True, _correct_with, models.remove_upload)
        else:
            given = table_input(section)
        correction = models.current_correction()
        if given:
            reading_account(given.name, given.table, given.problem)
            if not measured:
                _offer_correction(given)
        elif not (measured and correction):
            _offer_example(measured)

    with results.container(gap="xsmall"):
        if problem := models.host_file_problem():
            plain_text(
                f"The team's file has an error, so its last good version is in use. {problem}", "problem"
            )
        if measured:
            _measurements(given, correction)
        else:
            _predictions(given, below)
