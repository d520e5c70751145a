"""`/design`: targets in, candidate glasses out."""

import numpy as np
import streamlit as st

from dashboard import state
from dashboard.figures.selection import Axes, design_figure, predicted_trace
from dashboard.figures.style import Trace
from dashboard.formatting import glass_name
from dashboard.models import atlas_model
from dashboard.widgets import pickers
from dashboard.widgets.brief import brief_controls, searched
from dashboard.widgets.chart import chart
from dashboard.widgets.downloads import table_downloads
from dashboard.widgets.exports import with_origin
from dashboard.widgets.found import brief_note, candidates_table, candidates_trace, open_point, records_table
from dashboard.widgets.text import plain_text, property_notes
from dashboard.widgets.weighing import weigh_out_sheet
from engine.explore.design.next_melts import MOST_MELTS
from engine.explore.design.results import CAVEAT, Candidates, Design
from engine.explore.search import meeting_brief
from engine.properties import PROPERTIES

_SECTIONS = {
    "candidates": "Candidates",
    "next": "What to melt next",
    "measured": "Already measured",
    "weigh": "Weigh-out sheet",
}
_MELTS = {str(count): f"{count} melts" for count in range(2, MOST_MELTS + 1)}


def _axes(found: Design) -> Axes:
    """The objectives first, upwards, then the targets."""
    keys = dict.fromkeys((*found.brief.objectives, *found.brief.targets, "density", "tg"))
    up, across = list(keys)[:2]
    return across, up


def _start_trace(found: Design, axes: Axes) -> list[Trace]:
    if (start := found.brief.start) is None:
        return []
    name = glass_name(start, found.brief.space.basis)
    return [
        predicted_trace(found.judge.model.predict(start, axes), axes, [name], "current", "Starting glass")
    ]


def _chart(found: Design, listed: Candidates, meeting: np.ndarray) -> None:
    brief, axes = found.brief, _axes(found)
    own = listed is found.candidates
    legend = "Next melts" if not own else "Candidates" if found.reached else "Closest misses"
    trace = candidates_trace(listed, found.judge.model, axes, legend)
    front = own and found.reached and len(brief.objectives) == 2
    figure = design_figure(
        [trace, *_start_trace(found, axes)], axes, brief.targets, meeting, brief.space.basis, front
    )
    description = f"{legend}: {PROPERTIES[axes[1]].label} against {PROPERTIES[axes[0]].label}"
    chart(
        figure,
        "candidates-chart",
        description,
        "max(20rem, 44vh)",
        lambda point: open_point(point, listed, brief.start),
        note=brief_note(found),
    )


def _list(found: Design, listed: Candidates, kind: str) -> None:
    def weigh(row: int) -> None:
        state.set_choice("show", "weigh")
        state.set_choice("weigh", f"{kind}-{row + 1}")

    candidates_table(found, listed, weigh)
    plain_text(
        "Click a glass to open it. Values are predicted for the rounded amounts, with 95% intervals. "
        f"The chance is that of one melt measuring within every target. {property_notes(found.brief.keys)}",
        "note",
    )


def _weighing(lists: dict[str, Candidates]) -> None:
    glasses = {"current": ("Current glass", state.workspace().glass)}
    for kind, listed in lists.items():
        for row in range(len(listed.amounts)):
            glasses[f"{kind}-{row + 1}"] = f"{kind.capitalize()} {row + 1}", listed.glass(row)
    weigh_out_sheet(glasses)


def _results(found: Design) -> None:
    plain_text(found.obstacle(), "caution")
    plain_text(CAVEAT, "note")
    above, meeting = st.container(), meeting_brief(found.brief)
    with st.container(horizontal=True, vertical_alignment="center"):
        section = pickers.option_picker("Show", "show", _SECTIONS, buttons=True, label_visibility="collapsed")
        st.space("stretch")
        if section == "next":
            pickers.option_picker("Melts", "melts", _MELTS, "4", label_visibility="collapsed", width=110)
        melts = int(state.choice("melts", "4", pickers.one_of(_MELTS)))
        listed = found.next_melts(melts) if section == "next" else found.candidates
        if section in ("candidates", "next"):
            table_downloads(
                lambda: with_origin(listed.export()), "next-melts" if section == "next" else "candidates"
            )
    with above:
        _chart(found, listed, meeting)

    if section == "candidates":
        _list(found, listed, "candidate")
    elif section == "next":
        in_hand = "the melts before it" if found.own is None else "your glasses and the melts before it"
        plain_text(f"A varied batch. Each is the melt that is expected to improve most on {in_hand}.")
        _list(found, listed, "melt")
    elif section == "measured":
        plain_text(
            f"Records in SciGlass that keep the bounds and measured within every target: {len(meeting):,}."
        )
        records_table(meeting, found.brief.keys)
    else:
        _weighing({"candidate": listed, "melt": found.next_melts(melts)})


def _headline(found: Design) -> str:
    count = len(found.chosen)
    if not found.reached:
        return "The closest misses"
    if not found.brief.targets:
        return f"{count} candidate{'s' * (count > 1)}"
    return f"{count} candidates meet the targets" if count > 1 else "1 candidate meets the targets"


def show() -> None:
    model, found = atlas_model(), None
    controls, results = st.columns([1, 2.7], gap="medium")
    with results.container(height=38, border=False, vertical_alignment="center"):
        headline = st.empty()
    with state.reporting():
        with controls.container(gap="xsmall"):
            brief, signature = brief_controls(model)
        found = searched(brief, signature, model, headline)
    headline.header("Weigh-out sheet" if found is None else _headline(found), anchor=False)
    with results.container(gap="xsmall"):
        if found is None:  # the current glass can still be weighed out
            _weighing({})
        else:
            _results(found)
