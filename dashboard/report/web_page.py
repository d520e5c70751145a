"""The report as one HTML file, whose charts stay interactive without a network."""

from plotly.offline import get_plotlyjs

from dashboard.figures.style import paper_theme
from dashboard.report.items import Cell, Item, Report, Table
from dashboard.widgets.component import source
from dashboard.widgets.markup import Markup, tag

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def table_markup(table: Table) -> Markup:
    def row(name: str, cells: list[Cell]) -> Markup:
        return tag(
            "tr",
            (
                tag(name, cell.marked, tag("small", cell.detail), css="text guess" if cell.guess else "text")
                for cell in cells
            ),
        )

    head, body = tag("thead", row("th", table[0])), tag("tbody", (row("td", cells) for cells in table[1:]))
    return tag("div", tag("table", head, body, css="stacked"), css="scroll")


def _section(item: Item) -> Markup:
    if item.figure:
        content = tag("div", data_figure=item.figure, role="img", aria_label=item.title)
    else:
        content = table_markup(item.table)
    return tag("section", tag("h2", item.title), content, (tag("p", line) for line in item.small_print))


def web_page_bytes(report: Report) -> bytes:
    variables = "".join(f"{name}: {value};" for name, value in paper_theme().items())
    style = f":root {{{variables}}}{source('panel.css', 'report.css')}"
    head = tag(
        "head",
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'),
        tag("title", report.title),
        tag("style", Markup(style)),
    )
    scripts = (get_plotlyjs(), source("plots.js", "report.js")) * any(item.figure for item in report.items)
    body = tag(
        "body",
        tag("main", tag("h1", report.title), map(_section, report.items)),
        (tag("script", Markup(script)) for script in scripts),
        css="root",
    )
    return f"<!doctype html>{tag('html', head, body, lang='en')}".encode()
