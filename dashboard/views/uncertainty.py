"""`/uncertainty`: the KISS-GP study of Bishnoi et al. Only the section in view is drawn."""

from functools import cache
from typing import cast

import pandas as pd
import streamlit as st

from dashboard.figures import uncertainty as figures
from dashboard.figures.accuracy import parity_figure
from dashboard.figures.overviews import maps_figure, sigma_curves_figure
from dashboard.figures.style import Figure
from dashboard.models import require_study, served_bundle
from dashboard.report.tables import section_frame
from dashboard.widgets import pickers
from dashboard.widgets.chart import chart
from dashboard.widgets.evidence import study_table
from dashboard.widgets.panel import panel
from dashboard.widgets.text import plain_text
from dashboard.widgets.uncertainty_tables import amount, comparison_table, split_scores_table, summary_table
from engine.explore.series import Series, binary_line, predict_series
from engine.explore.ternary import GRID, TernaryMap, predict_map, triangle_of
from engine.models.kiss_gp import KissGP
from engine.properties import PROPERTIES

_SECTIONS = {
    "components": "σ by component",
    "fit": "Fit",
    "data": "Data",
    "curves": "Borate curves",
    "maps": "Borosilicate maps",
    "table": "Against the paper",
}
_MAPS = {"sigma": "The model's own σ", "mean": "Mean"}


def _model() -> KissGP:
    return cast(KissGP, served_bundle().model("kiss-gp"))


def _rows(name: str, key: str) -> pd.DataFrame:
    table = study_table(f"uncertainty.{name}")
    return table[table["property"] == key]


def _components(key: str) -> None:
    summary = _rows("summary", key).iloc[0]
    plain_text(
        f"The model's own σ is {summary['rarity_ratio']:.1f} times as large for the rarest third of "
        f"components as for the commonest. With the noise, {amount(summary['noise'], key)}, its 95% "
        f"intervals held {summary['coverage']:.1%} of {summary['test_glasses']:,} test glasses."
    )
    note = (
        "Each bar is a mean over the test glasses that hold the component, where there are five or more. "
        "This atlas was trained without them. Its σ is its 95% half-width ÷ 1.96, which includes the noise "
        "and is set for a new publication, a harder case than these glasses."
    )
    chart(
        figures.bars_figure(_rows("components", key), summary["noise"], key),
        "bars",
        f"{PROPERTIES[key].label}: uncertainty and error by component",
        "max(32rem, 100vh - 13.5rem)",
        note=note,
    )
    plain_text(note, "note")


def _fit(key: str) -> None:
    label, tested, height = PROPERTIES[key].label, _rows("tested", key), "clamp(22rem, 100vh - 26rem, 34rem)"
    errors = tested["predicted"] - tested["measured"]
    low, high = map(float, errors.quantile([0.05, 0.95]))
    span = f"90%: {amount(low, key).split()[0]} to {amount(high, key)}"
    noise = _rows("summary", key)["noise"].item()
    drawn = {
        "parity": ("Test glasses", parity_figure(tested["measured"], tested["predicted"], key)),
        "errors": ("Their errors", figures.errors_figure(errors, (low, high), span, key)),
        "sigmas": ("Their σ", figures.sigmas_figure(tested["model_sigma"], noise, key)),
    }
    for column, (name, (heading, figure)) in zip(st.columns([1.25, 1, 1]), drawn.items(), strict=True):
        with column:
            st.subheader(heading, anchor=False)
            chart(figure, name, f"{label}: {heading[0].lower()}{heading[1:]}", height)
    panel(split_scores_table(_rows("scores", key)), "scores", title=f"{label}: R² of KISS-GP")
    plain_text(
        "The charts show the mixture, which is the served model. Its validation R² is its five members' "
        "mean, each on its own fold. A histogram's end bars also count what lies beyond them.",
        "note",
    )


def _data(key: str) -> None:
    label, height = PROPERTIES[key].label, "clamp(17rem, 50vh - 7.5rem, 26rem)"
    left, right = st.columns(2)
    with left:
        figure = figures.distribution_figure(_rows("distribution", key), key)
        chart(figure, "distribution", f"{label}: distribution of the prepared glasses", height)
    with right:
        figure = figures.by_count_figure(_rows("by_count", key), key)
        chart(figure, "by-count", f"{label}: test error by number of components", height)
    figure = figures.counts_figure(_rows("components", key))
    chart(figure, "counts", f"{label}: glasses that hold each selected component", height)
    plain_text("The Cleaning page shows how these glasses and components were chosen.", "note")


