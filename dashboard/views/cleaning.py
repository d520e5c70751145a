"""`/cleaning`: what each cleaning step removed."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dashboard import state
from dashboard.figures.cleaning import funnel_figure
from dashboard.formatting import formula_text, number
from dashboard.models import served_bundle
from dashboard.widgets import pickers
from dashboard.widgets.chart import chart
from dashboard.widgets.downloads import table_downloads
from dashboard.widgets.evidence import study_table, text_table
from dashboard.widgets.panel import panel
from dashboard.widgets.text import plain_text
from engine.data.glasses import Glasses, load_sciglass
from engine.explore.search import records_export
from engine.explore.sections import citations
from engine.properties import PROPERTIES

_PIPELINE = "atlas"
_SHOWN_SOURCES = 40


def _counts(key: str) -> pd.DataFrame:
    counts = study_table(f"{_PIPELINE}.cleaning_counts")
    counts = counts[counts["property"] == key]
    change = counts[["samples", "compounds"]].diff().fillna(0).astype(int)
    return counts.assign(removed=-change["samples"], compounds_change=change["compounds"])


def _removed_glasses(key: str, step: str) -> Glasses:
    removed, sciglass = study_table(f"{_PIPELINE}.cleaning_removed"), load_sciglass()
    records = removed["record"][(removed["property"] == key) & (removed["step"] == step)].to_numpy()
    return sciglass.take(records[records < len(sciglass)])  # a team's own records are not in the snapshot


def _show_removed(glasses: Glasses, key: str) -> None:
    row, basis, model = PROPERTIES[key], state.workspace().basis, served_bundle().model("atlas")
    sources = pd.Series(citations(glasses.records))
    sizes = sources.value_counts().head(_SHOWN_SOURCES)
    examples = glasses.take(np.array([(sources == source).argmax() for source in sizes.index]))
    compositions, values = examples.compositions(), examples.records[key].to_numpy()
    predicted = model.values(compositions, [key])[:, 0]
    rows = (
        [
            formula_text(compositions, basis, at),
            source,
            f"{size:,}",
            *(number(v[at], row.digits) for v in (values, predicted)),
        ]
        for at, (source, size) in enumerate(sizes.items())
    )
    headers = [
        f"First glass removed ({basis}%)",
        "Source",
        "Removed",
        f"Published ({row.unit})" if row.unit else "Published",
        "Predicted",
    ]
    panel(text_table(headers, rows), "removed", title=f"{row.label}: removed values, by source")
    with st.container(horizontal=True, vertical_alignment="center"):
        table_downloads(lambda: records_export(glasses, basis), "removed", len(glasses))
        plain_text(
            f"{len(sizes)} of {sources.nunique():,} sources are shown. The file has every glass.", "note"
        )


def show() -> None:
    with st.container(horizontal=True):
        with st.container(width=260):
            key = pickers.property_picker(served_bundle().model("atlas"), default="density")
        counts = _counts(key)
        steps = {str(place): step for place, step in enumerate(counts["step"]) if place}
        place = pickers.option_picker("Step", "step", steps, str(len(steps) - 1))

    def choose(point: dict[str, Any]) -> None:
        if str(point["index"]) in steps:
            state.set_choice("step", str(point["index"]))

    description = f"{PROPERTIES[key].label}: measurements left after each cleaning step"
    left, right = st.columns([1.1, 1])
    with left:
        chart(funnel_figure(counts, steps[place]), "funnel", description, "34rem", choose)
    with right:
        rows = (
            [
                row.step,
                f"{row.removed:,}",
                f"{row.samples:,}",
                f"{row.compounds:,}",
                number(row.compounds_change, 0, True),
            ]
            for row in counts.itertuples()
        )
        panel(
            text_table(["Step", "Removed", "Left", "Compounds", "Change"], rows), "counts", title=description
        )

    plain_text("Verdicts on sources are model-labelled, so some of those sources may be right.", "note")
    st.subheader(steps[place], anchor=False)
    glasses = _removed_glasses(key, steps[place])
    if len(glasses):
        _show_removed(glasses, key)
    else:
        plain_text("This step removed no SciGlass value of this property.")
