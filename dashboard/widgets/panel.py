"""Cards and tables: markup written in Python, painted in one step in the theme's colours."""

from collections.abc import Callable
from typing import Any

from dashboard.report.tables import read_panel, shown_frame
from dashboard.widgets.component import Reply, mount
from dashboard.widgets.exports import ADD, CSV, TableMaker, added_reply, csv_reply, titled
from dashboard.widgets.markup import Markup


def panel(
    content: Markup,
    key: str,
    on_pick: Callable[[str], None] | None = None,
    *,
    title: str = "",
    note: str = "",
    table: TableMaker | None = None,
    tools: bool = True,
) -> None:
    """A click on an element with `data_pick` calls `on_pick` with that text.

    A table or a set of cards gets `tools`: "Add to report", under `title` and over `note`, and a CSV
    download of `table` or else of what is shown.
    """
    title = titled(title or key.replace("-", " ").capitalize())

    def answer(request: dict[str, Any]) -> Reply:
        shown, remark = read_panel(content, with_reasons=request["action"] != ADD)
        if request["action"] == ADD:
            return added_reply(title, table=shown, note=f"{remark} {note}".strip())
        return csv_reply(title, table() if table else shown_frame(shown))

    offered = tools and ("<tr" in content or 'data-property="' in content)
    data = {"html": content, "tools": {"title": title, "downloads": [CSV]} if offered else None}
    mount("panel", key, data, on_pick, on_request=answer)
