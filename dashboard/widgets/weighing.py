"""The weigh-out sheet."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dashboard import state
from dashboard.formatting import glass_name
from dashboard.widgets.downloads import table_downloads
from dashboard.widgets.evidence import text_table
from dashboard.widgets.exports import TableMaker
from dashboard.widgets.limits import number_picker
from dashboard.widgets.markup import tag
from dashboard.widgets.panel import panel
from dashboard.widgets.pickers import bound, option_picker
from dashboard.widgets.text import plain_text
from engine.chemistry.batching import MASS_RANGE, PURITY_RANGE, Batch, raw_materials, weigh_out
from engine.chemistry.components import plain
from engine.chemistry.composition import Compositions
from engine.chemistry.notation import subscripted
from engine.errors import InputError
from engine.explore.design.limits import listed

_COLUMNS = [1, 3.6, 1.3, 1.3, 1.2, 1.4]
_HEADINGS = ("Component", "Raw material", "Purity (%)", "Weigh (g)", "Wanted (wt%)", "Converted back")


def _pairs(name: str, read_value: Callable[[str], object]) -> dict:
    """A choice such as `Na2O=NaNO3;P2O5=H3PO4`."""

    def read(text: str) -> dict:
        return {key: read_value(value) for key, value in (item.split("=") for item in listed(text))}

    return state.choice(name, "", read)


def _set_pair(name: str, key: str, value: object) -> None:
    state.set_choice(name, ";".join(f"{k}={v}" for k, v in (_pairs(name, str) | {key: value}).items()))


def _read_purity(text: str) -> float:
    if not PURITY_RANGE[0] <= float(text) <= PURITY_RANGE[1]:
        raise ValueError(text)
    return float(text)


def _batch(glass: Compositions, mass: float) -> tuple[Batch, str]:
    """With the chosen materials or, where they cannot make this glass, the usual ones and the reason."""
    try:
        usual, problem = weigh_out(glass, mass, _pairs("materials", str)), ""
    except InputError as error:
        usual, problem = weigh_out(glass, mass), f"{error} The sheet shows the usual materials instead."
    # A purity belongs to the jar, and so goes by material.
    formulas = {
        name: material.formula for name, material in zip(usual.components, usual.materials, strict=True)
    }
    by_material = _pairs("purity", _read_purity)
    purities = {name: by_material[formula] for name, formula in formulas.items() if formula in by_material}
    return weigh_out(glass, mass, formulas, purities), problem


def _choose_material(glass: Compositions, mass: float, component: str, formula: str) -> None:
    weigh_out(glass, mass, {component: formula})  # refuses a material that this glass cannot take
    _set_pair("materials", component, formula)


def _row(batch: Batch, at: int, choose: Callable[[str, str], None]) -> None:
    component, formula = batch.components[at], batch.materials[at].formula
    names = {
        key: f"{subscripted(key)}  {material.name}" for key, material in raw_materials(component).items()
    }
    cells = st.columns(_COLUMNS, vertical_alignment="center")
    cells[0].text(subscripted(component))
    cells[1].selectbox(
        f"Raw material for {component}",
        names,
        format_func=names.__getitem__,
        label_visibility="collapsed",
        **bound(f"material-{component}", formula, partial(choose, component)),
    )
    cells[2].number_input(
        f"Purity of {formula}",
        *PURITY_RANGE,
        step=0.1,
        format="%g",
        label_visibility="collapsed",
        **bound(f"purity-{formula}", float(batch.purities[at]), partial(_set_pair, "purity", formula)),
    )
    cells[3].markdown(f"**{batch.grams[at]:.{batch.decimals}f}**", text_alignment="right")
    for cell, percent in zip(cells[4:], (batch.wanted, batch.obtained), strict=True):
        cell.markdown(f"{percent[at]:.3f}", text_alignment="right")


def _heading(batch: Batch, name: str, mass: float, sheet: TableMaker) -> None:
    """The glass's name. The sheet is made of controls, so the report takes it from a hidden table here."""
    rows = (
        [
            subscripted(component),
            f"{subscripted(own.formula)} {own.name}",
            f"{purity:g}",
            f"{grams:.{batch.decimals}f}",
        ]
        for component, own, purity, grams in zip(
            batch.components, batch.materials, batch.purities, batch.grams, strict=True
        )
    )
    content = tag(
        "div", tag("p", name, css="remark"), tag("div", text_table(_HEADINGS[:4], rows), hidden="hidden")
    )
    panel(content, "weighed", title=f"Weigh-out sheet for {mass:g} g", table=sheet)


def weigh_out_sheet(glasses: Mapping[str, tuple[str, Compositions]]) -> None:
    """`glasses` holds each one's label and composition, by its name in the link."""
    state.drop_stale_choice("weigh", "current", glasses)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {name: label for name, (label, _) in glasses.items()}
        label, glass = glasses[option_picker("Glass", "weigh", labels, "current")]
        mass = number_picker("Glass to melt (g)", "mass", MASS_RANGE, 100.0, step=10.0) or 100.0
        batch, problem = _batch(glass, mass)
        name = f"{label}: {glass_name(glass, state.workspace().basis)}"

        def sheet() -> pd.DataFrame:
            return batch.sheet().assign(**{"glass": plain(name), "melt (g)": mass})

        table_downloads(sheet, "weigh-out")
    _heading(batch, name, mass, sheet)
    plain_text(problem, "caution")
    with st.container(gap="xsmall", key="sheet"):
        for at, (cell, heading) in enumerate(zip(st.columns(_COLUMNS), _HEADINGS, strict=True)):
            cell.markdown(f"**{heading}**", text_alignment="right" if at > 2 else "left")
        for at in range(len(batch.components)):
            _row(batch, at, partial(_choose_material, glass, mass))
    weighed, melted = (f"{grams.sum():.{batch.decimals}f} g" for grams in (batch.grams, batch.melted))
    plain_text(
        f"{weighed} of batch gives {melted} of glass. Converted back, no component is off by more than "
        f"{np.abs(batch.obtained - batch.wanted).max():.4f} wt%."
    )
    plain_text(
        "Enter each purity from its certificate. Evaporation of boron, alkalis, phosphorus and fluorine from "
        "the melt is not allowed for.",
        "note",
    )
