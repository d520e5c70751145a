"""The look that all charts share.

Figures are Plotly's own dictionaries: building them through `plotly.graph_objects` validates every array
and takes longer than the prediction. Colours name the theme's variables, which the browser fills in.
"""

from html import escape
from typing import Any

import numpy as np

from engine.properties import PROPERTIES

Figure = dict[str, Any]
Trace = dict[str, Any]

TEXT = "var(--st-text-color)"
BACKGROUND = "var(--st-background-color)"
GRID = "var(--st-border-color)"
MUTED = "var(--st-gray-color)"
PREDICTED = "var(--st-primary-color)"
MEASURED = "var(--st-orange-color)"

_FONT = {"family": "var(--st-font)", "size": 16, "color": TEXT}
_AXIS = {"gridcolor": GRID, "linecolor": MUTED, "showline": True, "tickcolor": MUTED, "ticks": "outside"}
_FLAT_AXIS = _AXIS | {"zeroline": False, "automargin": True, "title": {"standoff": 8}}
_TEMPLATE = {
    "font": _FONT,
    "paper_bgcolor": BACKGROUND,
    "plot_bgcolor": BACKGROUND,
    "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
    "hovermode": "closest",
    "hoverlabel": {"bgcolor": BACKGROUND, "bordercolor": MUTED, "font": _FONT, "align": "left"},
    "legend": {
        "orientation": "h",
        "x": 0.5,
        "xanchor": "center",
        "y": 0,
        "yref": "container",
        "yanchor": "bottom",
    },
    "xaxis": _FLAT_AXIS,
    "yaxis": _FLAT_AXIS,
    "ternary": {"bgcolor": BACKGROUND, "aaxis": _AXIS, "baxis": _AXIS, "caxis": _AXIS},
}


def themed(figure: Figure) -> Figure:
    return figure | {"layout": figure.get("layout", {}) | {"template": {"layout": _TEMPLATE}}}


def chart_text(texts: np.ndarray) -> list[str]:
    """Text from data or users, for a name or a hover: Plotly would follow a link written in it."""
    return [escape(text, quote=False) for text in texts]


def prediction_hover(key: str, grounded: bool) -> str:
    """For a trace whose `customdata` is `formatting.rounded`."""
    warning = "" if grounded else "<br><i>No support or no glass nearby: a guess</i>"
    value = f"<b>%{{customdata[0]}} {PROPERTIES[key].unit}</b>"
    return f"{value} (%{{customdata[1]}} to %{{customdata[2]}}){warning}<extra></extra>"


def measured_hover(key: str) -> str:
    """For a trace whose `customdata` is the measured value, and whose `text` is its source."""
    row = PROPERTIES[key]
    return f"<b>%{{customdata:.{row.digits}f}} {row.unit}</b> measured<br>%{{text}}<extra></extra>"


def band(x: np.ndarray, y: np.ndarray, colour: str) -> Trace:
    """A filled outline."""
    return {
        "x": x,
        "y": y,
        "mode": "none",
        "fill": "toself",
        "fillcolor": colour,
        "opacity": 0.2,
        "hoverinfo": "skip",
        "showlegend": False,
    }