# The overviews are the same for every viewer: measurements never correct this model.
@cache
def _borates() -> tuple[Series, Figure]:
    model = _model()
    series = predict_series(model, binary_line("Na2O", "B2O3", "mol"), model.keys, (0, 100))
    glasses = series.line.at(series.amounts)
    sigmas = {key: mixture.posterior(glasses).sigma for key, mixture in model.mixtures.items()}
    return series, sigma_curves_figure(series, sigmas)


@cache
def _borosilicates() -> list[TernaryMap]:
    triangle = triangle_of(("SiO2", "Na2O", "B2O3"), "mol")
    return [predict_map(_model(), triangle, key) for key in _model().keys]


@cache
def _maps_figure(shown: str) -> Figure:
    maps = _borosilicates()
    if shown == "mean":
        return maps_figure(maps)
    glasses = maps[0].triangle.section.at(GRID)
    return maps_figure(
        maps, {key: own.posterior(glasses).model_sigma for key, own in _model().mixtures.items()}
    )


def _curves() -> None:
    series, figure = _borates()
    note = (
        "σ is that of a new measurement: the model's own, and the noise. The points are all SciGlass's "
        "measurements, whether used for training, for testing or not at all."
    )
    chart(
        figure,
        "borates",
        "KISS-GP along Na₂O-B₂O₃, with 2σ and 3σ bands",
        "max(512px, 100vh - 10.5rem)",
        note=note,
        table=lambda: section_frame(
            _model(), series.line.section, series.line.at(series.amounts), series.measured
        ),
    )
    plain_text(f"{note} Hovering gives the 2σ band.", "note")


def _maps(shown: str) -> None:
    maps = _borosilicates()
    section, measured = maps[0].triangle.section, {each.key: each.measured for each in maps}
    note = "In mol%, with a grid line every 20. Phase separation is not predicted."
    if shown == "sigma":
        note = f"The measurement noise is left out, and hovering gives the mean ± σ. {note}"
    chart(
        _maps_figure(shown),
        "maps",
        f"KISS-GP over Na₂O-B₂O₃-SiO₂: {_MAPS[shown].lower()}",
        "max(48rem, 100vh - 10.5rem)",
        note=note,
        table=lambda: section_frame(_model(), section, section.at(GRID), measured),
    )
    plain_text(note, "note")


def _against_the_paper() -> None:
    starts = served_bundle().manifest["parts"]["kiss-gp"]["settings"]["starts"]
    plain_text(
        "The data differ: the paper used INTERGLAD, and this is SciGlass, with more components selected. "
        "Compare models along a row, and take the paper's figures as a guide."
    )
    panel(
        comparison_table(study_table("uncertainty.scores")), "comparison", title="Test R², beside the paper's"
    )
    plain_text(
        "Bishnoi et al., Table 1. Their KISS-GP is the best single model of 100 starts in each of five "
        f"folds; here there were {starts}. The mixture has each fold's best. atlas learned from more glasses "
        "and from other properties too, but not from these test glasses. Bold marks the best besides atlas.",
        "note",
    )
    st.subheader("What was chosen, and how σ behaves", anchor=False)
    table = summary_table(study_table("uncertainty.summary"), study_table("uncertainty.search"))
    panel(table, "summary", title="KISS-GP: settings and uncertainty")
    plain_text(
        "Soda corner ÷ common: the median interval at 85 mol% Na₂O or more, over that of sodium silicates "
        "with 15 to 35 mol%. Rare ÷ common: the model's own σ for the rarest third of components, over the "
        "commonest's.",
        "note",
    )


def show() -> None:
    require_study("uncertainty")
    controls = st.container(horizontal=True)
    with controls:
        section = pickers.option_picker("KISS-GP", "section", _SECTIONS, buttons=True)
    if section in (by_property := {"components": _components, "fit": _fit, "data": _data}):
        with controls, st.container(width=260):
            key = pickers.property_picker(_model(), default="youngs_modulus")
        by_property[section](key)
    elif section == "maps":
        with controls:
            shown = pickers.option_picker("Map", "map", _MAPS, buttons=True)
        _maps(shown)
    elif section == "curves":
        _curves()
    else:
        _against_the_paper()
