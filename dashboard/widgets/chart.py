"""The one chart component. It redraws in place, where `st.plotly_chart` remounts and flickers."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs_version

from dashboard import state
from dashboard.figures.style import PRESENTING_SCALE, Figure, enlarged, themed
from dashboard.report.tables import figure_frame
from dashboard.widgets.component import Reply, mount
from dashboard.widgets.exports import (
    ADD,
    CSV,
    TableMaker,
    added_reply,
    csv_reply,
    file_reply,
    file_stem,
    titled,
)

PLOTLY_SCRIPT = f"plotly-{get_plotlyjs_version()}.min.js"  # relative, so that it works under a sub-path
_IMAGES = ("SVG", "PNG, 300 dpi")  # drawn by `tools.js`


def _paper_size(figure: Figure, height: str) -> dict[str, int]:
    """In pixels of 1/96 inch, whatever the window's size. A tall chart stays as tall."""
    if "ternary" in figure.get("layout", {}):
        return {"width": 672, "height": 576}
    fixed = re.search(r"([\d.]+)(rem|px)", height)
    least = float(fixed[1]) * (16 if fixed[2] == "rem" else 1) if fixed else 0
    return {"width": 1120, "height": max(560, round(least))}


def chart(
    figure: Figure,
    key: str,
    description: str,
    height: str = "26rem",
    on_click: Callable[[dict[str, Any]], None] | None = None,
    on_zoom: Callable[[list[list[float]] | None], None] | None = None,
    *,
    title: str = "",
    note: str = "",
    table: TableMaker | None = None,
    prints: Mapping[str, Callable[[], bytes]] | None = None,
    tools: bool = True,
) -> None:
    """`height` is a CSS length. `on_click` gets the point's `x` and `y`, or `a`, `b` and `c`, with its
    `index` and `customdata`, and its trace's `meta`. `on_zoom` gets both axes' ranges, or None.

    The `tools` download the chart and add it to the report, under `title` or else `description`, with `note`
    below. The CSV is `table`, or else the figure's points. `prints` makes further files, by their suffix.
    """
    title = titled(title or description)
    printed = {f"{suffix.upper()} for print": (suffix, make) for suffix, make in (prints or {}).items()}

    def answer(request: dict[str, Any]) -> Reply:
        if request["action"] == ADD:
            return added_reply(title, figure=str(request["figure"]), note=note)
        if request["action"] in printed:
            suffix, make = printed[request["action"]]
            return file_reply(f"{file_stem(title)}-print.{suffix}", make())
        return csv_reply(title, table() if table else figure_frame(figure))

    def deliver(event: dict[str, Any]) -> None:
        if "zoom" in event and on_zoom is not None:
            on_zoom(event["zoom"])
        elif on_click is not None:
            on_click(event)

    drawn = themed(figure)
    drawn["layout"].setdefault("meta", {"paper": _paper_size(figure, height)})
    if model := state.other_model():  # an image travels without its page
        drawn["layout"]["legend"] = drawn["layout"].get("legend", {}) | {"title": {"text": f"<b>{model}</b>"}}
    offered = {"title": title, "name": file_stem(title), "downloads": [*_IMAGES, CSV, *printed]}
    data = {
        "figure": to_json_plotly(
            enlarged(drawn, PRESENTING_SCALE) if state.workspace().presenting else drawn
        ),
        "tools": offered if tools else None,
        "script": PLOTLY_SCRIPT,
        "description": description,
        "height": height,
        "clickable": on_click is not None,
        "zoomable": on_zoom is not None,
    }
    # Not isolated: Plotly's own styles do not reach a shadow root.
    mount("chart", key, data, deliver, isolated=False, on_request=answer)
