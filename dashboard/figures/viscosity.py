"""Viscosity against temperature, with its band and reference points."""

import numpy as np

from dashboard.figures import style
from dashboard.figures.style import Figure
from engine.explore.viscosity import ViscosityCurve
from engine.models.protocol import Prediction
from engine.properties import PROPERTIES

REFERENCE_POINTS = tuple(key for key, row in PROPERTIES.items() if row.log_viscosity is not None)


def viscosity_figure(curve: ViscosityCurve, prediction: Prediction, pinned: ViscosityCurve | None) -> Figure:
    """`prediction` holds the same glass's reference points."""
    grounded = np.array([prediction.grounded(key)[0] for key in REFERENCE_POINTS])
    colour = style.PREDICTED if grounded.all() else style.MUTED
    levels = curve.log_viscosity.round(3)
    hover = "<b>%{x:.0f} °C</b> at log viscosity %{y:.1f}<extra></extra>"
    traces = [
        style.band(np.r_[curve.low, curve.high[::-1]].round(1), np.r_[levels, levels[::-1]], colour),
        {
            "x": curve.celsius.round(1),
            "y": levels,
            "mode": "lines",
            "hovertemplate": hover,
            "line": {"color": colour, "width": 3, "dash": "solid" if grounded.all() else "dot"},
        },
        {
            "x": [prediction.estimates[key].value[0] for key in REFERENCE_POINTS],
            "y": [PROPERTIES[key].log_viscosity for key in REFERENCE_POINTS],
            "text": [f"   {PROPERTIES[key].label}" for key in REFERENCE_POINTS],
            "mode": "markers+text",
            "textposition": "top right",
            "cliponaxis": False,
            "hovertemplate": hover,
            "marker": {
                "color": colour,
                "size": 11,
                "symbol": np.where(grounded, "circle", "circle-open").tolist(),
            },
        },
    ]
    traces = [trace | {"showlegend": False} for trace in traces]
    if pinned is not None:
        line = {"color": style.MUTED, "width": 2, "dash": "dash"}
        behind = {"x": pinned.celsius.round(1), "y": levels, "mode": "lines", "hovertemplate": hover}
        traces.insert(1, behind | {"line": line, "name": "Pinned glass"})
    layout = {
        "xaxis": {"title": {"text": "Temperature (°C)"}},
        "yaxis": {"title": {"text": "log viscosity (Pa·s)"}},
        "margin": {"r": 50},
        "showlegend": pinned is not None,
    }
    return {"data": traces, "layout": layout}
