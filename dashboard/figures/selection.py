"""Two properties against each other: measured glasses, with candidates and the current glass on top."""

from collections.abc import Mapping, Sequence

import numpy as np

from dashboard.figures.style import BACKGROUND, MEASURED, MUTED, PREDICTED, TEXT, Figure, Trace, chart_text
from dashboard.formatting import reading
from engine.chemistry.composition import Basis
from engine.chemistry.notation import subscripted
from engine.data.families import FAMILIES
from engine.explore.design.limits import Range
from engine.explore.nearest import measured_glasses
from engine.explore.search import families, formulas, one_per_spot
from engine.explore.sections import citations
from engine.models.protocol import Prediction
from engine.properties import PROPERTIES

Axes = tuple[str, str]

# Points are SVG, since Plotly's WebGL needs `eval`, which our content security policy forbids. One point per
# spot keeps any number of records fluid.
_SPOTS = (200, 110)
_RECORDS_PER_STRAY = 4000
_LABEL_SHARE = (0.02, 0.05)  # of the chart's width and height
# Okabe and Ito's colours for the oxides; the other families differ in shape too.
_COLOURS = (
    "#0072B2",
    "#56B4E9",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#D55E00",
    "#999999",
    "#BDB021",
    "#8E6BBF",
    MUTED,
)
_SYMBOLS = {"Halide": "diamond", "Chalcogenide": "square", "Other": "x"}


def measured_points(rows: np.ndarray, axes: Axes) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have both properties, and their values, (n_rows, 2)."""
    points = np.column_stack([measured_glasses().records[key].to_numpy()[rows] for key in axes])
    both = ~np.isnan(points).any(axis=1)
    return rows[both], points[both]


def predicted_points(prediction: Prediction, axes: Axes) -> np.ndarray:
    return np.column_stack([prediction.estimates[key].value for key in axes])


def window_around(points: np.ndarray, margin: float = 0.03) -> np.ndarray:
    """((left, right), (low, high)), with a share of the span to spare on each side."""
    low, high = points.min(axis=0), points.max(axis=0)
    spare = margin * np.maximum(high - low, 0.1 * np.abs(high) + 1e-3)
    return np.column_stack([low - spare, high + spare]).astype(float)


def whole_and_usual_windows(measured: np.ndarray, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The usual one leaves out a few slips in the literature, which would squeeze the rest into a corner."""
    strays = len(measured) // _RECORDS_PER_STRAY
    usual = np.sort(measured, axis=0)[strays : -strays or None]
    return window_around(np.vstack([measured, predicted])), window_around(np.vstack([usual, predicted]))


def _records_trace(
    rows: np.ndarray, points: np.ndarray, axes: Axes, basis: Basis, name: str, marker: dict
) -> Trace:
    glasses = measured_glasses().take(rows)
    sources = chart_text(citations(glasses.records))
    names = formulas(glasses, basis, 1, subscripted).to_pylist()
    values = (
        f"{PROPERTIES[key].label} <b>%{{{axis}:.{PROPERTIES[key].digits}f}}</b> {PROPERTIES[key].unit}"
        for axis, key in zip("xy", axes, strict=True)
    )
    return {
        "x": points[:, 0].copy(),
        "y": points[:, 1].copy(),
        "mode": "markers",
        "name": name,
        "marker": {"size": 6, "opacity": 0.8} | marker,
        "meta": "record",
        "customdata": rows,
        "text": [f"{formula} ({basis}%)<br>{source}" for formula, source in zip(names, sources, strict=True)],
        "hovertemplate": f"%{{text}}<br>{'<br>'.join(values)}<extra></extra>",
    }


def family_traces(rows: np.ndarray, axes: Axes, window: np.ndarray, basis: Basis) -> list[Trace]:
    rows, points = measured_points(rows, axes)
    drawn = one_per_spot(points, window, _SPOTS)
    traces = []
    for code, (family, colour) in enumerate(zip(FAMILIES, _COLOURS, strict=True)):
        if len(own := drawn[families().codes[rows[drawn]] == code]):
            marker = {"color": colour, "symbol": _SYMBOLS.get(family, "circle")}
            traces.append(_records_trace(rows[own], points[own], axes, basis, family, marker))
    return traces


