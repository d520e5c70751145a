"""Charts of the extrapolation study."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from dashboard.figures import style
from dashboard.figures.panels import panel_grid
from dashboard.figures.style import Figure, Trace
from engine.chemistry.notation import subscripted
from engine.models.binary_networks import INFORMED
from engine.properties import PROPERTIES

_MEMBERS = {"best": ("Best member", "dash"), "worst": ("Worst member", "dot")}
_NEIGHBOURS = {"Li": "triangle-up-open", "Rb": "square-open"}  # the paper draws these beside sodium
_INFORMED_BAR, _BLIND_BAR = {"color": style.PREDICTED}, {"color": style.MUTED, "opacity": 0.45}
_WHERE = "%{x:.1f} mol% B₂O₃<br>"


def _point_traces(points: pd.DataFrame, key: str, held_out: str) -> list[Trace]:
    markers = {
        element: {"color": style.MUTED, "symbol": symbol, "size": 8}
        for element, symbol in _NEIGHBOURS.items()
    }
    markers.pop(held_out, None)
    markers[held_out] = {"color": style.MEASURED, "size": 9, "opacity": 0.85}
    return [
        {
            "x": own["b2o3"].to_numpy().round(3),
            "y": own["value"].to_numpy(float).round(4),
            "customdata": own["value"].to_numpy(float).round(4),
            "text": style.chart_text(own["source"].to_numpy()),
            "name": subscripted(own["oxide"].iloc[0]) + (", unseen" if element == held_out else ", seen"),
            "mode": "markers",
            "marker": marker,
            "hovertemplate": _WHERE + style.measured_hover(key),
        }
        for element, marker in markers.items()
        if len(own := points[points["element"] == element])
    ]


def _ensemble_traces(curve: pd.DataFrame, key: str) -> list[Trace]:
    row, x = PROPERTIES[key], curve["b2o3"].to_numpy(float)
    values = {name: curve[name].to_numpy(float).round(3) for name in ("mean", "low", "high", *_MEMBERS)}

    def line(column: str, name: str, **look: object) -> Trace:
        hover = f"{_WHERE}<b>%{{y:.{row.digits}f}} {row.unit}</b><extra>{name}</extra>"
        return {
            "x": x,
            "y": values[column],
            "name": name,
            "mode": "lines",
            "line": look,
            "hovertemplate": hover,
        }

    outline = np.concatenate([x, x[::-1]]), np.concatenate([values["low"], values["high"][::-1]])
    return [
        style.band(*outline, style.PREDICTED) | {"name": "95% band of the mean", "opacity": 0.25},
        *(
            line(column, name, color=style.TEXT, width=1.5, dash=dash)
            for column, (name, dash) in _MEMBERS.items()
        ),
        line("mean", "Ensemble mean", color=style.PREDICTED, width=4),
    ]


def borate_figure(
    curves: Mapping[str, pd.DataFrame], points: pd.DataFrame, key: str, held_out: str
) -> Figure:
    """A panel for each ensemble, under its heading, on one scale."""
    measured = _point_traces(points, key, held_out)
    # A wild member would flatten the rest, so only the means and the measurements set the scale.
    shown = np.concatenate(
        [*(trace["y"] for trace in measured), *(curve["mean"] for curve in curves.values())]
    )
    scale = {"range": [shown.min() - 0.08 * np.ptp(shown), shown.max() + 0.08 * np.ptp(shown)]}
    layout: dict = {"annotations": [], "margin": {"t": 36, "b": 100, "l": 60, "r": 16}, "showlegend": True}
    traces = []
    for (heading, curve), panel in zip(curves.items(), panel_grid(len(curves), 0.09, 0), strict=True):
        layout |= panel.axes(
            {"range": [0, 100], "title": {"text": "B₂O₃ (mol%)"}},
            scale | {"title": {"text": PROPERTIES[key].title if panel.leftmost else ""}},
        )
        layout["annotations"].append(panel.heading(key) | {"text": heading, "font": {"size": 19}})
        place = {"xaxis": panel.x, "yaxis": panel.y, "showlegend": panel.leftmost}
        traces += [
            trace | place | {"legendgroup": trace["name"]}
            for trace in measured + _ensemble_traces(curve, key)
        ]
    return {"data": traces, "layout": layout}


def elements_figure(errors: pd.DataFrame) -> Figure:
    """RMSE by held-out element, for a blind ensemble and the informed one, with a panel per property."""
    keys, traces = errors["property"].unique(), []
    layout: dict = {"annotations": [], "margin": {"t": 34, "b": 70, "l": 60, "r": 14}, "barmode": "group"}
    for key, panel in zip(keys, panel_grid(len(keys), 0.14, 0), strict=True):
        layout |= panel.axes({"ticks": ""}, {"title": {"text": "RMSE" if panel.leftmost else ""}})
        layout["annotations"].append(panel.heading(key))
        models = errors[errors["property"] == key].groupby("model")
        for model, own in models:
            traces.append(
                {
                    "type": "bar",
                    "x": own["held_out"].tolist(),
                    "y": own["rmse"].round(3).tolist(),
                    "name": model,
                    "marker": _INFORMED_BAR if model == INFORMED else _BLIND_BAR,
                    "hovertemplate": f"%{{x}} held out: <b>%{{y:.3r}} {PROPERTIES[key].unit}</b>",
                    "xaxis": panel.x,
                    "yaxis": panel.y,
                    "legendgroup": model,
                    "showlegend": panel.leftmost,
                }
            )
    return {"data": traces, "layout": layout}
