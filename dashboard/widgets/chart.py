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
) -> None:
    """`height` is a CSS length. `on_click` gets the point's `x` and `y`, or `a`, `b` and `c`, with its
    `index` and `customdata`, and its trace's `meta`."""
    data = {
        "figure": to_json_plotly(themed(figure)),
        "script": PLOTLY_SCRIPT,
        "description": description,
        "height": height,
        "clickable": on_click is not None,
    }
    mount("chart", key, data, on_click, isolated=False)  # Plotly's own styles do not reach a shadow root
