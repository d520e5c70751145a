"""Properties along a composition line, with bands and measured points."""

from collections.abc import Sequence
from textwrap import wrap

import numpy as np

from dashboard.figures import style
from dashboard.figures.panels import panel_grid
from dashboard.figures.style import Figure, Trace
from dashboard.formatting import distinct_reasons, rounded
from engine.chemistry.notation import subscripted
from engine.explore.series import Series

_COLUMN_GAP, _ROW_GAP = 0.156, 0.235


def _stretches(chosen: np.ndarray) -> list[slice]:
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def _prediction_traces(series: Series, key: str, where: str) -> list[Trace]:
    estimate, grounded = series.prediction.estimates[key], series.prediction.grounded(key)
    x, hover = series.amounts.round(4), rounded(key, estimate)
    value, low, high = (
        array.astype(float).round(5) for array in (estimate.value, estimate.low, estimate.high)
    )
    # A guessed stretch reaches to its grounded neighbours, so that the curve has no gaps.
    answered = np.isfinite(value)
    guessed = answered & (np.convolve(answered & ~grounded, [1, 1, 1], "same") > 0)
    traces = []
    for trusted, chosen in ((False, guessed), (True, grounded)):
        colour = style.PREDICTED if trusted else style.MUTED
        for part in _stretches(chosen):
            outline = np.concatenate([x[part], x[part][::-1]]), np.concatenate([low[part], high[part][::-1]])
            traces.append(style.band(*outline, colour) | {"opacity": 0.2 if trusted else 0.1})
            traces.append(
                {
                    "x": x[part],
                    "y": value[part],
                    "customdata": hover[part],
                    "mode": "lines",
                    "line": {
                        "color": colour,
                        "width": 3 if trusted else 2,
                        "dash": "solid" if trusted else "dot",
                    },
                    "name": style.PREDICTED_NAME if trusted else style.GUESS_NAME,
                    "hovertemplate": where + style.prediction_hover(key, trusted),
                }
            )
    return traces


def _measured_trace(series: Series, key: str, where: str, size: int) -> Trace:
    points = series.measured[key]
    values = points.values.round(5)
    return {
        "x": series.line.amounts(points.weights).round(3),
        "y": values,
        "customdata": values,
        "text": style.chart_text(points.sources),
        "name": "Measured",
        "mode": "markers",
        "marker": {"color": style.MEASURED, "size": size, "opacity": 0.55 if len(values) > 50 else 0.9},
        "hovertemplate": where + style.measured_hover(key),
    }


def _value_range(series: Series, key: str) -> list[float] | None:
    """The grounded band and the bulk of the measurements: a wild guess or record would flatten the curve."""
    estimate, grounded = series.prediction.estimates[key], series.prediction.grounded(key)
    if grounded.sum() < 2:
        return None
    measured = series.measured[key].values
    bulk = np.quantile(measured, [0.01, 0.99]) if len(measured) else measured
    band = np.quantile(estimate.low[grounded], 0.2), np.quantile(estimate.high[grounded], 0.75)
    shown = np.concatenate([band, estimate.value[grounded], bulk])
    margin = 0.07 * np.ptp(shown)
    return [shown.min() - margin, shown.max() + margin]


def curves_figure(series: Series, keys: Sequence[str], current: float | None = None) -> Figure:
    """One panel per property. `current` marks the viewer's glass on the line."""
    component, unit = subscripted(series.line.component), f"{series.line.section.basis}%"
    where = f"%{{x:.1f}} {unit} {component}<br>"
    names = series.line.section.corners.components
    system = f" in {subscripted('-'.join(names))}" if len(names) == 2 else ""
    layout: dict = {"annotations": [], "shapes": [], "margin": {"t": 30, "b": 84, "l": 50, "r": 14}}
    traces, named, small = [], set(), len(keys) > 1
    for key, panel in zip(keys, panel_grid(len(keys), _COLUMN_GAP, _ROW_GAP), strict=True):
        x, y = panel.x, panel.y
        measured = _measured_trace(series, key, where, 5 if small else 8)
        own = [measured] * len(measured["x"][:1]) + _prediction_traces(series, key, where)
        title = {"text": f"{component}{system} ({unit})" if panel.lowest else ""}
        layout |= panel.axes(
            {"range": series.amounts[[0, -1]], "showticklabels": panel.lowest, "title": title},
            {"range": _value_range(series, key), "nticks": 5 if small else 9, "visible": bool(own)},
        )
        layout["annotations"].append(panel.heading(key))
        # A gap at one end alone, such as a pure oxide, is no reason to cover the curve.
        reasons = distinct_reasons(series.prediction.reasons.get(key, np.empty(0))[1:-1])
        if reasons:  # the longest names every component that the line holds
            text = "<br>".join(wrap(f"No value. {max(reasons, key=len)}", 42))
            layout["annotations"].append(panel.remark(text, f"{y} domain", 0.5))
        if current is not None and series.amounts[0] <= current <= series.amounts[-1]:
            layout["shapes"].append(
                {
                    "type": "line",
                    "xref": x,
                    "yref": f"{y} domain",
                    "x0": current,
                    "x1": current,
                    "y0": 0,
                    "y1": 1,
                    "line": {"color": style.TEXT, "width": 1.5, "dash": "dash"},
                    "name": "Current glass",
                    "showlegend": key == keys[0],
                }
            )
        for trace in own or [{"x": [], "y": []}]:  # Plotly draws no axes without a trace
            name = trace.get("name")
            first = name is not None and name not in named
            traces.append(trace | {"xaxis": x, "yaxis": y, "legendgroup": name, "showlegend": first})
            named.add(name)
    return {"data": traces, "layout": layout | {"showlegend": True}}
