"""The funnel of a cleaning pipeline."""

from textwrap import wrap

import numpy as np
import pandas as pd

from dashboard.figures import style
from dashboard.figures.style import Figure


def funnel_figure(counts: pd.DataFrame, chosen: str) -> Figure:
    """`counts` has a row per `step`, with the `samples` left after it and the number `removed`."""
    steps = counts["step"].tolist()
    labels = ["<br>".join(wrap(step, 38)) for step in style.chart_text(counts["step"].to_numpy())]
    bar = {"type": "bar", "orientation": "h", "y": labels, "customdata": steps, "cliponaxis": False}
    left = bar | {
        "x": counts["samples"].tolist(),
        "name": "Left",
        "marker": {"color": style.PREDICTED, "opacity": np.where(counts["step"] == chosen, 1, 0.55)},
        "hovertemplate": "<b>%{x:,}</b> left<extra></extra>",
    }
    removed = bar | {
        "x": counts["removed"].tolist(),
        "name": "Removed",
        "marker": {"color": style.MEASURED},
        "text": [f"−{count:,}" if count else "" for count in counts["removed"]],
        "textposition": "outside",
        "constraintext": "none",
        "hovertemplate": "<b>%{x:,}</b> removed<extra></extra>",
    }
    layout = {
        "barmode": "stack",
        "xaxis": {"title": {"text": "Measurements"}, "range": [0, 1.2 * counts["samples"].max()]},
        "yaxis": {"autorange": "reversed", "ticks": "", "showgrid": False},
        "legend": {"traceorder": "normal"},
    }
    return {"data": [left, removed], "layout": layout}
