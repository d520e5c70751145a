"""Filled contour maps of a property's value and uncertainty."""

import textwrap
from dataclasses import dataclass

import numpy as np
from plotly.colors import sample_colorscale

from dashboard.figures import style
from dashboard.figures.style import Figure, Trace
from dashboard.formatting import rounded
from engine.chemistry.notation import subscripted, write_formula
from engine.explore.ternary import GRID, STEPS, TernaryMap, contour_bands, contour_levels
from engine.properties import PROPERTIES

VALUE_SCALE, UNCERTAINTY_SCALE = "Viridis", "YlOrBr"
DARK_DOT, STAR = "#14232B", "#E8336D"
_HATCH_EVERY = 3
_TICK_STEPS = (0.25, 0.5, 1, 2, 5, 10, 20)


@dataclass(frozen=True, eq=False)
class Shading:
    """What a map on screen shares with its print version."""

    title: str
    values: np.ndarray
    levels: np.ndarray
    labels: list[str]  # of the levels
    colours: list[str]  # of the bands between them
    ticks: np.ndarray
    remarks: list[str]


def shading_of(chart: TernaryMap, uncertainty: bool) -> Shading:
    triangle, row = chart.triangle, PROPERTIES[chart.key]
    values = chart.half_width if uncertainty else chart.estimate.value
    levels = contour_levels(values, chart.grounded)
    labels = [f"{level:g}".replace("-", "−") for level in levels]
    labels[0] = f"≤ {labels[0]}" if np.nanmin(values) < levels[0] else labels[0]
    labels[-1] = f"≥ {labels[-1]}" if np.nanmax(values) > levels[-1] else labels[-1]
    shares = np.linspace(0.04, 0.96, max(len(levels) - 1, 2))
    colours = sample_colorscale(UNCERTAINTY_SCALE if uncertainty else VALUE_SCALE, shares)[: len(levels) - 1]
    step = max(step for step in _TICK_STEPS if step <= triangle.total / 3)
    title = f"{row.label}, 95% uncertainty (± {row.unit})".replace(" )", ")") if uncertainty else row.title
    rest = textwrap.wrap(subscripted(write_formula(triangle.rest, 1)).replace("-", ", "), 22)
    remarks = [f"Axes in {triangle.section.basis}%", *["Held fixed:"] * bool(rest), *rest]
    return Shading(title, values, levels, labels, colours, np.arange(0, triangle.total + 1e-6, step), remarks)


def _points(weights: np.ndarray, total: float) -> Trace:
    a, b, c = (weights * total).round(3).T.copy()
    return {"type": "scatterternary", "a": a, "b": b, "c": c, "showlegend": False, "hoverinfo": "skip"}


def _filled(outline: np.ndarray, total: float, colour: str) -> Trace:
    line = {"color": colour, "width": 0.6}  # closes the hairline between neighbouring bands
    return _points(outline, total) | {"mode": "lines", "line": line, "fill": "toself", "fillcolor": colour}


def _veil(chart: TernaryMap) -> list[Trace]:
    """Fades and hatches the part of the map that is a guess."""
    if chart.grounded.all():
        return []
    total = chart.triangle.total
    outline = contour_bands(chart.grounded.astype(float), np.array([0, 0.5, 1]))[0]
    on_hatch = (GRID[:, 0] * STEPS).round() % _HATCH_EVERY == 1  # the rows between them break the line
    hatched = ~chart.grounded & on_hatch
    ends = hatched & ~(np.roll(hatched, 1) & np.roll(hatched, -1))
    kept = ends | (~hatched & np.roll(hatched, 1))
    hatch = np.where(hatched[:, None], GRID, np.nan)[kept]
    line = {"color": style.MUTED, "width": 1}
    return [
        _filled(outline, total, style.BACKGROUND) | {"opacity": 0.8},
        _points(hatch, total) | {"mode": "lines", "line": line, "name": style.GUESS_NAME, "showlegend": True},
    ]


def _grid_lines(ticks: np.ndarray, total: float) -> Trace:
    """Drawn as a trace, since Plotly's own grid would lie under the fills."""
    lines = [[[at, 1 - at, 0], [at, 0, 1 - at], [np.nan] * 3] for at in (ticks / total).clip(0, 1)]
    weights = np.vstack([np.roll(np.vstack(lines), turn, axis=1) for turn in range(3)])
    return _points(weights, total) | {"mode": "lines", "line": {"color": "rgba(0,0,0,0.16)", "width": 1}}


