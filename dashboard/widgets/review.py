"""Measurements against the model: the chart, the errors before and after, and the doubtful values."""

from functools import partial

import streamlit as st

from dashboard import state
from dashboard.figures.own_glasses import review_figure
from dashboard.formatting import MISSING, number, significant
from dashboard.widgets import pickers
from dashboard.widgets.chart import chart
from dashboard.widgets.markup import Markup, tag
from dashboard.widgets.panel import panel
from dashboard.widgets.tables import wide_table
from dashboard.widgets.text import plain_text
from engine.models.corrected import Corrected
from engine.models.review import doubt_messages, error_summary
from engine.properties import PROPERTIES

_MOST_DOUBTS_SHOWN = 10
_ERRORS_TITLE = "Mean absolute error"
_AFTER = (
    "For “After”, each glass is predicted with its own measurement left out, "
    "so it shows what to expect for your next, similar melt."
)


def _errors_table(correction: Corrected, chosen: str) -> Markup:
    def line(key: str, used: float, before: float, after: float) -> Markup:
        row = PROPERTIES[key]
        name = tag("th", tag("button", row.label, data_pick=key), tag("small", row.unit), css="text")
        errors = [significant(error, 2) if error >= 0 else MISSING for error in (before, after)]
        change = f"{number(100 * (after / before - 1), 0, signed=True)}%" if after >= 0 < before else MISSING
        cells = (tag("td", text) for text in (f"{used:,.0f}", *errors, change))
        return tag("tr", name, cells, css="own" if key == chosen else "")

    headers = [tag("th", text) for text in ("Glasses", "Before", "After", "Change")]
    lines = (line(*item) for item in error_summary(correction.review).itertuples())
    table = wide_table([tag("th", "Property", css="text"), *headers], lines, "stacked")
    return tag("div", tag("h4", _ERRORS_TITLE), table)


def review_results(correction: Corrected) -> None:
    keys = correction.measured_keys
    doubts = doubt_messages(correction.review)
    if (more := len(doubts) - _MOST_DOUBTS_SHOWN) > 0:
        doubts[_MOST_DOUBTS_SHOWN:] = [f"{more:,} more are marked in the charts."]
    plain_text("\n".join(doubts), "caution")

    left, right = st.columns([1.15, 1], gap="medium")
    with left:
        offered = {key: PROPERTIES[key].label for key in keys}
        default = "tg" if "tg" in offered else keys[0]
        state.drop_stale_choice("shown", default, offered)
        key = pickers.option_picker("Property", "shown", offered, default)
        chart(
            review_figure(correction.review, key),
            "review",
            f"{offered[key]}, predicted against measured",
            "30rem",
            lambda point: state.open_row(correction.measured[0], int(point["customdata"])),
            note=_AFTER,
            table=lambda: correction.review[correction.review["property"] == key].drop(columns="row"),
        )
    with right:
        errors = _errors_table(correction, key)
        panel(errors, "errors", partial(state.set_choice, "shown"), title=_ERRORS_TITLE, note=_AFTER)
        plain_text(_AFTER, "note")
