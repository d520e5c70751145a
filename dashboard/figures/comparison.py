"""Several glasses side by side: a panel per property, with a point and an interval per glass."""

from collections.abc import Sequence

import numpy as np

from dashboard.figures import style
from dashboard.figures.panels import panel_grid, row_count
from dashboard.figures.style import Figure
from dashboard.formatting import rounded
from engine.models.protocol import Prediction

_LONGEST_NAME = 24
_LINE, _HEADING, _MARGINS = 17, 53, 40  # in pixels: a glass, the text between two rows, and the rest


def least_height(glasses: int, panels: int) -> int:
    return row_count(panels) * (_HEADING + _LINE * glasses) + _MARGINS


def comparison_figure(names: Sequence[str], prediction: Prediction, keys: Sequence[str]) -> Figure:
    """`prediction` has a row for each name."""
    places = np.arange(len(names))
    # Names that are cut may look alike, so they get their column's number in the table.
    short = [
        name if len(name) <= _LONGEST_NAME else f"{at}: {name[: _LONGEST_NAME - 4]}…"
        for at, name in enumerate(names, 1)
    ]
    ticks = {"tickvals": places, "ticktext": style.chart_text(np.array(short)), "ticks": ""}
    layout: dict = {"annotations": [], "margin": {"t": 30, "b": 64, "r": 14}, "showlegend": True}
    heading_share = _HEADING / (_HEADING + _LINE * len(names))
    traces, named = [], set()
    for key, panel in zip(keys, panel_grid(len(keys), 0.1, heading_share), strict=True):
        estimate, grounded = prediction.estimates[key], prediction.grounded(key)
        answered = np.isfinite(estimate.value)
        upright = ticks | {"range": [len(names) - 0.5, -0.5], "showticklabels": panel.leftmost}
        layout |= panel.axes(
            {"nticks": 6, "showticklabels": answered.any()}, upright | {"tickfont": {"size": 15}}
        )
        layout["annotations"].append(panel.heading(key))
        layout["annotations"] += [
            panel.remark("no value", panel.y, place) | {"hovertext": estimate.reason(place)}
            for place in places[~answered]
        ]
        for trusted in np.unique(grounded):
            own, colour = answered & (grounded == trusted), style.PREDICTED if trusted else style.MUTED
            name = style.PREDICTED_NAME if trusted else style.GUESS_NAME
            bars = {"array": (estimate.high - estimate.value)[own], "color": colour, "thickness": 2.5}
            traces.append(
                {
                    "x": estimate.value[own],
                    "y": places[own],
                    "xaxis": panel.x,
                    "yaxis": panel.y,
                    "mode": "markers",
                    "marker": {"color": colour, "size": 11, "symbol": "circle" if trusted else "circle-open"},
                    "error_x": bars | {"arrayminus": (estimate.value - estimate.low)[own], "width": 0},
                    "text": style.chart_text(np.array(names)[own]),
                    "customdata": rounded(key, estimate)[own],
                    "hovertemplate": "%{text}<br>" + style.prediction_hover(key, trusted),
                    "name": name,
                    "legendgroup": name,
                    "showlegend": own.any() and name not in named,
                }
            )
            named |= {name} if own.any() else set()
    return {"data": traces, "layout": layout}
