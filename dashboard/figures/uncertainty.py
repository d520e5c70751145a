"""Charts of the uncertainty study, from its tables' rows for one property."""

import numpy as np
import pandas as pd

from dashboard.figures import style
from dashboard.figures.style import Figure, Trace
from engine.chemistry.notation import subscripted
from engine.properties import PROPERTIES

_MARGIN = {"t": 34}  # room for the export buttons
_DASHED = {"color": style.TEXT, "width": 1.5, "dash": "dash"}
_BINS = 50
_NOISE = "Measurement noise"


def _titled(text: str, key: str = "") -> dict:
    unit = PROPERTIES[key].unit if key else ""
    return {"title": {"text": f"{text} ({unit})" if unit else text}}


def _component_axis(count: int) -> dict:
    ticks = {"tickangle": -60, "dtick": 1, "tickfont": {"size": 14}, "ticks": ""}
    return ticks | {"type": "category", "range": [-0.7, count - 0.3], "showgrid": False, "fixedrange": True}


def _counts_trace(components: pd.DataFrame) -> Trace:
    return {
        "type": "bar",
        "x": components["component"].map(subscripted).tolist(),
        "y": components["glasses"].tolist(),
        "customdata": components["test_glasses"].tolist(),
        "name": "Glasses",
        "showlegend": False,
        "marker": {"color": style.MUTED},
        "hovertemplate": "<b>%{y:,} glasses</b> hold %{x}, %{customdata:,} in the test set<extra></extra>",
    }


def _counts_axis() -> dict:
    return _titled("Glasses") | {"type": "log", "dtick": 1, "tickformat": ","}


def bars_figure(components: pd.DataFrame, noise: float, key: str) -> Figure:
    """σ and the error seen by component, for KISS-GP and `atlas` on one scale, above each one's glasses."""
    shown, row = components.dropna(), PROPERTIES[key]
    names = shown["component"].map(subscripted).tolist()

    def trace(column: str, name: str, axis: str) -> Trace:
        hover = f"%{{x}}: <b>%{{y:.3g}} {row.unit}</b><br>{name}<extra></extra>"
        values = shown[column].round(row.digits + 2).tolist()
        return {
            "x": names,
            "y": values,
            "name": name,
            "legendgroup": name,
            "yaxis": axis,
            "hovertemplate": hover,
        }

    pale = {"type": "bar", "marker": {"color": style.PREDICTED}, "opacity": 0.3}
    seen = {"mode": "markers", "marker": {"color": style.MEASURED, "symbol": "diamond", "size": 10}}
    total, error = "σ of a new measurement", "Error seen (root mean square)"
    traces = [
        trace("sigma", total, "y3") | pale,
        trace("model_sigma", "The model's own σ", "y3")
        | {"type": "bar", "marker": {"color": style.PREDICTED}},
        trace("error", error, "y3") | seen,
        trace("atlas_sigma", total, "y2") | pale | {"showlegend": False},
        trace("atlas_error", error, "y2") | seen | {"showlegend": False},
        _counts_trace(shown),
    ]
    top = 1.06 * shown[["sigma", "error", "atlas_sigma", "atlas_error"]].to_numpy().max()
    scale = {"range": [0, top], "fixedrange": True, "nticks": 5}
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "yref": "y3", "y0": noise, "y1": noise}
    layout = {
        "margin": _MARGIN | {"b": 112},
        "barmode": "overlay",
        "xaxis": _component_axis(len(shown)),
        "yaxis": _counts_axis() | {"domain": [0, 0.17], "fixedrange": True},
        "yaxis2": _titled("atlas", key) | scale | {"domain": [0.22, 0.585]},
        "yaxis3": _titled("KISS-GP", key) | scale | {"domain": [0.635, 1]},
        "shapes": [line | {"line": _DASHED, "name": _NOISE, "showlegend": True}],
    }
    return {"data": traces, "layout": layout}


