"""A ternary map for print, on python-ternary's axes. It never touches pyplot, which is not thread-safe."""

import matplotlib
import numpy as np
import ternary
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.tri import Triangulation
from plotly.colors import unlabel_rgb
from ternary.helpers import project_point

from dashboard.figures.style import GUESS_NAME
from dashboard.figures.ternary import DARK_DOT, STAR, shading_of
from engine.chemistry.notation import subscripted
from engine.explore.ternary import GRID, TernaryMap

matplotlib.rcParams.update({"pdf.fonttype": 42, "svg.fonttype": "none"})  # text stays editable

_HATCH: dict = {"hatch": "---", "edgecolor": "0.55", "facecolor": (1, 1, 1, 0.8), "linewidth": 0}


def _projected(weights: np.ndarray, total: float) -> np.ndarray:
    """(x, y). Our corners run top, left, right; python-ternary's run right, top, left."""
    return project_point(weights.T[[2, 0, 1]] * total)


def _draw_axes(triangle: ternary.TernaryAxesSubplot, ticks: np.ndarray, names: list[str]) -> None:
    total = triangle.get_scale()
    triangle.boundary(linewidth=0.8, zorder=4)
    for draw_line in (triangle.horizontal_line, triangle.left_parallel_line, triangle.right_parallel_line):
        for tick in ticks:
            draw_line(tick, color="black", alpha=0.16, linewidth=0.5, zorder=2)
    # Clockwise, as on screen. On two sides python-ternary then counts places from the far end.
    labels, backwards = [f"{tick:g}" for tick in ticks], (total - ticks)[::-1]
    for side, places in (("l", ticks), ("r", backwards), ("b", backwards)):
        triangle.ticks(
            labels, places.tolist(), axis=side, clockwise=True, offset=0.027, fontsize=9, linewidth=0.5
        )
    corners = ((0.5, 0.98), (-0.09, -0.14), (1.1, -0.14))
    for name, (x, y) in zip(names, corners, strict=True):
        triangle.get_axes().text(x * total, y * total, name, ha="center", size=13, weight="bold")


def print_ternary(
    chart: TernaryMap, uncertainty: bool = False, current: np.ndarray | None = None, model: str = ""
) -> Figure:
    """The counterpart of `ternary_figure`. The name of a `model` heads the legend."""
    shading, total = shading_of(chart, uncertainty), chart.triangle.total
    levels = shading.levels
    figure = Figure(figsize=(6.5, 5.4))
    axes = figure.add_subplot(aspect="equal")
    axes.set_axis_off()
    triangle = ternary.TernaryAxesSubplot(axes, scale=total)
    _draw_axes(triangle, shading.ticks, [subscripted(name) for name in chart.triangle.components])

    colours = ListedColormap(np.array([unlabel_rgb(colour) for colour in shading.colours]) / 255)
    scale: dict = {"cmap": colours, "norm": BoundaryNorm(levels, colours.N, clip=True)}
    mesh = Triangulation(*_projected(GRID, total))
    corners = GRID[mesh.triangles]
    slivers = np.ptp(corners, axis=1).min(axis=1) == 0  # along an edge, from rounding
    mesh.set_mask(slivers | ~np.isfinite(shading.values)[mesh.triangles].all(axis=1))
    # The first and last bands also take the values beyond the levels.
    edges = [min(np.nanmin(shading.values), levels[0]) - 1, *levels[1:-1]]
    edges.append(max(np.nanmax(shading.values), levels[-1]) + 1)
    bands = axes.tricontourf(mesh, shading.values, edges, colors=colours(range(colours.N)), gid="bands")
    bands.set(edgecolor="face", linewidth=0.2)

    legend: list = []
    if not chart.grounded.all():
        veil = axes.tricontourf(mesh, chart.grounded.astype(float), [-1, 0.5], colors="white", zorder=3)
        veil.set(**_HATCH)
        veil.hatches = [_HATCH["hatch"]]
        legend.append(Patch(label=GUESS_NAME, **_HATCH))
    dots: dict = {"edgecolors": "white", "linewidths": 0.4, "zorder": 5, "clip_on": False}
    if len(chart.measured.values):
        fill: dict = {"c": DARK_DOT} if uncertainty else {"c": chart.measured.values, **scale}
        x, y = _projected(chart.measured.weights, total)
        legend.append(axes.scatter(x, y, s=12, label="Measured", **fill, **dots))
    if current is not None:
        x, y = _projected(current, total)
        legend.append(axes.scatter(x, y, s=200, c=STAR, marker="*", label="Current glass", **dots))

    axes.set(xlim=(-0.12 * total, 1.12 * total), ylim=(-0.15 * total, 1.03 * total))
    axes.text(0, 0.97, "\n".join(shading.remarks), transform=axes.transAxes, va="top", size=9, color="0.3")
    bar = figure.colorbar(ScalarMappable(**scale), ax=axes, shrink=0.7, pad=0.02, label=shading.title)
    bar.set_ticks(levels.tolist(), labels=shading.labels)
    axes.legend(
        handles=legend,
        title=model,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=3,
        frameon=False,
        fontsize=9,
    )
    return figure