def _colour_axis(shading: Shading) -> dict:
    levels, colours = shading.levels, shading.colours
    edges = np.linspace(0, 1, len(levels))
    return {
        "cmin": levels[0],
        "cmax": levels[-1],
        "colorscale": [[edge, colour] for at, colour in enumerate(colours) for edge in edges[at : at + 2]],
        "colorbar": {
            "tickvals": levels,
            "ticktext": shading.labels,
            "thickness": 16,
            "len": 0.72,
            "outlinewidth": 0,
            "x": 0.88,
            "y": 1,
            "yanchor": "top",
        },
    }


def ternary_figure(chart: TernaryMap, uncertainty: bool = False, current: np.ndarray | None = None) -> Figure:
    """The value, or the interval's half width. `current` is the weights of the viewer's glass."""
    triangle, key = chart.triangle, chart.key
    total, unit = triangle.total, f"{triangle.section.basis}%"
    names = [subscripted(name) for name in triangle.components]
    where = (
        " · ".join(f"%{{{axis}:.1f}} {name}" for axis, name in zip("abc", names, strict=True))
        + f" ({unit})<br>"
    )

    shading = shading_of(chart, uncertainty)
    levels, ticks = shading.levels, shading.ticks
    bands = zip(contour_bands(shading.values, levels), shading.colours, strict=True)
    traces = [_filled(outline, total, colour) for outline, colour in bands]
    traces += [_grid_lines(ticks, total), *_veil(chart)]

    # Unseen markers take hovers and clicks. Plotly searches them all, but draws only one.
    hover = rounded(key, chart.estimate)
    for trusted in (True, False):
        chosen = np.isfinite(chart.estimate.value) & (chart.grounded == trusted)
        marker = {"opacity": 0, "maxdisplayed": 1, "color": [levels[0]], "coloraxis": "coloraxis"}
        traces.append(
            _points(GRID[chosen], total)
            | {"mode": "markers", "marker": marker, "customdata": hover[chosen], "hoverinfo": "all"}
            | {"hovertemplate": where + style.prediction_hover(key, trusted)}
        )

    measured = chart.measured
    fill = {"color": DARK_DOT} if uncertainty else {"color": measured.values, "coloraxis": "coloraxis"}
    marker = fill | {"size": 5 if uncertainty else 6, "line": {"color": "white", "width": 0.7}}
    traces.append(
        _points(measured.weights, total)
        | {"mode": "markers", "marker": marker, "cliponaxis": False, "name": "Measured", "showlegend": True}
        | {
            "customdata": measured.values.round(5),
            "text": style.chart_text(measured.sources),
            "hoverinfo": "all",
        }
        | {"hovertemplate": where + style.measured_hover(key)}
    )
    if current is not None:
        marker = {"symbol": "star", "size": 20, "color": STAR, "line": {"color": "white", "width": 1.5}}
        traces.append(
            _points(current[None], total)
            | {
                "mode": "markers",
                "marker": marker,
                "cliponaxis": False,
                "name": "Current glass",
                "showlegend": True,
            }
        )

    axes = {
        f"{axis}axis": {
            "title": {"text": f"<b>{name}</b>", "font": {"size": 20}},
            "showgrid": False,
            "tickangle": 0,
            "tickvals": ticks,
        }
        for axis, name in zip("abc", names, strict=True)
    }
    layout = {
        "title": {
            "text": f"<b>{shading.title}</b>",
            "x": 0.01,
            "y": 0.985,
            "yanchor": "top",
            "font": {"size": 20},
        },
        "ternary": {"sum": round(total, 6), **axes},
        "coloraxis": _colour_axis(shading),
        "margin": {"l": 44, "r": 44, "t": 72, "b": 84},
        "annotations": [
            {
                "text": "<br>".join(shading.remarks),
                "align": "left",
                "yanchor": "top",
                "x": 0,
                "y": 1,
                "yshift": 34,
                "xshift": -40,
                "xanchor": "left",
                "showarrow": False,
                "font": {"color": style.MUTED},
            }
        ],
        "showlegend": True,
        "uirevision": f"{triangle.components} {total:.3f} {unit}",  # a zoom outlasts a click
    }
    return {"data": traces, "layout": layout}