def counts_figure(components: pd.DataFrame) -> Figure:
    layout = {"margin": _MARGIN, "xaxis": _component_axis(len(components)), "yaxis": _counts_axis()}
    return {"data": [_counts_trace(components)], "layout": layout}


def _histogram(counts: np.ndarray, edges: np.ndarray, across: dict) -> Figure:
    trace = {
        "type": "bar",
        "x": ((edges[:-1] + edges[1:]) / 2).tolist(),
        "y": counts.tolist(),
        "name": "Glasses",
        "showlegend": False,
        "marker": {"color": style.PREDICTED},
        "hovertemplate": "<b>%{y:,} glasses</b> near %{x:.3g}<extra></extra>",
    }
    layout = {"margin": _MARGIN, "bargap": 0.06, "xaxis": across, "yaxis": _titled("Glasses")}
    return {"data": [trace], "layout": layout}


def _clipped_histogram(values: pd.Series, low: float, high: float, across: dict, shape: dict) -> Figure:
    """The end bars also count what lies beyond them. `shape` is drawn from bottom to top."""
    figure = _histogram(*np.histogram(values.clip(low, high).astype(float), _BINS), across)
    upright = shape | {"yref": "paper", "y0": 0, "y1": 1, "showlegend": True}
    figure["layout"] |= {"shapes": [upright], "showlegend": True, "margin": _MARGIN | {"b": 90}}
    return figure


def distribution_figure(distribution: pd.DataFrame, key: str) -> Figure:
    edges = np.append(distribution["low"], distribution["high"].iloc[-1])
    return _histogram(distribution["glasses"].to_numpy(), edges, _titled(PROPERTIES[key].label, key))


def errors_figure(errors: pd.Series, span: tuple[float, float], span_name: str, key: str) -> Figure:
    reach = 2.5 * max(map(abs, span))
    band = {"type": "rect", "x0": span[0], "x1": span[1], "name": span_name, "layer": "below"}
    band |= {"fillcolor": style.MEASURED, "opacity": 0.2, "line": {"width": 0}}
    return _clipped_histogram(errors, -reach, reach, _titled("Predicted − measured", key), band)


def sigmas_figure(sigmas: pd.Series, noise: float, key: str) -> Figure:
    line = {"type": "line", "x0": noise, "x1": noise, "line": _DASHED, "name": _NOISE}
    across = _titled("The model's own σ", key) | {"rangemode": "tozero"}
    return _clipped_histogram(sigmas, 0, max(sigmas.quantile(0.99), 1.1 * noise), across, line)


def by_count_figure(by_count: pd.DataFrame, key: str) -> Figure:
    row, counts = PROPERTIES[key], by_count["components"].tolist()
    glasses = {
        "type": "bar",
        "x": counts,
        "y": by_count["glasses"].tolist(),
        "name": "Glasses",
        "marker": {"color": style.MUTED},
        "opacity": 0.35,
        "hovertemplate": "<b>%{y:,} glasses</b> of %{x} components<extra></extra>",
    }
    errors = {
        "x": counts,
        "y": by_count["mean_error"].round(row.digits + 2).tolist(),
        "customdata": by_count["test_glasses"].tolist(),
        "yaxis": "y2",
        "name": "Mean error",
        "mode": "lines+markers",
        "line": {"color": style.MEASURED, "width": 3},
        "hovertemplate": f"<b>%{{y:.3g}} {row.unit}</b> over %{{customdata:,}} test glasses<extra></extra>",
    }
    layout = {
        "margin": _MARGIN | {"b": 90},
        "xaxis": _titled("Components in a glass") | {"dtick": 1},
        "yaxis": _titled("Glasses") | {"side": "right", "showgrid": False},
        "yaxis2": _titled("Mean error", key) | {"overlaying": "y", "rangemode": "tozero", "tickmode": "auto"},
    }
    return {"data": [glasses, errors], "layout": layout}