def predicted_trace(
    prediction: Prediction, axes: Axes, names: Sequence[str], meta: str, legend: str
) -> Trace:
    """Numbered if there are several. A guess is drawn hollow."""
    points = predicted_points(prediction, axes)
    grounded = prediction.grounded(axes[0]) & prediction.grounded(axes[1])

    def hover(row: int) -> str:
        shown = ((PROPERTIES[key], reading(key, prediction.estimates[key], row)) for key in axes)
        lines = [f"{row.label} <b>{text.value}</b> {row.unit} ({text.interval})" for row, text in shown]
        return "<br>".join([names[row], *lines, *([] if grounded[row] else ["<i>No support: a guess</i>"])])

    current = meta == "current"
    colour = TEXT if current else PREDICTED
    return {
        "x": points[:, 0].copy(),
        "y": points[:, 1].copy(),
        "mode": "markers" if current else "markers+text",
        "name": legend,
        "meta": meta,
        "text": [str(row + 1) for row in range(len(points))],
        "textfont": {"size": 12, "weight": 600, "color": np.where(grounded, BACKGROUND, TEXT).tolist()},
        "marker": {
            "size": 22,
            "symbol": "star" if current else "circle",
            "color": np.where(grounded, colour, BACKGROUND).tolist(),
            "line": {"width": 1.5, "color": np.where(grounded, BACKGROUND, colour).tolist()},
        },
        "hovertext": [hover(row) for row in range(len(points))],
        "hoverinfo": "text",
    }


def selection_figure(traces: list[Trace], axes: Axes, window: np.ndarray) -> Figure:
    def axis(key: str, span: np.ndarray, across: bool) -> dict:
        backwards = across and key == "abbe_number"  # as every Abbe diagram is drawn
        return {"title": {"text": PROPERTIES[key].title}, "range": span[:: -1 if backwards else 1].tolist()}

    layout = {"xaxis": axis(axes[0], window[0], True), "yaxis": axis(axes[1], window[1], False)}
    return {"data": traces, "layout": layout | {"showlegend": True, "legend": {"itemsizing": "constant"}}}


def _legible(numbered: Trace, window: np.ndarray) -> Trace:
    """Of numbers that would overlap, the lowest alone stays."""
    places = np.column_stack([numbered["x"], numbered["y"]]) / np.ptp(window, axis=1) / _LABEL_SHARE
    shown: list[int] = []
    for row, place in enumerate(places):
        if (np.abs(places[shown] - place).max(axis=1) > 1).all():
            shown.append(row)
    return numbered | {"text": [text * (row in shown) for row, text in enumerate(numbered["text"])]}


def design_figure(
    on_top: Sequence[Trace],
    axes: Axes,
    targets: Mapping[str, Range],
    meeting: np.ndarray,
    basis: Basis,
    front: bool,
) -> Figure:
    """The candidates in the shaded target, over the measured glasses that meet the brief and the rest.

    The candidates are the first of `on_top`.
    """
    limits = np.array([targets.get(key, Range()) for key in axes])
    found, points = on_top[0], np.vstack([np.column_stack([own["x"], own["y"]]) for own in on_top])
    window = window_around(np.vstack([points, np.where(np.isinf(limits.T), points[0], limits.T)]), 0.14)
    traces = []
    others = np.setdiff1d(np.arange(len(measured_glasses())), meeting, assume_unique=True)
    for rows, name, marker, spots in (
        (others, "Other measured", {"color": MUTED, "size": 5, "opacity": 0.22}, (70, 30)),
        (meeting, "Measured, meets the brief", {"color": MEASURED, "size": 6, "opacity": 0.7}, (70, 30)),
    ):
        rows, values = measured_points(rows, axes)
        drawn = one_per_spot(values, window, spots)
        traces.append(_records_trace(rows[drawn], values[drawn], axes, basis, name, marker))
    if front:
        line = {"mode": "lines", "name": "Pareto front", "line": {"color": PREDICTED}, "hoverinfo": "skip"}
        traces.append({"x": found["x"], "y": found["y"], **line})
    figure = selection_figure([*traces, _legible(found, window), *on_top[1:]], axes, window)
    if np.isfinite(limits).any():
        (x0, x1), (y0, y1) = limits.clip(window[:, :1], window[:, 1:]).tolist()
        box = {
            "type": "rect",
            "x0": x0,
            "x1": x1,
            "y0": y0,
            "y1": y1,
            "layer": "below",
            "fillcolor": PREDICTED,
        }
        figure["layout"]["shapes"] = [
            box | {"opacity": 0.1, "line": {"width": 0}, "name": "Target", "showlegend": True}
        ]
    return figure
