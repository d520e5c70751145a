"""The look that all charts share.

Figures are Plotly's own dictionaries: building them through `plotly.graph_objects` validates every array
and takes longer than the prediction. Colours name the theme's variables, which the browser fills in.
"""

import re
import tomllib
from functools import cache
from html import escape
from pathlib import Path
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
PREDICTED_NAME, GUESS_NAME = "Predicted, with 95% interval", "No support or no glass nearby"
PRESENTING_SCALE = 1.25  # as in presenting.css

_CONFIG = Path(__file__).parents[1] / ".streamlit" / "config.toml"
_PAPER_FONT = "Arial, Helvetica, sans-serif"  # a file cannot count on the page's font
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


def enlarged(figure: Figure, scale: float) -> Figure:
    """Larger type, and the margins that hold it."""

    def grown(part: Any, name: str = "") -> Any:
        if name in ("data", "annotations", "shapes"):
            return [grown(each) for each in part]
        if not isinstance(part, dict):
            return part
        lengths = ("size",) if name.endswith("font") else ("l", "r", "t", "b") if name == "margin" else ()
        return {
            key: np.multiply(value, scale) if key in (*lengths, "xshift", "yshift") else grown(value, key)
            for key, value in part.items()
        }

    return grown(figure)


@cache
def paper_theme() -> dict[str, str]:
    """The light theme's variables, for whatever leaves the dashboard."""
    light = tomllib.loads(_CONFIG.read_text("utf-8"))["theme"]["light"]
    colours = {f"--st-{re.sub('(?=[A-Z])', '-', name).lower()}": colour for name, colour in light.items()}
    return colours | {"--st-font": _PAPER_FONT}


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
