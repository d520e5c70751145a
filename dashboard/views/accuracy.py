"""`/accuracy`: every model on the same held-out glasses, and how well the intervals hold."""

import pandas as pd
import streamlit as st

from dashboard.figures.accuracy import calibration_figure, parity_figure, ratios_figure
from dashboard.models import require_study, served_bundle
from dashboard.widgets import pickers
from dashboard.widgets.chart import chart
from dashboard.widgets.evidence import coverage_table, error_table, expectation, study_table, text_table
from dashboard.widgets.panel import panel
from dashboard.widgets.text import plain_text
from engine.data.families import ALL_OXIDES, FAMILIES, OXIDE_FAMILIES
from engine.properties import PROPERTIES
from engine.studies.scores import error_ratios

_SPLITS = {"new-publication": "New publications", "random": "Random glasses"}
_MEANINGS = {
    "new-publication": "A fifth of the publications were held out whole, as your next melt is.",
    "random": "A fifth of the glasses were held out. Their neighbours were not, which flatters any model.",
}
_MEASURES = {"mae": "Mean error", "median_error": "Median error", "rmse": "RMSE"}
_BESIDE = "XGBoost"
_HEIGHT = "clamp(24rem, 100vh - 22rem, 36rem)"


def _rows(name: str, **wanted: str) -> pd.DataFrame:
    table = study_table(f"accuracy.{name}")
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)]


def _charts(split: str, family: str, key: str) -> None:
    label, parity = PROPERTIES[key].label, _rows("parity", split=split, property=key)
    parity = parity[parity["family"].isin(OXIDE_FAMILIES if family == ALL_OXIDES else [family])]
    left, middle, right = st.columns([1.15, 1.05, 0.9])
    with left:
        st.subheader("Against other models", anchor=False)
        ratios = error_ratios(_rows("errors", split=split, family=family), _BESIDE)
        chart(ratios_figure(ratios, _BESIDE), "ratios", f"Mean error relative to {_BESIDE}", _HEIGHT)
    with middle:
        st.subheader(label, anchor=False)
        if len(parity):
            figure = parity_figure(parity["measured"], parity["predicted"], key)
            chart(figure, "parity", f"{label}: predicted against measured", _HEIGHT)
        else:
            plain_text("No held-out glass of this family has this property.", "note")
    with right:
        st.subheader("Intervals, all oxides", anchor=False)
        figure = calibration_figure(_rows("calibration", split=split), key)
        chart(figure, "calibration", f"{label}: observed against promised coverage", _HEIGHT)


def _glassnet(measure: str) -> None:
    st.subheader("Against GlassNet, on its own test split", anchor=False)
    panel(
        error_table(study_table("glassnet.errors"), "GlassNet", measure),
        "glassnet",
        title="Errors on GlassNet's test split",
    )
    plain_text("This atlas was trained without those glasses. GlassNet predicts no bulk modulus.", "note")


def show() -> None:
    require_study("accuracy")
    bundle = served_bundle()
    with st.container(horizontal=True):
        split = pickers.option_picker("Held out", "split", _SPLITS, buttons=True)
        scored = set(_rows("errors", split=split, model=_BESIDE)["family"])
        families = {name: name for name in (ALL_OXIDES, *FAMILIES) if name in scored}
        family = pickers.option_picker("Glass family", "family", families)
        key = pickers.property_picker(bundle.model("atlas"))
    plain_text(_MEANINGS[split])
    _charts(split, family, key)

    st.subheader("What to expect on a new glass", anchor=False)
    new = _rows("errors", split="new-publication", family=family, model="atlas").set_index("property")
    sentences = ([PROPERTIES[name].label, expectation(name, scores)] for name, scores in new.iterrows())
    panel(
        text_table(["Property", family], sentences, prose=True),
        "expectations",
        title="What to expect on a new glass",
    )

    st.subheader("Errors by model", anchor=False)
    measure = pickers.option_picker("Measure", "measure", _MEASURES, buttons=True)
    panel(
        error_table(_rows("errors", split=split, family=family), _BESIDE, measure),
        "errors",
        title=f"{_MEASURES[measure]}: {family}, {_SPLITS[split].lower()}",
    )
    plain_text("Brackets give a 90% range, from resampling publications. The teacher is not served.", "note")

    st.subheader(f"{PROPERTIES[key].label}: where the intervals hold", anchor=False)
    panel(
        coverage_table(_rows("coverage", split=split, property=key), key),
        "coverage",
        title=f"{PROPERTIES[key].label}: coverage of the intervals",
    )
    plain_text("Thirds are of the oxide glasses, by distance from the training glasses.", "note")
    if bundle.has_table("glassnet.errors"):
        _glassnet(measure)
