"""The one chart component. It redraws in place, where `st.plotly_chart` remounts and flickers."""

from collections.abc import Callable
from typing import Any

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs_version

from dashboard.figures.style import Figure, themed
from dashboard.widgets.component import mount

PLOTLY_SCRIPT = f"plotly-{get_plotlyjs_version()}.min.js"  # relative, so that it works under a sub-path


def chart(
    figure: Figure,
    key: str,
    description: str,
    height: str = "26rem",
    on_click: Callable[[dict[str, Any]], None] | None = None,
    on_zoom: Callable[[list[list[float]] | None], None] | None = None,
) -> None:
    """`height` is a CSS length. `on_click` gets the point's `x` and `y`, or `a`, `b` and `c`, with its
    `index` and `customdata`, and its trace's `meta`. `on_zoom` gets both axes' ranges, or None."""

    def deliver(event: dict[str, Any]) -> None:
        if "zoom" in event and on_zoom is not None:
            on_zoom(event["zoom"])
        elif on_click is not None:
            on_click(event)

    data = {
        "figure": to_json_plotly(themed(figure)),
        "script": PLOTLY_SCRIPT,
        "description": description,
        "height": height,
        "clickable": on_click is not None,
        "zoomable": on_zoom is not None,
    }
    mount("chart", key, data, deliver, isolated=False)  # Plotly's own styles do not reach a shadow root
