"""The funnel of a cleaning pipeline, and the curve behind its choice of components."""

from textwrap import wrap

import numpy as np
import pandas as pd

from dashboard.figures import style
from dashboard.figures.style import Figure, Trace
from engine.chemistry.notation import subscripted


def funnel_figure(counts: pd.DataFrame, chosen: str) -> Figure:
    """`counts` has a row per `step`, with the `samples` left after it and the number `removed`.

    It may have `paper_samples`, which a paper had left there.
    """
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
    published = counts.get("paper_samples", pd.Series(dtype=float)).to_numpy(float, na_value=np.nan)
    paper = bar | {
        "x": published,
        "name": "Left in the paper",
        "base": 0,  # a thin bar under ours, outside the stack
        "offset": 0.24,
        "width": 0.16,
        "marker": {"color": style.TEXT},
        "hovertemplate": "<b>%{x:,}</b> left in the paper<extra></extra>",
    }
    room = {"offset": -0.4, "width": 0.6} if len(published) else {}
    most = np.nanmax([*counts["samples"], *published])
    layout = {
        "barmode": "stack",
        "xaxis": {"title": {"text": "Measurements"}, "range": [0, 1.2 * most]},
        "yaxis": {"autorange": "reversed", "ticks": "", "showgrid": False},
        "legend": {"traceorder": "normal"},
    }
    return {"data": [left | room, removed | room, *[paper] * bool(len(published))], "layout": layout}


def selection_curve(selection: pd.DataFrame) -> Figure:
    """`selection` has a row per `step`: the `component` taken, the `r2` so far, and whether it is `kept`."""

    def trace(kept: bool, name: str, colour: str) -> Trace:
        rows = selection[selection["kept"] == kept]
        return {
            "x": rows["step"].tolist(),
            "y": rows["r2"].round(5).tolist(),
            "text": list(map(subscripted, rows["component"])),
            "name": name,
            "mode": "lines+markers",
            "line": {"color": colour, "width": 2},
            "marker": {"size": 8},
            "hovertemplate": "%{x}. <b>%{text}</b><br>R² %{y:.3f}<extra></extra>",
        }

    layout = {
        "xaxis": {"title": {"text": "Components, in the order taken"}, "rangemode": "tozero"},
        "yaxis": {"title": {"text": "R² of a linear fit"}},
    }
    return {
        "data": [trace(True, "Kept", style.PREDICTED), trace(False, "Left out", style.MUTED)],
        "layout": layout,
    }
