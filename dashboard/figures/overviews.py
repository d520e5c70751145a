"""The uncertainty study's overviews of all properties, made from the curves' and the maps' figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dashboard.figures import style
from dashboard.figures.curves import curves_figure
from dashboard.figures.panels import panel_grid
from dashboard.figures.style import Figure, Trace
from dashboard.figures.ternary import ternary_figure
from engine.explore.series import Series
from engine.explore.ternary import TernaryMap
from engine.models.protocol import Estimate
from engine.properties import PROPERTIES

_HOVER_EVERY = 5  # percent: nine full grids would be megabytes
_MOST_LEVEL_LABELS = 7


def _reaching(estimate: Estimate, reach: np.ndarray) -> Estimate:
    return replace(estimate, low=estimate.value - reach, high=estimate.value + reach)


def sigma_curves_figure(series: Series, sigmas: Mapping[str, np.ndarray]) -> Figure:
    """A panel for each property in `sigmas`, with bands at 2σ and 3σ."""

    def at(multiple: int) -> Figure:
        known = series.prediction.estimates
        estimates = {key: _reaching(known[key], multiple * sigma) for key, sigma in sigmas.items()}
        return curves_figure(
            replace(series, prediction=replace(series.prediction, estimates=estimates)), list(sigmas)
        )

    inner, outer = at(2), at(3)
    bands = [trace | {"opacity": 0.6 * trace["opacity"]} for trace in outer["data"] if "fill" in trace]
    renamed = {"name": "Predicted, with 2σ and 3σ bands"}
    rest = [
        trace | renamed if trace.get("name") == style.PREDICTED_NAME else trace for trace in inner["data"]
    ]
    return {"data": bands + rest, "layout": outer["layout"]}


def _lightened(trace: Trace) -> Trace:
    if "maxdisplayed" in trace.get("marker", {}):
        kept = (trace["a"] % _HOVER_EVERY == 0) & (trace["b"] % _HOVER_EVERY == 0)
        return trace | {name: trace[name][kept] for name in ("a", "b", "c", "customdata")}
    if "marker" in trace:
        return trace | {"marker": trace["marker"] | {"size": 4, "line": {"color": "white", "width": 0.4}}}
    return trace


def _is_veil(trace: Trace) -> bool:
    return trace.get("name") == style.GUESS_NAME or trace.get("fillcolor") == style.BACKGROUND


def maps_figure(maps: Sequence[TernaryMap], sigmas: Mapping[str, np.ndarray] | None = None) -> Figure:
    """Each map's value, or else its σ. σ is not veiled where a value is a guess: that is where it matters."""
    traces, layout, headings, named = [], {}, [], set()
    for chart, panel in zip(maps, panel_grid(len(maps), 0.06, 0.3), strict=True):
        shown = replace(chart, estimate=_reaching(chart.estimate, sigmas[chart.key])) if sigmas else chart
        single = ternary_figure(shown, uncertainty=bool(sigmas))
        subplot, colours = f"ternary{panel.x[1:]}", f"coloraxis{panel.x[1:]}"
        for trace in map(_lightened, single["data"]):
            if sigmas and _is_veil(trace):
                continue
            if "coloraxis" in trace.get("marker", {}):
                trace["marker"] = trace["marker"] | {"coloraxis": colours}
            name = trace.get("name")
            listed = trace["showlegend"] and name not in named
            traces.append(trace | {"subplot": subplot, "legendgroup": name, "showlegend": listed})
            named.add(name)

        (left, right), (bottom, top) = panel.across, panel.up
        right -= 0.2 * (right - left)  # room for the colour bar
        triangle, scale = single["layout"]["ternary"], single["layout"]["coloraxis"]
        for axis in ("aaxis", "baxis", "caxis"):
            triangle[axis] |= {"showticklabels": False, "ticks": ""}
            triangle[axis]["title"]["font"] = {"size": 14}
        bar = scale["colorbar"]
        every = 1 + (len(bar["tickvals"]) - 1) // _MOST_LEVEL_LABELS
        bar |= {name: bar[name][::-every] for name in ("tickvals", "ticktext")}
        bar |= {"x": right, "y": top, "len": top - bottom, "thickness": 12, "tickfont": {"size": 14}}
        layout[subplot] = triangle | {"domain": {"x": [left, right], "y": [bottom, top]}}
        layout[colours] = scale
        heading: dict = panel.heading(chart.key) | {"yshift": 30}
        if sigmas:
            label = PROPERTIES[chart.key].label
            heading["text"] = heading["text"].replace(label, f"{label}: σ")
        headings.append(heading)
    frame = {"annotations": headings, "showlegend": True, "margin": {"l": 24, "r": 10, "t": 60, "b": 76}}
    return {"data": traces, "layout": layout | frame | {"meta": {"paper": {"width": 1120, "height": 900}}}}
