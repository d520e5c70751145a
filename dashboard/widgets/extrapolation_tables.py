"""The tables of `/extrapolation`. The paper's figures stand in brackets."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from dashboard.formatting import MISSING, number, significant
from dashboard.widgets.evidence import Cell, text_table
from dashboard.widgets.markup import Markup, tag
from engine.models.binary_networks import INFORMED
from engine.models.element_vectors import KEPT
from engine.properties import PROPERTIES

_MEASURES = {"rmse": "RMSE", "mae": "MAE", "max": "MAX"}


def _percent(share: float) -> str:
    return f"{number(100 * share, 0)}%" if np.isfinite(share) else MISSING


def _beside(ours: float, published: float, write: Callable[[float], str], bold: bool = False) -> Markup:
    return tag(
        "span", tag("b", write(ours)) if bold else write(ours), " ", tag("small", f"({write(published)})")
    )


def errors_table(errors: pd.DataFrame, published: pd.DataFrame) -> Markup:
    """The paper's Table 6, with the lowest error of each row in bold."""
    models, rows = published["model"].unique().tolist(), []
    for key, theirs in published.set_index("model").groupby("property", sort=False):
        ours, row = errors[errors["property"] == key].set_index("model"), PROPERTIES[str(key)]
        for measure, label in _MEASURES.items():
            own, gain = ours[measure], f"{measure}_gain"
            cells = (
                _beside(own[name], theirs[measure][name], significant, own[name] == own.min())
                for name in models
            )
            improvement = _beside(ours[gain][INFORMED], theirs[gain][INFORMED], _percent, bold=True)
            rows.append([f"{row.label}: {label} ({row.unit})", *cells, improvement])
        varying = (_beside(ours["varying"][name], theirs["varying"][name], str) for name in models)
        rows.append([tag("small", "Members that are not constant"), *varying, ""])
    return text_table(["Error on Na₂O-B₂O₃", *models, "Improvement"], rows)


def elements_table(errors: pd.DataFrame, blind: str) -> Markup:
    """Per property and held-out element, the informed ensemble's RMSE beside one blind ensemble's."""
    rmse = errors.pivot_table("rmse", ["property", "held_out"], "model", sort=False)
    glasses = errors.groupby(["property", "held_out"])["glasses"].first()
    elements = errors["held_out"].unique()

    def cell(key: str, element: str) -> Cell:
        own = rmse.loc[(key, element)]
        detail = (
            f"{significant(own[INFORMED])} against {significant(own[blind])}, {glasses[key, element]} glasses"
        )
        ratio = own[INFORMED] / own[blind]
        shown = tag("b", f"{ratio:.2f}", css="caution" if ratio > 1 else "")
        return tag("span", shown, " ", tag("small", detail), css="stacked")

    rows = (
        [PROPERTIES[key].title, *(cell(key, name) for name in elements)]
        for key in errors["property"].unique()
    )
    return text_table([f"Informed RMSE ÷ {blind}'s", *(f"{name} held out" for name in elements)], rows)


def sizes_table(sizes: pd.DataFrame) -> Markup:
    """The paper's Table 5."""
    sets = ("training", "validation", "test")
    rows = (
        [
            PROPERTIES[own["property"]].label,
            *(_beside(own[name], own[f"paper_{name}"], "{:,}".format) for name in sets),
        ]
        for own in sizes.to_dict("records")
    )
    return text_table(["Glasses", *map(str.capitalize, sets)], rows)


def intervals_table(coverage: pd.DataFrame) -> Markup:
    def cell(own: dict) -> Cell:
        return tag("span", _percent(own["coverage"]), " ", tag("small", f"of {own['measurements']:,}"))

    groups = coverage.groupby("group", sort=False)
    rows = ([str(group), *map(cell, own.to_dict("records"))] for group, own in groups)
    return text_table(
        ["Inside the interval", *(PROPERTIES[key].label for key in coverage["property"].unique())], rows
    )


def descriptors_table(descriptors: pd.DataFrame) -> Markup:
    """The paper's Table 7."""
    rows = (
        [str(name), *(fate if fate == KEPT else tag("small", fate) for fate in own["fate"])]
        for name, own in descriptors.groupby("descriptor", sort=False)
    )
    kept = (descriptors["fate"] == KEPT).groupby(descriptors["property"], sort=False).sum()
    headers = (f"{PROPERTIES[str(key)].label}: {count} kept" for key, count in kept.items())
    return text_table(["Element property", *headers], rows, prose=True)
