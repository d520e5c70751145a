"""`/extrapolation`: informed against blind networks, on an element that they never saw."""

import pandas as pd
import streamlit as st

from dashboard import state
from dashboard.figures.extrapolation import borate_figure, elements_figure
from dashboard.formatting import significant
from dashboard.models import require_study, served_bundle
from dashboard.widgets import extrapolation_tables as tables
from dashboard.widgets import pickers
from dashboard.widgets.chart import chart
from dashboard.widgets.evidence import study_table
from dashboard.widgets.panel import panel
from dashboard.widgets.text import plain_text
from engine.chemistry.notation import subscripted
from engine.models.binary_networks import BLIND, INFORMED
from engine.properties import PROPERTIES

_SODIUM = "Na"
_SYSTEMS = {"borates": "Its borates", "all": "All its binary glasses"}
_BAND = (
    "The band is the uncertainty of the ensemble's mean, not of a measurement. "
    "The best and worst member are picked by their error on the glasses never seen."
)
_OTHER_DATA = "In brackets: Maier et al. The data differ: theirs add INTERGLAD to SciGlass."


def _rows(name: str, **wanted: str) -> pd.DataFrame:
    table = study_table(f"extrapolation.{name}")
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)]


def _choices() -> tuple[str, str, str]:
    """A property, a held-out element, and a blind ensemble that was trained without that element."""
    errors = _rows("errors", systems="borates")
    labels = {key: PROPERTIES[key].label for key in errors["property"]}
    with st.container(horizontal=True):
        state.drop_stale_choice("property", "tg", labels)
        key = pickers.option_picker("Property", "property", labels, buttons=True)
        elements = {element: element for element in errors["held_out"]}
        held_out = pickers.option_picker("Held out", "element", elements, buttons=True)
        trained = set(_rows("errors", held_out=held_out)["model"])
        depths = {name: str(depth) for name, depth in BLIND.items() if name in trained}
        state.drop_stale_choice("blind", next(iter(depths)), depths)
        return key, held_out, pickers.option_picker("Blind network's depth", "blind", depths, buttons=True)


def _curves(key: str, held_out: str, blind: str) -> None:
    row, points = PROPERTIES[key], _rows("points", property=key)
    system = subscripted(f"{points['oxide'][points['element'] == held_out].iloc[0]}-B2O3")
    rmse = _rows("errors", property=key, held_out=held_out, systems="borates").set_index("model")["rmse"]
    names = {blind: f"Blind, {BLIND[blind]} layers", INFORMED: "Informed"}
    curves = {
        f"<b>{name}</b>: RMSE {significant(rmse[model])} {row.unit}": _rows(
            "curves", property=key, held_out=held_out, model=model
        )
        for model, name in names.items()
    }
    title = f"{row.label} of {system}, from networks that saw no {held_out}"
    st.subheader(title, anchor=False)
    height = "clamp(24rem, 100vh - 19rem, 40rem)"
    chart(borate_figure(curves, points, key, held_out), "borates", title, height, note=_BAND)
    plain_text(
        f"Blind networks read oxide fractions. Informed ones read the elements' properties. {_BAND}", "note"
    )


def _against_paper() -> None:
    title = "Errors on Na₂O-B₂O₃, beside the published ones"
    st.subheader(title, anchor=False)
    errors = _rows("errors", held_out=_SODIUM, systems="borates")
    panel(tables.errors_table(errors, study_table("extrapolation.published")), "errors", title=title)
    protocol = served_bundle().manifest["parts"]["extrapolation"]["protocol"]
    plain_text(
        f"{_OTHER_DATA} Improvement is over the best blind ensemble of depth 2 to 16. Each ensemble here has "
        f"{protocol['members']} members, trained for up to {protocol['most_epochs']:,} epochs.",
        "note",
    )


def _other_elements() -> None:
    st.subheader("Is the gain general?", anchor=False)
    systems = pickers.option_picker("Test each element on", "systems", _SYSTEMS, buttons=True)
    errors = _rows("errors", systems=systems)
    repeated = errors["model"][errors["held_out"] != _SODIUM].unique()
    errors, blind = errors[errors["model"].isin(repeated)], next(name for name in repeated if name in BLIND)
    gains = errors["rmse_gain"][(errors["model"] == INFORMED) & (errors["held_out"] != _SODIUM)]
    plain_text(
        f"With another element held out, the informed ensemble beats {blind} in {(gains > 0).sum()} "
        f"of {len(gains)} cases."
    )
    title = f"RMSE by held-out element, on {_SYSTEMS[systems].lower()}"
    chart(elements_figure(errors), "elements", title, "22rem", table=lambda: errors)
    panel(tables.elements_table(errors, blind), "gains", title=title)
    plain_text("This goes beyond the paper. Sodium stays out of these ensembles too.", "note")


def _data_and_intervals() -> None:
    left, right = st.columns([1, 1.3], gap="large")
    with left:
        st.subheader(title := "Training, validation and test glasses", anchor=False)
        panel(tables.sizes_table(study_table("extrapolation.sizes")), "sizes", title=title)
        plain_text(_OTHER_DATA, "note")
    with right:
        st.subheader(title := "The informed model's 95% interval for a measurement", anchor=False)
        panel(tables.intervals_table(_rows("coverage", model=INFORMED)), "coverage", title=title)
        plain_text(
            "Other pages show this wider interval. It is set on the first row and on held-out K, Li and Ba, "
            "so the other rows test it.",
            "note",
        )


def show() -> None:
    require_study("extrapolation")
    _curves(*_choices())
    _against_paper()
    _other_elements()
    _data_and_intervals()
    st.subheader(title := "What the informed network knows of each element", anchor=False)
    panel(tables.descriptors_table(study_table("extrapolation.descriptors")), "descriptors", title=title)
    plain_text(
        "A property is dropped if an element lacks it, or if it follows another with |r| > 0.95.", "note"
    )
