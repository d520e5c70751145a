"""Charts of a viewer's own glasses. Their names are a user's text."""

import numpy as np
import pandas as pd

from dashboard.figures.selection import window_around
from dashboard.figures.style import (
    BACKGROUND,
    MEASURED,
    MUTED,
    PREDICTED,
    Figure,
    Trace,
    chart_text,
    prediction_hover,
)
from dashboard.formatting import rounded
from engine.models.protocol import Prediction
from engine.properties import PROPERTIES

_LONGEST_TICK = 14


def batch_figure(prediction: Prediction, key: str, names: np.ndarray) -> Figure:
    """Each glass with its interval, in the file's order. A point's `x` is its position."""
    estimate, traces = prediction.estimates[key], []
    for grounded, colour, legend in (
        (True, PREDICTED, "Predicted, with 95% interval"),
        (False, MUTED, "A guess"),
    ):
        rows = np.flatnonzero(np.isfinite(estimate.value) & (prediction.grounded(key) == grounded))
        value = estimate.value[rows]
        bars = {"array": estimate.high[rows] - value, "arrayminus": value - estimate.low[rows]}
        fill = colour if grounded else BACKGROUND
        traces.append(
            {
                "x": rows,
                "y": value,
                "error_y": bars | {"color": colour, "width": 0, "thickness": 2},
                "mode": "markers",
                "name": legend,
                "marker": {"size": 12, "color": fill, "line": {"width": 2, "color": colour}},
                "text": chart_text(names[rows]),
                "customdata": rounded(key, estimate)[rows],
                "hovertemplate": f"%{{text}}<br>{prediction_hover(key, grounded)}",
            }
        )
    ticks = np.array([f"{name[: _LONGEST_TICK - 1]}…" if name[_LONGEST_TICK:] else name for name in names])
    across = {
        "tickvals": np.arange(len(names)),
        "ticktext": chart_text(ticks),
        "range": [-0.6, len(names) - 0.4],
    }
    layout = {
        "xaxis": across | {"showgrid": False, "tickangle": -40 * (len(names) > 7)},
        "yaxis": {"title": {"text": PROPERTIES[key].title}},
    }
    legend_on_top = {"y": 1, "yanchor": "top"}
    return {"data": traces, "layout": layout | {"showlegend": True, "legend": legend_on_top}}


def review_figure(review: pd.DataFrame, key: str) -> Figure:
    """Predicted against measured, from `Corrected.review`. A point's `customdata` is its glass's row."""
    row, own = PROPERTIES[key], review[review["property"] == key]
    doubtful, drawn = own["doubt"] != "", ["measured", "before", "after"]
    # A value that is left out must not squeeze the others into a corner, so it is drawn at the edge.
    scaled_on = own[own["used"]] if own["used"].any() else own
    span = window_around(scaled_on[drawn].to_numpy().reshape(-1, 1), 0.08)[0].tolist()

    def trace(items: pd.DataFrame, column: str, name: str, marker: dict) -> Trace:
        hovers = (
            f"{glass}<br>Measured <b>{measured:g}</b> {row.unit}<br>Predicted {before:.{row.digits}f}, "
            f"and {after:.{row.digits}f} after correction by the other glasses"
            for glass, (measured, before, after) in zip(
                chart_text(items["glass"].to_numpy()), items[drawn].to_numpy(), strict=True
            )
        )
        return {
            "x": items["measured"].to_numpy().clip(*span),
            "y": items[column].to_numpy().clip(*span),
            "mode": "markers",
            "name": name,
            "marker": {"size": 11 if len(own) < 100 else 7} | marker,
            "cliponaxis": False,
            "customdata": items["row"].to_numpy(),
            "hovertext": list(hovers),
            "hoverinfo": "text",
        }

    doubts = own[doubtful]
    beyond = [doubts["measured"] < span[0], doubts["measured"] > span[1]]
    symbols = np.select(beyond, ["triangle-left", "triangle-right"], "x").tolist()
    equal = {"x": span, "y": span, "mode": "lines", "line": {"color": MUTED, "width": 1}}
    traces = [
        equal | {"showlegend": False, "hoverinfo": "skip"},
        trace(
            own[~doubtful],
            "before",
            "Before",
            {"color": MUTED, "symbol": "circle-open", "line": {"width": 2}},
        ),
        trace(own[~doubtful], "after", "After", {"color": PREDICTED}),
        trace(doubts, "after", "Doubtful", {"color": MEASURED, "symbol": symbols, "size": 16}),
    ]
    axes = {"xaxis": "measured", "yaxis": "predicted"}
    layout = {axis: {"title": {"text": f"{row.title}, {name}"}, "range": span} for axis, name in axes.items()}
    return {"data": traces, "layout": layout | {"margin": {"t": 46}}}
