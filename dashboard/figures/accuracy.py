"""Charts of the accuracy study."""

import numpy as np
import pandas as pd

from dashboard.figures import style
from dashboard.figures.style import Figure
from engine.properties import MAIN_KEYS, PROPERTIES

_MARKERS = {
    "atlas": {"color": style.PREDICTED, "symbol": "circle", "size": 15},
    "atlas teacher": {"color": style.PREDICTED, "symbol": "circle-open", "size": 15, "line": {"width": 2}},
    "Extra trees": {"color": style.MEASURED, "symbol": "diamond", "size": 12},
}
_GUIDE = {"type": "line", "line": {"color": style.MUTED, "width": 1.5, "dash": "dash"}}
_MARGIN = {"t": 34}  # room for the export buttons
_BINS = 70


def ratios_figure(ratios: pd.DataFrame, beside: str) -> Figure:
    """`ratios` has a row per property and a column per model."""
    labels = [PROPERTIES[key].label.partition(",")[0] for key in ratios.index]
    traces = [
        {
            "x": ratios[model].round(3).tolist(),
            "y": labels,
            "name": model,
            "mode": "markers",
            "marker": marker,
            "hovertemplate": f"%{{y}}: <b>%{{x:.2f}}</b> of {beside}'s error<extra>{model}</extra>",
        }
        for model, marker in _MARKERS.items()
    ]
    layout = {
        "margin": _MARGIN,
        "xaxis": {"title": {"text": f"Mean error ÷ {beside}'s"}},
        "yaxis": {"autorange": "reversed", "ticks": ""},
        "shapes": [_GUIDE | {"x0": 1, "x1": 1, "y0": 0, "y1": 1, "yref": "paper"}],
    }
    return {"data": traces, "layout": layout}


def parity_figure(measured: pd.Series, predicted: pd.Series, key: str) -> Figure:
    """Glasses per cell on a logarithmic colour scale, since thousands of points would hide each other."""
    row = PROPERTIES[key]
    low, high = min(measured.min(), predicted.min()), max(measured.max(), predicted.max())
    counts, edges, _ = np.histogram2d(measured, predicted, _BINS, [(low, high)] * 2)
    across, up = np.nonzero(counts)
    centres, glasses = ((edges[:-1] + edges[1:]) / 2).round(row.digits), counts[across, up]
    ticks = 10 ** np.arange(int(np.log10(glasses.max())) + 1)
    bar = {
        "title": {"text": "Glasses"},
        "tickvals": np.log10(ticks),
        "ticktext": ticks.tolist(),
        "thickness": 12,
    }
    trace = {
        "x": centres[across],
        "y": centres[up],
        "customdata": glasses.astype(int),
        "name": "Glasses",
        "mode": "markers",
        "marker": {"color": np.log10(glasses), "colorscale": "Viridis", "size": 6, "colorbar": bar},
        "hovertemplate": "<b>%{customdata} glasses</b><br>measured %{x}, predicted %{y}<extra></extra>",
    }
    unit = f" ({row.unit})" if row.unit else ""
    layout = {
        "margin": _MARGIN,
        "xaxis": {"title": {"text": f"Measured{unit}"}},
        "yaxis": {"title": {"text": f"Predicted{unit}"}},
        "shapes": [_GUIDE | {"x0": low, "x1": high, "y0": low, "y1": high}],
        "showlegend": False,
    }
    return {"data": [trace], "layout": layout}


def calibration_figure(calibration: pd.DataFrame, key: str) -> Figure:
    """The chosen property in front of the main nine."""

    def line(shown: str) -> style.Trace:
        rows, chosen = calibration[calibration["property"] == shown], shown == key
        return {
            "x": (100 * rows["promised"]).round().tolist(),
            "y": (100 * rows["observed"]).round(1).tolist(),
            "name": PROPERTIES[shown].label,
            "mode": "lines+markers" if chosen else "lines",
            "line": {"color": style.PREDICTED if chosen else style.MUTED, "width": 3 if chosen else 1},
            "opacity": 1 if chosen else 0.35,
            "hovertemplate": "Promised %{x}%, held <b>%{y}%</b>",
        }

    layout = {
        "margin": _MARGIN,
        "xaxis": {"title": {"text": "Promised coverage (%)"}, "range": [0, 102]},
        "yaxis": {"title": {"text": "Observed coverage (%)"}, "range": [0, 102]},
        "shapes": [_GUIDE | {"x0": 0, "x1": 100, "y0": 0, "y1": 100}],
        "showlegend": False,
    }
    return {"data": [*(line(other) for other in MAIN_KEYS if other != key), line(key)], "layout": layout}
