"""`/cleaning`: what each cleaning step removed."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dashboard import state
from dashboard.figures.cleaning import funnel_figure, selection_curve
from dashboard.formatting import MISSING, formula_text, number
from dashboard.models import served_bundle
from dashboard.widgets import pickers
from dashboard.widgets.chart import chart
from dashboard.widgets.downloads import table_downloads
from dashboard.widgets.evidence import study_table, text_table
from dashboard.widgets.panel import panel
from dashboard.widgets.text import plain_text
from engine.chemistry.notation import subscripted
from engine.data.glasses import Glasses, load_sciglass
from engine.errors import InputError
from engine.explore.search import records_export
from engine.explore.sections import citations
from engine.models.protocol import DEFAULT_MODEL
from engine.properties import PROPERTIES

_PIPELINES = {"atlas": "atlas", "extrapolation": "Extrapolation study", "uncertainty": "Uncertainty study"}
_PAPER_COUNTS = {"paper_samples": "Paper: left", "paper_compounds": "Paper: compounds"}
_SHOWN_SOURCES = 40


def _rows(pipeline: str, name: str, key: str) -> pd.DataFrame:
    table = study_table(f"{pipeline}.{name}")
    return table[table["property"] == key].dropna(axis=1, how="all")


def _counts(pipeline: str, key: str) -> pd.DataFrame:
    counts = _rows(pipeline, "cleaning_counts", key)
    change = counts[["samples", "compounds"]].diff().fillna(0).astype(int)
    return counts.assign(removed=-change["samples"], compounds_change=change["compounds"])


def _removed_glasses(pipeline: str, key: str, step: str) -> Glasses:
    removed, sciglass = study_table(f"{pipeline}.cleaning_removed"), load_sciglass()
    records = removed["record"][(removed["property"] == key) & (removed["step"] == step)].to_numpy()
    return sciglass.take(records[records < len(sciglass)])  # a team's own records are not in the snapshot


def _show_removed(glasses: Glasses, key: str) -> None:
    row, basis, bundle = PROPERTIES[key], state.workspace().basis, served_bundle()
    sources = pd.Series(citations(glasses.records))
    sizes = sources.value_counts().head(_SHOWN_SOURCES)
    examples = glasses.take(np.array([(sources == source).argmax() for source in sizes.index]))
    compositions, values = examples.compositions(), examples.records[key].to_numpy()
    columns = {f"Published ({row.unit})".removesuffix(" ()"): values}
    if DEFAULT_MODEL in bundle.model_names:
        columns[f"Predicted by {DEFAULT_MODEL}"] = bundle.model(DEFAULT_MODEL).values(compositions, [key])[
            :, 0
        ]
    rows = (
        [
            formula_text(compositions, basis, at),
            source,
            f"{size:,}",
            *(number(v[at], row.digits) for v in columns.values()),
        ]
        for at, (source, size) in enumerate(sizes.items())
    )
    headers = [f"First glass removed ({basis}%)", "Source", "Removed", *columns]
    panel(text_table(headers, rows), "removed", title=f"{row.label}: removed values, by source")
    with st.container(horizontal=True, vertical_alignment="center"):
        table_downloads(lambda: records_export(glasses, basis), "removed", len(glasses))
        plain_text(
            f"{len(sizes)} of {sources.nunique():,} sources are shown. The file has every glass.", "note"
        )


def _counts_table(counts: pd.DataFrame, title: str) -> None:
    def whole(name: str) -> list[str]:
        return [MISSING if pd.isna(count) else f"{int(count):,}" for count in counts[name]]

    columns = {"Step": counts["step"], "Removed": whole("removed"), "Left": whole("samples")}
    columns["Compounds"] = whole("compounds")
    columns["Change"] = [number(change, 0, signed=True) for change in counts["compounds_change"]]
    columns |= {label: whole(name) for name, label in _PAPER_COUNTS.items() if name in counts}
    panel(text_table(list(columns), zip(*columns.values(), strict=True)), "counts", title=title)


def _selection(selection: pd.DataFrame, key: str) -> None:
    kept = selection["component"][selection["kept"]]
    st.subheader(f"Least-angle regression keeps {len(kept)} components", anchor=False)
    note = f"Kept, in order: {subscripted(', '.join(kept))}."
    description = f"{PROPERTIES[key].label}: R² as least-angle regression adds components"
    chart(selection_curve(selection), "selection", description, "22rem", note=note, table=lambda: selection)
    plain_text(note, "note")


def _choose_counts() -> tuple[str, str]:
    """A pipeline that the bundle has, and one of its properties."""
    bundle = served_bundle()
    pipelines = {
        name: label for name, label in _PIPELINES.items() if bundle.has_table(f"{name}.cleaning_counts")
    }
    if not pipelines:
        raise InputError("This bundle holds no account of its cleaning.")
    with st.container(width=220):
        pipeline = pickers.option_picker("Cleaned for", "pipeline", pipelines, resets=("step",))
    counted = set(study_table(f"{pipeline}.cleaning_counts")["property"])
    labels = {key: row.label for key, row in PROPERTIES.items() if key in counted}
    state.drop_stale_choice("property", next(iter(labels)), labels)
    with st.container(width=260):
        return pipeline, pickers.option_picker("Property", "property", labels)


def show() -> None:
    with st.container(horizontal=True):
        pipeline, key = _choose_counts()
        counts = _counts(pipeline, key)
        steps = {str(place): step for place, step in enumerate(counts["step"]) if place}
        state.drop_stale_choice("step", str(len(steps) - 1), steps)
        place = pickers.option_picker("Step", "step", steps, str(len(steps) - 1))

    def choose(point: dict[str, Any]) -> None:
        if str(point["index"]) in steps:
            state.set_choice("step", str(point["index"]))

    beside_paper = not _PAPER_COUNTS.keys().isdisjoint(counts)
    note = "The paper's data differ from this SciGlass snapshot, so the counts do too." * beside_paper
    if pipeline == DEFAULT_MODEL:
        note = "Verdicts on sources are model-labelled, so some of those sources may be right."
    description = (
        f"{PROPERTIES[key].label}: measurements left after each cleaning step ({_PIPELINES[pipeline]})"
    )
    left, right = (st.container(), st.container()) if beside_paper else st.columns([1.1, 1])
    with left:
        chart(funnel_figure(counts, steps[place]), "funnel", description, "34rem", choose, note=note)
    with right:
        _counts_table(counts, description)
    plain_text(note, "note")
    if served_bundle().has_table(f"{pipeline}.selection"):
        _selection(_rows(pipeline, "selection", key), key)

    st.subheader(steps[place], anchor=False)
    glasses = _removed_glasses(pipeline, key, steps[place])
    if len(glasses):
        _show_removed(glasses, key)
    else:
        plain_text("This step removed no SciGlass value of this property.")
